"""What clinicians do about each patient's true state."""

import polars as pl
from numpy.random import Generator

from sepsismart.synthetic.patients import DAY, HOUR

_NEXT_HOUR = pl.col("minute") + HOUR


def infusions(hours: pl.DataFrame) -> pl.DataFrame:
    """One row a drug and hour: norepinephrine in mcg/kg/min, vasopressin in units/min."""
    shock = pl.col("cardiovascular")
    # SOFA gives 3 points up to 0.1 mcg/kg/min and 4 above it.
    dose = pl.when(shock < 4).then(0.03 + 0.06 * (shock - 3)).otherwise(0.13 + 0.5 * (shock - 4))
    rates = [
        ("norepinephrine", shock >= 3, dose.round(2)),
        ("vasopressin", shock >= 4.5, pl.lit(0.04)),
    ]
    # A rate holds for one whole hour of the stay. Otherwise a pump's log would reach into an hour
    # in which a format of hourly chartings has nothing, and the two would score differently.
    hours = hours.with_columns(minute=(pl.col("hour") - 1) * HOUR + 1)
    return pl.concat(
        hours.filter(is_running)
        .select("stay", "minute", "weight", drug=pl.lit(drug), rate=rate)
        .with_columns(is_last=pl.col("minute").shift(-1).over("stay").ne_missing(_NEXT_HOUR))
        for drug, is_running, rate in rates
    )


def boluses(hours: pl.DataFrame) -> pl.DataFrame:
    """Saline for a low pressure, in mL, when it is first seen."""
    return hours.filter(pl.col("is_worked_up") & (pl.col("cardiovascular") >= 1)).select(
        "stay", "minute", volume=pl.when(pl.col("cardiovascular") >= 3).then(1000).otherwise(500)
    )


def sessions(hours: pl.DataFrame) -> pl.DataFrame:
    """Spells of invasive ventilation and of renal replacement."""
    spells = {"ventilation": pl.col("is_ventilated"), "rrt": pl.col("renal") >= 4.5}
    return pl.concat(
        hours.filter(is_on)
        .group_by("stay", maintain_order=True)
        .agg(minute=pl.col("minute").min(), stop_minute=pl.col("minute").max() + 10)
        .with_columns(therapy=pl.lit(therapy))
        for therapy, is_on in spells.items()
    )


def drugs(stays: pl.DataFrame) -> pl.DataFrame:
    """One row a course. The eye drops are an antibiotic that must not count as one."""
    is_infected = pl.col("suspicion_minute").is_not_null()
    first_dose = pl.col("antibiotic_minute")
    in_shock = pl.col("is_septic") & (pl.col("acute_cardiovascular") >= 4)
    courses = [
        ("vancomycin", is_infected, first_dose, 5 * DAY),
        ("piperacillin", is_infected & (pl.col("peak_sofa") >= 5), first_dose + 30, 5 * DAY),
        ("cefazolin", ~is_infected & first_dose.is_not_null(), first_dose, 8 * HOUR),
        ("hydrocortisone", in_shock, first_dose + 2 * HOUR, 3 * DAY),
        ("pantoprazole", pl.col("stay") % 2 == 0, pl.lit(2 * HOUR), 2 * DAY),
        ("eye_drops", pl.col("stay") % 7 == 0, pl.lit(3 * HOUR), 2 * DAY),
    ]
    return pl.concat(
        stays.filter(is_given).select(
            "stay",
            drug=pl.lit(drug),
            minute=start.cast(pl.Int64),
            stop_minute=pl.min_horizontal(start + length, "discharge_minute"),
        )
        for drug, is_given, start, length in courses
    )


def cultures(stays: pl.DataFrame, rng: Generator) -> pl.DataFrame:
    """Blood for a suspected infection, of which a third grows something; otherwise urine."""
    drawn = stays.drop_nulls("culture_minute")
    is_infected = pl.col("suspicion_minute").is_not_null()
    organism = pl.Series(rng.choice(["e_coli", "s_aureus"], drawn.height), dtype=pl.String)
    grows = is_infected & pl.Series(rng.random(drawn.height) < 0.33)
    return drawn.select(
        "stay",
        minute="culture_minute",
        specimen=pl.when(is_infected).then(pl.lit("blood")).otherwise(pl.lit("urine")),
        organism=pl.when(grows).then(organism),
    )
