"""Reduces a device's values to as many as the model saw in training.

The lowest of twelve readings an hour is lower than the one value that a nurse charts, so a model
that learned from charts would find every monitored patient worse than they are.
"""

from collections.abc import Mapping

import polars as pl

from sepsismart.ingest.hl7v2.ledger import SPAN_MINUTES

# Readings this close can vouch for each other, as in the model `monitor_facts`.
_NEIGHBOUR_MINUTES = 15
_SERIES = ("encounter_id", "code", "item", "unit")


def at_grain(observations: pl.DataFrame, origins: Mapping[str, int], grain: int) -> pl.DataFrame:
    """Keeps the last unverified value of each `grain` minutes from its encounter's origin.

    That value loses the neighbours that would have shown it to be an artefact, so it becomes the
    median of itself and the two before it.
    """
    is_reading = pl.col("is_unverified").fill_null(False) & pl.col("rejection").is_null()
    if grain <= SPAN_MINUTES or (readings := observations.filter(is_reading)).is_empty():
        return observations
    minute, number = pl.col("event_minute"), pl.col("value").cast(pl.Float64, strict=False)
    steady = number.rolling_median(3).fill_null(number.shift()).over(_SERIES)
    has_neighbour = minute.diff().over(_SERIES) <= _NEIGHBOUR_MINUTES
    origin = pl.col("encounter_id").replace_strict(origins, default=0, return_dtype=pl.Int64)
    known = pl.max_horizontal(minute, "known_minute")
    kept = (
        readings.sort("event_minute", "known_minute", "value")
        .with_columns(
            value=pl.when(has_neighbour & number.is_not_null() & steady.is_not_null())
            .then(steady.cast(pl.String))
            .otherwise("value"),
            span=(minute - origin - 1) // grain,
            known_span=(known - origin - 1) // grain,
        )
        .unique([*_SERIES, "span", "known_span"], keep="last", maintain_order=True)
    )
    return pl.concat([observations.filter(~is_reading), kept.drop("span", "known_span")])
