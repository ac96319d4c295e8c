"""A column of text to its type. Each distinct text is read once, and a plain column by Arrow."""

import math
from contextlib import suppress
from dataclasses import dataclass, field

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from sepsismart.ingest import numbers, times, words
from sepsismart.ingest.schema import Column, Reading, Table

ARROW_TYPES: dict[str, pa.DataType] = {
    "text": pa.string(),
    "id": pa.string(),
    "integer": pa.int64(),
    "number": pa.float64(),
    "timestamp": pa.timestamp("us"),
    "date": pa.date32(),
    "boolean": pa.bool_(),
}
_FLAGS = {word: level == "yes" for level, usual in words.FLAG.items() for word in (level, *usual)}
# Minutes since 1970 can stand beside times. Smaller ones count from some other origin.
_LEAST_SINCE_1970 = 10 * 525_600
_MOST_MINUTES = 2**31


@dataclass(frozen=True)
class Style:
    """What a file's format and its first rows show about how it writes numbers and dates."""

    marks: frozenset[str] = frozenset()
    orders: frozenset[str] = times.ORDERS
    trusts_points: bool = True
    may_have_bare_commas: bool = False


@dataclass
class Typed:
    """A column's values. Unless it was plain, `details` has more on each, such as its `problem`."""

    values: pa.Array
    details: pl.DataFrame = field(default_factory=pl.DataFrame)
    clocks: set[str] = field(default_factory=set)

    def detail(self, name: str) -> pl.Series:
        if name in self.details.columns:
            return self.details[name]
        return pl.Series(name, dtype=pl.String).extend_constant(None, len(self.values))


def read_column(texts: pa.Array, name: str, table: Table, style: Style, options: Reading) -> Typed:
    column = table.columns[name]
    kind: str = "id" if column.type == "text" and name.endswith("id") else column.type
    if column.fills or any(other.fills == name for other in table.columns.values()):
        kind = "minutes"
    missing = [] if kind in ("id", "minutes") else [*options.missing, *column.missing]
    if not missing and not column.fills and (plain := _plain(texts, kind, style, options)):
        return plain
    encoded = texts.dictionary_encode()
    if kind in ("text", "id") and not missing:
        irregular = r"^$|\D" if kind == "id" else r"^$|^ | $|[^ -~]|^NULL$|^\\N$|\de0%?$"
        irregular += r"|\d[,.' ]\d|,\d" * (column.holds_numbers or style.may_have_bare_commas)
        if not pc.any(pc.match_substring_regex(encoded.dictionary, irregular)).as_py():
            return Typed(encoded)
    distinct = _filled(pl.Series(encoded.dictionary), kind, missing)
    frame = _read_distinct(distinct, kind, column, style, options)
    values = (
        frame["value"].to_arrow().cast(ARROW_TYPES[column.type] if kind != "minutes" else "int64")
    )
    values = values.dictionary_encode() if kind in ("text", "id") else values
    clocks = set(frame["clock"].drop_nulls()) if "clock" in frame.columns else set()
    details = frame.drop("value").select(pl.all().gather(pl.Series(encoded.indices)))
    return Typed(values.take(encoded.indices), details, clocks)


def _plain(texts: pa.Array, kind: str, style: Style, options: Reading) -> Typed | None:
    if kind == "timestamp" and not options.timestamp_format:
        if (values := times.with_offsets(texts)) is not None:
            return Typed(values, clocks={times.ZONED})
        if options.time_zone or (values := times.plain(texts)) is None:
            return None
        has_times = (pc.max(pc.binary_length(texts)).as_py() or 0) > len("2021-03-25")
        return Typed(values, clocks={times.LOCAL} if has_times else set())
    has_points = options.decimal != "," and style.trusts_points and "," not in style.marks
    if kind in ("integer", "minutes") or (kind == "number" and has_points):
        with suppress(pa.ArrowInvalid):
            # A cast that fails is slow, so a few cells are tried first.
            texts[:200].cast(target := pa.float64() if kind == "number" else pa.int64())
            values = texts.cast(target)
            if kind == "number":
                values = pc.if_else(pc.is_nan(values), None, values)
                return Typed(values) if math.isfinite(pc.sum(values, min_count=0).as_py()) else None
            # Arrow would read 0x1F as a number.
            digits = texts.buffers()[2].to_pybytes()
            if b"x" in digits or b"X" in digits:
                return None
            if kind == "integer":
                return Typed(values)
            if (pc.max(pc.abs(values)).as_py() or 0) < _MOST_MINUTES:
                is_relative = pc.any(pc.less(values, _LEAST_SINCE_1970)).as_py()
                return Typed(values, clocks={times.MINUTES} if is_relative else set())
    return None


def _filled(texts: pl.Series, kind: str, declared: list[str]) -> pl.Series:
    """The texts without their padding, and null where one stands for a missing value."""
    texts = texts.str.strip_chars("\0").str.strip_chars().str.normalize("NFC")
    is_missing = texts.is_in(words.NULLS)
    if kind != "text":
        usual = words.MISSING_IDS if kind == "id" else words.MISSING
        is_missing = texts.str.to_lowercase().is_in(usual)
    if declared:
        keys = {words.word_key(text) for text in declared}
        is_missing |= pl.Series(
            [words.word_key(t.removesuffix("e0")) in keys for t in texts], dtype=pl.Boolean
        )
    return texts.set(is_missing, None)


