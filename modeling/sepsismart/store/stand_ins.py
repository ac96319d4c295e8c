"""Puts in the place of a view one that has only the features that a query reads.

The published view goes through the facts of every concept, whichever columns are selected.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from sepsismart.engine import identifier
from sepsismart.store.definitions import FACTS, TIMELINES, macros
from sepsismart.store.marts import HOURLY_MARTS, Marts
from sepsismart.store.selects import Node, alias_of, mart_of, parsed

STAND_IN = "#stand-in"
_numbers = count()


@contextmanager
def standing_in(marts: Marts, table: Node, features: list[str]) -> Iterator[None]:
    """For the block, the node names a view of the same columns, with NULL as any other feature."""
    name, original = f'temp."{STAND_IN} {next(_numbers)}"', dict(table)
    connection = marts.store.connection
    connection.execute(f"create temp view {name} as {_query(marts, mart_of(table), features)}")
    table |= parsed(marts, f"from {name} as {identifier(alias_of(table))}")["from_table"]
    try:
        yield
    finally:
        table |= original
        connection.execute(f"drop view {name}")


def _query(marts: Marts, mart: str, features: list[str]) -> str:
    absent, rows = set(marts.features(mart)).difference(features), marts.rows(mart)
    columns = ", ".join(
        "null::float as " * (name in absent) + identifier(name)
        for name in marts.store.columns(mart)
    )
    if not features:
        # Without the offset, DuckDB would apply `where random() < 0.1` to stays, and not to hours.
        return f"select {columns} from {rows} offset 0"
    spans = f"{TIMELINES} where first_hour is not null"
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
    if mart in HOURLY_MARTS:
        return f"select {columns} from ({computed})"
    return f"""
        select {columns} from ({computed})
        join (select * exclude (source, stay_id) from {rows}) using (stay_key, hour)"""
