"""Takes in a feed's rows: which version of each holds, and from when it counts as known."""

import hashlib
import json
import sqlite3
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

import polars as pl

from sepsismart.ingest.feed import Cursor, Look, Position, Row
from sepsismart.ingest.feed_rows import TIME_COLUMN, contract
from sepsismart.ward.beds import update_beds

# After a longer gap between looks, the monitor cannot tell when a row came.
_WATCHING_MINUTES = 2
_NAMES = {"encounters": "encounter_id", "stays": "stay_id", "codes": "code"}
_POLARS_TYPES = {
    "text": pl.String,
    "integer": pl.Int64,
    "number": pl.Float64,
    "boolean": pl.Boolean,
}
_ACTIVE = "select encounter_id from stays where is_active"
_STRAYS = """
    replace into strays
    select encounter_id, ?2, count(*) from facts
    where encounter_id = (
        select ?1 where not exists (
            select 1 from facts
            where encounter_id = ?1 and table_name = 'encounters' and not is_withdrawn
        )
    ) and not is_withdrawn and json_extract(body, '$.rejection') is null
    group by encounter_id
"""


@dataclass
class Taken:
    """How many rows were newly refused, the observations that are new, and whether a code is."""

    refused: int = 0
    observations: list[dict[str, Any]] = field(default_factory=list)
    has_codes: bool = False


def last_minute(db: sqlite3.Connection, feed: int) -> int | None:
    """That of the feed's last whole look."""
    return db.execute("select minute from feeds where feed = ?", [feed]).fetchone()[0]


def position(db: sqlite3.Connection, feed: int = 1) -> Position:
    query = f"select * from cursors where feed = ? and encounter_id in (select '' union {_ACTIVE})"
    cursors = {
        c["place"].removeprefix(_prefix(feed)): Cursor(json.loads(c["value"]), c["encounter_id"])
        for c in db.execute(query, [feed])
    }
    encounters = sorted({encounter_id for (encounter_id,) in db.execute(_ACTIVE)})
    return Position(last_minute(db, feed), encounters, cursors)


def take(db: sqlite3.Connection, look: Look, feed: int = 1) -> Taken:
    """Stores the rows together with the feed's position."""
    db.execute("insert or ignore into settings values ('first_minute', ?)", [look.minute])
    intake = _Intake(db, look, feed)
    for place in look.reread:
        intake.reread(_prefix(feed) + place)
    for row in chain.from_iterable(look.rows):
        intake.add(row)
    intake.finish()
    for place, cursor in look.cursors.items():
        db.execute("delete from cursors where place = ?", [_prefix(feed) + place])
        if cursor is not None:
            values = [_prefix(feed) + place, cursor.encounter_id, json.dumps(cursor.value), feed]
            db.execute("insert into cursors values (?, ?, ?, ?)", values)
    if not look.is_partial and look.minute != last_minute(db, feed):
        db.execute("update feeds set minute = ? where feed = ?", [look.minute, feed])
        db.execute("replace into settings select 'minute', max(minute) from feeds")
    return intake.taken


def _prefix(feed: int) -> str:
    """Keeps each feed's places and event ids apart from the others'."""
    return f"Feed {feed}: " * (feed > 1)


def snapshot(db: sqlite3.Connection, encounters: list[str], now: int) -> dict[str, pl.DataFrame]:
    """The contract's tables for these encounters, as they stand at `now`."""
    query = """
        select body from facts
        where encounter_id in (select value from json_each(:ids)) and table_name = :table
            and not is_withdrawn and due_minute <= :now
    """
    derived = """
        select details from stays
        where kind = 'derived' and encounter_id in (select value from json_each(:ids))
            and start_minute <= :now and json_extract(details, '$.rejection') is null
    """
    given = {"ids": json.dumps(["", *encounters]), "now": now}
    tables = {}
    for name, table in contract().items():
        read = {n: _POLARS_TYPES[c.type] for n, c in table.written.items() if not c.made_from}
        rows = f"{query} union all {derived}" if name == "stays" else query
        # As one text, since each row that Python fetches waits its turn with the other threads.
        whole = f"select cast(group_concat(body, char(10)) as blob) from ({rows})"
        [lines] = db.execute(whole, given | {"table": name}).fetchone()
        tables[name] = pl.read_ndjson(lines, schema=read) if lines else pl.DataFrame(schema=read)
    # The hours of an open stay run to the present, whether or not anything was charted.
    tables["stays"] = tables["stays"].with_columns(end_minute=pl.min_horizontal("end_minute", now))
    return tables


