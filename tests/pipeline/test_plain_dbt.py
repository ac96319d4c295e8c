"""Plain dbt, which writes into the warehouse in place."""

import shutil
import subprocess
import sys

import duckdb
import pytest

from sepsismart.bundle import BUNDLE
from sepsismart.warehouse import scaffold


def dbt(folder, *arguments):
    command = [sys.executable, "-m", "dbt.cli.main", *map(str, arguments), "--no-use-colors"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("where", "says"), [("checkout", "holds real patients (eicu)"), ("init", "no extracts")]
)
def test_with_no_extracts_it_leaves_real_patients_alone(demo_warehouse, tmp_path, where, says):
    options = []
    if where == "init":
        scaffold.init(tmp_path)
    else:
        shutil.copytree(BUNDLE / "extracts" / "demo", tmp_path / "extracts" / "demo")
        options = ["--project-dir", BUNDLE, "--profiles-dir", BUNDLE]
        options += ["--target-path", tmp_path / "target", "--log-path", tmp_path / "logs"]
    warehouse = shutil.copy(demo_warehouse, tmp_path / "warehouse.duckdb")

    def tables(sql="select 1"):
        with duckdb.connect(warehouse) as connection:
            connection.execute(sql).fetchall()
            return connection.sql("select count(*) from marts.stays, meta.sources").fetchall()

    before = tables("""
        delete from marts.stays where source != 'eicu'; delete from meta.sources;
        insert into meta.sources by name select 'eicu' as source, false as is_synthetic
    """)
    run = dbt(tmp_path, "build", *options)
    assert run.returncode != 0
    assert says in run.stdout and "sepsismart extract" in run.stdout
    assert "START" not in run.stdout
    assert tables() == before


def test_what_it_writes_is_owner_only_and_listed_as_ours(demo_warehouse, demo_store):
    for file in (demo_warehouse, demo_warehouse.parent / "logs" / "dbt.log"):
        assert file.stat().st_mode & 0o077 == 0
    listed = demo_store.sql("select schema_name || '.' || name from meta.objects").to_series()
    assert set(demo_store.tables) - set(listed) == {"meta.objects"}
