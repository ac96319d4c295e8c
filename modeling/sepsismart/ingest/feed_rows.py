"""A feed's cells as the monitor's rows. A row with a fault is set aside, and costs no other."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa

from sepsismart import strict_yaml
from sepsismart.ingest import manifest, times
from sepsismart.ingest.cells import Style
from sepsismart.ingest.feed import Row
from sepsismart.ingest.rows import FILE, ROW, Rows
from sepsismart.ingest.schema import Column, Reading, Table, TablesManifest
from sepsismart.ingest.sheets import FAULT

_TEXT = {"type": "text", "optional": True}
_KNOWN = {
    "known_minute": {"type": "integer", "optional": True},
    "known_time": {"type": "timestamp", "optional": True, "fills": "known_minute"},
}
_OWN_COLUMNS: dict[str, dict[str, dict]] = {
    "codes": {},
    "encounters": _KNOWN,
    "stays": _KNOWN | {"bed": _TEXT},
    "locations": _KNOWN | {"bed": _TEXT, "event_id": _TEXT},
    **{
        table: {"event_id": _TEXT}
        for table in ("observations", "intervals", "microbiology", "attributes")
    },
}
TABLES = list(_OWN_COLUMNS)
TIME_COLUMN = {
    "observations": "event_minute",
    "intervals": "start_minute",
    "microbiology": "event_minute",
}

# Beyond these, a value is a mistake, and could overflow the models' integers or their hour grid.
_YEARS_FROM_NOW = 20
_REACH_MINUTES = _YEARS_FROM_NOW * 365 * 1440
_FAR_OFF = f"is not a time within {_YEARS_FROM_NOW} years of now"
_RANGES = {"first_hour": (0, 24_000), "precision_minutes": (1, 1440), "encounter_order": (0, 2e9)}
_LONGEST_CELL = 1000


@cache
def contract() -> dict[str, Table]:
    """The tables of the `events` source that a feed has, with the columns that only a feed has."""
    events = manifest.load(manifest.locate(manifest.EVENTS))
    assert isinstance(events, TablesManifest)
    for name, own in _OWN_COLUMNS.items():
        events.tables[name].columns |= {c: Column.model_validate(own[c]) for c in own}
    return {name: events.tables[name] for name in TABLES}


def feed_options(time_zone: str | None) -> Reading:
    return strict_yaml.validate(Reading, {"time_zone": time_zone}, Path("--time-zone"))


def text_rows(table: str, texts: pl.DataFrame, options: Reading) -> Rows:
    """`texts` has `place`, `line` and any of the table's columns, as text."""
    cells = texts.rename({"place": FILE, "line": ROW}).to_arrow()
    kinds = [(name, pa.int64() if name == ROW else pa.string()) for name in cells.column_names]
    return Rows(cells.cast(pa.schema(kinds)), contract()[table], Style(), options)


def check_times(values: dict[str, Any], now: int) -> str | None:
    """The fault of a row that needs no typing, if it has one."""
    minutes = (name for name in values if name.endswith("_minute"))
    far_off = next((name for name in minutes if abs(values[name] - now) > _REACH_MINUTES), None)
    return far_off and f"{far_off} {_FAR_OFF}"


def feed_rows(table: str, rows: Rows, now: int) -> Iterator[Row]:
    if not len(rows.texts):
        return
    typed, columns, texts = rows.typed(), rows.table.columns, pl.DataFrame(rows.texts)
    values = pl.DataFrame(rows.values(typed))
    faults = [pl.col(f"^{FAULT}$")]
    for name, cells in typed.items():
        value = values[target := columns[name].fills or name]
        checks = [
            (texts[name].str.len_chars() > _LONGEST_CELL, f"is over {_LONGEST_CELL} characters"),
            (cells.detail("problem").is_not_null(), cells.detail("problem")),
            (value.is_null() & (not columns[target].optional), "is empty"),
        ]
        if target.endswith("_minute"):
            has_no_zone = cells.detail("local").is_not_null() & cells.detail("clock").ne_missing(
                times.ZONED
            )
            checks += [
                (
                    has_no_zone,
                    "is not a time with a UTC offset, and the monitor has no --time-zone",
                ),
                ((value - now).abs() > _REACH_MINUTES, _FAR_OFF),
            ]
        elif bounds := _RANGES.get(name):
            checks.append((~value.is_between(*bounds), "is not from {} to {:,.0f}".format(*bounds)))
        faults += [pl.when(is_bad).then(f"{name} " + pl.lit(fault)) for is_bad, fault in checks]
    found = texts.with_columns(fault=pl.coalesce(faults)).select(FILE, ROW, "fault")
    for at, (place, line, fault) in enumerate(found.iter_rows()):
        given = (texts.select(list(typed)) if fault else values).row(at, named=True)
        yield Row(table, place, line, {n: v for n, v in given.items() if v is not None}, fault)