class _Intake:
    def __init__(self, db: sqlite3.Connection, look: Look, feed: int) -> None:
        self._db, self._look, self._prefix, self.taken = db, look, _prefix(feed), Taken()
        self._last_look = last_minute(db, feed) or look.minute
        self._changes: set[tuple[str, int]] = set()
        self._touched: set[str] = set()
        self._moved: set[str] = set()

    @cached_property
    def _scored(self) -> set[str]:
        is_scored = "exists (select 1 from predictions where predictions.stay_id = stays.stay_id)"
        return {e for (e,) in self._db.execute(f"{_ACTIVE} and {is_scored}")}

    @cached_property
    def _settled(self) -> set[str]:
        query = f"{_ACTIVE} and latest is not null and problem is null"
        return {e for (e,) in self._db.execute(query)}

    def reread(self, place: str) -> None:
        self._db.execute("update versions set is_rereading = true where place = ?", [place])
        if self._look.is_mirror:
            query = "update facts set is_withdrawn = true where place = ? returning *"
            for fact in self._db.execute(query, [place]).fetchall():
                self._note_change(fact["table_name"], fact["encounter_id"], 0)

    def add(self, row: Row) -> None:
        if row.fault:
            self._refuse(row)
            return
        digest, key = _digest(row.table, row.values), _key(row, self._prefix)
        place = self._prefix + row.place
        seen = self._db.execute("select * from versions where digest = ?", [digest]).fetchone()
        if seen and not seen["is_rereading"] and not self._look.is_mirror:
            return
        old = self._db.execute("select * from facts where key = ?", [key]).fetchone()
        known = seen["known_minute"] if seen else self._known_minute(row, old)
        self._db.execute("replace into versions values (?, ?, ?, false)", [digest, place, known])
        if old and self._is_outdated(row, old, was_seen=bool(seen)):
            return
        values: dict[str, Any] = row.values | {"known_minute": known}
        body, encounter_id = json.dumps(values, sort_keys=True), values.get("encounter_id", "")
        due = max(values.get("event_minute", values.get("start_minute", 0)), known or 0)
        stated = row.values.get("known_minute")
        self._db.execute(
            "replace into facts values (?, ?, ?, ?, ?, ?, false, ?)",
            [key, row.table, encounter_id, place, stated, due, body],
        )
        if not old or old["body"] != body or old["is_withdrawn"]:
            # A monitor's next reading is shown at a glance, and the risk follows at its own pace.
            is_routine = values.get("is_unverified") and "rejection" not in values
            if not (is_routine and encounter_id in self._settled):
                self._note_change(row.table, encounter_id, due)
            if old and not (is_routine and old["encounter_id"] == encounter_id):
                self._note_change(row.table, old["encounter_id"], 0)
            if row.table == "observations" and due <= self._look.minute:
                self.taken.observations.append(values)

    def _known_minute(self, row: Row, old: sqlite3.Row | None) -> int | None:
        """A row was not known at the last look that did not find it, whatever it says itself."""
        stated = row.values.get("known_minute")
        if row.table not in TIME_COLUMN:
            return stated if row.table == "attributes" else None
        if old and _substance(before := json.loads(old["body"])) == _substance(row.values):
            return before["known_minute"]
        # The record of a patient who is new to the monitor is history, and keeps its own times.
        if row.values["encounter_id"] not in self._scored:
            return stated
        if stated is not None:
            return max(stated, self._last_look)
        if self._look.minute - self._last_look <= _WATCHING_MINUTES:
            return self._look.minute
        return self._last_look if row.values[TIME_COLUMN[row.table]] < self._last_look else None

    def _is_outdated(self, row: Row, old: sqlite3.Row, was_seen: bool) -> bool:
        """A place that is read from its start says what holds. Elsewhere rows may be reordered."""
        is_same_place = old["place"] == self._prefix + row.place
        is_reread = row.place in self._look.reread or row.place in self._look.resumed
        if self._look.is_mirror or (is_same_place and (was_seen or is_reread)):
            return False
        stated, before = row.values.get("known_minute"), old["stated_minute"]
        if not was_seen and None not in (stated, before) and stated != before:
            return stated < before
        lost_its_end = "end_minute" not in row.values and "end_minute" in json.loads(old["body"])
        return was_seen or lost_its_end

    def _refuse(self, row: Row) -> None:
        digest = _digest(row.table, row.values)
        place, cells = self._prefix + row.place, json.dumps(row.values)
        self.taken.refused += self._db.execute(
            "insert or ignore into refused_rows values (?, ?, ?, ?, ?, ?, ?)",
            [digest, self._look.minute, row.table, place, row.line, row.fault, cells],
        ).rowcount

    def _note_change(self, table: str, encounter_id: str, due: int) -> None:
        self._changes.add((encounter_id, max(due, self._look.minute)))
        self._touched.add(encounter_id)
        if table in ("encounters", "stays", "locations"):
            self._moved.add(encounter_id)

    def finish(self) -> None:
        db = self._db
        for encounter_id in sorted(self._moved):
            update_beds(db, encounter_id)
        if "" in self._touched:  # A code has changed, which concerns everyone.
            self._changes |= {(e, self._look.minute) for (e,) in db.execute(_ACTIVE)}
            self.taken.has_codes = True
        db.executemany("replace into changes values (?, ?, false)", self._changes)
        touched = [(encounter_id, self._look.minute) for encounter_id in self._touched - {""}]
        db.executemany("delete from strays where encounter_id = ?1 and minute <= ?2", touched)
        db.executemany(_STRAYS, touched)


def _digest(table: str, values: Any) -> bytes:
    text = json.dumps([table, values], sort_keys=True)
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def digest_as_it_came(table: str, body: dict[str, Any], stated_minute: int | None) -> bytes:
    """The digest in `versions` of a stored fact, whose body has our minute and not the row's."""
    values = body | {"known_minute": stated_minute}
    return _digest(table, {name: value for name, value in values.items() if value is not None})


def _key(row: Row, prefix: str) -> bytes:
    """Rows with one key are versions of one fact."""
    name = row.values.get(_NAMES.get(row.table, "event_id"))
    if name and row.table not in _NAMES:
        name = prefix + name
    if row.table == "locations" and not name:
        name = [row.values["encounter_id"], row.values["start_minute"]]
    if row.table == "codes":
        name = row.values["code"].lower()
    if row.table == "attributes" and not name:
        # Its known time is its only time: a return to the same service is another fact.
        name = _substance(row.values) | {"known_minute": row.values.get("known_minute")}
    return _digest(row.table, name or _substance(row.values))


def _substance(values: dict[str, Any]) -> dict[str, Any]:
    """A row without what may be filled in later: an infusion's end and total, or a rejection."""
    later = {"known_minute", "end_minute", "rejection"}
    if "rate" in values or "rate_text" in values:
        later |= {"amount", "amount_unit"}
    return {name: value for name, value in values.items() if name not in later}
