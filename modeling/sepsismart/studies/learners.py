"""The learners that a spec can name. Each is made from a seed and a number of threads."""

from collections.abc import Callable
from typing import Any

from sklearn import discriminant_analysis, ensemble, linear_model, neighbors, neural_network, svm
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from sepsismart.estimators import RegularisedDiscriminant, SullivanPoints, extras
from sepsismart.estimators.hourly.adapted import AdaptedBoosting
from sepsismart.estimators.hourly.boosting import UtilityBoosting
from sepsismart.estimators.hourly.windows import Windowed

Learner = Callable[[int, int], Any]


def _xgboost(seed: int, threads: int) -> Any:
    from xgboost import XGBClassifier

    return XGBClassifier(
        n_estimators=150,
        max_depth=4,
        learning_rate=0.2,
        subsample=0.9,
        colsample_bytree=0.9,
        max_bin=64,
        random_state=seed,
        n_jobs=threads,
    )


def _lightgbm(seed: int, threads: int) -> Any:
    from lightgbm import LGBMClassifier

    return LGBMClassifier(
        deterministic=True, force_col_wise=True, verbose=-1, random_state=seed, n_jobs=threads
    )


def _catboost(seed: int, threads: int) -> Any:
    from catboost import CatBoostClassifier

    return CatBoostClassifier(
        iterations=200,
        learning_rate=0.08,
        depth=5,
        border_count=32,
        allow_writing_files=False,
        verbose=False,
        random_seed=seed,
        thread_count=threads,
    )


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


def _paper_xgboost(seed: int, threads: int) -> Any:
    from xgboost import XGBClassifier

    shape = {"n_estimators": 150, "max_depth": 4, "learning_rate": 0.1, "colsample_bytree": 0.3}
    return XGBClassifier(**shape, reg_lambda=50, max_bin=64, random_state=seed, n_jobs=threads)


def _svm(seed: int, threads: int) -> Any:
    # An exact RBF machine would compare each hour with tens of thousands of support vectors.
    kernel = Nystroem(gamma=0.1, n_components=200, random_state=seed)
    return make_pipeline(kernel, svm.LinearSVC(C=0.5, dual=False, tol=1e-2))


def _mlp(seed: int, threads: int) -> Any:
    return neural_network.MLPClassifier((64, 32), alpha=0.03, max_iter=10, random_state=seed)


def _lstm(seed: int, threads: int) -> Any:
    extras.require("torch")
    from sepsismart.estimators.hourly.networks import Lstm

    return Lstm(width=32, random_state=seed, n_jobs=threads)


def _windowed(learner: Learner) -> Learner:
    return lambda seed, threads: Windowed(learner(seed, threads), random_state=seed)


LEARNERS: dict[str, Learner] = {
    "adaboost": lambda seed, _: ensemble.AdaBoostClassifier(random_state=seed),
    "bagging": lambda seed, _: ensemble.BaggingClassifier(random_state=seed),
    "catboost": _catboost,
    "entropy_tree": lambda seed, _: DecisionTreeClassifier(criterion="entropy", random_state=seed),
    # Forests keep to one thread: several add up their trees in an order that varies.
    "extra_trees": lambda seed, _: ensemble.ExtraTreesClassifier(random_state=seed),
    "gradient_boosting": lambda seed, _: ensemble.GradientBoostingClassifier(
        max_features="sqrt", subsample=0.7, random_state=seed
    ),
    "hist_boosting": lambda seed, _: ensemble.HistGradientBoostingClassifier(random_state=seed),
    "knn": lambda *_: neighbors.KNeighborsClassifier(n_neighbors=25, algorithm="brute"),
    "lda": lambda *_: discriminant_analysis.LinearDiscriminantAnalysis(),
    "lightgbm": _lightgbm,
    "logistic": lambda *_: linear_model.LogisticRegression(max_iter=1000),
    "mlp": lambda seed, _: neural_network.MLPClassifier(
        (32,), learning_rate_init=0.01, alpha=0.01, tol=2e-3, n_iter_no_change=5, random_state=seed
    ),
    "points": lambda *_: SullivanPoints(),
    "qda": lambda *_: discriminant_analysis.QuadraticDiscriminantAnalysis(reg_param=0.01),
    "random_forest": lambda seed, _: ensemble.RandomForestClassifier(random_state=seed),
    "rda": lambda *_: RegularisedDiscriminant(),
    "svc": lambda seed, _: svm.SVC(random_state=seed),
    "tree": lambda seed, _: DecisionTreeClassifier(random_state=seed),
    "xgboost": _xgboost,
    "utility_boosting": lambda seed, threads: UtilityBoosting(random_state=seed, n_jobs=threads),
    "adapted_boosting": lambda seed, threads: AdaptedBoosting(random_state=seed, n_jobs=threads),
    "window_lightgbm": _windowed(paper_lightgbm),
    "window_lstm": _windowed(_lstm),
    "window_mlp": _windowed(_mlp),
    "window_svm": _windowed(_svm),
    "window_xgboost": _windowed(_paper_xgboost),
}
