"""Hours near an onset are few and the rest are alike, so learners see a weighted sample."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.linear_model import LogisticRegression

from sepsismart.estimators.logistic import log_odds_of, offset
from sepsismart.estimators.matrix import Matrix, in_parts
from sepsismart.estimators.patients import Rows, deal_patients
from sepsismart.estimators.utility import gains, require_hours


@dataclass
class Hours(Rows):
    """Rows of a cohort, at the positions `index`. Each stands for `weight` rows."""

    index: np.ndarray
    y: np.ndarray
    gain: np.ndarray
    weight: np.ndarray
    patients: np.ndarray

    @staticmethod
    def of(rows: pl.DataFrame) -> "Hours":
        y, patients = rows["label"].to_numpy(), rows["patient"].to_numpy()
        return Hours(np.arange(len(y)), y, gains(rows), np.ones(len(y)), patients)

    @property
    def stakes(self) -> np.ndarray:
        """What a wrong decision loses. With these weights, log odds above 0 are worth an alarm."""
        return self.weight * np.abs(self.gain)

    def renumbered(self) -> "Hours":
        """For a matrix that holds only these rows."""
        return replace(self, index=np.arange(len(self.index)))

    def thinned(self, others_per_hour: float, seed: int | list[int]) -> "Hours":
        """Every hour near an onset, and about `others_per_hour` times as many of the rest."""
        is_near = (self.gain > 0) | (self.y == 1)
        share = min(1, others_per_hour * max(is_near.sum(), 1) / max((~is_near).sum(), 1))
        is_kept = is_near | (np.random.default_rng(seed).random(len(is_near)) < share)
        kept = self.where(is_kept)
        kept.weight = kept.weight / np.where(is_near[is_kept], 1, share)
        return kept

    def sampled(self, share: float, seed: int | list[int]) -> "Hours":
        """About this share of the hours, of every kind."""
        kept = self.where(np.random.default_rng(seed).random(len(self.y)) < share)
        return replace(kept, weight=kept.weight / min(share, 1))

    @property
    def cases(self) -> int:
        return len(np.unique(self.patients[self.y == 1]))

    def folds(self, count: int, seed: int | list[int]) -> np.ndarray:
        return deal_patients(self.patients, self.y, count, seed)


class Sampled(ClassifierMixin, BaseEstimator):
    """A classifier of the label, on every hour near an onset and a weighted sample of the rest.

    A copy that learns from half of the patients places `alarm_threshold_` in the other half.
    """

    def __init__(
        self, estimator: Any = None, *, others_per_hour: float = 4, random_state: int = 0
    ) -> None:
        self.estimator = estimator
        self.others_per_hour = others_per_hour
        self.random_state = random_state

    def fit(self, X: Matrix, y: np.ndarray, rows: pl.DataFrame | None = None) -> Self:
        hours = Hours.of(require_hours(rows, "A learner that samples hours"))
        hours = hours.thinned(self.others_per_hour, self.random_state)

        def fitted(train: Hours) -> Any:
            return clone(self.estimator).fit(X[train.index], train.y, sample_weight=train.weight)

        self.model_, is_held_out = fitted(hours), hours.folds(2, self.random_state) == 0
        held_out = hours.where(is_held_out)
        risk = fitted(hours.where(~is_held_out)).predict_proba(X[held_out.index])[:, 1]
        self.alarm_threshold_ = float(expit(Scale.fitted(held_out, log_odds_of(risk)).cut))
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X: Matrix) -> np.ndarray:
        return np.concatenate([self.model_.predict_proba(part) for part in in_parts(X)])


@dataclass
class Scale:
    """From a learner's score to a risk, and the score from which an alarm pays."""

    intercept: float
    slope: float
    cut: float

    @staticmethod
    def fitted(hours: Hours, score: np.ndarray) -> "Scale":
        """The scores must be of patients whom the learner did not see."""
        intercept, slope = _line(score, hours.y, hours.weight)
        # Where an alarm's expected gain is 0: far steadier than the peak of the observed utility.
        gain_intercept, gain_slope = _line(score, hours.gain > 0, hours.stakes)
        return Scale(intercept, slope, -gain_intercept / gain_slope)

    @property
    def threshold(self) -> float:
        return float(self.risk(self.cut))

    def risk(self, score: np.ndarray | float) -> np.ndarray:
        return expit(self.intercept + self.slope * score)


_LEAST_SLOPE = 0.1


def _line(score: np.ndarray, y: np.ndarray, weight: np.ndarray) -> tuple[float, float]:
    """A logistic fit that keeps the scores' order, even where few cases argue for reversing it."""
    model = LogisticRegression(C=100).fit(score[:, None], y, sample_weight=weight)
    if (slope := float(model.coef_[0, 0])) >= _LEAST_SLOPE:
        return float(model.intercept_[0]), slope
    return offset(_LEAST_SLOPE * score, y, weight), _LEAST_SLOPE
