"""Counting the alarms that staff would get, and the threshold that keeps them within a budget."""

import numpy as np
import polars as pl

from sepsismart.estimators.utility import hours_from_onset, stay_numbers

# After a call, a stay's alarm hours raise no new one for this long.
QUIET_HOURS = 6
# Standard errors that a threshold leaves to spare. Without them, half of all budgets would fail.
_MARGIN = 1.645


class Watch:
    """Whole stays, ordered by source, stay and hour. An `alarm` is a flag for each of the rows.

    Rows that have `onset_minute` count until their onset. Without it, no label is read.
    """

    def __init__(self, rows: pl.DataFrame) -> None:
        self.stay, self.hour = stay_numbers(rows), rows["hour"].to_numpy()
        steps = np.diff(self.hour)[np.diff(self.stay) == 0]
        self.rows_a_day = 24 / np.median(steps) if len(steps) else 24
        self.t, self.is_at_risk = np.full(rows.height, np.nan), np.ones(rows.height, dtype=bool)
        if "onset_minute" in rows.columns:
            self.t = hours_from_onset(rows)
            is_timed = rows["onset_minute"].is_not_null().to_numpy()
            self.is_at_risk = np.isnan(self.t) | (is_timed & (self.t < 0))
        self.days = self.per_stay(self.is_at_risk) / self.rows_a_day

    def calls(self, alarm: np.ndarray) -> np.ndarray:
        """The positions of the alarm hours that would call someone."""
        at = np.flatnonzero(alarm & self.is_at_risk)
        stay = np.append(self.stay[at], -1)
        clock = stay[:-1] * 2**32 + np.rint(60 * self.hour[at].astype(float)).astype(np.int64)
        following = np.searchsorted(clock, clock + 60 * QUIET_HOURS)
        current, found = np.flatnonzero(np.diff(stay[:-1], prepend=-1)), [at[:0]]
        while len(current):
            found.append(at[current])
            current = following[current][stay[following[current]] == stay[current]]
        return np.sort(np.concatenate(found))

    def rate(self, calls: np.ndarray, hours: np.ndarray | None = None) -> tuple[float, float]:
        """These calls per 100 patient-days, in all or some `hours`, and its standard error."""
        days = self.days
        if hours is not None:
            calls, days = (
                calls[hours[calls]],
                self.per_stay(self.is_at_risk & hours) / self.rows_a_day,
            )
        if not (total := days.sum()):
            return 0, 0
        counts, rate = np.bincount(self.stay[calls], minlength=len(days)), len(calls) / total
        return 100 * rate, 100 * np.sqrt(((counts - rate * days) ** 2).sum()) / total

    def threshold(self, risk: np.ndarray, per_100_days: float) -> float:
        """The lowest risk from which alarms stay within the budget, or 1. NaN raises none."""
        levels = np.append(np.unique(risk[~np.isnan(risk)]), 1)
        low, high = 0, len(levels) - 1
        while low < high:
            middle = (low + high) // 2
            if self._most_alarms(risk >= levels[middle]) <= per_100_days:
                high = middle
            else:
                low = middle + 1
        return float(levels[low])

    def per_stay(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.stay, values)

    def _most_alarms(self, alarm: np.ndarray) -> float:
        # The monitor opens an alarm for each unbroken run of hours, which can be more often.
        at = np.flatnonzero(alarm & self.is_at_risk)
        runs = at[(np.diff(at, prepend=-2) > 1) | (np.diff(self.stay[at], prepend=-1) > 0)]
        rates = self.rate(self.calls(alarm)), self.rate(runs)
        return max(rate + _MARGIN * error for rate, error in rates)


def verdict(budget: float, value: float, low: float) -> str:
    """Whether a budget held, given the rate of alarms and the lower end of its interval."""
    if value <= budget:
        return "held"
    return "exceeded" if low > budget else "exceeded, though within chance"
