"""A feed of PostgreSQL tables or views, which it only reads.

A rising id would miss updates, deletions and rows whose transaction commits late. So PostgreSQL
sums a hash over each six hours of each open encounter, and parts whose sum has changed are read.
"""

import hashlib
from collections.abc import Collection
from typing import NamedTuple

import polars as pl
import psycopg

from sepsismart.engine import identifier, literal
from sepsismart.errors import SepsismartError
from sepsismart.ingest import postgres
from sepsismart.ingest.feed import Clock, Cursor, FeedAway, Look, Position, wall_minute
from sepsismart.ingest.feed_rows import TIME_COLUMN, contract, feed_options, feed_rows, text_rows
from sepsismart.ingest.header import match_columns
from sepsismart.ingest.schema import Reading

_PART_MINUTES = 360


class _Column(NamedTuple):
    """SQL to filter by, and SQL to fetch. They differ for a local time, which the reader places."""

    value: str
    fetched: str


class PostgresFeed:
    interval = 1.0

    def __init__(self, url: str, clock: Clock = wall_minute, time_zone: str | None = None) -> None:
        self._settings = postgres.settings_of(url)
        self._clock, self._options = clock, feed_options(time_zone)
        place = [self._settings.get(k) for k in ("service", "host", "port", "dbname", "options")]
        self.identity = hashlib.sha256(repr(place).encode()).hexdigest()
        self._connection: psycopg.Connection | None = None

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def look(self, position: Position) -> Look:
        look = Look(max(self._clock(), position.minute or 0), is_mirror=True)
        try:
            if self._connection is None:
                self._connection = postgres.connect(self._settings)
            with postgres.snapshot(self._connection) as cursor:
                cursor.execute("set local statement_timeout = '60s'")
                _read(cursor, position, look, self._options)
        except psycopg.Error as error:
            self.close()
            raise FeedAway(f"PostgreSQL cannot be read: {postgres.cause(error)}.") from None
        except SepsismartError as error:
            raise FeedAway(str(error)) from None
        return look


def _read(cursor: psycopg.Cursor, position: Position, look: Look, options: Reading) -> None:
    tables = {name: columns for name in contract() if (columns := _columns(cursor, name, options))}
    _require_tables(tables.keys(), position)
    encounters = set(position.encounters)
    for table in tables.keys() & {"stays", "locations"}:
        # Stays that began and ended while nobody was looking are scored too.
        values = {name: column.value for name, column in tables[table].items()}
        end = values.get("end_minute", "null::bigint")
        cursor.execute(
            f"select distinct {values['encounter_id']}::text from {table} "
            f"where {end} is null or {end} >= %s",
            [position.minute or look.minute],
        )
        encounters |= {found for (found,) in cursor if found}
    if "locations" in tables and (discharge := tables["encounters"].get("discharge_minute")):
        # A last location often has no end of its own.
        name = tables["encounters"]["encounter_id"].value
        cursor.execute(
            f"select {name}::text from encounters "
            f"where {name} = any(%s) and {discharge.value} < %s",
            [sorted(encounters), position.minute or look.minute],
        )
        encounters -= {found for (found,) in cursor} - set(position.encounters)
    present: set[str] = set()
    for table, columns in tables.items():
        present |= _read_table(cursor, table, columns, sorted(encounters), position, look, options)
    emptied = position.cursors.keys() - present
    look.reread |= emptied
    look.cursors |= dict.fromkeys(emptied)


def _require_tables(found: Collection[str], position: Position) -> None:
    """One that lists no patients adds to those of another feed, as a laboratory's does."""
    # Without this, a table that is dropped would withdraw all of its rows.
    needed = {place.partition(":")[0] for place in position.cursors}
    if not {"stays", "locations"}.isdisjoint(found):
        needed.add("encounters")
    elif "encounters" in found:
        needed.add("stays")
    elif not found:
        needed.add("observations")
    if missing := sorted(needed - set(found)):
        raise SepsismartError(f"PostgreSQL has no table or view {missing[0]} on its search path.")


def _columns(cursor: psycopg.Cursor, table: str, options: Reading) -> dict[str, _Column]:
    """The SQL of each of the contract's columns that the table has."""
    found = postgres.columns_of(cursor, table)
    if not found:
        return {}
    label = f"PostgreSQL's {table}"
    columns, names = {}, [name for name, _ in found]
    for column, (at, *_) in match_columns([names], label, contract()[table], options).items():
        name, kind = found[at]
        target = contract()[table].columns[column].fills or column
        value = fetched = identifier(name).replace("%", "%%")
        if target.endswith("_minute") and kind == "timestamptz":
            value = fetched = f"floor(extract(epoch from {value}) / 60)"
        elif target.endswith("_minute") and kind == "timestamp" and options.time_zone:
            fetched = f"to_char({value}, 'YYYY-MM-DD HH24:MI:SS')"
            value = (
                f"floor(extract(epoch from {value} at time zone {literal(options.time_zone)}) / 60)"
            )
        elif target.endswith("_minute") and (kind not in postgres.NUMBERS or target != column):
            raise SepsismartError(
                f"{label}.{name} is of type {kind}. It must be a timestamptz, or a timestamp if "
                f"the monitor has a --time-zone. Under the name {target}, it may also be minutes "
                "since 1970 in UTC."
            )
        columns[target] = _Column(value, fetched)
    return columns


def _read_table(
    cursor: psycopg.Cursor,
    table: str,
    found: dict[str, _Column],
    encounters: list[str],
    position: Position,
    look: Look,
    options: Reading,
) -> set[str]:
    """Adds the parts that have changed to `look`, and returns every part that there is."""
    columns = {name: column.value for name, column in found.items()}
    encounter = columns.get("encounter_id", "''")
    part = (
        f"floor({columns[TIME_COLUMN[table]]} / {_PART_MINUTES})" if table in TIME_COLUMN else "0"
    )
    place = f"concat('{table}:', {encounter}, ':', {part})"
    rows = f"{table} where " + (f"{encounter} = any(%(ids)s)" if table != "codes" else "true")
    cursor.execute(
        f"""
        select {place}, {encounter}::text,
            sum(hashtextextended(row({", ".join(columns.values())})::text, 0))::text
        from {rows} group by 1, 2
        """,
        {"ids": encounters},
    )
    parts = {name: Cursor(digest, encounter_id) for name, encounter_id, digest in cursor}
    changed = {name: now for name, now in parts.items() if position.cursors.get(name) != now}
    if changed:
        texts = ", ".join(f"({column.fetched})::text" for column in found.values())
        ids = sorted({now.encounter_id for now in changed.values()})
        cursor.execute(
            f"select {place}, null, {texts} from {rows} and {place} = any(%(places)s) "
            f"order by {columns.get('known_minute', '1')} nulls first",
            {"ids": ids, "places": list(changed)},
        )
        schema = dict.fromkeys(["place", "line", *columns], pl.String)
        frame = pl.DataFrame(cursor.fetchall(), schema, orient="row")
        look.rows.append(feed_rows(table, text_rows(table, frame, options), look.minute))
        look.reread |= changed.keys()
        look.cursors |= changed
    return set(parts)
