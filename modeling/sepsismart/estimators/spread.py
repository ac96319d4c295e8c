"""How features were spread in training, and whether other rows are spread otherwise."""

import warnings
from typing import NamedTuple

import numpy as np

from sepsismart.estimators.matrix import Matrix

Spread = dict[str, list[list[float | None]]]
# What is asked of each value. The last three compare it with the 10th, 50th and 90th percentile.
MARKS = ("missing", "below", "above", "above")
_SMALLEST_GAP = 0.25
_FALSE_ALARMS = 0.01


class Drift(NamedTuple):
    """The feature at `position` is `mark` its `cut` in these shares of the rows."""

    position: int
    mark: str
    cut: float | None
    share: float
    trained_share: float


def spread_of(X: Matrix) -> Spread:
    """Each feature's three cuts, and the share of its rows that have each mark."""
    sample = X[:: max(1, len(X) // 20_000)].astype(np.float32)
    with warnings.catch_warnings(action="ignore"):  # A feature may have no value at all.
        cuts = np.nanquantile(sample, [0.1, 0.5, 0.9], axis=0).T
    spread: Spread = {"cuts": [[None if np.isnan(c) else float(c) for c in own] for own in cuts]}
    return spread | {"shares": marks_of(spread, sample).mean(axis=0).round(4).tolist()}


def marks_of(spread: Spread, X: np.ndarray) -> np.ndarray:
    """True or false for each row, feature and mark."""
    low, middle, high = np.array(spread["cuts"], dtype=np.float32).T
    return np.stack([np.isnan(X), low > X, middle < X, high < X], axis=-1)


def drifted(spread: Spread, patients: list[np.ndarray], positions: list[int]) -> list[Drift]:
    """Those of the features at `positions` that differ by more than chance, the worst first.

    `patients` has the marks of each patient's rows. One patient's hours are alike, so each patient
    counts once. The limit is Hoeffding's bound for that many, over all the comparisons together.
    """
    shares = np.mean([marks.mean(axis=0) for marks in patients], axis=0)
    trained, comparisons = np.array(spread["shares"]), len(MARKS) * len(positions)
    by_chance = np.sqrt(np.log(2 * comparisons / _FALSE_ALARMS) / (2 * len(patients)))
    gaps, found = np.abs(shares - trained), []
    for at in positions:
        if gaps[at].max() > max(_SMALLEST_GAP, by_chance):
            mark = int(gaps[at].argmax())
            cut = [None, *spread["cuts"][at]][mark]
            found.append(Drift(at, MARKS[mark], cut, shares[at, mark], trained[at, mark]))
    return sorted(found, key=lambda drift: -abs(drift.share - drift.trained_share))
