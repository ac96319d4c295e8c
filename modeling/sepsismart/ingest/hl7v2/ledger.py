"""The rows that the messages have made so far, in SQLite, where later messages can amend them."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from sepsismart.errors import SepsismartError
from sepsismart.ingest.hl7v2.results import NEXT_INGREDIENT, Fact

FORMAT_VERSION = 1
# A device's readings become one value for each span of this many minutes.
SPAN_MINUTES = 5
CANCELLED = "cancelled by its sender"
FACT_TABLES = ("observations", "intervals", "microbiology")
_SUBJECT = "select * from rows where encounter_id = ? and table_name = ? and subject = ?"
_INGREDIENTS = f"""
    select * from rows where encounter_id = ?1 and table_name = ?2 and subject >= ?3
        and rtrim(subject, '{NEXT_INGREDIENT}') = rtrim(?3, '{NEXT_INGREDIENT}')
"""


class Ledger:
    def __init__(self, file: Path) -> None:
        file.touch(0o600)
        self.db = sqlite3.connect(file, check_same_thread=False)
        self.db.row_factory = sqlite3.Row
        [found] = self.db.execute("pragma user_version").fetchone()
        if found > FORMAT_VERSION:
            raise SepsismartError(f"{file} has format {found}, and this reads {FORMAT_VERSION}.")
        if not found:
            schema = Path(__file__).with_suffix(".sql").read_text("utf-8")
            self.db.executescript(f"""
                pragma journal_mode = wal;
                begin; {schema} pragma user_version = {FORMAT_VERSION}; commit;
            """)
        self.db.execute("pragma synchronous = full")

    def add(self, encounter_id: str, fact: Fact) -> None:
        if fact.second is not None:
            self._add_reading(encounter_id, fact, fact.second)
            return
        place = [encounter_id, fact.table, fact.subject]
        values = {name: value for name, value in fact.values.items() if value not in (None, "")}
        if _only_stops(fact):
            for row in self.db.execute(_INGREDIENTS, place).fetchall():
                self._amend(row, fact, values)
            return
        found = self.db.execute(f"{_SUBJECT} and minute = ?", [*place, fact.minute]).fetchall()
        if not found and fact.amends:
            found = self.db.execute(f"{_SUBJECT} limit 2", place).fetchall()
        if len(found) == 1:
            self._amend(found[0], fact, values)
        else:
            self.db.execute(
                "insert into rows values (null, ?, ?, ?, ?, ?, null, 0, null)",
                [*place, fact.minute, json.dumps(values)],
            )

    def _amend(self, row: sqlite3.Row, fact: Fact, values: dict[str, Any]) -> None:
        before, minute = json.loads(row["body"]), row["minute"]
        if "rejection" in values:
            values = before | {n: values[n] for n in ("rejection", "known_minute") if n in values}
        elif _only_stops(fact):
            end = min(values["end_minute"], before.get("end_minute", values["end_minute"]))
            values = before | {"end_minute": end}
        elif (
            values.get("known_minute", 0) < before.get("known_minute", 0)
            and fact.table in FACT_TABLES
        ):
            return  # Its correction has overtaken it.
        elif fact.table in FACT_TABLES and _substance(before) == _substance(values):
            # What is merely confirmed, or given its end, was known when it first came.
            values["known_minute"] = before["known_minute"]
        else:
            minute = fact.minute
        if values != before:
            query = "update rows set minute = ?, body = ?, batch = null where row_id = ?"
            self.db.execute(query, [minute, json.dumps(values), row["row_id"]])

    def _add_reading(self, encounter_id: str, fact: Fact, second: int) -> None:
        last = fact.minute - fact.minute % SPAN_MINUTES + SPAN_MINUTES - 1
        offset, values = str(second % (60 * SPAN_MINUTES)), fact.values
        if "rejection" in values:
            self.db.execute(
                """
                update rows set readings = json_patch(readings, ?1), batch = null
                where encounter_id = ?2 and table_name = 'observations' and subject = ?3
                    and minute = ?4 and readings != json_patch(readings, ?1)
                """,
                [json.dumps({offset: None}), encounter_id, fact.subject, last],
            )
            return
        body = {"code": values["code"], "unit": values["unit"] or None, "is_unverified": True}
        body["known_minute"] = max(last, values["known_minute"])
        self.db.execute(
            """
            insert into rows values (null, ?1, 'observations', ?2, ?3, ?4, ?5, ?3 + 1, null)
            on conflict do update set body = ?4, batch = null, readings = iif(
                json_extract(body, '$.unit') is json_extract(?4, '$.unit'),
                json_patch(readings, ?5),
                ?5  -- The device was switched to another unit.
            )
            where readings != json_patch(readings, ?5)
            """,
            [
                *(encounter_id, fact.subject, last, json.dumps(body)),
                json.dumps({offset: values["value"]}),
            ],
        )

    def restate(self, encounter_id: str, facts: Iterable[Fact], tables: Iterable[str]) -> None:
        """These are now all the encounter's rows in `tables`, and any others are cancelled."""
        stated = set()
        for fact in facts:
            self.add(encounter_id, fact)
            stated.add((fact.table, fact.subject, fact.minute))
        for table in tables:
            query = "select * from rows where encounter_id = ? and table_name = ?"
            for row in self.db.execute(query, [encounter_id, table]).fetchall():
                if (key := (table, row["subject"], row["minute"])) not in stated:
                    values = json.loads(row["body"]) | {"rejection": CANCELLED}
                    self.add(encounter_id, Fact(*key, values))

    def move(self, old: str, new: str, since: int = 0) -> None:
        """Gives one encounter's results and drugs to another. What both have counts once."""
        self.db.execute(
            "update or ignore rows set encounter_id = ?, batch = null "
            f"where encounter_id = ? and minute >= ? and table_name in {FACT_TABLES}",
            [new, old, since],
        )

    def occupant(self, unit: str, bed: str, minute: int) -> list[str]:
        query = """
            select encounter_id, body from rows
            where table_name = 'locations' and json_extract(body, '$.bed') = ?1 and minute <= ?2
                and coalesce(json_extract(body, '$.end_minute') > ?2, true)
        """
        found = ((e, json.loads(body)) for e, body in self.db.execute(query, [bed, minute]))
        return [e for e, at in found if at.get("care_unit", "") == unit and "rejection" not in at]

    def next_batch(self, batch: int, now: int, most: int) -> list[tuple[str, dict[str, Any]]]:
        """The rows that have changed since the batch before. A span waits until it is over."""
        self.db.execute(
            """
            update rows set batch = ? where row_id in (
                select row_id from rows where batch is null and due_minute <= ? limit ?
            )
            """,
            [batch, now, most],
        )
        return list(self.rows("batch = ? order by row_id", batch))

    def prune(self, cutoff: int) -> None:
        """Deletes the results and drugs of patients who had left by then, and of strangers."""
        self.db.execute("delete from received where minute < ?", [cutoff])
        self.db.execute(
            """
            delete from rows
            where batch is not null and minute < ?1
                and table_name not in ('encounters', 'locations', 'attributes', 'outcomes')
                and encounter_id not in (
                    select encounter_id from visits
                    where coalesce(json_extract(record, '$.discharged') >= ?1, true)
                )
            """,
            [cutoff],
        )

    def rows(self, condition: str, *values: object) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each row's table, and its filled cells."""
        for row in self.db.execute(f"select * from rows where {condition}", values):
            body = json.loads(row["body"])
            if row["readings"] is not None:
                body = {name: value for name, value in body.items() if value is not None}
                body |= _reduced(json.loads(row["readings"]), row["minute"])
            body |= {"encounter_id": row["encounter_id"], "event_id": str(row["row_id"])}
            yield row["table_name"], body


def _reduced(readings: dict[str, str], last_minute: int) -> dict[str, Any]:
    """The median, which a lone artefact cannot move. Of words, such as a mode, the latest."""
    if not readings:
        return {"event_minute": last_minute, "rejection": CANCELLED}
    latest = max(readings, key=int)
    value = readings[latest]
    with suppress(ValueError):
        value = sorted(readings.values(), key=float)[(len(readings) - 1) // 2]
    return {"event_minute": last_minute - SPAN_MINUTES + 1 + int(latest) // 60, "value": value}


def _only_stops(fact: Fact) -> bool:
    """An order may be stopped or cancelled by its number alone."""
    return fact.table == "intervals" and "code" not in fact.values


def _substance(values: dict[str, Any]) -> dict[str, Any]:
    return values | {"known_minute": None, "end_minute": None}
