"""A feed of PostgreSQL tables or views, which it only reads.

A rising id would miss updates, deletions and rows whose transaction commits late. So PostgreSQL
sums a hash over each six hours of each open encounter, and parts whose sum has changed are read.

A device's readings are too many for that. The last few minutes of them are compared row by row, and
each new row's hash is added to its part's sum. A few encounters' sums are checked at each look.
"""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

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
_RECENT_MINUTES = 3
_CHECKED_A_LOOK = 2
_READINGS = ":readings"


class _Column(NamedTuple):
    """SQL to filter by, and SQL to fetch. They differ for a local time, which the reader places.

    `since` says that a time is at or after the minute in {}, in a way that an index can answer.
    """

    value: str
    fetched: str
    kind: str
    since: str


@dataclass
class _Readings:
    """What the last look saw of the devices. It holds only if that look's `cursors` were stored."""

    hashes: dict[str, Counter[int]] = field(default_factory=dict)
    in_turn: list[str] = field(default_factory=list)
    cursors: dict[str, Cursor | None] = field(default_factory=dict)


class PostgresFeed:
    interval = 1.0

    def __init__(self, url: str, clock: Clock = wall_minute, time_zone: str | None = None) -> None:
        self._settings = postgres.settings_of(url)
        self._clock, self._options = clock, feed_options(time_zone)
        place = [self._settings.get(k) for k in ("service", "host", "port", "dbname", "options")]
        self.identity = hashlib.sha256(repr(place).encode()).hexdigest()
        self._connection: psycopg.Connection | None = None
        self._readings = _Readings()

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def look(self, position: Position) -> Look:
        look = Look(max(self._clock(), position.minute or 0), is_mirror=True)
        readings, self._readings = self._readings, _Readings()
        if any(position.cursors.get(place) != kept for place, kept in readings.cursors.items()):
            readings = _Readings()
        try:
            if self._connection is None:
                self._connection = postgres.connect(self._settings)
            with postgres.snapshot(self._connection) as cursor:
                cursor.execute("set local statement_timeout = '60s'")
                _read(cursor, position, look, self._options, readings)
        except psycopg.Error as error:
            self.close()
            raise FeedAway(f"PostgreSQL cannot be read: {postgres.cause(error)}.") from None
        except SepsismartError as error:
            raise FeedAway(str(error)) from None
        readings.cursors, self._readings = look.cursors, readings
        return look


