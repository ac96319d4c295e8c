"""Runs a task's own queries, and puts their rows on the task's stays or encounters."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Self

import duckdb
import polars as pl

from sepsismart import engine
from sepsismart.errors import SepsismartError
from sepsismart.tasks.guard import Guard, Reads
from sepsismart.tasks.overlay import Warehouse, beneath, on_hospital_clock, overlay

STAY, ENCOUNTER = "stay_id", "encounter_id"
MAX_ANSWER_ROWS = 20_000_000
_NUMBERS = ("INT", "FLOAT", "DOUBLE", "DECIMAL", "NULL")


@dataclass
class Query:
    """One query of a task, known to be safe and to name a stay or an encounter."""

    sql: str
    where: str
    reads: Reads
    types: dict[str, str]

    @classmethod
    def checked(cls, store: Warehouse, guard: Guard, sql: str, where: str, *needs: str) -> Self:
        reads = guard.query(sql, where)
        try:
            relation = store.connection.sql(sql)
            types = dict(zip(relation.columns, map(str, relation.types), strict=True))
            # DuckDB's own spelling has no comment and no semicolon, so it fits inside brackets.
            sql = store.sql("select json_deserialize_sql(json_serialize_sql(?))", [sql]).item()
        except (duckdb.Error, SepsismartError) as error:
            raise SepsismartError(f"{where}: {_cause(error)}") from error
        types = {name.lower(): kind for name, kind in types.items()}
        lacking = [name for name in needs if name not in types]
        if STAY not in types and ENCOUNTER not in types:
            lacking.insert(0, f"{STAY} or {ENCOUNTER}")
        if "source" not in types and len(store.sources) > 1:
            lacking.insert(0, "source")
        if lacking:
            raise SepsismartError(
                f"{where}: the query must give the column {' and '.join(lacking)}, and it gives "
                f"{', '.join(list(types)[:12])}. Name a column with `as`."
            )
        for name, allowed in {"minute": _NUMBERS, "label": (*_NUMBERS, "BOOLEAN")}.items():
            kind = types.get(name, "NULL") if name in (*needs, "minute") else "NULL"
            if kind.startswith("INTERVAL") or not any(part in kind for part in allowed):
                raise SepsismartError(f"{where}: {name} must be a number, and it is {kind}.")
        return cls(sql, where, reads, types)

    @property
    def key(self) -> str:
        return STAY if STAY in self.types else ENCOUNTER

    def answer(self, store: Warehouse, key: str, select: str) -> pl.DataFrame:
        """`select` reads `answer`: source, `id`, `minute` from the start of that id, and label."""
        # A query that names no stay has no ICU admission to count from.
        views = on_hospital_clock(store, self.reads.tables) if self.key == ENCOUNTER else {}
        query = f"with answer as ({self._placed(store, key)}) {select} limit {MAX_ANSWER_ROWS + 1}"
        try:
            with overlay(store, views) if views else nullcontext(store) as marts:
                rows = marts.sql(query)
        except SepsismartError as error:
            raise SepsismartError(f"{self.where}: {_cause(error)}") from error
        if rows.height > MAX_ANSWER_ROWS:
            raise SepsismartError(
                f"{self.where}: the query gives over the limit of {MAX_ANSWER_ROWS:,} rows."
            )
        if key == ENCOUNTER and ENCOUNTER not in self.types and rows["id"].has_nulls():
            raise SepsismartError(
                f"{self.where}: some rows have no stay_id, as in an admission with no ICU stay. "
                "Select encounter_id in its place."
            )
        return rows

    def _placed(self, store: Warehouse, key: str) -> str:
        kinds = {"source": "varchar", STAY: "varchar", ENCOUNTER: "varchar"}
        kinds |= {"minute": "double", "label": "double"}
        absent = dict.fromkeys(kinds, "null") | {"source": engine.literal(store.sources[0])}
        columns = ", ".join(
            f"cast({name if name in self.types else absent[name]} as {kind}) as {name}"
            for name, kind in kinds.items()
        )
        identity, origin, join = f"given.{key}", "0", ""
        stays = f"{beneath(store, 'marts.stays')} as stays using (source, {self.key})"
        if (key, self.key) == (STAY, ENCOUNTER):
            identity, origin, join = "stays.stay_id", "-hospital_admission_minute", f"join {stays}"
        if (key, self.key) == (ENCOUNTER, STAY):
            identity = "coalesce(stays.encounter_id, given.encounter_id)"
            origin = "if(given.stay_id is null, 0, hospital_admission_minute)"
            join = f"left join {stays}"
        return f"""
            select source, {identity} as id, ceil(minute - ({origin}))::bigint as minute, label
            from (select {columns} from ({self.sql})) as given {join}
        """


def _cause(error: Exception) -> str:
    return engine.cause(str(error).partition("\nLINE ")[0], lines=3)
