"""Answers a query without having a view of features compute more than the query needs."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import duckdb
import polars as pl

from sepsismart.engine import literal
from sepsismart.store.marts import EVERY_HOUR, SCORE_MARTS, Marts
from sepsismart.store.parts import through_the_disk
from sepsismart.store.rows_first import rows_first
from sepsismart.store.selects import Select, is_bare, mart_of, parsed, selects_of_views
from sepsismart.store.stand_ins import STAND_IN, standing_in
from sepsismart.store.uses import uses_of

# Up to this many ICU hours in all, a view is quick and fits in memory.
LEAST_HOURS = 30_000
# To assemble a view of more features would take longer than it spares.
_MOST_STANDING_IN = 100


def as_frame(marts: Marts, query: str, parameters: Any) -> pl.DataFrame:
    selects = selects_of_views(marts, query)
    if selects and (parts := _parts_of_whole_mart(selects[0])):
        return pl.concat(parts)
    with ExitStack() as scratch:
        result = _result(marts, query, selects, parameters, scratch)
        return pl.DataFrame() if result is None else result.pl()


@contextmanager
def as_relation(marts: Marts, query: str) -> Iterator[Any]:
    """The result, which lasts for the block and which memory need not hold, or None."""
    selects = selects_of_views(marts, query)
    with ExitStack() as scratch:
        if selects and (parts := _parts_of_whole_mart(selects[0])):
            query, selects = f"from {scratch.enter_context(through_the_disk(parts))}", []
        yield _result(marts, query, selects, None, scratch)


def _result(
    marts: Marts, query: str, selects: list[Select], parameters: Any, scratch: ExitStack
) -> Any:
    sql = marts.store.connection.sql
    if selects and (of_first_stays := narrowed(selects[0])):
        return sql(of_first_stays, params=parameters)
    names = _names(selects, parameters) if selects and marts.hours > LEAST_HOURS else []
    uses = [use for select in selects for use in uses_of(select, names)] if names else []
    if not (uses := [use for use in uses if len(use.read) <= _MOST_STANDING_IN]):
        return sql(query, params=parameters)
    for use in uses:
        scratch.enter_context(standing_in(marts, use.view, use.read))
    if passing := [use for use in uses if use.passed_on]:
        return sql(scratch.enter_context(rows_first(selects[0], passing, names, parameters)))
    return sql(selects[0].sql(), params=parameters)


def _names(selects: list[Select], parameters: Any) -> list[str]:
    """The result's columns. There are none if stand-ins would make the query fail or differ."""
    marts = selects[0].marts
    with ExitStack() as stand_ins:
        for view in (view for select in selects for view in select.views):
            if marts.is_computed(mart_of(view)):
                stand_ins.enter_context(standing_in(marts, view, []))
        try:
            described = marts.store.connection.execute(f"describe {selects[0].sql()}", parameters)
        except duckdb.Error:
            return []
        names = [column[0] for column in described.fetchall()]
    # A subquery with no alias is named by its own text.
    return [] if any(STAND_IN in name for name in names) else names


def narrowed(select: Select) -> str | None:
    """With a bare `limit`, the query of only the first stays that have enough rows."""
    clauses = select.node["modifiers"]
    limit = clauses[0] if len(clauses) == 1 else {}
    count = (limit.get("limit") or {}).get("literal", {})
    is_count = count.get("kind") == "INTEGER" and limit["limit_type"] == "ROW_COUNT"
    if not is_count or limit["offset"] or not _is_plain(select):
        return None
    marts, mart = select.marts, mart_of(select.views[0])
    last = marts.store.sql(f"""
        select min(stay_id) from (
            select stay_id, sum(count(*)) over (order by stay_id) as rows_so_far
            from {EVERY_HOUR if mart in SCORE_MARTS else marts.rows(mart)} group by stay_id
        )
        where rows_so_far >= {count["text"]}""").item()
    if last is None:
        return None
    first_stays = parsed(marts, f"select 1 where stay_id <= {literal(last)}")["where_clause"]
    return select.sql(where_clause=first_stays)


def _parts_of_whole_mart(select: Select) -> Iterator[pl.DataFrame] | None:
    """The result a few stays at a time, if the query is for all of a wide view."""
    first, *others = select.node["select_list"]
    chooses = (first.get(key) for key in ("expr", "exclude_list", "qualified_exclude_list"))
    is_star = first["class"] == "STAR" and not (others or first["relation_name"] or any(chooses))
    if not is_star or not _is_plain(select) or select.node["modifiers"]:
        return None
    mart = mart_of(select.views[0])
    return select.marts.parts(mart, select.marts.store.columns(mart))


def _is_plain(select: Select) -> bool:
    is_more = select.is_joined or select.is_filtered or select.is_grouped
    return select.is_outermost and not is_more and all(map(is_bare, select.node["select_list"]))
