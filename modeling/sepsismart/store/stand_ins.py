"""Puts in the place of a view one that has only the features that a query reads.

The published view goes through the facts of every concept, whichever columns are selected.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from typing import Any

from sepsismart.engine import identifier
from sepsismart.store.definitions import FACTS, TIMELINES, macros
from sepsismart.store.marts import HOURLY_MARTS, Marts
from sepsismart.store.view_query import View, parsed

STAND_IN = "#stand-in"
_ALWAYS_READ = "0"
# DuckDB's planner can assume nothing of it, not even that it is not NULL.
_UNKNOWABLE = "try_cast(random()::text as float)"
_numbers = count()


@contextmanager
def marked(marts: Marts, view: View) -> Iterator[None]:
    """For the block, each of the view's features is a mark that `features_read` can find."""
    features = marts.features(view.mart)
    marks = {name: f'"#read {id(view)} {name}"' for name in [_ALWAYS_READ, *features]}
    values = ", ".join(f"{_UNKNOWABLE} as {mark}" for mark in marks.values())
    query = f"""
        select {_columns(marts, view.mart, marks)}
        from (select *, {values} from {marts.rows(view.mart)} offset 0)
        where {marks[_ALWAYS_READ]} > 0"""
    with _replaced(marts, view, query):
        yield


def features_read(
    marts: Marts, query: str, parameters: Any, views: list[View]
) -> dict[View, list[str]]:
    """Those of each `marked` view that are left in DuckDB's plan, or all if the plan shows none."""
    explained = marts.store.connection.execute(f"explain (format json) {query}", parameters)
    plan, read = explained.fetchall()[0][1], {}
    for view in views:
        found = set(re.findall(rf"#read {id(view)} (\w+)", plan))
        features = marts.features(view.mart)
        read[view] = [name for name in features if name in found or _ALWAYS_READ not in found]
    return read


@contextmanager
def standing_in(marts: Marts, view: View, features: list[str]) -> Iterator[None]:
    """For the block, the view computes only these features, and has NULL for the others."""
    absent = dict.fromkeys(set(marts.features(view.mart)).difference(features), "null::float")
    # Without the offset, DuckDB would apply `where random() < 0.1` to stays, and not to hours.
    stored = f"{marts.rows(view.mart)} offset 0"
    rows = _computed(marts, view.mart, features) if features else stored
    with _replaced(marts, view, f"select {_columns(marts, view.mart, absent)} from {rows}"):
        yield


@contextmanager
def _replaced(marts: Marts, view: View, query: str) -> Iterator[None]:
    name, original = f'temp."{STAND_IN} {next(_numbers)}"', dict(view.node)
    marts.store.connection.execute(f"create temp view {name} as {query}")
    named = parsed(marts, f"from {name} as {identifier(view.alias)}")["from_table"]
    view.node.update(named, sample=original["sample"])
    try:
        yield
    finally:
        view.node.update(original)
        marts.store.connection.execute(f"drop view {name}")


def _columns(marts: Marts, mart: str, values: Mapping[str, str]) -> str:
    names = marts.store.columns(mart)
    return ", ".join(f"{values.get(n, identifier(n))} as {identifier(n)}" for n in names)


def _computed(marts: Marts, mart: str, features: list[str]) -> str:
    """A mart's rows with these features, assembled as dbt assembles the view."""
    rows, spans = marts.rows(mart), f"{TIMELINES} where first_hour is not null"
    if mart not in HOURLY_MARTS:
        spans = f"""(
            select stay_key, first_hour, max(hour) as last_hour
            from {rows} join (select stay_key, first_hour from {TIMELINES}) using (stay_key)
            group by all
        )"""
    hours = f"""
        select stay_key as timeline_key, 60 * first_hour as first_minute,
            60 * last_hour as last_minute
        from {spans}"""
    plan = marts.store.definitions.plan(features, on_hours=True, is_grid=True)
    computed = macros().features_query(
        plan, features, hours, TIMELINES, FACTS, is_grid=True, on_hours=True, as_mart=True
    )
    labels = f"join (select * exclude (source, stay_id) from {rows}) using (stay_key, hour)"
    return f"({computed}) {'' if mart in HOURLY_MARTS else labels}"
