"""Chen et al.'s input: the last five rows of the hourly mart, side by side."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from sepsismart.estimators.binary import both_classes
from sepsismart.estimators.hourly.sampling import Hours, Scale
from sepsismart.estimators.logistic import log_odds_of
from sepsismart.estimators.matrix import Matrix, in_parts
from sepsismart.estimators.utility import STAY, require_hours

WINDOW_HOURS = 5
# Quiet hours that the paper's models see, for each hour near an onset.
OTHERS_PER_HOUR = 1.5
_ROWS_PER_BATCH = 50_000


@dataclass
class Windows:
    """An hour with no value takes the one carried forward, or else the training median.

    Values are then divided by the training range, and 0 is the median.
    """

    columns: np.ndarray
    carried: np.ndarray
    median: np.ndarray
    span: np.ndarray

    @staticmethod
    def fitted(X: Matrix, features: list[str], chosen: list[str]) -> "Windows":
        position = {name: i for i, name in enumerate(features)}
        columns = np.array([position[name] for name in chosen])
        carried = [position.get(f"{n.rpartition('_')[0]}_last", position[n]) for n in chosen]
        unknown = np.full(len(chosen), np.nan, dtype=np.float32)
        return Windows(columns, np.array(carried), unknown, unknown).completed(X)

    @property
    def is_known(self) -> np.ndarray:
        return ~np.isnan(self.median)

    def completed(self, X: Matrix) -> "Windows":
        """The same, with the inputs that were never recorded so far now scaled on `X`."""
        values = self._filled(X[:: max(1, len(X) // 50_000)])
        with warnings.catch_warnings(action="ignore"):  # A column may be empty.
            # Not the very extremes: one wild value would squeeze all the others together.
            low, median, high = np.nanquantile(values, [0.005, 0.5, 0.995], axis=0)
        span = np.where(high > low, high - low, 1)
        known = self.is_known
        return replace(
            self,
            median=np.where(known, self.median, median),
            span=np.where(known, self.span, span),
        )

    def at(self, X: Matrix, rows: pl.DataFrame, index: np.ndarray) -> np.ndarray:
        """Shape (rows, hours, inputs), oldest hour first. A stay's first hour pads its start."""
        earlier = rows.select(pl.int_range(pl.len()).over(STAY)).to_series().to_numpy()[index]
        windows = np.empty((len(index), WINDOW_HOURS, len(self.columns)), dtype=np.float32)
        for step, lag in enumerate(range(WINDOW_HOURS - 1, -1, -1)):
            values = self._filled(X, index - np.minimum(lag, earlier))
            windows[:, step] = np.nan_to_num(np.clip((values - self.median) / self.span, -2, 2))
        return windows

    def batches(self, X: Matrix, rows: pl.DataFrame, index: np.ndarray) -> Iterator[np.ndarray]:
        """The same, a part at a time: a whole hospital's windows would fill the memory."""
        for part in np.array_split(index, 1 + len(index) // _ROWS_PER_BATCH):
            yield self.at(X, rows, part)

    def _filled(self, X: Matrix, index: np.ndarray | None = None) -> np.ndarray:
        parts = ((part[:, self.columns], part[:, self.carried]) for part in in_parts(X, index))
        return np.concatenate([np.where(np.isnan(own), carried, own) for own, carried in parts])


def flat(windows: np.ndarray) -> np.ndarray:
    return windows.reshape(len(windows), -1)


def log_odds(model: Any, X: np.ndarray) -> np.ndarray:
    if hasattr(model, "decision_function"):
        return np.asarray(model.decision_function(X), dtype=float)
    return log_odds_of(model.predict_proba(X)[:, 1])


class Windowed(ClassifierMixin, BaseEstimator):
    """Any classifier on five-hour windows.

    It learns from the hours near onsets and a sample of the rest, in four fifths of the patients.
    The last fifth calibrates its risks and places `alarm_threshold_`.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        others_per_hour: float = OTHERS_PER_HOUR,
        feature_names: list[str] | None = None,
        random_state: int = 0,
    ) -> None:
        self.estimator = estimator
        self.others_per_hour = others_per_hour
        self.feature_names = feature_names
        self.random_state = random_state

    def fit(self, X: Matrix, y: np.ndarray, rows: pl.DataFrame | None = None) -> Self:
        rows, names = require_hours(rows, "A window learner"), self.feature_names or []
        self.windows_ = Windows.fitted(X, names, names)
        hours = Hours.of(rows)
        is_held_out = hours.folds(5, self.random_state) == 0
        train = hours.where(~is_held_out).thinned(self.others_per_hour, self.random_state)
        self.model_ = clone(self.estimator)
        self.model_.fit(flat(self.windows_.at(X, rows, train.index)), train.y)
        held_out = hours.where(is_held_out).thinned(4, self.random_state)
        self.scale_ = Scale.fitted(held_out, self._score(X, rows, held_out.index))
        self.classes_ = np.array([0, 1])
        self.alarm_threshold_ = self.scale_.threshold
        return self

    def predict_proba(self, X: Matrix, rows: pl.DataFrame) -> np.ndarray:
        return both_classes(self.scale_.risk(self._score(X, rows, np.arange(len(X)))))

    def _score(self, X: Matrix, rows: pl.DataFrame, index: np.ndarray) -> np.ndarray:
        batches = self.windows_.batches(X, rows, index)
        return np.concatenate([log_odds(self.model_, flat(batch)) for batch in batches])
