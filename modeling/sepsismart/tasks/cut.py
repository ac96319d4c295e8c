"""The warehouse as it stood at one minute of each of some patients."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from sepsismart import strict_yaml
from sepsismart.engine import identifier
from sepsismart.tasks.overlay import (
    W,
    Warehouse,
    beneath,
    overlay,
    query_with,
    scratch_database,
    stay_minutes,
)

_NEVER = 2**40
# Each encounter and each stay with its cut. A patient who is not cut, or an earlier encounter, is
# whole. Of an encounter that comes later, or in an unknown order, nothing is known.
_HORIZONS = f"""
    with points as (
        select
            cuts.source, encounters.patient_id, encounters.encounter_key, encounter_order,
            cuts.minute + {{origin}} as minute
        from cuts {{stays}} join core.encounters as encounters using (source, encounter_id)
    ),
    horizons as (
        select
            encounters.source, encounter_id, encounters.encounter_key, admit_minute,
            points.minute is null
            or coalesce(encounters.encounter_order < points.encounter_order, false) as is_past,
            case
                when encounters.encounter_key = points.encounter_key then points.minute
                when is_past then {_NEVER} else -{_NEVER}
            end as minute
        from core.encounters as encounters left join points using (source, patient_id)
    )
    select
        source, encounter_id, null as stay_id, encounter_key, is_past, minute,
        minute - coalesce(admit_minute, 0) as cut
    from horizons
    union all
    select
        source, encounter_id, stay_id, null, is_past, minute, minute - coalesce(start_minute, 0)
    from horizons join core.stays using (source, encounter_id)
"""


@contextmanager
def cut_short(store: W, cuts: pl.DataFrame, key: str, tables: set[str]) -> Iterator[W]:
    """A twin of the store without what came after `cuts`: a `source`, `id` and `minute` a patient.

    `tables` are those that a user's SQL reads. The facts from which features are made are cut too.
    """
    horizons = _HORIZONS.format(
        origin="stays.start_minute" if key == "stay_id" else "coalesce(admit_minute, 0)",
        stays="join core.stays as stays using (source, stay_id)" * (key == "stay_id"),
    )
    with scratch_database(store) as scratch:
        table = f"{scratch}.main.horizons"
        query_with(store, f"create table {table} as {horizons}", cuts=cuts.rename({"id": key}))
        views = {name: _facts_by(store, name, table) for name in _facts(store)}
        for name in tables:
            if name in views or not _holds_no_patient(name):
                rule = placed_marts().get(name.removeprefix("marts."))
                views[name] = _mart_by(store, name, table, rule)
        with overlay(store, views) as twin:
            yield twin


@cache
def placed_marts() -> dict[str, Any]:
    return strict_yaml.load(Path(__file__).with_name("known_at.yml"))


def _holds_no_patient(table: str) -> bool:
    return table.startswith("seeds.") or table in ("marts.feature_catalog", "meta.sources")


def _facts(store: Warehouse) -> list[str]:
    query = """
        select 'main.' || table_name as name from duckdb_columns()
        where database_name = 'warehouse' and schema_name = 'main'
        group by table_name
        having list_has_all(list(column_name), ['encounter_key', 'known_minute'])
    """
    return store.sql(query)["name"].to_list()


def _facts_by(store: Warehouse, table: str, horizons: str) -> str:
    return f"""
        select facts.* from {beneath(store, table)} as facts
        semi join {horizons} as horizons
            on facts.encounter_key = horizons.encounter_key
            and facts.known_minute <= horizons.minute
    """


def _mart_by(store: Warehouse, table: str, horizons: str, rule: dict[str, Any] | None) -> str:
    if rule is None:
        return f"from {beneath(store, table)} where false"
    columns = store.columns(table)
    values = {
        name: identifier(name) for name in (columns if rule["kept"] == "all" else rule["kept"])
    }
    values |= rule.get("changed", {})
    keys = [key for key in ("source", "encounter_id", "stay_id") if key in columns]
    match = " and ".join(f"facts.{key} is not distinct from horizons.{key}" for key in keys)
    match += " and horizons.stay_id is null" * ("stay_id" not in keys)
    # That a fact belongs to an ICU stay, and how long before it, is known once that stay starts.
    for name in (name for name in stay_minutes(columns) if f"hospital_{name}" in columns):
        if name in values:
            values[name] = f"if(cut < 0, {values[f'hospital_{name}']}, {values[name]})"
        values["stay_id"] = "if(cut < 0, null, stay_id)"
    steps = "".join(
        f", {sql.format(horizons=horizons)} as {name}" for name, sql in rule.get("with", {}).items()
    )
    shown = ", ".join(
        f"{values.get(name, f'if(false, {identifier(name)}, null)')} as {identifier(name)}"
        for name in columns
    )
    return f"""
        select {shown} from (
            select * from (
                select facts.*, horizons.cut, horizons.is_past{steps}
                from {beneath(store, table)} as facts join {horizons} as horizons on {match}
            ) as facts
            where {rule["row"]}
        )
    """
