"""The true state of each patient, hour by hour. Measurements and treatments are read off it."""

import polars as pl

from sepsismart.synthetic.patients import HOUR, ORGANS

_PLATEAU_HOURS = 20
_RECOVERY_HOURS = 30
_PRODROME_HOURS = 8


def follow_course(stays: pl.DataFrame) -> pl.DataFrame:
    """One row a stay and whole hour.

    Each organ's column is its failure in SOFA points: the whole part is the score, and the
    fraction is the way to the next. It is level until `organ_failure_hour`, so that hour is the
    onset beyond dispute. Inflammation builds up before it, which gives early warning its signal.
    """
    since_failure = pl.col("hour") - pl.col("organ_failure_hour").fill_null(1)
    recovery = (-(since_failure - _PLATEAU_HOURS).clip(0) / _RECOVERY_HOURS).exp()
    # Those who die in the unit never recover. The first day does not tell them apart.
    remaining = pl.when(pl.col("died_icu") & (pl.col("hour") > 24)).then(1.0).otherwise(recovery)
    acute_share = (since_failure >= 0) * remaining
    prodrome = (1 + since_failure / _PRODROME_HOURS).clip(0, 1)

    hours = (
        stays.lazy()
        .with_columns(hour=pl.int_ranges(1, pl.col("end_minute") // HOUR + 1))
        .explode("hour")
        .select(
            "stay",
            "hour",
            "hidden_illness",
            "weight",
            *(
                (pl.col(f"chronic_{organ}") + pl.col(f"acute_{organ}") * acute_share).alias(organ)
                for organ in ORGANS
            ),
            minute=(pl.col("hour") - 1) * HOUR + pl.col("charting_minute"),
            clock_hour=(pl.col("admission_clock") // HOUR + pl.col("hour")) % 24,
            is_worked_up=(pl.col("hour") == 1) | (since_failure == 0),
            inflammation=pl.col("inflammation") * prodrome * remaining,
        )
    )
    return hours.with_columns(
        illness=pl.sum_horizontal(ORGANS) / 10 + pl.col("hidden_illness") / 3,
        is_ventilated=pl.col("respiration") >= 2.6,
    ).collect()
