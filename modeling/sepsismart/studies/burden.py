"""What a ward would live with: how often it is called, and what the calls catch."""

import numpy as np
import polars as pl

from sepsismart.estimators.utility import EARLY, gains, hours_from_onset, stay_numbers
from sepsismart.studies.statistics.metrics import Statistic

# After a call, a stay's alarm hours raise no new one for this long.
QUIET_HOURS = 6
LONGEST_LEAD = 48


class Ward:
    """Whole stays, ordered by source, stay and hour. An `alarm` is a flag for each of the rows.

    Utility counts every row. The rest counts the hours before onset, in stays whose onset, if
    there is one, has a time.
    """

    def __init__(self, rows: pl.DataFrame) -> None:
        self.stay = stay_numbers(rows)
        firsts = rows[np.flatnonzero(np.diff(self.stay, prepend=-1))]
        self.patients = firsts["patient"].to_numpy()
        self.onset_hour = firsts["onset_minute"].cast(pl.Float64).to_numpy() / 60
        suspicion = firsts.get_column("suspicion_minute", default=firsts["hour"].clear(len(firsts)))
        self.suspicion_hour = suspicion.cast(pl.Float64).to_numpy() / 60
        self.hour = rows["hour"].to_numpy()
        steps = np.diff(self.hour)[np.diff(self.stay) == 0]
        self.rows_a_day = 24 / np.median(steps) if len(steps) else 24
        self.t, self.gain = hours_from_onset(rows), gains(rows)
        is_timed = ~np.isnan(self.onset_hour)[self.stay]
        self.is_at_risk = np.isnan(self.t) | (is_timed & (self.t < 0))
        self.is_in_time = self.is_at_risk & (self.t >= EARLY)
        self.is_case = self._per_stay(self.is_in_time) > 0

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

    def caught(self, alarm: np.ndarray) -> np.ndarray:
        return self._per_stay(alarm & self.is_in_time) > 0

    def lead_hours(self, alarm: np.ndarray) -> np.ndarray:
        """For each stay, from its first alarm of the last two days to onset. NaN if not caught."""
        at = np.flatnonzero(alarm & self.is_at_risk & (self.t >= -LONGEST_LEAD))
        lead = np.zeros(len(self.patients))
        np.maximum.at(lead, self.stay[at], -self.t[at])
        return np.where(self.caught(alarm), lead, np.nan)

    def statistic(self, alarm: np.ndarray) -> Statistic:
        """Its weights are for the stays, whose patients are `self.patients`."""
        is_call = np.zeros(len(alarm), dtype=bool)
        is_call[self.calls(alarm)] = True
        lead = self.lead_hours(alarm)
        hours, calls = self._per_stay(self.is_at_risk), self._per_stay(is_call)
        ratios = {
            "utility": (self._per_stay(self.gain * alarm), self._per_stay(self.gain.clip(0))),
            "alarms_per_100_days": (100 * self.rows_a_day * calls, hours),
            "hours_in_alarm": (self._per_stay(alarm & self.is_at_risk), hours),
            "cases_caught": (~np.isnan(lead), self.is_case),
            "alarms_in_time": (self._per_stay(is_call & self.is_in_time), calls),
            "before_suspicion": (
                self.onset_hour - lead < self.suspicion_hour,
                ~np.isnan(lead + self.suspicion_hour),
            ),
        }
        above, below = (
            np.array(side, dtype=float).T for side in zip(*ratios.values(), strict=True)
        )
        return lambda weights: dict(
            zip(ratios, ((weights @ above) / (weights @ below)).T, strict=True)
        )

    def trade_off(self, risk: np.ndarray, points: int = 24) -> tuple[np.ndarray, np.ndarray]:
        """Calls per 100 patient-days, and the share of cases caught, over a range of thresholds."""
        shares = np.geomspace(0.002, 0.7, points)
        thresholds = np.unique(np.nanquantile(risk[:: 1 + len(risk) // 200_000], 1 - shares))
        calls, caught = np.array(
            [(len(self.calls(risk >= at)), self.caught(risk >= at).sum()) for at in thresholds]
        ).T
        days = self.is_at_risk.sum() / self.rows_a_day
        return 100 * calls / days, caught / self.is_case.sum()

    def _per_stay(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.stay, values)
