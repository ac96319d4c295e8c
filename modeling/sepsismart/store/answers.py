"""Answers a query without having a view of features compute all the stays at once."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import polars as pl

from sepsismart.engine import literal
from sepsismart.store.marts import EVERY_HOUR, SCORE_MARTS, Marts
from sepsismart.store.parts import through_the_disk
from sepsismart.store.rows_first import rows_first
from sepsismart.store.selects import Select, is_bare, mart_of


def as_frame(marts: Marts, query: str, parameters: Any) -> pl.DataFrame:
    select = Select.of_views(marts, query)
    if select and (parts := _parts_of_whole_mart(select)):
        return pl.concat(parts)
    with _result(marts, query, select, parameters) as result:
        return pl.DataFrame() if result is None else result.pl()


@contextmanager
def as_relation(marts: Marts, query: str) -> Iterator[Any]:
    """The result, which lasts for the block and which memory need not hold, or None."""
    select = Select.of_views(marts, query)
    if select and (parts := _parts_of_whole_mart(select)):
        with through_the_disk(parts) as rows:
            yield marts.store.connection.sql(f"from {rows}")
    else:
        with _result(marts, query, select, None) as result:
            yield result


@contextmanager
def _result(marts: Marts, query: str, select: Select | None, parameters: Any) -> Iterator[Any]:
    of_first_stays = select and narrowed(select)
    with (
        rows_first(select, parameters) if select and not of_first_stays else nullcontext() as found
    ):
        if found is None:
            found = marts.store.connection.sql(of_first_stays or query, params=parameters)
        yield found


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
    first_stays = select.clause("where_clause", f"select 1 where stay_id <= {literal(last)}")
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
    return not is_more and all(map(is_bare, select.node["select_list"]))
