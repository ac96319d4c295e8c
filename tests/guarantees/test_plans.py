"""DuckDB's plans. A table that one holds whole, or scans many times, is slow only at size."""

import json

import duckdb
import pytest

from sepsismart import engine
from sepsismart.standards import exporting, meds

# These have a few rows for each stay.
SMALL = {"__dbt__cte__stg_eicu__patient", "cultures"}


@pytest.fixture(scope="module")
def plan_of(demo_warehouse):
    nodes = json.loads((demo_warehouse.parent / "target" / "manifest.json").read_text())["nodes"]
    with duckdb.connect(config={"file_search_path": str(demo_warehouse.parent)}) as connection:
        connection.execute(f"attach '{demo_warehouse}' as warehouse (read_only); use warehouse")

        def plan(model):
            query = nodes[f"model.sepsismart.{model}"]["compiled_code"]
            return json.loads(connection.sql(f"explain (format json) {query}").fetchall()[0][1])[0]

        yield plan


def passes_on_an_extract(step):
    """Whether an extract's rows reach this step without being summed up."""
    if "GROUP_BY" in step["name"]:
        return False
    return "PARQUET" in step["name"] or any(map(passes_on_an_extract, step["children"]))


def held(step):
    """The named steps that keep an extract's rows, as DuckDB does with one that is read twice."""
    if step["name"].strip() != "CTE":
        return set().union(*map(held, step["children"]))
    kept, reader = step["children"]
    return held(reader) | (
        {step["extra_info"]["CTE Name"]} if passes_on_an_extract(kept) else set()
    )


@pytest.mark.parametrize("model", ["core_observations", "core_intervals"])
def test_no_table_of_facts_is_held_whole_while_it_is_read(plan_of, model):
    plan = plan_of(model)
    assert passes_on_an_extract(plan)
    assert held(plan) <= SMALL


def test_a_meds_export_keeps_no_copy_of_the_facts(demo_warehouse, tmp_path, monkeypatch):
    plans = []

    def write(connection, folder):
        written = meds.write(connection, folder)
        plans.extend(connection.sql("explain (format json) from events").fetchall())
        return written

    monkeypatch.setitem(exporting.WRITERS, "meds", write)
    exporting.export("meds", tmp_path / "meds", demo_warehouse, "mimic3")
    [(_, plan)] = plans
    assert "stored_observations" in plan and "common_subplan" not in plan


def test_a_large_filtered_table_is_scanned_once_to_be_grouped():
    with engine.connect() as connection:
        connection.execute("""
            set threads = 2;
            create table facts as
            select (n // 20)::int as key, (n % 3)::text as concept, nullif(n % 7, 0)::int1 as value
            from range(40_000_000) as numbers (n)""")
        query = "select key, concept, avg(value) from facts where value is not null group by all"
        [(_, plan)] = connection.sql(f"explain (format json) {query}").fetchall()
    assert plan.count("SEQ_SCAN") == 1
