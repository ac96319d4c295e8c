"""The utility score of the PhysioNet Challenge 2019 (Reyna et al. 2020).

Every function takes a cohort's `rows`: whole stays, ordered by source, stay and hour.
"""

import numpy as np
import polars as pl

from sepsismart.errors import SepsismartError

UTILITY = "utility"
STAY = ("source", "stay_id")

# Hours from onset: an alarm starts to pay, pays most, and stops paying.
EARLY, BEST, LATE = -12, -6, 3
FALSE_ALARM, LATE_SILENCE = -0.05, -2


def require_hours(rows: pl.DataFrame | None, subject: str) -> pl.DataFrame:
    if rows is None or "onset_minute" not in rows.columns or rows["hour"].n_unique() < 2:
        raise SepsismartError(
            f"{subject} follows stays hour by hour. It needs a training set like train_onset, with "
            "many hours of a stay and the column onset_minute, and no resampling or grid."
        )
    return rows


def stay_numbers(rows: pl.DataFrame) -> np.ndarray:
    return rows.select(pl.struct(STAY).rle_id()).to_series().to_numpy().astype(np.int64)


def hours_from_onset(rows: pl.DataFrame) -> np.ndarray:
    """Negative before onset, and NaN in a stay without sepsis.

    A labelled stay with no time of onset gets the Challenge's: 6 hours after its first label.
    """
    first_label = pl.when(pl.col("label") == 1).then("hour").min().over(STAY)
    onset = pl.coalesce(pl.col("onset_minute") / 60, first_label - BEST)
    return rows.select((pl.col("hour") - onset).cast(pl.Float64)).to_series().to_numpy()


def utilities(rows: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """What each hour earns with an alarm, and with none."""
    t = np.nan_to_num(hours_from_onset(rows), nan=-1e9)
    rising = np.maximum((t - EARLY) / (BEST - EARLY), FALSE_ALARM)
    lateness = np.clip((t - BEST) / (LATE - BEST), 0, None)
    alarm = np.where(t <= BEST, rising, 1 - lateness)
    return np.where(t <= LATE, alarm, 0), np.where(t <= LATE, LATE_SILENCE * lateness, 0)


def gains(rows: pl.DataFrame) -> np.ndarray:
    """What an alarm adds to silence."""
    alarm, silence = utilities(rows)
    return alarm - silence


def normalised(gain: np.ndarray, alarm: np.ndarray) -> float:
    """0 for never alarming, and 1 for the best possible alarms."""
    best = gain[gain > 0].sum()
    return float(gain[alarm].sum() / best) if best else float("nan")


def best_threshold(rows: pl.DataFrame, risk: np.ndarray) -> float:
    """An hour whose risk is NaN raises no alarm."""
    known = ~np.isnan(risk)
    levels, level = np.unique(risk[known], return_inverse=True)
    gain = gains(require_hours(rows, f"The alarm rule '{UTILITY}'"))[known]
    at_or_above = np.bincount(level, gain)[::-1].cumsum()[::-1]
    return float(levels[at_or_above.argmax()])
