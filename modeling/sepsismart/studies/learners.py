"""The learners that a spec can name. Each is made from a seed and a number of threads."""

from typing import Any

from sklearn import discriminant_analysis, ensemble, linear_model, neighbors, neural_network, svm
from sklearn.tree import DecisionTreeClassifier

from sepsismart.estimators import RegularisedDiscriminant, SullivanPoints
from sepsismart.studies.hourly.learners import HOURLY_LEARNERS, Learner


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
    **HOURLY_LEARNERS,
}
