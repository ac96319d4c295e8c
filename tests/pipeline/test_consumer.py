"""The dbt package inside a project that was there first, installed by plain `dbt deps`."""

import json
import shutil
import subprocess
import sys

import duckdb
import pytest
import yaml

from sepsismart.bundle import BUNDLE

# The user's own models, under names that ours have too. `cohort_sepsis3` reads both kinds.
OWN_MODELS = {
    **dict.fromkeys(["stays", "cultures", "facts", "warehouse", "concepts"], "select 7 as theirs"),
    **dict.fromkeys(["conditions", "label_sepsis", "stg_eicu__lab"], "select 7 as theirs"),
    "cohort_sepsis3": "select theirs, count(*) as ours "
    "from {{ ref('stays') }}, {{ ref('sepsismart', 'stays') }} group by theirs",
    "raw_stays": "select count(*) as stays from {{ source('mimic3', 'icustays') }}",
}
# Theirs too, and of no use to us.
OWN_MACROS = "{% macro minutes() %}{% endmacro %}{% macro extract() %}{% endmacro %}"


def run(folder, *command):
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-1000:]


def dbt(folder, *arguments):
    run(folder, sys.executable, "-m", "dbt.cli.main", *arguments, "--no-send-anonymous-usage-stats")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    repository, folder = tmp_path_factory.mktemp("repository"), tmp_path_factory.mktemp("theirs")
    shutil.copytree(BUNDLE / "dbt_project", repository / "dbt_project")
    shutil.copy(BUNDLE / "dbt_project.yml", repository)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for command in (["init", "-b", "main"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "1"]):
        run(repository, "git", *author, *command)

    output = {"type": "duckdb", "path": "theirs.duckdb", "threads": 2}
    for name, content in {
        "dbt_project.yml": {
            "name": "theirs",
            "profile": "theirs",
            "models": {"theirs": {"+materialized": "table"}},
            "vars": {"adapters": ["mimic3", "registry", "eicu"]},
        },
        "profiles.yml": {"theirs": {"target": "dev", "outputs": {"dev": output}}},
        "packages.yml": {"packages": [{"git": repository.as_uri(), "revision": "main"}]},
        "models/models.yml": {"models": [{"name": "stays", "description": "Their own."}]},
        "macros/own.sql": OWN_MACROS,
        **{f"models/{name}.sql": sql for name, sql in OWN_MODELS.items()},
    }.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content if name.endswith(".sql") else yaml.safe_dump(content))
    shutil.copytree(BUNDLE / "extracts" / "demo", folder / "warehouse.extracts" / "current")
    dbt(folder, "deps")
    dbt(folder, "build")
    return folder


def test_their_models_and_ours_are_built_side_by_side(project, demo_store):
    with duckdb.connect(project / "theirs.duckdb", read_only=True) as theirs:
        stays = demo_store.table("stays").height
        assert theirs.sql("from main.cohort_sepsis3, main.raw_stays").fetchall() == [(7, stays, 40)]
        labels = (
            "select source, stay_id, definition, is_septic from marts.label_sepsis order by all"
        )
        assert theirs.sql(labels).fetchall() == demo_store.sql(labels).rows()
        hours = "select source, stay_id, hour, sofa from marts.features_window order by all"
        assert theirs.sql(hours).fetchall() == demo_store.sql(hours).rows()


def test_no_name_of_theirs_can_take_the_place_of_one_of_ours(project, tmp_path):
    folder = shutil.copytree(project, tmp_path / "all", ignore=shutil.ignore_patterns("target"))
    manifest = json.loads((project / "target" / "manifest.json").read_bytes())
    for node in manifest["nodes"].values():
        is_adapter = node["name"].startswith(("mimic3__", "registry__", "eicu__"))
        if node["resource_type"] in ("model", "seed") and not is_adapter:
            (folder / "models" / f"{node['name']}.sql").write_text("select 1")
    # With a prefix, even a `marts.stays` of theirs has room.
    (folder / "models" / "stays.sql").write_text("{{ config(schema='marts') }} select 1")
    (folder / "macros" / "schemas.sql").write_text(
        "{% macro generate_schema_name(name, node) %}{{ name or 'main' }}{% endmacro %}"
    )
    dbt(folder, "parse", "--vars", "sepsismart_schema_prefix: sepsis_")
    manifest = json.loads((folder / "target" / "manifest.json").read_bytes())
    assert manifest["nodes"]["model.sepsismart.stays"]["schema"] == "sepsis_marts"
    for key, node in manifest["nodes"].items():
        parents = manifest["parent_map"][key]
        if generic_test := node.get("test_metadata"):
            assert generic_test["name"] == "one_row_per", key
            assert any(".sepsismart." in parent for parent in parents), key
        elif node["package_name"] == "sepsismart":
            assert not any(".theirs." in parent for parent in parents), key
    # dbt resolves a unit test's inputs itself, without our `ref`.
    inputs = [given["input"] for test in manifest["unit_tests"].values() for given in test["given"]]
    assert [text for text in inputs if not text.startswith("ref('sepsismart', ")] == []
