"""Takes in a feed's rows: which version of each holds, and from when it counts as known."""

import hashlib
import json
import sqlite3
from itertools import chain
from typing import Any

import polars as pl

from sepsismart.ingest.feed import Cursor, Look, Position, Row
from sepsismart.ingest.feed_rows import TIME_COLUMN, contract
from sepsismart.ward.state import setting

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


def position(db: sqlite3.Connection) -> Position:
    cursors = db.execute(f"select * from cursors where encounter_id in (select '' union {_ACTIVE})")
    return Position(
        setting(db, "minute"),
        sorted({encounter_id for (encounter_id,) in db.execute(_ACTIVE)}),
        {c["place"]: Cursor(json.loads(c["value"]), c["encounter_id"]) for c in cursors},
    )


def take(db: sqlite3.Connection, look: Look) -> int:
    """Stores the rows together with the feed's position. Returns how many were newly refused."""
    db.execute("insert or ignore into settings values ('first_minute', ?)", [look.minute])
    intake = _Intake(db, look)
    for place in look.reread:
        intake.reread(place)
    for row in chain.from_iterable(look.rows):
        intake.add(row)
    intake.finish()
    for place, cursor in look.cursors.items():
        db.execute("delete from cursors where place = ?", [place])
        if cursor is not None:
            values = [place, cursor.encounter_id, json.dumps(cursor.value)]
            db.execute("insert into cursors values (?, ?, ?)", values)
    if not look.is_partial:
        db.execute("replace into settings values ('minute', ?)", [look.minute])
    return intake.refused


def snapshot(db: sqlite3.Connection, encounters: list[str], now: int) -> dict[str, pl.DataFrame]:
    """The contract's tables for these encounters, as they stand at `now`."""
    query = """
        select body from facts
        where encounter_id in (select value from json_each(?)) and table_name = ?
            and due_minute <= ? and not is_withdrawn
    """
    tables = {}
    for name, table in contract().items():
        read = {name: c for name, c in table.written.items() if not c.made_from}
        kind = pl.Struct({name: _POLARS_TYPES[column.type] for name, column in read.items()})
        bodies = [body for (body,) in db.execute(query, [json.dumps(["", *encounters]), name, now])]
        tables[name] = pl.Series(bodies, dtype=pl.String).str.json_decode(kind).struct.unnest()
    # The hours of an open stay run to the present, whether or not anything was charted.
    tables["stays"] = tables["stays"].with_columns(end_minute=pl.min_horizontal("end_minute", now))
    return tables


class _Intake:
    def __init__(self, db: sqlite3.Connection, look: Look) -> None:
        self._db, self._look, self.refused = db, look, 0
        self._last_look = setting(db, "minute")
        is_scored = "exists (select 1 from predictions where predictions.stay_id = stays.stay_id)"
        self._scored = {e for (e,) in db.execute(f"{_ACTIVE} and {is_scored}")}
        self._changes: set[tuple[str, int]] = set()
        self._stays: set[bytes] = set()

    def reread(self, place: str) -> None:
        self._db.execute("update versions set is_rereading = true where place = ?", [place])
        if self._look.is_mirror:
            query = "update facts set is_withdrawn = true where place = ? returning *"
            for fact in self._db.execute(query, [place]).fetchall():
                self._note_change(fact["table_name"], fact["key"], fact["encounter_id"], 0)

    def add(self, row: Row) -> None:
        if row.fault:
            self._refuse(row)
            return
        digest, key = _digest(row.table, row.values), _key(row)
        seen = self._db.execute("select * from versions where digest = ?", [digest]).fetchone()
        if seen and not seen["is_rereading"] and not self._look.is_mirror:
            return
        old = self._db.execute("select * from facts where key = ?", [key]).fetchone()
        known = seen["known_minute"] if seen else self._known_minute(row, old)
        self._db.execute(
            "replace into versions values (?, ?, ?, false)", [digest, row.place, known]
        )
        if old and self._is_outdated(row, old, was_seen=bool(seen)):
            return
        values: dict[str, Any] = row.values | {"known_minute": known}
        body, encounter_id = json.dumps(values, sort_keys=True), values.get("encounter_id", "")
        due = max(values.get("event_minute", values.get("start_minute", 0)), known or 0)
        stated = row.values.get("known_minute")
        self._db.execute(
            "replace into facts values (?, ?, ?, ?, ?, ?, false, ?)",
            [key, row.table, encounter_id, row.place, stated, due, body],
        )
        if not old or old["body"] != body or old["is_withdrawn"]:
            self._note_change(row.table, key, encounter_id, due)
            if old:
                self._note_change(row.table, key, old["encounter_id"], 0)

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
        is_same_place = old["place"] == row.place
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
        cells = json.dumps(row.values)
        self.refused += self._db.execute(
            "insert or ignore into refused_rows values (?, ?, ?, ?, ?, ?, ?)",
            [digest, self._look.minute, row.table, row.place, row.line, row.fault, cells],
        ).rowcount

    def _note_change(self, table: str, key: bytes, encounter_id: str, due: int) -> None:
        self._changes.add((encounter_id, max(due, self._look.minute)))
        if table == "stays":
            self._stays.add(key)

    def finish(self) -> None:
        db = self._db
        for key in self._stays:
            self._update_stay(db.execute("select * from facts where key = ?", [key]).fetchone())
        if ("", self._look.minute) in self._changes:  # A code has changed, which concerns everyone.
            self._changes |= {(e, self._look.minute) for (e,) in db.execute(_ACTIVE)}
        db.executemany("insert or ignore into changes values (?, ?)", self._changes)

    def _update_stay(self, fact: sqlite3.Row) -> None:
        stay = json.loads(fact["body"])
        end = stay.get("end_minute")
        # Stays that were over before the monitor first looked are history, and are not scored.
        is_history = end is not None and end < setting(self._db, "first_minute")
        is_void = fact["is_withdrawn"] or "rejection" in stay or stay.get("is_timed") is False
        self._db.execute(
            """
            insert into stays (stay_id, encounter_id, start_minute, end_minute, is_active, details)
            values (?1, ?2, ?3, ?4, ?5, ?6)
            on conflict do update
            set encounter_id = ?2, start_minute = ?3, end_minute = ?4, is_active = ?5, details = ?6
            """,
            [
                *(stay["stay_id"], stay["encounter_id"], stay["start_minute"], end),
                *(not (is_history or is_void), fact["body"]),
            ],
        )


def _digest(table: str, values: Any) -> bytes:
    text = json.dumps([table, values], sort_keys=True)
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def digest_as_it_came(table: str, body: dict[str, Any], stated_minute: int | None) -> bytes:
    """The digest in `versions` of a stored fact, whose body has our minute and not the row's."""
    values = body | {"known_minute": stated_minute}
    return _digest(table, {name: value for name, value in values.items() if value is not None})


def _key(row: Row) -> bytes:
    """Rows with one key are versions of one fact."""
    name = row.values.get(_NAMES.get(row.table, "event_id"))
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
