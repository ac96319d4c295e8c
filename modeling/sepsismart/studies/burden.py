"""What a ward would live with: how often it is called, and what the calls catch."""

import numpy as np
import polars as pl

from sepsismart.estimators.budget import Watch
from sepsismart.estimators.utility import EARLY, gains
from sepsismart.studies.statistics.metrics import Statistic

LONGEST_LEAD = 48
# Risk rises with the length of a stay, which flatters a model when all hours are pooled.
FIRST_HOURS = 48
# The hours after the first number, up to and with the second.
Span = tuple[float, float]
FIRST, LATER = (-np.inf, FIRST_HOURS), (FIRST_HOURS, np.inf)


class Ward(Watch):
    """Utility counts every row. The rest counts the hours before onset, in stays whose onset, if
    there is one, has a time."""

    def __init__(self, rows: pl.DataFrame) -> None:
        super().__init__(rows)
        firsts = rows[np.flatnonzero(np.diff(self.stay, prepend=-1))]
        self.patients = firsts["patient"].to_numpy()
        self.onset_hour = firsts["onset_minute"].cast(pl.Float64).to_numpy() / 60
        suspicion = firsts.get_column("suspicion_minute", default=firsts["hour"].clear(len(firsts)))
        self.suspicion_hour = suspicion.cast(pl.Float64).to_numpy() / 60
        self.gain = gains(rows)
        self.is_in_time = self.is_at_risk & (self.t >= EARLY)
        self.is_case = self.per_stay(self.is_in_time) > 0

    def hours_in(self, span: Span) -> np.ndarray:
        return (self.hour > span[0]) & (self.hour <= span[1])

    def cases_in(self, span: Span) -> np.ndarray:
        return self.is_case & (self.onset_hour > span[0]) & (self.onset_hour <= span[1])

    def caught(self, alarm: np.ndarray) -> np.ndarray:
        return self.per_stay(alarm & self.is_in_time) > 0

    def lead_hours(self, alarm: np.ndarray) -> np.ndarray:
        """For each stay, from its first alarm of the last two days to onset. NaN if not caught."""
        at = np.flatnonzero(alarm & self.is_at_risk & (self.t >= -LONGEST_LEAD))
        lead = np.zeros(len(self.patients))
        np.maximum.at(lead, self.stay[at], -self.t[at])
        return np.where(self.caught(alarm), lead, np.nan)

    def statistic(self, alarm: np.ndarray, span: Span = (-np.inf, np.inf)) -> Statistic:
        """Of the hours and onsets in `span`. Its weights are for the stays of `self.patients`."""
        inside, cases = self.hours_in(span), self.cases_in(span)
        is_call = np.zeros(len(alarm), dtype=bool)
        is_call[self.calls(alarm)] = True
        is_call, at_risk, gain = is_call & inside, self.is_at_risk & inside, self.gain * inside
        lead = np.where(cases, self.lead_hours(alarm), np.nan)
        hours, calls = self.per_stay(at_risk), self.per_stay(is_call)
        ratios = {
            "utility": (self.per_stay(gain * alarm), self.per_stay(gain.clip(0))),
            "alarms_per_100_days": (100 * self.rows_a_day * calls, hours),
            "hours_in_alarm": (self.per_stay(alarm & at_risk), hours),
            "cases_caught": (~np.isnan(lead), cases),
            "alarms_in_time": (self.per_stay(is_call & self.is_in_time), calls),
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
        return 100 * calls / self.days.sum(), caught / self.is_case.sum()
