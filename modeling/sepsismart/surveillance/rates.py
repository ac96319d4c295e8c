"""Shares with their intervals and control limits, and deaths against those expected."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
from scipy import special, stats

from sepsismart.surveillance.disclosure import Count, Disclosure, Mask

RUN_LENGTH = 8
# Ten deaths and ten survivors for each of the model's four predictors.
LEAST_FOR_A_MODEL = 40


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Share:
    """Made from the counts as they are shown, so that no percentage tells more than they do."""

    yes: Count
    no: Count

    @property
    def total(self) -> Count:
        return self.yes + self.no

    @property
    def estimate(self) -> Estimate | None:
        """With Wilson's 95% interval, which covers any rounding too."""
        if self.total.is_hidden or not self.total.value:
            return None
        ends = ((self.yes.low, self.no.high), (self.yes.high, self.no.low))
        low, high = (stats.binomtest(y, y + n).proportion_ci(method="wilson") for y, n in ends)
        return Estimate(self.yes.value / self.total.value, low.low, high.high)


def shares(disclosure: Disclosure, rows: Sequence[Mask], yes: Mask, no: Mask) -> list[Share]:
    counts = disclosure.counts([row & cell for row in rows for cell in (yes, no)])
    return list(map(Share, counts[::2], counts[1::2]))


@dataclass(frozen=True)
class ControlChart:
    """A p-chart. `signals` has each point's reason to think that it is not chance, or ""."""

    values: np.ndarray
    centre: float
    low: np.ndarray
    high: np.ndarray
    signals: list[str]


def control_chart(points: Sequence[Share]) -> ControlChart:
    yes, totals = np.array([(point.yes.value, point.total.value) for point in points]).T
    values, centre = yes / totals, yes.sum() / totals.sum()
    # A count that is rounded to the nearest 5 is off by -2 to 2, which has a variance of 2.
    rounding = np.array([2.0 * (point.yes.low < point.yes.high) for point in points])
    variance = totals * centre * (1 - centre) + rounding * (centre**2 + (1 - centre) ** 2)
    reach = 3 * np.sqrt(variance) / totals
    signals = []
    for side, run in groupby(np.sign(np.round(values - centre, 12))):
        length, word = len(list(run)), "above" if side > 0 else "below"
        signals += [f"in a run {word} the mean" if side and length >= RUN_LENGTH else ""] * length
    for at in np.flatnonzero(abs(values - centre) > reach):
        signals[at] = f"{'above' if values[at] > centre else 'below'} the limits"
    return ControlChart(
        values, centre, np.clip(centre - reach, 0, 1), np.clip(centre + reach, 0, 1), signals
    )


def ratio(observed: Count, expected: float) -> Estimate:
    """With Garwood's exact 95% interval, which takes the expected number as known.

    A hidden count has only the interval.
    """
    low = stats.chi2.ppf(0.025, 2 * observed.low) / 2 if observed.low else 0
    high = stats.chi2.ppf(0.975, 2 * observed.high + 2) / 2
    value = np.nan if observed.is_hidden else observed.value
    return Estimate(value / expected, low / expected, high / expected)


def own_risks(predictors: np.ndarray, died: Mask) -> np.ndarray | None:
    """Each case's risk, by a logistic regression on these cases. None if they are too few."""
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    if min(died.sum(), (~died).sum()) < LEAST_FOR_A_MODEL:
        return None
    fill = SimpleImputer(add_indicator=True, keep_empty_features=True)
    model = make_pipeline(fill, StandardScaler(), LogisticRegression(tol=1e-8))
    return model.fit(predictors, died).predict_proba(predictors)[:, 1]


def sapsii_risks(scores: np.ndarray) -> np.ndarray:
    """Le Gall 1993."""
    return special.expit(-7.7631 + 0.0737 * scores + 0.9971 * np.log(scores + 1))
