"""A build that keeps part of the last one must give what a cold build gives."""

import json
import re
from dataclasses import replace

import duckdb
import pytest

from sepsismart.ingest import Extraction
from sepsismart.warehouse import build, building, reuse
from sepsismart.warehouse.project import Project
from sepsismart.warehouse.workspace import workspace


def models_built(warehouse):
    log = (warehouse.with_suffix(".extracts") / "dbt.log").read_text()
    return set(re.findall(r"OK created .* model \w+\.(\w+)", log))


def test_another_definition_and_then_more_sources(three_sources, assert_same_marts, tmp_path):
    sources, cold = three_sources
    warehouse, first = tmp_path / "warehouse.duckdb", {"mimic3": sources["mimic3"]}
    stored = ["features_window"]
    build(first, warehouse, variables={"onset_definition": "sepsis3_antibiotics"})
    build(first, warehouse, materialize=stored)
    assert {"stored_onset_rows", "features_window"} <= models_built(warehouse)
    kept = {"stored_observations", "stored_derived_facts", "sofa"}
    assert not kept & models_built(warehouse)

    def stored_hours():
        """Rows that were written again would have other keys, as eICU's stays sort first."""
        query = "select stay_key, hour, rowid from marts.features_window where source = 'mimic3'"
        with duckdb.connect(warehouse, read_only=True) as connection:
            return sorted(connection.sql(query).fetchall())

    before = stored_hours()
    build(sources, warehouse, materialize=stored)
    assert stored_hours() == before
    assert_same_marts(warehouse, cold, check_exact=True)


def test_an_edited_model_or_seed_is_rebuilt_with_what_descends_from_it(tmp_path, monkeypatch):
    """A small project stands in for the bundled one, whose files an installed copy cannot edit."""
    models = {
        "warehouse": "{{ config(schema='meta') }} select 1 as format_version",
        "stay_spans": "select 1 as shard",
        "own__stays": "select 1 as x",
        "edited": "select 1 as x",
        "child": "select x from {{ ref('edited') }}",
        "from_seed": "select x from {{ ref('numbers') }}",
        "untouched": "select 1 as x",
    }
    files = {f"models/{name}.sql": sql for name, sql in models.items()} | {
        "dbt_project.yml": "name: sepsismart\nprofile: sepsismart\nmodels: {+materialized: table}",
        "macros/s.sql": "{% macro generate_schema_name(s, node) %}{{ s or 'marts' }}{% endmacro %}",
        "seeds/numbers.csv": "x\n1\n",
        "own.yml": "{format_version: 1, source: own, adapter: own, "
        "tables: {stays: {columns: {stay_id: text}}}}",
        "data/stays.csv": "stay_id\n1\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(Project, "install_package", lambda project: None)
    monkeypatch.setattr(building, "check_build", lambda *arguments: [])
    warehouse, sources = tmp_path / "warehouse.duckdb", {tmp_path / "own.yml": tmp_path / "data"}
    build(sources, warehouse, project=tmp_path)
    (tmp_path / "models" / "edited.sql").write_text("select 2 as x")
    (tmp_path / "seeds" / "numbers.csv").write_text("x\n3\n")
    build(sources, warehouse, project=tmp_path)
    assert models_built(warehouse) == {"edited", "child", "from_seed", "stay_spans"}
    with duckdb.connect(warehouse, read_only=True) as connection:
        assert connection.sql("from marts.child, marts.from_seed").fetchall() == [(2, 3)]


@pytest.fixture
def plan_for(tmp_path, three_sources):
    """`plan_for(**changes)` plans the build that follows a published one."""
    parsed = (three_sources[1].with_suffix(".extracts") / "manifest.json").read_text()
    recipe = reuse.Recipe.of(Extraction(contents={"a": "1", "b": "1"}), {}, Project(), "duckdb")
    with workspace(tmp_path / "warehouse.duckdb") as space:
        space.warehouse.write_text("published")
        space.target.mkdir()
        space.manifest.write_text(parsed)
        reuse.remember(space, recipe, [])

        def plan(edit=lambda nodes: None, project=None, **changes):
            manifest = json.loads(parsed)
            edit(manifest["nodes"])
            return reuse.start_draft(space, replace(recipe, **changes), Project(project), manifest)

        yield plan


def test_a_var_rebuilds_the_models_that_read_it(plan_for):
    for var, readers in {
        "intubated_gcs": {"gcs_facts+"},
        "cohort_definition": {"cohort_steps+", "cohort_sepsis3+"},
        "code_seeds": {"code_map+"},
    }.items():
        assert readers <= set(plan_for(variables={var: "1"}).options[1].split())


@pytest.mark.parametrize(
    "changes",
    [
        {"sources": {"a": "1"}},
        {"sources": {"a": "1", "b": "2"}},
        {"sources": {"a": "1", "b": "1", "c": "1"}, "variables": {"adult_age": "16"}},
        {"sources": {"a": "1", "b": "1", "c": "1"}, "sql": "edited"},
        {"basis": "another release, or an edited macro"},
        {"edit": lambda nodes: nodes.pop("model.sepsismart.coverage")},
        {
            "edit": lambda nodes: nodes["model.sepsismart.stays"]["config"].update(
                materialized="view"
            )
        },
    ],
)
def test_anything_else_starts_afresh(plan_for, changes, tmp_path):
    assert plan_for(**changes) == reuse.Plan()
    assert not list(tmp_path.glob("*/work-*/warehouse.duckdb"))


@pytest.mark.parametrize("name", ["warehouse.duckdb", "warehouse.duckdb.wal"])
def test_a_warehouse_that_someone_wrote_to_is_not_built_upon(plan_for, tmp_path, name):
    assert plan_for() != reuse.Plan()
    (tmp_path / name).write_text("scribbled on")
    assert plan_for() == reuse.Plan()


def test_what_dbt_cannot_compare_is_always_built_again(plan_for, tmp_path):
    def edit(nodes):
        nodes["model.sepsismart.coverage"]["package_name"] = "the_user_s_own"
        nodes["seed.sepsismart.routes"]["checksum"]["name"] = "path"

    assert {"coverage+", "routes+"} <= set(plan_for(edit).options[1].split())
    assert plan_for(edit, sources={"a": "1", "b": "1", "c": "1"}) == reuse.Plan()
    (tmp_path / "dbt_project.yml").write_text("""vars: {adult_age: "{{ env_var('AGE') }}"}""")
    assert plan_for(project=tmp_path) == reuse.Plan()
