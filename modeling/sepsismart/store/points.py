"""A user's own points in time, as the keys that features are computed at."""

from collections.abc import Callable

import polars as pl

from sepsismart.errors import SepsismartError

AT_ANY_TIME = ("age_years", "is_male")
_IDS, _CLOCKS = ("stay_id", "encounter_id"), ("minute", "time", "hour")


def clock_of(points: pl.DataFrame) -> tuple[str, str]:
    """The columns that say whose and when a point is. Where there are several, the most exact."""
    # The rows of a task of whole admissions have an empty stay_id.
    if {*_IDS} <= {*points.columns} and not points["stay_id"].count():
        points = points.drop("stay_id")
    key, clock = (next((c for c in names if c in points), None) for names in (_IDS, _CLOCKS))
    if "source" not in points:
        raise SepsismartError("The points need the column source, since the warehouse has several.")
    if not key:
        raise SepsismartError("The points need the column stay_id or encounter_id.")
    if not clock:
        raise SepsismartError("The points need the column hour, minute or time.")
    return key, clock


def keys_of(points: pl.DataFrame, sql: Callable[..., pl.DataFrame]) -> pl.DataFrame:
    """Each point's `position`, `source`, id and `minute`, which for an hour is that hour's end."""
    key, clock = clock_of(points)
    ids = points[key].cast(pl.Int64) if points[key].dtype.is_float() else points[key]
    keys = pl.DataFrame([points["source"].cast(pl.String), ids.cast(pl.String)])
    given = points[clock]
    if clock == "time":
        minutes = _minutes_at(keys, given, sql)
    elif given.dtype.is_numeric() or given.null_count() == given.len():
        minutes = given.cast(pl.Float64).floor() * (60 if clock == "hour" else 1)
    else:
        start = "ICU" if key == "stay_id" else "hospital"
        raise SepsismartError(f"The points' {clock} must be a number, from {start} admission.")
    # Years from any record nothing is known, and the number need not fit an integer.
    minutes = minutes.set(minutes.abs().fill_nan(None).fill_null(1e9) > 2e6, None)
    return keys.with_columns(minute=minutes.cast(pl.Int32)).with_row_index("position")


def _minutes_at(
    keys: pl.DataFrame, times: pl.Series, sql: Callable[..., pl.DataFrame]
) -> pl.Series:
    """A time without an offset is the hospital's local time."""
    if times.dtype == pl.String:
        try:
            times = times.str.to_datetime()
        except pl.exceptions.PolarsError as error:
            raise SepsismartError(
                "The points' time must be a timestamp, such as 2030-11-03 01:40 or "
                "2030-11-03 01:40-04:00, written in the same way in every row."
            ) from error
    if not isinstance(times.dtype, pl.Datetime):
        raise SepsismartError("The points' time must be a timestamp, with its hour and minute.")
    key = keys.columns[1]
    calendars = sql(f"""
        select source, {key}, any_value(time_zone) as zone,
            any_value({"zero_minute" if key == "stay_id" else "admit_minute"}) as zero,
            arg_min(minutes_to_calendar, first_minute) as shift
        from main.timelines where minutes_to_calendar is not null group by all""")
    placed = keys.with_columns(time=times).join(
        calendars, on=keys.columns, how="left", maintain_order="left"
    )
    if placed["zero"].has_nulls():
        raise SepsismartError(
            f"The point in row {placed['zero'].is_null().arg_max() + 1} has a time, but the "  # type: ignore[operator]
            f"warehouse has no calendar for its {key}. Check the id, or give a minute instead."
        )
    time, minutes = pl.col("time"), pl.lit(None)
    if times.dtype.time_zone:
        # Without a zone, the minutes of a source that gave offsets still count in UTC.
        minutes = time.dt.epoch("s") // 60 - pl.when(pl.col("shift").abs() > 1440).then(
            "shift"
        ).otherwise(0)
    else:
        for zone in placed["zone"].unique():
            moment = time.dt.replace_time_zone(zone, ambiguous="null", non_existent="null")
            local = moment.dt.epoch("s") // 60 - pl.col("shift")
            minutes = pl.when(zone=zone).then(local).otherwise(minutes)
    found = placed.select((minutes - pl.col("zero")).cast(pl.Float64)).to_series()
    if (unclear := (found.is_null() & times.is_not_null()).arg_true()).len():
        raise SepsismartError(
            f"The time in row {unclear[0] + 1} of the points is repeated or skipped when the "
            "hospital's clocks change. Give the times with their offsets."
        )
    return found