def _read_distinct(
    texts: pl.Series, kind: str, column: Column, style: Style, options: Reading
) -> pl.DataFrame:
    if kind == "id":
        return _ids(texts, style)
    if kind == "text":
        return _text(texts, column, style, options)
    if kind == "boolean":
        spelled = texts.str.to_lowercase().str.replace(r"^([01])[.,]0+$", "$1")
        frame = spelled.replace_strict(_FLAGS, default=None, return_dtype=pl.Boolean).to_frame(
            "value"
        )
        return _or_problem(frame, texts, "is not true or false. Correct it, or empty it")
    if kind == "timestamp":
        return times.read(texts, options, style.orders)
    if kind == "date":
        frame = times.read(texts, options.model_copy(update={"time_zone": None}), style.orders)
        return frame.select("problem", value=pl.col("local").dt.date())
    frame = numbers.read(texts, options, style.marks, style.trusts_points)
    if kind == "number":
        advice = "Correct it" + options.or_say("missing: [its text]")
        return _or_problem(frame.drop("text"), texts, f"is not a number. {advice}")
    is_whole = pl.col("bound").is_null() & pl.col("unit").is_null() & (pl.col("value") % 1 == 0)
    # Through a float, a long whole number would lose its last digits.
    whole = pl.coalesce(texts.cast(int, strict=False), pl.col("value").cast(int, strict=False))
    frame = frame.select("doubt", value=pl.when(is_whole).then(whole))
    if kind == "integer":
        return _or_problem(frame, texts, "is not a whole number. Correct it, or empty it")
    return _minutes(
        texts, frame.clear(len(texts)) if column.fills else frame, column, style, options
    )


def _or_problem(frame: pl.DataFrame, texts: pl.Series, problem: str) -> pl.DataFrame:
    reason = pl.coalesce(pl.col("^doubt$"), pl.lit(problem))
    is_bad = pl.col("value").is_null() & texts.is_not_null()
    return frame.with_columns(problem=pl.when(is_bad).then(reason))


def _text(texts: pl.Series, column: Column, style: Style, options: Reading) -> pl.DataFrame:
    frame = pl.DataFrame({"value": texts})
    if column.holds_numbers:
        found = numbers.read(texts, options, style.marks, style.trusts_points)
        frame = found.select(value="text", problem="doubt")
    elif style.may_have_bare_commas:
        # It may as well hold codes, so only a column with decimal commas of its own is respelled.
        bare = texts.set(~texts.str.contains(r"^[<>=≤≥+ -]*[\d.,]+ ?%?$").fill_null(False), None)
        if bare.str.contains(",").any():
            found = numbers.read(bare, options, style.marks, style.trusts_points)
            frame = found.select(value=pl.coalesce("text", texts))
    return frame.with_columns(
        pl.col("value").str.replace(r"^(-?\d+\.\d+)e0$|^(-?[\d.]+)e0(%)$", "$1$2$3")
    )


def _ids(texts: pl.Series, style: Style) -> pl.DataFrame:
    """An id that was saved as a number, 100001.0 or 100,001, would otherwise join to nothing."""
    group = r"[,'\s]" if style.trusts_points else r"[.,'\s]"
    ids = pl.col("value").str.replace(r"^(\d+)[.,]0$", "$1")
    is_grouped = ids.str.contains(rf"^[1-9]\d{{0,2}}({group}\d{{3}})+$")
    digits = pl.when(is_grouped).then(ids.str.replace_all(group, "")).otherwise(ids)
    return texts.to_frame("value").select(digits.str.replace(r"^(\d+\.\d+)e0$", "$1"))


def _minutes(
    texts: pl.Series, whole: pl.DataFrame, column: Column, style: Style, options: Reading
) -> pl.DataFrame:
    """Whole numbers as they are, and times as minutes since 1970."""
    is_number = texts.str.contains(r"^[-+]?[\d.,]+(e0)?$").fill_null(False) & (not column.fills)
    frame = times.read(
        texts.set(is_number | whole["value"].is_not_null(), None), options, style.orders
    )
    minute = pl.coalesce(whole["value"], pl.col("value").dt.epoch("s") // 60)
    # Databases write 9999-12-31 for an end that has not come.
    is_open = (pl.col("local").dt.year() == 9999).fill_null(False)
    unread = "is not a time or a whole number of minutes. Write it as 2021-03-25 14:05"
    return frame.with_columns(
        value=pl.when(~is_open).then(minute),
        clock=pl.when(whole["value"] < _LEAST_SINCE_1970)
        .then(pl.lit(times.MINUTES))
        .when(~is_open)
        .then("clock"),
        problem=pl.when(minute.abs() >= _MOST_MINUTES, ~is_open)
        .then(pl.lit("is too far from today. Correct it"))
        .when(is_number, minute.is_null())
        .then(pl.coalesce(whole["doubt"], pl.lit(unread)))
        .otherwise("problem"),
    )
