"""Regularised discriminant analysis (Friedman 1989)."""

from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.utils.validation import check_is_fitted, validate_data

from sepsismart.estimators.binary import BinaryClassifier


class RegularisedDiscriminant(BinaryClassifier):
    """Gaussian classes whose covariances are shrunk twice.

    Parameters
    ----------
    pooling
        Friedman's lambda moves each towards the pooled covariance: 0 is QDA and 1 is LDA.
    shrinkage
        His gamma then moves it towards a sphere of the same trace.

    Examples
    --------
    >>> RegularisedDiscriminant().fit([[1], [2], [8], [9]], [0, 0, 1, 1]).predict([[3], [7]])
    array([0, 1])
    """

    def __init__(self, pooling: float = 0.5, shrinkage: float = 0.05) -> None:
        self.pooling = pooling
        self.shrinkage = shrinkage

    def fit(self, X: Any, y: Any) -> Self:
        if not (0 <= self.pooling <= 1 and 0 <= self.shrinkage <= 1):
            raise ValueError("pooling and shrinkage must lie between 0 and 1.")
        X, y = self._validate_training_data(X, y)
        groups = [X[y == label].astype(float) for label in (0, 1)]
        self.priors_ = np.bincount(y) / len(y)
        self.means_ = np.array([group.mean(axis=0) for group in groups])
        scatters = [(g - g.mean(axis=0)).T @ (g - g.mean(axis=0)) for g in groups]
        covariances = []
        for group, scatter in zip(groups, scatters, strict=True):
            blend = (1 - self.pooling) * scatter + self.pooling * sum(scatters)
            blend /= (1 - self.pooling) * len(group) + self.pooling * len(y)
            sphere = np.eye(len(blend)) * np.trace(blend) / len(blend)
            covariances.append((1 - self.shrinkage) * blend + self.shrinkage * sphere)
        variances, self.axes_ = np.linalg.eigh(covariances)
        # A constant column has no variance to divide by.
        self.variances_ = np.maximum(variances, 1e-12 * max(variances.max(), 1e-12))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False)
        rotated = (X - self.means_[:, None]) @ self.axes_
        distance = (rotated**2 / self.variances_[:, None]).sum(axis=2).T
        log_volume = np.log(self.variances_).sum(axis=1)
        return softmax(np.log(self.priors_) - (distance + log_volume) / 2, axis=1)
