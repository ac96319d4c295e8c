"""A build that keeps part of the last one must give what a cold build gives."""

import re
from dataclasses import replace

import duckdb
import pytest

from sepsismart.warehouse import build, reuse
from sepsismart.warehouse.project import Project
from sepsismart.warehouse.workspace import workspace

DEFINITIONS = "0/dbt_project/seeds/sepsis_definitions.csv"


def models_built(warehouse):
    log = (warehouse.with_suffix(".extracts") / "dbt.log").read_text()
    return set(re.findall(r"OK created .* model \w+\.(\w+)", log))


def test_another_definition_and_then_more_sources(three_sources, assert_same_marts, tmp_path):
    sources, cold = three_sources
    warehouse, first = tmp_path / "warehouse.duckdb", {"mimic3": sources["mimic3"]}
    build(first, warehouse, variables={"onset_definition": "sepsis3_antibiotics"})
    build(first, warehouse)
    assert "train_onset" in models_built(warehouse)
    assert not {"observations", "features_hourly", "sofa"} & models_built(warehouse)

    def stored_hours():
        """Rows that were written again would have other keys, as eICU's stays sort first."""
        query = "select stay_key, hour, rowid from marts.features_window where source = 'mimic3'"
        with duckdb.connect(warehouse, read_only=True) as connection:
            return sorted(connection.sql(query).fetchall())

    before = stored_hours()
    build(sources, warehouse)
    assert stored_hours() == before
    assert_same_marts(warehouse, cold, check_exact=True)


@pytest.fixture
def plan_for(tmp_path):
    """`plan_for(**changes)` plans the build that follows a published one."""
    project = Project()
    recipe = reuse.Recipe.of({"a": "1", "b": "1"}, {}, project, "duckdb")
    with workspace(tmp_path / "warehouse.duckdb") as space:
        space.warehouse.write_text("published")
        reuse.remember(space, recipe)

        def plan(files=None, **changes):
            changed = replace(recipe, files=recipe.files | (files or {}), **changes)
            return reuse.start_draft(space, changed, project)

        yield plan


def test_a_seed_or_a_var_rebuilds_what_descends_from_it(plan_for):
    assert plan_for(files={DEFINITIONS: "edited"}).select.split()[0] == "sepsis_definitions+"
    for var, readers in {
        "intubated_gcs": {"gcs_facts+", "feature_catalog+"},
        "cohort_definition": {"cohort_steps+", "cohort_sepsis3+"},
        "code_seeds": {"code_map+"},
    }.items():
        assert readers <= set(plan_for(variables={var: "1"}).select.split())


@pytest.mark.parametrize(
    "changes",
    [
        {"sources": {"a": "1"}},
        {"sources": {"a": "1", "b": "2"}},
        {"sources": {"a": "1", "b": "1", "c": "1"}, "variables": {"adult_age": "16"}},
        {"files": {"0/dbt_project/macros/values.sql": "edited"}},
        {"files": {"0/dbt_project/models/marts/stays.sql": "edited"}},
        {"tools": ["another release"]},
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


def test_a_user_s_own_models_are_always_built_again(tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models" / "ours.sql").write_text("select * from read_csv('/elsewhere.csv')")

    def second_plan(settings, sources):
        (tmp_path / "dbt_project.yml").write_text(settings)
        recipe = reuse.Recipe.of({"a": "1"}, {}, project := Project(tmp_path), "duckdb")
        with workspace(tmp_path / "warehouse.duckdb") as space:
            space.warehouse.write_text("published")
            reuse.remember(space, recipe)
            return reuse.start_draft(space, replace(recipe, sources=sources), project)

    assert "ours+" in second_plan("name: ours", {"a": "1"}).select.split()
    assert second_plan("name: ours", {"a": "1", "b": "1"}) == reuse.Plan()
    assert second_plan("""vars: {adult_age: "{{ env_var('AGE') }}"}""", {"a": "1"}) == reuse.Plan()
