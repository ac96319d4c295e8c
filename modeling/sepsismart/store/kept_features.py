"""Computes once the features that a task's queries read, since its proof runs them many times."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from sepsismart.store import stand_ins
from sepsismart.store.marts import Marts
from sepsismart.tasks.overlay import overlay, scratch_database
from sepsismart.tasks.queries import Query

_MOST_KEPT = 30


@contextmanager
def keeping_features(marts: Marts, queries: Sequence[Query]) -> Iterator[Any]:
    """The store, or a twin whose large views hold what the queries read, and NULL otherwise."""
    store, views = marts.store, {}
    tables = {table for query in queries for table in query.reads.tables}
    with ExitStack() as scratch:
        for mart in filter(marts.is_computed, (name.removeprefix("marts.") for name in tables)):
            is_worth_it = stand_ins.is_large(marts)
            if is_worth_it and len(features := _read(marts, mart, queries)) <= _MOST_KEPT:
                kept = f"{scratch.enter_context(scratch_database(store))}.main.kept"
                rows = stand_ins.computed(marts, mart, features)
                store.connection.execute(f"create table {kept} as from {rows}")
                views[f"marts.{mart}"] = stand_ins.with_only(marts, mart, features, kept)
        yield scratch.enter_context(overlay(store, views)) if views else store


def _read(marts: Marts, mart: str, queries: Sequence[Query]) -> list[str]:
    read: set[str] = set()
    with overlay(marts.store, {f"marts.{mart}": stand_ins.marked(marts, mart, mart)}) as twin:
        for query in (query for query in queries if f"marts.{mart}" in query.reads.tables):
            plan = stand_ins.plan_of(twin.marts, query.sql)
            # A plan leaves out a test that no stored row meets, though a row that is cut short may.
            read.update(stand_ins.features_read(marts, mart, mart, plan), query.reads.words)
    return [name for name in marts.features(mart) if name in read]
