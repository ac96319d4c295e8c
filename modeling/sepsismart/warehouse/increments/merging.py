"""Puts the changed patients' new rows in the place of their old ones.

Four databases are attached: the `published` warehouse, the small ones of those patients `before`
and `after`, and the `draft`.
"""

from functools import partial

import duckdb

from sepsismart.engine import digest_of_rows, identifier
from sepsismart.warehouse.increments.changes import ColdBuildNeeded
from sepsismart.warehouse.increments.renumbering import join_shifts
from sepsismart.warehouse.increments.roles import OWNERS, Roles, Table

# For each kind of owner: every key, with its source and whether its rows are replaced.
_OWNERS = """
    create temp table encounter_key as
    select encounter_key, source, encounter_id,
        (source, encounter_id) in (select (source, encounter_id) from before.core.encounters)
            as is_replaced
    from published.core.encounters;

    create temp table stay_key as
    select stay_key, stays.source, stay_id, is_replaced
    from published.core.stays join temp.encounter_key using (encounter_key);

    create temp table timeline_key as
    select stay_key as timeline_key, source, is_replaced from temp.stay_key
    union all select -encounter_key, source, is_replaced from temp.encounter_key;

    create temp view encounter_id as from temp.encounter_key;
    create temp view stay_id as from temp.stay_key
"""


def has_lost_patients(engine: duckdb.DuckDBPyConnection) -> bool:
    lost = "from before.core.encounters anti join after.core.encounters using (source, patient_id)"
    return bool(engine.sql(f"select 1 {lost} limit 1").fetchall())


def merge(engine: duckdb.DuckDBPyConnection, roles: Roles, is_copy: bool) -> None:
    """The draft is either a copy of the published file, or empty and then written anew."""
    engine.execute(_OWNERS)
    built_before = set(roles.to_build_before())
    by_patient = roles.having("rows", "confirmed")
    if not is_copy:
        engine.execute("copy from database published to draft (schema)")
        tables = "select schema_name, table_name from duckdb_tables() where database_name = 'draft'"
        names = {".".join(map(identifier, row)) for row in engine.sql(tables).fetchall()}
        for name in sorted(names - {table.name for table in by_patient}):
            engine.execute(f"insert into draft.{name} from published.{name}")
    for table in by_patient:
        _replace_rows(engine, table, table.model in built_before, is_copy)
    for table in roles.having("names"):
        engine.execute(
            f"insert into draft.{table.name} from after.{table.name} except from draft.{table.name}"
        )
    for table in roles.having("sum"):
        _recount(engine, table)


def _replace_rows(
    engine: duckdb.DuckDBPyConnection, table: Table, was_built: bool, is_copy: bool
) -> None:
    key, name = table.owner[-1], table.name
    owner = f"({', '.join(table.owner)})"
    is_old = f"{owner} in (select {owner} from temp.{key} where is_replaced)"
    if count(engine, f"published.{name} where {key} is null limit 1"):
        if not was_built:
            raise ColdBuildNeeded(f"{table.model} has rows of no known encounter")
        # Such a row is known only by all of its values.
        row = f"case when {key} is null then hash({', '.join(map(identifier, table.columns))}) end"
        is_old += f" or {row} in (select {row} from before.{name} where {key} is null)"
    # Built alone, the old rows must come out as they did among everyone's.
    values = [column for column in table.compared if (column,) not in OWNERS]
    old = f"published.{name} where {is_old}"
    digest = partial(digest_of_rows, engine, columns=values)
    if was_built and digest(old) != digest(f"before.{name}"):
        raise ColdBuildNeeded(f"the patients' rows of {table.model} depend on other patients")
    if is_copy:
        engine.execute(f"delete from draft.{name} where {is_old}")
    else:
        kept = _renumbered(engine, table, f"from published.{name} where ({is_old}) is not true")
        engine.execute(f"insert into draft.{name} {kept}")
    engine.execute(f"insert into draft.{name} by name from after.{name}")


def _renumbered(engine: duckdb.DuckDBPyConnection, table: Table, rows: str) -> str:
    if "row_id" not in table.columns or not count(engine, "shifts limit 1"):
        return rows
    key, has_source = table.owner[-1], "source" in table.columns
    source = "kept.source" if has_source else "owners.source"
    return f"""
        select kept.* replace (kept.row_id + coalesce(shifts.shift, 0) as row_id)
        from ({rows}) as kept
        {"" if has_source else f"left join temp.{key} as owners using ({key})"}
        {join_shifts(source, "kept.origin", "kept.row_id")}
    """


def _recount(engine: duckdb.DuckDBPyConnection, table: Table) -> None:
    engine.execute(f"""
        create or replace table draft.{table.name} as
        select * exclude (raw_rows, facts),
            sum(raw_rows)::bigint as raw_rows, sum(facts)::bigint as facts
        from (
            from published.{table.name}
            union all from after.{table.name}
            union all select * replace (-raw_rows as raw_rows, -facts as facts)
            from before.{table.name}
        )
        group by all having sum(raw_rows) != 0 or sum(facts) != 0
        order by {table.meta["sort_by"]}
    """)


def judgements(engine: duckdb.DuckDBPyConnection, roles: Roles) -> dict[str, object]:
    """A digest of each table in the draft that patients' rows follow from."""
    return {
        table.model: digest_of_rows(engine, f"draft.{table.name}", table.compared)
        for table in roles.having("judgement", "confirmed")
    }


def count(engine: duckdb.DuckDBPyConnection, rows: str) -> int:
    [(found,)] = engine.sql(f"select count(*) from (select 1 from {rows})").fetchall()
    return int(found)
