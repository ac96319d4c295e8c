"""Two plain queries for which a view of features would compute all the stays at once."""

import re
from collections.abc import Iterator

import polars as pl

from sepsismart.engine import literal
from sepsismart.store.marts import EVERY_HOUR, SCORE_MARTS, Marts

_PLAIN = re.compile(
    r"""\s* (select \s+ (\* | (?P<columns> \w+ (\s*,\s*\w+)*)) \s+)? from \s+
    (?P<relation> ("?warehouse"?\.)? ("?marts"?\.)? (?P<quote>"?) (?P<mart>\w+) (?P=quote))
    (\s+ limit \s+ (?P<count>[0-9]{1,9}))? [\s;]*""",
    re.IGNORECASE | re.VERBOSE,
)
# A session's own table of the same name comes first, and so does another schema that it uses.
_IS_HIDDEN = """
    select current_database() != 'warehouse' or current_schema() != 'marts' or count(*) > 0
    from information_schema.tables where table_catalog = 'temp' and lower(table_name) = ?"""


def narrowed(marts: Marts, query: str) -> str:
    """With a bare `limit`, the query of only the first stays that have enough rows."""
    plain = _of_a_view(marts, query)
    if not plain or not plain["count"]:
        return query
    mart = plain["mart"].lower()
    last = marts.store.sql(f"""
        select min(stay_id) from (
            select stay_id, sum(count(*)) over (order by stay_id) as rows_so_far
            from {EVERY_HOUR if mart in SCORE_MARTS else marts.rows(mart)} group by stay_id
        )
        where rows_so_far >= {plain["count"]}""").item()
    where = "" if last is None else f" where stay_id <= {literal(last)}"
    return query[: plain.end("relation")] + where + query[plain.end("relation") :]


def parts_of_whole_mart(marts: Marts, query: str) -> Iterator[pl.DataFrame] | None:
    """The result a few stays at a time, if the query is for all of a wide view."""
    plain = _of_a_view(marts, query)
    if not plain or plain["count"] or plain["columns"]:
        return None
    mart = plain["mart"].lower()
    return marts.parts(mart, marts.store.columns(mart))


def _of_a_view(marts: Marts, query: str) -> re.Match[str] | None:
    plain = _PLAIN.fullmatch(query)
    if not plain or not marts.is_view_of_facts(mart := plain["mart"].lower()):
        return None
    return None if marts.store.sql(_IS_HIDDEN, [mart]).item() else plain
