"""Another view of a warehouse: some tables are replaced by queries, and nothing is copied."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, Protocol, TypeVar

import polars as pl

from sepsismart.engine import identifier, literal

_numbers = count()


class Database(Protocol):
    @property
    def tables(self) -> list[str]: ...
    def sql(self, query: str, parameters: Any = None) -> pl.DataFrame: ...


class Warehouse(Database, Protocol):
    """What a task needs of a `Store`."""

    path: Path
    connection: Any

    @property
    def sources(self) -> list[str]: ...
    @property
    def fingerprint(self) -> str: ...
    @property
    def is_synthetic(self) -> bool: ...
    @property
    def marts(self) -> Any: ...
    def columns(self, name: str) -> list[str]: ...
    def keeping_features(self, queries: Any) -> Any: ...
    def unproved_features_at(
        self, points: Any, columns: Sequence[str] | None = None, define: Any = None
    ) -> pl.DataFrame: ...
    def describe_features(
        self, columns: Sequence[str] | None = None, define: Any = None
    ) -> pl.DataFrame: ...


W = TypeVar("W", bound=Warehouse)


def query_with(
    store: Warehouse, query: str, parameters: Any = None, **frames: pl.DataFrame
) -> pl.DataFrame:
    """Runs a query that reads these frames as tables."""
    for name, frame in frames.items():
        store.connection.register(name, frame)
    try:
        return store.sql(query, parameters)
    finally:
        for name in frames:
            store.connection.unregister(name)


def beneath(store: Warehouse, table: str) -> str:
    """The full name of what `schema.name` means to this store, for a view that will hide it."""
    database = getattr(store, "overlaid", {}).get(table, "warehouse")
    return ".".join(map(identifier, [database, *table.split(".", 1)]))


@contextmanager
def scratch_database(store: Warehouse) -> Iterator[str]:
    """The name of an empty database in memory, which lasts for the block."""
    database = f"scratch_{next(_numbers)}"
    store.sql(f"attach ':memory:' as {database}")
    try:
        yield database
    finally:
        store.sql(f"detach {database}")


@contextmanager
def overlay(store: W, views: Mapping[str, str]) -> Iterator[W]:
    """A twin of the store, in which each `schema.name` of `views` gives its query's rows."""
    with scratch_database(store) as database, store.connection.cursor() as cursor:
        twin: Any = copy.copy(store)
        twin.connection = cursor
        twin.overlaid = getattr(store, "overlaid", {}) | dict.fromkeys(views, database)
        databases = [*dict.fromkeys(reversed(twin.overlaid.values())), "warehouse"]
        schemas = dict.fromkeys(["marts", "main", *(name.split(".")[0] for name in store.tables)])
        for schema in {table.split(".")[0] for table in views}:
            store.sql(f"create schema if not exists {database}.{identifier(schema)}")
        for table, query in views.items():
            store.sql(f"create view {beneath(twin, table)} as {query}")
        present = set(store.sql("select database_name, schema_name from duckdb_schemas()").rows())
        places = [f"{d}.{identifier(s)}" for s in schemas for d in databases if (d, s) in present]
        twin.sql(f"set search_path = {literal(','.join(places))}")
        yield twin


def stay_minutes(columns: Sequence[str]) -> list[str]:
    """Those of a mart's columns that count from ICU admission, where the row has a stay."""
    return [
        name
        for name in columns
        if name.endswith("_minute")
        and not (name.startswith("hospital_") and name.removeprefix("hospital_") in columns)
    ]


def on_hospital_clock(store: Warehouse, tables: set[str]) -> dict[str, str]:
    """Views of these marts in which every `*_minute` counts from hospital admission."""
    views = {}
    for table in sorted(table for table in tables if table.startswith("marts.")):
        columns = store.columns(table)
        if {"source", "stay_id"} <= set(columns) and (minutes := stay_minutes(columns)):
            origin = "if(facts.stay_id is null, 0, origins.hospital_admission_minute)"
            moved = (f"facts.{name} - {origin} as {name}" for name in map(identifier, minutes))
            views[table] = f"""
                select facts.* replace ({", ".join(moved)})
                from {beneath(store, table)} as facts
                left join {beneath(store, "marts.stays")} as origins
                    on facts.source = origins.source and facts.stay_id = origins.stay_id
            """
    return views
