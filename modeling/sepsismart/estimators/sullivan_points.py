"""A logistic model as whole points that can be added up at the bedside (Sullivan 2004)."""

from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from sepsismart.estimators.binary import BinaryClassifier, both_classes


class SullivanPoints(BinaryClassifier):
    """points = round(beta * (the band's reference value - the base band's) / B).

    A band runs from its cut up to, but not including, the next. Its reference value is the mean of
    the training values in it, and the base band is the one with the lowest risk.

    Parameters
    ----------
    cuts
        The cuts of features, by name. Other features are cut at rounded quantiles.
    unit, max_total
        B, the log odds of one point. Without it, the highest total is about `max_total`.
    points
        Every feature's points by band, for a table made elsewhere. Only the risk of each total is
        then fitted.
    feature_names
        Names the columns of an array.

    Examples
    --------
    >>> lactate, died = [[1]] * 4 + [[5]] * 4, [0, 0, 0, 1, 0, 1, 1, 1]
    >>> score = SullivanPoints({"lactate": [4]}, unit=0.5, feature_names=["lactate"])
    >>> score.fit(lactate, died).total([[2], [6]])  # The odds rise ninefold, and log 9 is 2.2.
    array([0, 4])
    """

    def __init__(
        self,
        cuts: dict[str, list[float]] | None = None,
        unit: float | None = None,
        max_total: int = 70,
        points: dict[str, list[float]] | None = None,
        feature_names: list[str] | None = None,
    ) -> None:
        self.cuts = cuts
        self.unit = unit
        self.max_total = max_total
        self.points = points
        self.feature_names = feature_names

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._validate_training_data(X, y)
        X = X.astype(float)
        names: Any = getattr(self, "feature_names_in_", range(X.shape[1]))
        names = self.feature_names or names
        given: dict[Any, list[float]] = self.cuts or {}
        self.cuts_ = [
            np.sort(np.array(given[name], float)) if name in given else _round_cuts(column)
            for name, column in zip(names, X.T, strict=True)
        ]
        if self.points is None:
            self._derive_points(X, y)
        else:
            self.points_ = [np.array(self.points[str(name)]) for name in names]
            if any(len(p) != len(c) + 1 for p, c in zip(self.points_, self.cuts_, strict=True)):
                raise ValueError("Each feature needs one more points value than it has cuts.")
            slope, self.base_logit_ = _logistic(self.total(X)[:, None], y)
            self.unit_ = float(slope[0])
        return self

    def _derive_points(self, X: np.ndarray, y: np.ndarray) -> None:
        self.coef_, self.intercept_ = _logistic(X, y)
        self.references_ = [_references(x, cuts) for x, cuts in zip(X.T, self.cuts_, strict=True)]
        logits = [b * values for b, values in zip(self.coef_, self.references_, strict=True)]
        self.unit_ = self.unit or float(sum(map(np.ptp, logits)) / self.max_total) or 1.0
        self.points_ = [np.rint((v - v.min()) / self.unit_).astype(int) for v in logits]
        self.base_logit_ = float(self.intercept_ + sum(values.min() for values in logits))

    def total(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        columns = zip(np.asarray(X).T, self.cuts_, self.points_, strict=True)
        return np.sum([points[_band(x, cuts)] for x, cuts, points in columns], axis=0)

    def risk(self, total: Any) -> np.ndarray:
        return expit(self.base_logit_ + self.unit_ * np.asarray(total))

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return both_classes(self.risk(self.total(validate_data(self, X, reset=False))))


def _logistic(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    scaler = StandardScaler().fit(X)
    # The penalty is too weak to matter, except that it keeps separable data finite.
    model = LogisticRegression(C=100, tol=1e-8, max_iter=1000).fit(scaler.transform(X), y)
    coefficients = model.coef_[0] / scaler.scale_
    return coefficients, float(model.intercept_[0] - coefficients @ scaler.mean_)


def _band(values: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    # In single precision, as the marts store values: a stored 1.3 must not fall below a cut of 1.3.
    return np.searchsorted(cuts.astype(np.float32), values.astype(np.float32), side="right")


def _references(values: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    bands = _band(values, cuts)
    nearest_cut = np.concatenate([cuts[:1], cuts])
    return np.array(
        [
            values[bands == band].mean() if (bands == band).any() else nearest_cut[band]
            for band in range(len(cuts) + 1)
        ]
    )


def _round_cuts(values: np.ndarray) -> np.ndarray:
    levels = np.unique(values)
    if len(levels) <= 6:
        return levels[1:].round(6)
    quantiles = np.quantile(values, [0.05, 0.2, 0.4, 0.6, 0.8, 0.95])
    spread = (quantiles[-2] - quantiles[1]) or np.ptp(values)
    power = 10 ** np.floor(np.log10(spread / 5))
    step = max(size * power for size in (1, 5) if size * power <= spread / 5 * (1 + 1e-9))
    if (levels == levels.round()).mean() > 0.8:
        step = max(step, 1)
    cuts = np.unique((np.rint(quantiles / step) * step).round(10))
    return cuts[(cuts > levels[0]) & (cuts <= levels[-1])]
