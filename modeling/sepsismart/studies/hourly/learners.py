"""The hourly learners that a spec can name. Each is made from a seed and a number of threads."""

from collections.abc import Callable
from typing import Any

from sklearn.kernel_approximation import Nystroem
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from sepsismart.studies.hourly import extras
from sepsismart.studies.hourly.boosting import UtilityBoosting
from sepsismart.studies.hourly.windows import Windowed

Learner = Callable[[int, int], Any]


def paper_lightgbm(seed: int, threads: int) -> Any:
    from lightgbm import LGBMClassifier

    return LGBMClassifier(
        n_estimators=150,
        learning_rate=0.06,
        min_child_samples=50,
        colsample_bytree=0.3,
        reg_lambda=50,
        max_bin=63,
        # Columns that are masked in the source must stay usable in the target.
        feature_pre_filter=False,
        deterministic=True,
        force_col_wise=True,
        verbose=-1,
        random_state=seed,
        n_jobs=threads,
    )


def _xgboost(seed: int, threads: int) -> Any:
    from xgboost import XGBClassifier

    shape = {"n_estimators": 150, "max_depth": 4, "learning_rate": 0.1, "colsample_bytree": 0.3}
    return XGBClassifier(**shape, reg_lambda=50, max_bin=64, random_state=seed, n_jobs=threads)


def _svm(seed: int, threads: int) -> Any:
    # An exact RBF machine would compare each hour with tens of thousands of support vectors.
    kernel = Nystroem(gamma=0.1, n_components=200, random_state=seed)
    return make_pipeline(kernel, LinearSVC(C=0.5, dual=False, tol=1e-2))


def _mlp(seed: int, threads: int) -> Any:
    return MLPClassifier((64, 32), alpha=0.03, max_iter=10, random_state=seed)


def _lstm(seed: int, threads: int) -> Any:
    extras.require("torch")
    from sepsismart.studies.hourly.networks import Lstm

    return Lstm(width=32, random_state=seed, n_jobs=threads)


def _windowed(learner: Learner) -> Learner:
    return lambda seed, threads: Windowed(learner(seed, threads), random_state=seed)


def _adapted(seed: int, threads: int) -> Any:
    from sepsismart.studies.hourly.adapted import AdaptedBoosting

    return AdaptedBoosting(random_state=seed, n_jobs=threads)


HOURLY_LEARNERS: dict[str, Learner] = {
    "utility_boosting": lambda seed, threads: UtilityBoosting(random_state=seed, n_jobs=threads),
    "adapted_boosting": _adapted,
    "window_lightgbm": _windowed(paper_lightgbm),
    "window_lstm": _windowed(_lstm),
    "window_mlp": _windowed(_mlp),
    "window_svm": _windowed(_svm),
    "window_xgboost": _windowed(_xgboost),
}
