"""Each bed's newest vital signs, on the board at once and long before its features are computed.

The dbt models still say what a code, a unit and a value mean. A ward's monitors send the same few
thousand values over and over, so each answer is remembered, and most looks run no SQL.
"""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import polars as pl

from sepsismart.ward import journal
from sepsismart.ward.features import LiveTables
from sepsismart.ward.state import State
from sepsismart.ward.stay import VITAL_SIGNS, plain_number

_CONCEPTS = (*VITAL_SIGNS, "lactate")
_CELLS = ("code", "unit", "value", "value_text")
_OLDEST_MINUTES = 480
# A device's clock may run a little ahead of ours.
_AHEAD_MINUTES = 2
_MOST_MEANINGS = 50_000


class _Seen(NamedTuple):
    """A stored row has the `serial` of its look. A reading that is not stored has none."""

    minute: int
    value: float | None
    serial: int | None


class Glance:
    def __init__(self, state: State, open_tables: Callable[[], LiveTables]) -> None:
        self._state, self._open_tables, self._lock = state, open_tables, threading.Lock()
        self._tables: LiveTables | None = None
        self._meanings: dict[tuple, tuple[str, float | None] | None] = {}
        self._other_codes: set[str] = set()
        self._seen: dict[str, dict[str, _Seen]] = {}
        self.serial = 0

    def close(self) -> None:
        if self._tables:
            self._tables.close()

    def values(self, encounter_id: str) -> dict[str, dict[str, Any]]:
        seen = self._seen.get(encounter_id, {})
        return {concept: {"value": s.value, "minute": s.minute} for concept, s in seen.items()}

    def note(self, taken: journal.Taken, readings: list[dict[str, Any]], now: int) -> None:
        with self._lock:
            if taken.has_codes or len(self._meanings) > _MOST_MEANINGS:
                self._meanings, self._other_codes = {}, set()
            self.serial += 1
            given = [(row, self.serial) for row in taken.observations]
            newest = {
                (row["encounter_id"], row["code"]): (row, serial)
                for row, serial in sorted(
                    [*given, *((row, None) for row in readings)],
                    key=lambda pair: pair[0]["event_minute"],
                )
                if -_AHEAD_MINUTES <= now - row["event_minute"] <= _OLDEST_MINUTES
                and "rejection" not in row
                and row["code"] not in self._other_codes
            }
            self._learn({_cells(row) for row, _ in newest.values()} - self._meanings.keys())
            for row, serial in sorted(newest.values(), key=lambda pair: pair[0]["event_minute"]):
                if meaning := self._meanings[_cells(row)]:
                    seen = _Seen(min(row["event_minute"], now), meaning[1], serial)
                    self._keep(row["encounter_id"], meaning[0], seen)

    def _keep(self, encounter_id: str, concept: str, new: _Seen) -> None:
        seen = self._seen.get(encounter_id, {})
        old = seen.get(concept)
        # A span's median must not replace the reading that followed it in the same minute.
        if not old or (new.minute, new.serial is None) >= (old.minute, old.serial is None):
            # Replaced whole, since the board reads without the lock.
            self._seen[encounter_id] = seen | {concept: new}

    def forget(self, encounters: list[str], serial: int, now: int) -> None:
        """The features of these now hold what was stored by `serial`, less what was withdrawn."""
        with self._lock:
            for encounter_id, seen in list(self._seen.items()):
                covered = serial if encounter_id in encounters else -1
                self._seen[encounter_id] = {
                    concept: s
                    for concept, s in seen.items()
                    if now - s.minute <= _OLDEST_MINUTES
                    and (s.serial is None or s.serial > covered)
                }
                if not self._seen[encounter_id]:
                    del self._seen[encounter_id]

    def _learn(self, unknown: set[tuple]) -> None:
        if not (asked := list(unknown)):
            return
        self._tables = self._tables or self._open_tables()
        with self._state.transaction(write=False) as db:
            tables = journal.snapshot(db, [], 0)
        rows = pl.DataFrame(asked, dict.fromkeys(_CELLS, pl.String), orient="row")
        tables["observations"] = rows.with_columns(encounter_id=pl.lit("e"), event_minute=0)
        tables["encounters"] = pl.DataFrame({"encounter_id": ["e"], "patient_id": ["p"]})
        with self._tables.loaded(tables):
            query = "select row_id, concept, value::double from main.stored_observations"
            found = self._tables.sql(query).filter(pl.col("concept").is_in(_CONCEPTS)).rows()
        self._meanings |= dict.fromkeys(asked)
        for at, concept, value in found:
            self._meanings[asked[at]] = None if value is None else (concept, plain_number(value))
        self._other_codes |= {cells[0] for cells in asked} - {asked[at][0] for at, *_ in found}


def _cells(row: dict[str, Any]) -> tuple:
    return tuple(row.get(name) or None for name in _CELLS)
