"""Answers a query without having a view of features compute more than the query needs."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import duckdb
import polars as pl

from sepsismart.engine import literal
from sepsismart.store import stand_ins
from sepsismart.store.marts import Marts
from sepsismart.store.parts import through_the_disk
from sepsismart.store.rows_first import RowsFirst
from sepsismart.store.view_query import STAND_IN, ViewQuery, parsed

# A view of more features is slow to assemble and outgrows the memory, so they go through the disk.
_MOST_STANDING_IN = 100


def as_frame(marts: Marts, text: str, parameters: Any) -> pl.DataFrame:
    query = ViewQuery.of(marts, text)
    if query and (parts := _parts_of_whole_mart(query)):
        return pl.concat(parts)
    with ExitStack() as scratch:
        text, parameters = (query and _cheaper(query, parameters, scratch)) or (text, parameters)
        return marts.store.sql_as_written(text, parameters)


@contextmanager
def as_relation(marts: Marts, text: str) -> Iterator[Any]:
    """The result, which lasts for the block and which memory need not hold, or None."""
    query = ViewQuery.of(marts, text)
    with ExitStack() as scratch:
        if query and (parts := _parts_of_whole_mart(query)):
            text = f"from {scratch.enter_context(through_the_disk(parts))}"
        elif query and (cheaper := _cheaper(query, None, scratch)):
            text, _ = cheaper
        yield marts.store.connection.sql(text)


def _cheaper(query: ViewQuery, parameters: Any, scratch: ExitStack) -> tuple[str, Any] | None:
    """Another query with the same result, and its parameters. It works while `scratch` lasts."""
    if of_first_stays := narrowed(query):
        return of_first_stays, parameters
    marts = query.marts
    views = [view for view in query.views if marts.is_computed(view.mart)]
    if not views or query.is_of_one_stay or not stand_ins.is_large(marts):
        return None
    with ExitStack() as marks:
        for view in views:
            marks.enter_context(query.replacing(view, stand_ins.marked(marts, view.mart, id(view))))
        if not (names := _names(query, parameters)):
            return None
        steps = RowsFirst.of(query, names)
        plan = stand_ins.plan_of(marts, steps.rows(), parameters)
    read = {view: stand_ins.features_read(marts, view.mart, id(view), plan) for view in views}
    rows = {}
    for view, features in read.items():
        if len(features) <= _MOST_STANDING_IN:
            rows[view] = stand_ins.computed(marts, view.mart, features)
        elif stand_ins.is_read(id(view), plan) and not query.names_its_stays:
            unread = set(marts.features(view.mart)).difference(features)
            columns = [name for name in marts.store.columns(view.mart) if name not in unread]
            parts = marts.parts(view.mart, columns)
            rows[view] = scratch.enter_context(through_the_disk(parts, marts.count(view.mart)))
    if not rows:
        return None
    for view, source in rows.items():
        stand_in = stand_ins.with_only(marts, view.mart, read[view], source)
        scratch.enter_context(query.replacing(view, stand_in))
    if (steps := steps.less(read)).later:
        return scratch.enter_context(steps.result(parameters)), None
    return query.sql(), parameters


def _names(query: ViewQuery, parameters: Any) -> list[str]:
    """The result's columns. There are none if stand-ins would make the query fail or differ."""
    try:
        # A failure of `execute` would abort a transaction of the user's.
        described = query.marts.store.connection.sql(f"describe {query.sql()}", params=parameters)
        names = [column[0] for column in described.fetchall()]
    except duckdb.Error:
        return []
    # A subquery with no alias is named by its own text.
    return [] if any(STAND_IN in name for name in names) else names


def narrowed(query: ViewQuery) -> str | None:
    """With a bare `limit`, the query of only the first stays that have enough rows."""
    clauses = query.tree["modifiers"]
    limit = clauses[0] if len(clauses) == 1 else {}
    count = (limit.get("limit") or {}).get("literal", {})
    is_count = count.get("kind") == "INTEGER" and limit["limit_type"] == "ROW_COUNT"
    if not is_count or limit["offset"] or not (view := query.only_view):
        return None
    marts = query.marts
    last = marts.store.sql(f"""
        select min(stay_id) from (
            select stay_id, sum(count(*)) over (order by stay_id) as rows_so_far
            from {marts.keys(view.mart)} group by stay_id
        )
        where rows_so_far >= {count["text"]}""").item()
    if last is None:
        return None
    first_stays = parsed(marts, f"select 1 where stay_id <= {literal(last)}")["where_clause"]
    return query.sql(where_clause=first_stays)


def _parts_of_whole_mart(query: ViewQuery) -> Iterator[pl.DataFrame] | None:
    """The result a few stays at a time, if the query is for all of a wide view."""
    if not (view := query.only_view) or query.tree["modifiers"]:
        return None
    first, *others = query.tree["select_list"]
    choices = map(first.get, ("expr", "exclude_list", "qualified_exclude_list"))
    if first["class"] != "STAR" or others or any(choices):
        return None
    return query.marts.parts(view.mart, query.marts.store.columns(view.mart))