def _read(
    cursor: psycopg.Cursor, position: Position, look: Look, options: Reading, readings: _Readings
) -> None:
    tables = {name: columns for name in contract() if (columns := _columns(cursor, name, options))}
    _require_tables(tables.keys(), position)
    encounters = set(position.encounters)
    for listing in tables.keys() & {"stays", "locations"}:
        # Stays that began and ended while nobody was looking are scored too.
        values = {name: column.value for name, column in tables[listing].items()}
        end = values.get("end_minute", "null::bigint")
        cursor.execute(
            f"select distinct {values['encounter_id']}::text from {listing} "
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
    stored, parts = position.cursors, dict[str, Cursor]()
    for name, columns in tables.items():
        table = _Table(cursor, name, columns, options)
        if name == "observations" and table.has_readings:
            found = table.sums(encounters, table.is_no_reading)
            changed = _differing(found, stored)
            streamed, added = table.follow(encounters, stored, look.minute, readings)
            found |= streamed
            changed |= _differing(streamed, stored) - added.keys()
            look.cursors |= {place: found[place] for place in added}
            table.give(look, {place: found[place] for place in added}, chain(*added.values()))
        else:
            found = table.sums(encounters)
            changed = _differing(found, stored)
        table.give(look, {place: found[place] for place in changed})
        look.cursors |= {place: found[place] for place in changed}
        look.reread |= changed
        parts |= found
    emptied = stored.keys() - parts.keys()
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
        since = "to_timestamp(60.0 * {})"
        if target.endswith("_minute") and kind == "timestamptz":
            since = f"{value} >= {since}"
            value = fetched = f"floor(extract(epoch from {value}) / 60)"
        elif target.endswith("_minute") and kind == "timestamp" and options.time_zone:
            # An hour early, for the one that the clocks repeat. The exact test follows.
            since = f"{value} >= {since} at time zone {literal(options.time_zone)} - interval '1h'"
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
        else:
            since = "true"
        columns[target] = _Column(value, fetched, kind, since)
    return columns


def _differing(parts: dict[str, Cursor], stored: dict[str, Cursor]) -> set[str]:
    return {place for place, part in parts.items() if stored.get(place) != part}


class _Table:
    def __init__(
        self, cursor: psycopg.Cursor, name: str, columns: dict[str, _Column], options: Reading
    ) -> None:
        self._cursor, self._name, self._columns, self._options = cursor, name, columns, options
        values = {name: column.value for name, column in columns.items()}
        self._encounter, self._time = values.get("encounter_id", "''"), TIME_COLUMN.get(name)
        self._hash = f"hashtextextended(row({', '.join(values.values())})::text, 0)"
        self.has_readings = "is_unverified" in columns and columns["is_unverified"].kind == "bool"
        self._is_reading = values["is_unverified"] if self.has_readings else "false"
        self.is_no_reading = f"(not {self._is_reading} or {self._is_reading} is null)"
        part = f"floor({values[self._time]} / {_PART_MINUTES})" if self._time else "0"
        kind = f"case when {self._is_reading} then '{_READINGS}' end"
        self._place = f"concat('{name}:', {self._encounter}, ':', {part}, {kind})"

    def _select(
        self, what: str, encounters: Iterable[str], rest: str, **values: Any
    ) -> list[tuple[Any, ...]]:
        own = f"{self._encounter} = any(%(ids)s)" if self._name != "codes" else "true"
        query = f"select {self._place}, {what} from {self._name} where {own} and {rest}"
        return self._cursor.execute(query, {"ids": sorted(encounters)} | values).fetchall()

    def _readings_since(self, minute: int) -> str:
        time = self._columns["event_minute"]
        indexed = time.since.replace("{})", f"{minute})")
        return f"{self._is_reading} and {indexed} and {time.value} >= {minute}"

    def sums(self, encounters: Iterable[str], condition: str = "true") -> dict[str, Cursor]:
        what = f"{self._encounter}::text, sum({self._hash})::text"
        found = self._select(what, encounters, f"{condition} group by 1, 2")
        return {place: Cursor(digest, encounter_id) for place, encounter_id, digest in found}

    def follow(
        self, encounters: set[str], stored: dict[str, Cursor], now: int, seen: _Readings
    ) -> tuple[dict[str, Cursor], dict[str, list[int]]]:
        """Every part of readings, and for those that have only grown, the new rows' hashes."""
        what = f"{self._encounter}::text, array_agg({self._hash})"
        recent = f"{self._readings_since(now - _RECENT_MINUTES)} group by 1, 2"
        known = [name for name in seen.in_turn if name in encounters]
        unknown, checked = encounters - set(known), known[:_CHECKED_A_LOOK]
        parts = {place: part for place, part in stored.items() if place.endswith(_READINGS)}
        hashes, added = {}, {}
        for place, encounter_id, found in self._select(what, encounters, recent):
            hashes[place] = Counter(found)
            if new := list((hashes[place] - seen.hashes.get(place, Counter())).elements()):
                total = int(parts.get(place, Cursor(0)).value) + sum(new)
                parts[place], added[place] = Cursor(str(total), encounter_id), new
        first = now // _PART_MINUTES - 1
        actual = self.sums(unknown, self._is_reading) if unknown else {}
        actual |= self.sums(checked, self._readings_since(first * _PART_MINUTES))
        for place, part in list(parts.items()):
            number = place.removesuffix(_READINGS).rpartition(":")[2]
            is_checked = part.encounter_id in checked and number.isdigit() and int(number) >= first
            if (is_checked or part.encounter_id not in known) and actual.get(place) != part:
                del parts[place]
                added.pop(place, None)
        seen.hashes, seen.in_turn = hashes, [*known[len(checked) :], *checked, *sorted(unknown)]
        return parts | actual, added

    def give(
        self, look: Look, parts: dict[str, Cursor], hashes: Iterable[int] | None = None
    ) -> None:
        """Adds these parts' rows to `look`, or only the recent readings with these `hashes`."""
        if not parts:
            return
        wanted = f"{self._place} = any(%(places)s)"
        if hashes is not None:
            wanted = self._readings_since(look.minute - _RECENT_MINUTES)
            wanted += f" and {self._hash} in (select unnest(%(hashes)s::bigint[]))"
        elif self.has_readings and not any(place.endswith(_READINGS) for place in parts):
            wanted += f" and {self.is_no_reading}"
        known = self._columns.get("known_minute")
        found = self._select(
            ", ".join(
                ["null", *(f"({column.fetched})::text" for column in self._columns.values())]
            ),
            {part.encounter_id for part in parts.values()},
            f"{wanted} order by {known.value if known else 1} nulls first",
            places=list(parts),
            hashes=list(hashes or ()),
        )
        schema = dict.fromkeys(["place", "line", *self._columns], pl.String)
        texts = text_rows(self._name, pl.DataFrame(found, schema, orient="row"), self._options)
        look.rows.append(feed_rows(self._name, texts, look.minute))
