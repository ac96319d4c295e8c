"""Queries with a view's rows and columns, which compute only the features that are read.

The published view goes through the facts of every concept, whichever columns are selected.
"""

import re
from collections.abc import Collection, Mapping
from typing import Any

from sepsismart.engine import identifier
from sepsismart.store.definitions import FACTS, TIMELINES, macros
from sepsismart.store.marts import OF_EVERY_HOUR, Marts

# Up to this many ICU hours in all, the view itself is quick and fits in memory.
LEAST_HOURS = 30_000
_ALWAYS_READ = "0"
# DuckDB's planner can assume nothing of it, not even that it is not NULL.
_UNKNOWABLE = "try_cast(random()::text as float)"


def is_large(marts: Marts) -> bool:
    query = f"select coalesce(sum(last_hour - first_hour + 1), 0) from {TIMELINES}"
    return bool(marts.store.sql(query).item() > LEAST_HOURS)


def marked(marts: Marts, mart: str, tag: object) -> str:
    """A stand-in that is only to be planned. `features_read` finds its features by the `tag`."""
    marks = {name: f'"#read {tag} {name}"' for name in [_ALWAYS_READ, *marts.features(mart)]}
    values = ", ".join(f"{_UNKNOWABLE} as {mark}" for mark in marks.values())
    return f"""
        select {_columns(marts, mart, marks)}
        from (select *, {values} from {marts.rows(mart)} offset 0)
        where {marks[_ALWAYS_READ]} > 0"""


def plan_of(marts: Marts, query: str, parameters: Any = None) -> str:
    explained = marts.store.connection.execute(f"explain (format json) {query}", parameters)
    return str(explained.fetchall()[0][1])


def features_read(marts: Marts, mart: str, tag: object, plan: str) -> list[str]:
    """Those whose marks DuckDB has left in a plan, or all of them if it shows no mark."""
    found, is_marked = set(re.findall(rf"#read {tag} (\w+)", plan)), is_read(tag, plan)
    return [name for name in marts.features(mart) if name in found or not is_marked]


def is_read(tag: object, plan: str) -> bool:
    """`describe` and `limit 0` read no row."""
    return f"#read {tag} {_ALWAYS_READ}" in plan


def with_only(marts: Marts, mart: str, features: Collection[str], rows: str) -> str:
    """A stand-in that takes these features from `rows`, and has NULL for the others."""
    absent = dict.fromkeys(set(marts.features(mart)).difference(features), "null::float")
    return f"select {_columns(marts, mart, absent)} from {rows}"


def computed(marts: Marts, mart: str, features: list[str]) -> str:
    """SQL for a mart's rows with these features, assembled as dbt assembles the view."""
    rows, spans = marts.rows(mart), f"{TIMELINES} where first_hour is not null"
    if not features:
        # Without the offset, DuckDB would apply `where random() < 0.1` to stays, and not to hours.
        return f"(from {rows} offset 0)"
    if mart not in OF_EVERY_HOUR:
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
    values = macros().features_query(
        plan, features, hours, TIMELINES, FACTS, is_grid=True, on_hours=True, as_mart=True
    )
    labels = f"join (select * exclude (source, stay_id) from {rows}) using (stay_key, hour)"
    return f"({values}) {'' if mart in OF_EVERY_HOUR else labels}"


def _columns(marts: Marts, mart: str, values: Mapping[str, str]) -> str:
    names = marts.store.columns(mart)
    return ", ".join(f"{values.get(n, identifier(n))} as {identifier(n)}" for n in names)
