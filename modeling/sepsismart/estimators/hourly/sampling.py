"""Hours near an onset are few and the rest are alike, so learners see a weighted sample."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from sepsismart.estimators.logistic import offset
from sepsismart.estimators.patients import Rows, deal_patients
from sepsismart.estimators.utility import gains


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

    @property
    def cases(self) -> int:
        return len(np.unique(self.patients[self.y == 1]))

    def folds(self, count: int, seed: int | list[int]) -> np.ndarray:
        return deal_patients(self.patients, self.y, count, seed)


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
