"""What comes before a learner: imputing, selecting, scaling and resampling."""

from collections.abc import Callable
from typing import Any

import numpy as np
from imblearn.combine import SMOTETomek
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import Pipeline
from imblearn.under_sampling import RandomUnderSampler
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, SimpleImputer
from sklearn.preprocessing import MinMaxScaler, QuantileTransformer, StandardScaler

from sepsismart.errors import SepsismartError
from sepsismart.estimators import RankConsensus, SubsetSmoteEnsemble, extras
from sepsismart.estimators.ctgan_sampler import PAPER_GROWTH, CtganSampler
from sepsismart.estimators.fitted import SKIPPED
from sepsismart.studies.learners import LEARNERS
from sepsismart.studies.spec import Consensus

RANKERS = ("xgboost", "random_forest", "extra_trees")

IMPUTERS: dict[str, Callable[[int], Any]] = {
    "none": lambda seed: SKIPPED,
    "mean": lambda seed: SimpleImputer(strategy="mean", keep_empty_features=True),
    "median": lambda seed: SimpleImputer(strategy="median", keep_empty_features=True),
    "mice": lambda seed: IterativeImputer(
        max_iter=3,
        n_nearest_features=12,
        initial_strategy="median",
        skip_complete=True,
        keep_empty_features=True,
        random_state=seed,
    ),
}

SCALERS: dict[str, Callable[[int], Any]] = {
    "none": lambda seed: SKIPPED,
    "minmax": lambda seed: MinMaxScaler(),
    "standard": lambda seed: StandardScaler(),
    "quantile": lambda seed: QuantileTransformer(n_quantiles=21, random_state=seed),
}


def smote(seed: int, minority: int) -> SMOTE:
    # Tuning fits on parts of the rows, which may hold only half of the smaller class.
    return SMOTE(k_neighbors=int(np.clip(minority // 2 - 1, 1, 5)), random_state=seed)


def _after(sampler: Any, learner: Any) -> Pipeline:
    return Pipeline([("resample", sampler), ("estimator", learner)])


def _ctgan(learner: Any, seed: int, growth: float | None) -> Pipeline:
    extras.require("torch", "ctgan")
    return _after(CtganSampler(growth=growth, random_state=seed), learner)


def _class_weight(learner: Any) -> Any:
    if "class_weight" not in learner.get_params():
        raise SepsismartError(f"{type(learner).__name__} takes no class weights. Use a resampler.")
    return learner.set_params(class_weight="balanced")


# Each wraps a learner, given a seed and the size of the smaller class. The result keeps the
# learner under the parameter `estimator`, so that a grid can reach it.
RESAMPLERS: dict[str, Callable[[Any, int, int], Any]] = {
    "none": lambda learner, seed, minority: learner,
    "under": lambda learner, seed, minority: _after(RandomUnderSampler(random_state=seed), learner),
    "smote": lambda learner, seed, minority: _after(smote(seed, minority), learner),
    "smote_tomek": lambda learner, seed, minority: _after(
        SMOTETomek(smote=smote(seed, minority), random_state=seed), learner
    ),
    "class_weight": lambda learner, seed, minority: _class_weight(learner),
    "ctgan": lambda learner, seed, minority: _ctgan(learner, seed, None),
    "ctgan_under": lambda learner, seed, minority: _ctgan(learner, seed, PAPER_GROWTH),
    "subset_smote": lambda learner, seed, minority: SubsetSmoteEnsemble(learner, 3, seed),
}


def rank_consensus(options: Consensus, seed: int, threads: int) -> RankConsensus:
    rankers = [LEARNERS[name](seed, threads) for name in RANKERS]
    return RankConsensus(rankers, top=options.top, rule=options.rule)
