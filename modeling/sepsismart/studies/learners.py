"""The learners that a spec can name. Each is made from a seed and a number of threads."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from sepsismart.estimators import extras
from sepsismart.estimators.hourly.sampling import Sampled
from sepsismart.estimators.hourly.windows import Windowed

Learner = Callable[[int, int], Any]


def _of(
    path: str, seed: str | None = "random_state", threads: str | None = None, **params: Any
) -> Learner:
    """Imports the class when it is used. `seed` and `threads` name its parameters for those."""

    def make(*values: int) -> Any:
        given = {name: value for name, value in zip((seed, threads), values, strict=True) if name}
        return resolve_name(path)(**params, **given)

    return make


def _lightgbm(**params: Any) -> Learner:
    repeatable: dict[str, Any] = {"deterministic": True, "force_col_wise": True, "verbose": -1}
    return _of("lightgbm.LGBMClassifier", threads="n_jobs", **repeatable, **params)


def _xgboost(**params: Any) -> Learner:
    shape: dict[str, Any] = {"n_estimators": 150, "max_depth": 4, "max_bin": 64}
    return _of("xgboost.XGBClassifier", threads="n_jobs", **shape, **params)


_EVERYDAY: dict[str, Any] = {
    "n_estimators": 150,
    "learning_rate": 0.06,
    "colsample_bytree": 0.3,
    "max_bin": 63,
}
# Without the filter, columns that are masked in the source stay usable in the target.
paper_lightgbm = _lightgbm(
    **_EVERYDAY, min_child_samples=50, reg_lambda=50, feature_pre_filter=False
)
_plain_lightgbm = _lightgbm(
    **_EVERYDAY, min_child_samples=200, reg_lambda=100, subsample_for_bin=20_000
)


def _svm(seed: int, threads: int) -> Any:
    # An exact RBF machine would compare each hour with tens of thousands of support vectors.
    kernel = Nystroem(gamma=0.1, n_components=200, random_state=seed)
    return make_pipeline(kernel, LinearSVC(C=0.5, dual=False, tol=1e-2))


def _lstm(seed: int, threads: int) -> Any:
    extras.require("torch")
    return _of(f"{_HOURLY}.networks.Lstm", threads="n_jobs", width=32)(seed, threads)


def _windowed(learner: Learner) -> Learner:
    return lambda seed, threads: Windowed(learner(seed, threads), random_state=seed)


_HOURLY = "sepsismart.estimators.hourly"
_MLP = "sklearn.neural_network.MLPClassifier"

LEARNERS: dict[str, Learner] = {
    "adaboost": _of("sklearn.ensemble.AdaBoostClassifier"),
    "bagging": _of("sklearn.ensemble.BaggingClassifier"),
    "catboost": _of(
        "catboost.CatBoostClassifier",
        seed="random_seed",
        threads="thread_count",
        iterations=200,
        learning_rate=0.08,
        depth=5,
        border_count=32,
        allow_writing_files=False,
        verbose=False,
    ),
    "entropy_tree": _of("sklearn.tree.DecisionTreeClassifier", criterion="entropy"),
    # Forests keep to one thread: several add up their trees in an order that varies.
    "extra_trees": _of("sklearn.ensemble.ExtraTreesClassifier"),
    "gradient_boosting": _of(
        "sklearn.ensemble.GradientBoostingClassifier", max_features="sqrt", subsample=0.7
    ),
    "hist_boosting": _of("sklearn.ensemble.HistGradientBoostingClassifier"),
    "knn": _of(
        "sklearn.neighbors.KNeighborsClassifier", seed=None, n_neighbors=25, algorithm="brute"
    ),
    "lda": _of("sklearn.discriminant_analysis.LinearDiscriminantAnalysis", seed=None),
    "lightgbm": _lightgbm(max_bin=255),
    "logistic": _of("sklearn.linear_model.LogisticRegression", seed=None, max_iter=1000),
    "mlp": _of(
        _MLP,
        hidden_layer_sizes=(32,),
        learning_rate_init=0.01,
        alpha=0.01,
        tol=2e-3,
        n_iter_no_change=5,
    ),
    "points": _of("sepsismart.estimators.SullivanPoints", seed=None),
    "qda": _of(
        "sklearn.discriminant_analysis.QuadraticDiscriminantAnalysis", seed=None, reg_param=0.01
    ),
    "random_forest": _of("sklearn.ensemble.RandomForestClassifier"),
    "rda": _of("sepsismart.estimators.RegularisedDiscriminant", seed=None),
    "svc": _of("sklearn.svm.SVC"),
    "tree": _of("sklearn.tree.DecisionTreeClassifier"),
    "xgboost": _xgboost(learning_rate=0.2, subsample=0.9, colsample_bytree=0.9),
    "utility_boosting": _of(f"{_HOURLY}.boosting.UtilityBoosting", threads="n_jobs"),
    "adapted_boosting": _of(f"{_HOURLY}.adapted.AdaptedBoosting", threads="n_jobs"),
    "sampled_lightgbm": lambda seed, threads: Sampled(
        _plain_lightgbm(seed, threads), random_state=seed
    ),
    "window_lightgbm": _windowed(paper_lightgbm),
    "window_lstm": _windowed(_lstm),
    "window_mlp": _windowed(_of(_MLP, hidden_layer_sizes=(64, 32), alpha=0.03, max_iter=10)),
    "window_svm": _windowed(_svm),
    "window_xgboost": _windowed(_xgboost(learning_rate=0.1, colsample_bytree=0.3, reg_lambda=50)),
}
# These read a training set a few rows at a time.
HOURLY_LEARNERS = {"utility_boosting", "adapted_boosting", "sampled_lightgbm"}
HOURLY_LEARNERS |= {name for name in LEARNERS if name.startswith("window_")}
