"""Answers a query of a large view by choosing its rows first, and then computing their features.

The view itself would compute every selected feature for every hour of every stay, and all at
once. Here DuckDB runs the query without the features that it only passes on, and with the keys of
their rows. So its filters, joins, order and limit mean what they always do.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import duckdb
import polars as pl

from sepsismart.engine import identifier
from sepsismart.store.marts import Marts
from sepsismart.store.parts import in_parts
from sepsismart.store.passed_on import Use, uses_of
from sepsismart.store.selects import Node, Select, alias_of, mart_of

# Up to this many ICU hours in all, a view is quick and fits in memory.
LEAST_HOURS = 30_000
# Up to this many features, a second pass over the facts would cost more than it spares.
FEW_FEATURES = 10
_KEYS = ("source", "stay_id", "hour")
_ROWS = 'temp."#chosen rows"'


@contextmanager
def rows_first(select: Select, parameters: Any) -> Iterator[duckdb.DuckDBPyRelation | None]:
    """The result, which lasts for the block, or None where the view itself does as well."""
    marts, connection = select.marts, select.marts.store.connection
    views = [view for view in select.views if marts.is_computed(mart_of(view))]
    is_costly = views and not _is_of_one_stay(select) and marts.hours > LEAST_HOURS
    names = _names(select, views, parameters) if is_costly else []
    uses = uses_of(select, views, names) if names else []
    unread = [use.view for use in uses if not use.is_read]
    tables = _without_features(select, select.node["from_table"], unread)
    if not unread and sum(len(use.passed_on) for use in uses) <= FEW_FEATURES:
        yield None
    elif uses := [use for use in uses if use.passed_on]:
        with _with_features(select, tables, uses, names, parameters) as query:
            yield connection.sql(query)
    else:
        yield connection.sql(select.sql(from_table=tables), params=parameters)


def _is_of_one_stay(select: Select) -> bool:
    where = select.node["where_clause"] or {"type": None}
    return any(
        test["type"] == "COMPARE_EQUAL"
        and test["left"].get("column_names", [""])[-1].lower() in ("stay_id", "stay_key")
        and test["right"]["class"] in ("CONSTANT", "PARAMETER")
        for test in (where["children"] if where["type"] == "CONJUNCTION_AND" else [where])
    )


def _without_features(select: Select, tables: Node, views: list[Node]) -> Node:
    """A `from` clause in which these views have their rows and columns, but NULL as features."""
    if tables["type"] == "JOIN":
        sides = ("left", "right")
        return tables | {side: _without_features(select, tables[side], views) for side in sides}
    if not any(tables is view for view in views):
        return tables
    marts, mart = select.marts, mart_of(tables)
    features = set(marts.features(mart))
    columns = (
        "null::float as " * (n in features) + identifier(n) for n in marts.store.columns(mart)
    )
    # Without the offset, DuckDB would apply `where random() < 0.1` to stays, and not to hours.
    rows = f"select {', '.join(columns)} from {marts.rows(mart)} offset 0"
    return select.clause("from_table", f"from ({rows}) as {identifier(alias_of(tables))}")


def _names(select: Select, views: list[Node], parameters: Any) -> list[str]:
    """The result's columns. A faulty query has none, and is left to fail in its own words."""
    query = select.sql(from_table=_without_features(select, select.node["from_table"], views))
    try:
        described = select.marts.store.connection.execute(f"describe {query}", parameters)
    except duckdb.Error:
        return []
    return [column[0] for column in described.fetchall()]


@contextmanager
def _with_features(
    select: Select, tables: Node, uses: list[Use], names: list[str], parameters: Any
) -> Iterator[str]:
    """Stores the query's rows, and gives a query of them beside their features."""
    store = select.marts.store
    columns = {place: f"column_{place}" for place in range(len(names))}
    keys = {
        f"{key}_{number}": f"{identifier(alias_of(use.view))}.{key}"
        for number, use in enumerate(uses)
        for key in _KEYS
    }
    added = select.clause("select_list", f"select {', '.join(keys.values())}")
    query = select.sql(select_list=[*select.node["select_list"], *added], from_table=tables)
    features = {
        place: f"features_{number}.{identifier(name)}"
        for number, use in enumerate(uses)
        for place, name in use.passed_on.items()
    }
    kept = [column for place, column in columns.items() if place not in features]
    store.connection.execute(
        f"""create or replace temp table {_ROWS} as select {", ".join([*kept, *keys])}
        from ({query}) as result({", ".join([*columns.values(), *keys])})
        {"" if select.modifiers("ORDER") else f"order by {', '.join(keys)}"}""",
        parameters,
    )
    with ExitStack() as scratch:
        scratch.callback(store.connection.execute, f"drop table {_ROWS}")
        sides = []
        for number, use in enumerate(uses):
            own_keys = ", ".join(f"{key}_{number} as {key}" for key in _KEYS)
            points, asked = store.sql(f"select {own_keys} from {_ROWS}"), [*use.passed_on.values()]
            parts = in_parts(points, len(asked), partial(_beside, select.marts, asked))
            sides.append(f"{scratch.enter_context(parts)} as features_{number}")
        shown = [f"{sql} as {identifier(names[at])}" for at, sql in (columns | features).items()]
        yield f"select {', '.join(shown)} from {' positional join '.join([*sides, _ROWS])}"


def _beside(marts: Marts, features: list[str], points: pl.DataFrame) -> pl.DataFrame:
    # An outer join gives rows that are none of the view's.
    if not points["hour"].has_nulls():
        return marts.store.features_at(points, features)
    found = marts.store.features_at(points.select(_KEYS).drop_nulls().unique(), features)
    return points.join(found, on=_KEYS, how="left", maintain_order="left")
