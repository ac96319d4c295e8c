"""The hybrid of under-sampling and SMOTE (Al-Ansari 2025), as one ensemble."""

from typing import Any, Self

import numpy as np
from imblearn.over_sampling import SMOTE
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from sepsismart.estimators.binary import BinaryClassifier


def _has_probabilities(ensemble: "SubsetSmoteEnsemble") -> bool:
    return ensemble.estimator is None or hasattr(ensemble.estimator, "predict_proba")


class SubsetSmoteEnsemble(BinaryClassifier):
    """Split the larger class into parts, and average a classifier that is fitted on each.

    Each part gets the whole smaller class, and is balanced by SMOTE.

    Parameters
    ----------
    estimator
        The classifier to copy. By default, logistic regression.
    n_subsets
        The number of parts.
    random_state
        Seeds the split and SMOTE.

    Examples
    --------
    >>> X = np.arange(100).reshape(-1, 1)
    >>> SubsetSmoteEnsemble(random_state=0).fit(X, X[:, 0] >= 90).predict([[10], [95]])
    array([False,  True])
    """

    def __init__(
        self, estimator: Any = None, n_subsets: int = 3, random_state: int | None = None
    ) -> None:
        self.estimator = estimator
        self.n_subsets = n_subsets
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._validate_training_data(X, y)
        random = check_random_state(self.random_state)
        is_minority = y == np.bincount(y).argmin()
        majority = random.permutation(np.flatnonzero(~is_minority))
        estimator = LogisticRegression() if self.estimator is None else self.estimator
        self.estimators_ = []
        for part in np.array_split(majority, min(self.n_subsets, len(majority))):
            rows = np.concatenate([part, np.flatnonzero(is_minority)])
            subset = X[rows], y[rows]
            if neighbours := min(5, len(part) - 1, int(is_minority.sum()) - 1):
                smote = SMOTE(k_neighbors=neighbours, random_state=random)
                subset = smote.fit_resample(*subset)
            self.estimators_.append(clone(estimator).fit(*subset))
        return self

    def _mean(self, method: str, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False)
        return np.mean([getattr(member, method)(X) for member in self.estimators_], axis=0)

    @available_if(_has_probabilities)
    def predict_proba(self, X: Any) -> np.ndarray:
        return self._mean("predict_proba", X)

    @available_if(lambda ensemble: not _has_probabilities(ensemble))
    def decision_function(self, X: Any) -> np.ndarray:
        return self._mean("decision_function", X)

    def predict(self, X: Any) -> np.ndarray:
        if _has_probabilities(self):
            is_second = self.predict_proba(X)[:, 1] > 0.5
        else:
            is_second = self.decision_function(X) > 0
        return self.classes_[is_second.astype(int)]
