"""Reads dates and times as people type them, and refuses those that could mean two things."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from sepsismart.errors import SepsismartError
from sepsismart.ingest.schema import Reading
from sepsismart.ingest.words import fold

ORDERS = frozenset({"dmy", "mdy", "ymd"})
# The clocks that a source's times may be on. It must keep to one.
ZONED, LOCAL, MINUTES = "times with a UTC offset", "times without one", "minutes from an origin"

_TIME = (
    r"(?i)^(?<day>.+?)(?:[ T,:]+(?<early>오전 |오후 )?(?<hour>\d\d?):(?<minute>[0-5]\d)"
    r"(?::(?<second>[0-5]\d(?:\.\d+)?))? ?(?<half>[ap]m)? ?"
    r"(?<zone>z|utc|gmt|(?<hours>[+-][01]\d)(?::?(?<minutes>[0-5]\d))?)?)?$"
)
_NUMERIC = re.compile(r"(\d{1,4}) ?[-./년年 ] ?(\d{1,2}) ?[-./월月 ] ?(\d{1,4}) ?[.일日]?")
_DAY_NUMBER = r"\d{1,6}([.,]\d+)?(e0)?"
_DAY_ZERO = {"excel": datetime(1899, 12, 30), "sas": datetime(1960, 1, 1)}


def plain(texts: pa.Array) -> pa.Array | None:
    """The times, if all are ISO 8601 with no offset, which Arrow reads fastest."""
    with suppress(pa.ArrowInvalid):
        # A cast that fails is slow, so a few cells are tried first.
        texts[:200].cast(pa.timestamp("us"))
        times = texts.cast(pa.timestamp("us"))
        if not pc.any(pc.less(times, pa.scalar(datetime(1000, 1, 1)))).as_py():
            return times
    return None


def with_offsets(texts: pa.Array) -> pa.Array | None:
    """The times in UTC, if there are any and all are ISO 8601 with an offset."""
    with suppress(pa.ArrowInvalid):
        texts[:200].cast(pa.timestamp("us", "UTC"))
        if texts.null_count < len(texts):
            return texts.cast(pa.timestamp("us", "UTC")).cast(pa.timestamp("us"))
    return None


def read(texts: pl.Series, options: Reading, orders: frozenset[str]) -> pl.DataFrame:
    """Each text's `local` time, its `value` on its `clock`, whether it `is_day`; or its `problem`.

    `orders` are those of day, month and year that the file's other dates allow.
    """
    if options.timestamp_format:
        texts = _as_iso(texts, options.timestamp_format)
    if (times := plain(texts.to_arrow())) is not None:
        parts = pl.DataFrame({"local": times, "is_day": texts.str.len_bytes() <= 10})
        parts = parts.with_columns(offset=pl.lit(None, pl.Int64), problem=pl.lit(None, pl.String))
    else:
        parts = _parts(texts, options, orders)
    local, placed = pl.col("local"), pl.col("local")
    if zone := options.time_zone:
        # A change of the clocks is over within three hours, on either side of which all is plain.
        step = pl.duration(hours=-3 if options.clock_change == "before" else 3)
        may_choose = pl.col("is_day") | bool(options.clock_change)
        chosen = pl.when(may_choose).then(_in_utc(local + step, zone) - step)
        placed = pl.coalesce(_in_utc(local, zone), chosen)
    value = pl.coalesce(local - pl.duration(minutes="offset"), placed)
    repeated = (
        f"is a time that {zone} repeats or skips when its clocks change. Add its UTC offset"
        + options.or_say("clock_change: after")
    )
    is_zoned = pl.col("offset").is_not_null() | (local.is_not_null() & bool(zone))
    return parts.select(
        "is_day",
        value=value,
        local=_in_zone(value, zone) if zone else local,
        clock=pl.when(is_zoned).then(pl.lit(ZONED)).when(~pl.col("is_day")).then(pl.lit(LOCAL)),
        problem=pl.when(local.is_not_null(), value.is_null())
        .then(pl.lit(repeated))
        .otherwise("problem"),
    )


def _in_utc(local: pl.Expr, zone: str) -> pl.Expr:
    zoned = local.dt.replace_time_zone(zone, ambiguous="null", non_existent="null")
    return zoned.dt.convert_time_zone("UTC").dt.replace_time_zone(None)


def _in_zone(utc: pl.Expr, zone: str) -> pl.Expr:
    return utc.dt.replace_time_zone("UTC").dt.convert_time_zone(zone).dt.replace_time_zone(None)


def _as_iso(texts: pl.Series, pattern: str) -> pl.Series:
    # A column of dates may stand beside one of times, so the format's date part is tried too.
    try:
        timed = texts.str.to_datetime(pattern.replace(".%f", "%.f"), strict=False)
        dated = texts.str.to_date(re.split("[ T]%[HI]", pattern)[0], strict=False)
    except pl.exceptions.PolarsError:
        raise SepsismartError(f"The timestamp_format {pattern!r} is no strptime format.") from None
    timed = timed.cast(pl.String) if re.search("%-?[HITR]", pattern) else dated.cast(pl.String)
    return timed.fill_null(dated.cast(pl.String)).fill_null(texts)


def _split(texts: pl.Series) -> pl.DataFrame:
    texts = texts.str.normalize("NFKC").str.replace(r"^(\d{8})T?(\d\d)(\d\d)(\d\d)", "$1 $2:$3:$4")
    texts = texts.str.replace(r"^(\d{8})T?(\d\d)(\d\d)$", "$1 $2:$3")
    return texts.str.extract_groups(_TIME).struct.unnest()


def _parts(texts: pl.Series, options: Reading, orders: frozenset[str]) -> pl.DataFrame:
    parts = _split(texts)
    days = parts["day"].drop_nulls().unique().to_list()
    own = _orders(days)
    orders = frozenset([options.date_order]) if options.date_order else own & orders or own
    found = pl.DataFrame(
        [(day, *_one_day(day, orders, options)) for day in days],
        {"day": pl.String, "start": pl.Datetime("us"), "problem": pl.String},
        orient="row",
    )
    hour, half = pl.col("hour").cast(int), pl.coalesce("half", "early").str.to_lowercase()
    hour = pl.coalesce(hour % 12 + 12 * half.is_in(["pm", "오후 "]), hour)
    seconds = hour * 3600 + pl.col("minute").cast(int) * 60
    seconds += pl.col("second").cast(float).fill_null(0)
    offset = pl.col("hours").cast(int) * 60
    offset += (pl.col("hours").str.head(1) + pl.col("minutes")).cast(int).fill_null(0)
    is_late = (seconds > 86_400).fill_null(False)
    return parts.join(found, on="day", how="left", maintain_order="left").select(
        local=pl.when(~is_late).then(
            pl.col("start") + pl.duration(microseconds=(seconds.fill_null(0) * 1e6).round())
        ),
        # Among day numbers with fractions, a whole one is a midnight.
        is_day=hour.is_null() & (pl.col("start").dt.truncate("1d") == pl.col("start")).all(),
        offset=pl.when(pl.col("zone").is_not_null()).then(offset.fill_null(0)),
        problem=pl.when(is_late).then(pl.lit("is not a time of day")).otherwise("problem"),
    )


def date_orders(texts: list[str]) -> frozenset[str]:
    """The orders that fit all of these dates: one 25/03/2021 settles every 04/03/2021."""
    unclear = [text for text in texts if re.match(r"\s*\d\d?\D", text)]
    return _orders(_split(pl.Series(unclear))["day"].drop_nulls()) if unclear else ORDERS


def _orders(days: Iterable[str]) -> frozenset[str]:
    return ORDERS.intersection(*filter(None, map(readings, days)))


def _one_day(
    text: str, orders: frozenset[str], options: Reading
) -> tuple[datetime | None, str | None]:
    if re.fullmatch(_DAY_NUMBER, text):
        days = float(text.replace(",", "."))
        # Excel's days of 1990 to 2091. As SAS's days, they would lie after 2050.
        if origin := options.day_numbers or ("excel" if 32_874 <= days < 70_000 else None):
            return _DAY_ZERO[origin] + timedelta(seconds=round(days * 86_400)), None
        say = options.or_say("day_numbers: sas` or `excel")
        return None, f"is not a date. Write it as 2021-03-25{say}"
    possible = readings(text)
    found = {day for order, day in possible.items() if order in (orders or possible)}
    if len(found) > 1 and "dmy" in orders and re.fullmatch(r"\d+\.\d+\.\d{4}", text):
        found = {possible["dmy"]}  # No country writes its month first with points.
    if not possible:
        return None, "is not a date or a time. Write it as 2021-03-25, or 2021-03-25 14:05"
    if not orders and (len(found) > 1 or len(possible) < len(ORDERS)):
        return None, "is in a column that mixes day-first and month-first dates"
    if len(found) == 1:
        return found.pop(), None
    if not found:
        return None, f"is not a date in the order {min(orders)}"
    either = " or ".join(sorted(f"{day:%Y-%m-%d}" for day in found))
    return None, f"could be {either}. Write the year first" + options.or_say("date_order: dmy")


@lru_cache(maxsize=100_000)
def readings(text: str) -> dict[str, datetime]:
    """The date under each order that makes sense of the text."""
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", fold(text))
    if parts := _NUMERIC.fullmatch(text):
        found = {order: day for order in ORDERS if (day := _in_order(parts.groups(), order))}
        # A leading year of four digits is plain, whatever order the other cells are in.
        return dict.fromkeys(ORDERS, found["ymd"]) if len(parts[1]) == 4 and found else found
    if len(text) < 40 and re.search("[a-z]{3}", text) and ":" not in text:
        with suppress(ValueError, OverflowError):
            # Two defaults show whether the text gave all three parts.
            defaults = datetime(2000, 1, 1), datetime(2004, 3, 3)
            first, second = (parser.parse(text, default=day, ignoretz=True) for day in defaults)
            return dict.fromkeys(ORDERS, first) if first == second and first.year >= 1000 else {}
    return {}


def _in_order(parts: tuple[str, ...], order: str) -> datetime | None:
    year, month, day = (parts[order.index(part)] for part in "ymd")
    with suppress(ValueError):
        found = datetime.strptime(f"{year} {month} {day}", f"%{'Y' if year[2:] else 'y'} %m %d")
        # 31.03.21 is not in 2031. Whole years may lie ahead, since de-identification shifts them.
        is_ahead = order == "ymd" and not year[2:] and found > datetime.now()
        return None if is_ahead or found.year < 1000 else found
    return None
