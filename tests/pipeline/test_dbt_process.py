"""What dbt's process does differently from plain dbt must change no SQL."""

import json
import subprocess
import sys

import pytest
from dbt.compilation import inject_ctes_into_sql
from dbt.contracts.graph.nodes import InjectedCTE

from sepsismart.bundle import BUNDLE
from sepsismart.dbt_shortcuts import at_first_word
from sepsismart.warehouse.dbt import Dbt
from sepsismart.warehouse.project import Project
from sepsismart.warehouse.workspace import scratch_workspace


@pytest.mark.parametrize(
    "sql",
    [
        "select * from a",
        "\n\n-- A remark with select in it.\n-- And another.\nWITH b as (select 1) select * from b",
        "-- with\n  select 1 from (with c as (select 2) select * from c)",
        "with recursive b as (select 1) select * from b",
        "/* with */ with b as (select 1) select * from b",
        "(select 1) union all (select 2)",
    ],
)
def test_ephemeral_models_are_added_as_dbt_adds_them(sql):
    ctes = [InjectedCTE(id=name, sql=f" {name} as (select 1)") for name in "az"]
    assert at_first_word(inject_ctes_into_sql, sql, ctes) == inject_ctes_into_sql(sql, ctes)


def test_the_manifest_is_that_of_plain_dbt_with_and_without_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    variables = {"adapters": ["eicu", "registry"]}
    folders = ["--project-dir", BUNDLE, "--profiles-dir", BUNDLE]
    folders += ["--target-path", tmp_path, "--log-path", tmp_path]
    command = [sys.executable, "-m", "dbt.cli.main", "parse", "--vars", json.dumps(variables)]
    subprocess.run([*command, *folders], cwd=tmp_path, check=True, capture_output=True)

    def content(manifest):
        return {
            key: entry | {"created_at": None}
            for kind in ("nodes", "macros", "sources", "exposures", "unit_tests")
            for key, entry in manifest[kind].items()
        }

    plain = content(json.loads((tmp_path / "manifest.json").read_bytes()))
    assert "model.sepsismart.eicu__stays" in plain
    # Another memory limit makes dbt parse anew, with the Jinja that the first run compiled.
    for memory_limit in ("1GB", "2GB"):
        with scratch_workspace() as space, Dbt(space, Project(), variables, memory_limit) as dbt:
            assert content(dbt.manifest) == plain
