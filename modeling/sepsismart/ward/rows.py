"""A feed's cells as typed rows, read by the rules of a build's extraction."""

from collections.abc import Iterator
from functools import cache

import duckdb
import polars as pl

from sepsismart import engine
from sepsismart.engine import literal
from sepsismart.extract import cells, manifest
from sepsismart.extract.manifest import Column, Table
from sepsismart.ward.feed import Row

_EVENT_ID = {"event_id": "text"}
_OWN_COLUMNS: dict[str, dict[str, str]] = {
    "codes": {},
    "encounters": {"known_minute": "integer"},
    "stays": {"known_minute": "integer", "bed": "text"},
    "observations": _EVENT_ID,
    "intervals": _EVENT_ID,
    "attributes": _EVENT_ID,
}
TABLES = list(_OWN_COLUMNS)
TIME_COLUMN = {"observations": "event_minute", "intervals": "start_minute"}

# Beyond these, a value is a mistake, and could overflow the models' integers or their hour grid.
_YEARS_FROM_NOW = 20
_RANGES = {"first_hour": (0, 24_000), "precision_minutes": (1, 1440), "encounter_order": (0, 2e9)}
_LONGEST_CELL = 1000
_ZONED_TIME = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d([.]\d+)?)? ?(Z|[+-]\d\d(:?\d\d)?)"
_A_TIME = (
    f"a time within {_YEARS_FROM_NOW} years of now, as minutes since 1970 in UTC or as "
    "2026-01-31T14:05:00+01:00"
)


@cache
def contract() -> dict[str, Table]:
    """The tables of the `events` source that a feed has, with the columns that only a feed has."""
    tables = manifest.load(manifest.locate(manifest.EVENTS)).tables
    return {
        name: tables[name].model_copy(
            update={
                "columns": tables[name].columns
                | {c: Column.model_validate({"type": t, "optional": True}) for c, t in own.items()}
            }
        )
        for name, own in _OWN_COLUMNS.items()
    }


@cache
def _connection() -> duckdb.DuckDBPyConnection:
    return engine.connect()


def typed_rows(
    table: str, texts: pl.DataFrame, now: int, decimal_comma: bool = False
) -> Iterator[Row]:
    """`texts` has `place`, `line` and any of the table's columns, as text."""
    if texts.is_empty():
        return
    names = [name for name in contract()[table].headers if name in texts.columns]
    values, faults = [], []
    for name in names:
        value, checks = _reading(name, contract()[table].columns[name], now, decimal_comma)
        values.append(f"{value} as {name}")
        faults += [f"when {condition} then {literal(fault)}" for condition, fault in checks]
    with _connection().cursor() as cursor:
        cursor.register("texts", texts)
        query = f"select case {' '.join(faults)} end as fault, {', '.join(values)} from texts"
        typed = cursor.sql(query).pl()
    for number, (fault, *row) in enumerate(typed.iter_rows()):
        given = texts.select(names).row(number) if fault else row
        filled = {name: cell for name, cell in zip(names, given, strict=True) if cell is not None}
        yield Row(table, texts["place"][number], texts["line"][number], filled, fault)


def _reading(
    name: str, column: Column, now: int, decimal_comma: bool
) -> tuple[str, list[tuple[str, str]]]:
    """The SQL of a column's value, and each condition under which its row is refused."""
    cell = f"texts.{name}"
    checks = [(f"length({cell}) > {_LONGEST_CELL}", f"{name} is over {_LONGEST_CELL} characters")]
    if column.type == "text":
        value = cells.text(cell, name, decimal_comma)
    else:
        value = cells.parsed(cell, column.type, decimal_comma, None)
        expected, bounds = cells.EXPECTED[column.type], _RANGES.get(name)
        if name.endswith("_minute"):
            value = f"""coalesce({value}, case when regexp_full_match(trim({cell}), '{_ZONED_TIME}')
                then floor(epoch(try_cast({_with_seconds(cell)} as timestamptz)) / 60)::bigint
            end)"""
            reach = _YEARS_FROM_NOW * 365 * 1440
            expected, bounds = _A_TIME, (now - reach, now + reach)
        elif bounds:
            expected += f" from {bounds[0]} to {bounds[1]:,.0f}"
        is_good = (
            f"{value} between {bounds[0]} and {bounds[1]}" if bounds else f"{value} is not null"
        )
        is_bad = f"{cells.is_filled(cell)} and ({is_good}) is not true"
        checks.append((is_bad, f"{name} is not {expected}"))
    if not column.optional:
        checks.append((f"{value} is null", f"{name} is empty"))
    return value, checks


def _with_seconds(cell: str) -> str:
    return rf"regexp_replace(trim({cell}), '^(.{{16}}) ?([Z+-])', '\1:00\2')"
