"""What is fitted, saved and loaded: scikit-learn estimators, and the model that a study saves."""

from sepsismart.estimators.fitted import Predictor
from sepsismart.estimators.regularised_discriminant import RegularisedDiscriminant
from sepsismart.estimators.saved import load_final
from sepsismart.estimators.selectors import BackwardSelection, RankConsensus
from sepsismart.estimators.subset_smote import SubsetSmoteEnsemble
from sepsismart.estimators.sullivan_points import SullivanPoints

__all__ = [
    "BackwardSelection",
    "Predictor",
    "RankConsensus",
    "RegularisedDiscriminant",
    "SubsetSmoteEnsemble",
    "SullivanPoints",
    "load_final",
]
