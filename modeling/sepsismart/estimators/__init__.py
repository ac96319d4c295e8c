"""The four estimators that the papers need and no library has."""

from sepsismart.estimators.rank_consensus import RankConsensus
from sepsismart.estimators.regularised_discriminant import RegularisedDiscriminant
from sepsismart.estimators.subset_smote import SubsetSmoteEnsemble
from sepsismart.estimators.sullivan_points import SullivanPoints

__all__ = ["RankConsensus", "RegularisedDiscriminant", "SubsetSmoteEnsemble", "SullivanPoints"]
