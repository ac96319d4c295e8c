"""Nothing that goes wrong in a build may cost the last good warehouse.

What matters here is the order of steps, so the dbt project is tiny, or dbt is stood in for.
"""

import errno
import os
import shutil
import sys
import time
from contextlib import suppress
from unittest.mock import Mock

import duckdb
import psutil
import pytest
from click.testing import CliRunner

from pipeline.tiny_site import Site, stand_in_for_dbt
from sepsismart import SepsismartError, Store
from sepsismart.cli import main
from sepsismart.engine import file_literal
from sepsismart.warehouse import build, building, extract_for_dbt, runs
from sepsismart.warehouse.dbt import Dbt
from sepsismart.warehouse.workspace import Workspace


@pytest.fixture
def real_dbt(site, monkeypatch):
    monkeypatch.setattr(runs, "Dbt", Dbt)


def test_dbt_builds_under_awkward_paths_and_a_failed_check_can_be_inspected(
    site, real_dbt, monkeypatch
):
    monkeypatch.setenv("DBT_TARGET", "another_project_s_target")
    site.build("a", "b", variables={"extra_column": 5})
    with Store(site.warehouse) as store:
        assert store.sql("from stays order by 2").rows() == [("ward", "a", 5), ("ward", "b", 5)]
        assert store.table("meta.settings").rows() == [("extra_column", "5")]
        assert "adapters.ward__stays" not in store.tables
    good = site.warehouse.read_bytes()

    with pytest.raises(SepsismartError, match=r"(?s)one_row_a_stay fails on 1 row.*not changed"):
        site.build("c", "twice", "twice", variables={"extra_column": 5})
    assert site.warehouse.read_bytes() == good
    monkeypatch.chdir(site.warehouse.with_suffix(".extracts") / "work-failed")
    with open("check.sql") as query:  # noqa: PTH123
        assert CliRunner().invoke(main, ["sql", "-"], query.read()).output == "stay_id\ntwice\n"


def test_an_sql_error_is_reported_briefly(site, real_dbt):
    with pytest.raises(SepsismartError, match=r"model stays.*no_such_column") as error:
        site.build("new", variables={"extra_column": "no_such_column"})
    assert "\n" not in str(error.value)
    assert site.stays() == ["old"]


def test_a_type_error_names_the_model_and_not_the_cell(site, real_dbt):
    with pytest.raises(SepsismartError, match=r"model stays.*does not fit its type") as error:
        site.build("Jane Doe", variables={"extra_column": "stay_id::integer"})
    assert "Jane" not in str(error.value)


@pytest.mark.parametrize(
    ("limit", "for_queries"), [("4GB", "1800MB"), ("12GB", "9800MB"), ("1GB", "750MB")]
)
def test_the_queries_leave_part_of_the_memory_limit_to_python(
    site, monkeypatch, limit, for_queries
):
    monkeypatch.setattr(runs, "Dbt", dbt := Mock(side_effect=stand_in_for_dbt))
    site.build("new", memory_limit=limit)
    assert dbt.call_args.args[-1] == for_queries


def test_a_mistyped_option_is_refused_before_any_work(site):
    with pytest.raises(
        SepsismartError, match=r"no var 'extra_colum'\. Did you mean extra_column\?"
    ):
        site.build("new", variables={"extra_colum": 2})
    with pytest.raises(SepsismartError, match="not a size such as 4GB"):
        site.build("new", memory_limit="4")
    with pytest.raises(SepsismartError, match="no model ward__encounters"):
        build(site.sources, site.warehouse)
    with pytest.raises(SepsismartError, match="question mark"):
        build(site.sources, site.data / "warehouse.duckdb")


@pytest.mark.parametrize("content", [None, b"other_column\nx\n", b'stay_id\n"cut'])
def test_a_bad_file_gives_one_error_and_leaves_the_warehouse(site, content):
    good, file = site.warehouse.read_bytes(), site.data / "stays.csv"
    file.unlink() if content is None else file.write_bytes(content)
    source = f"{site.project / 'ward.yml'}={site.data}"
    arguments = ["build", "--source", source, "--warehouse", str(site.warehouse)]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    [line] = result.output.splitlines()
    assert result.exit_code == 1
    assert "stays.csv" in line
    assert line.endswith("The warehouse was not changed.")
    assert site.warehouse.read_bytes() == good


def test_the_fingerprint_follows_inputs_settings_and_sql(site):
    def fingerprint(*stays, **options):
        with Store(site.build(*stays, **options).warehouse) as store:
            return store.fingerprint

    first = fingerprint("a")
    assert fingerprint("a", memory_limit="1GB") == first
    others = {fingerprint("b"), fingerprint("a", variables={"extra_column": 2})}
    (site.project / "models" / "new.sql").write_text("select 1")
    assert len(others | {first, fingerprint("a")}) == 4


def test_a_kill_at_any_rename_or_removal_leaves_a_whole_warehouse(site, tmp_path, monkeypatch):
    """A copy of the disk, taken at some moment, is what a kill at that moment would leave."""
    copies = []

    def copying_first(operation):
        def wrapped(path, *arguments, **options):
            if os.path.isabs(path):  # noqa: PTH117
                copies.append(shutil.copytree(site.folder, tmp_path / str(len(copies))))
            return operation(path, *arguments, **options)

        return wrapped

    with monkeypatch.context() as patch:
        for name in ("rename", "replace", "rmdir", "unlink"):
            patch.setattr(os, name, copying_first(getattr(os, name)))
        site.build("new")
    left = [Site(copy).stays() for copy in copies]
    assert left == [["old"]] * left.count(["old"]) + [["new"]] * left.count(["new"])
    assert (left[0], left[-1]) == (["old"], ["new"])
    for later in map(Site, copies):
        later.build("new")
        assert later.stays() == ["new"]
        assert not list(later.warehouse.with_suffix(".extracts").glob("work-*"))


def test_a_second_build_is_refused_until_the_first_is_killed(site):
    site.export("new")
    source = f"{site.project / 'ward.yml'}={site.data}"
    options = ["--source", source, "--warehouse", site.warehouse, "--project", site.project]
    first = psutil.Popen([sys.executable, "-m", "sepsismart", "build", *options])
    try:
        while not first.children():
            assert first.poll() is None
            time.sleep(0.05)
        first.suspend()
        with pytest.raises(SepsismartError, match="Another build"):
            site.build("second")
    finally:
        first.kill()
        first.wait()
    assert site.stays() == ["old"]
    site.build("third")
    assert site.stays() == ["third"]


def test_dbt_ends_in_mid_query_with_a_killed_build_and_the_next_clears_up(site):
    site.export("new")
    home = site.warehouse.with_suffix(".extracts")
    endless = "select sum(hash(a.range, b.range)) from range(10000000) a, range(10000000) b"
    (site.project / "models" / "endless.sql").write_text("{{ config(schema='marts') }}" + endless)
    source = f"{site.project / 'ward.yml'}={site.data}"
    options = ["--source", source, "--warehouse", site.warehouse, "--project", site.project]
    without_our_models = (
        "from sepsismart import cli; from sepsismart.warehouse.project import Project;"
        "Project.install_package = lambda _: None; cli.main()"
    )
    with psutil.Popen([sys.executable, "-c", without_our_models, "build", *options]) as killed:
        while not list(home.glob("work-*/target/run/**/endless.sql")):
            assert killed.poll() is None
            time.sleep(0.05)
        [dbt] = killed.children()
        killed.kill()
    with suppress(psutil.NoSuchProcess):
        deadline = time.monotonic() + 60
        while dbt.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline or dbt.kill()
            time.sleep(0.05)
    site.build("next")
    assert not list(home.glob("work-*"))


@pytest.mark.parametrize("step", ["extract", "Dbt", "stamp", "fsync"])
def test_a_full_disk_is_named_and_the_work_is_cleared(site, monkeypatch, step):
    def fail(*arguments, **options):
        if step == "stamp":
            raise duckdb.TransactionException(f"Failed to commit: {os.strerror(errno.ENOSPC)}")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr({"fsync": os, "Dbt": runs}.get(step, building), step, fail)
    with pytest.raises(SepsismartError, match="The disk is full"):
        site.build("new")
    assert site.stays() == ["old"]
    assert not list(site.warehouse.with_suffix(".extracts").glob("work-*"))


def test_a_database_with_changes_still_in_its_log_is_not_published(site, monkeypatch):
    def leave_a_log(space):
        with duckdb.connect(space.draft) as connection:
            connection.execute("pragma disable_checkpoint_on_shutdown; create table late (x int)")

    monkeypatch.setattr(Workspace, "keep_extracts", leave_a_log)
    with pytest.raises(SepsismartError, match="could not be saved whole"):
        site.build("new")
    assert site.stays() == ["old"]


def test_a_reader_keeps_its_version_while_a_build_publishes(site):
    with Store(site.warehouse) as reader:
        site.build("new")
        assert reader.table("stays")["stay_id"].to_list() == ["old"]
        assert site.stays() == ["new"]


@pytest.mark.parametrize("is_database", [True, False])
def test_a_file_that_is_no_warehouse_is_never_replaced(site, is_database):
    site.warehouse = site.folder / "mine.duckdb"
    if is_database:
        duckdb.connect(site.warehouse).execute("create table mine as select 1").close()
    else:
        site.warehouse.write_text("my notes")
    mine = site.warehouse.read_bytes()
    with pytest.raises(SepsismartError, match="not replaced"):
        site.build("new")
    assert site.warehouse.read_bytes() == mine


def test_a_build_keeps_the_warehouse_s_permissions_and_a_link_to_it(site):
    target = site.warehouse
    for private in (target, target.with_suffix(".extracts")):
        assert private.stat().st_mode & 0o077 == 0
    target.chmod(0o640)
    site.warehouse = site.folder / "link.duckdb"
    site.warehouse.symlink_to(target)
    site.build("new")
    assert site.warehouse.is_symlink()
    assert (site.stays(), target.stat().st_mode & 0o777) == (["new"], 0o640)


def test_extract_leaves_a_root_for_plain_dbt_and_writes_nothing_else(site):
    site.export("new")
    root = extract_for_dbt(site.sources, site.warehouse)
    assert root == site.warehouse.with_suffix(".extracts") / "current"
    stays = file_literal(root / "ward" / "stays" / "0.parquet")
    assert duckdb.sql(f"select stay_id from read_parquet({stays})").fetchall() == [("new",)]
    assert site.stays() == ["old"]
    assert sorted(path.name for path in site.data.iterdir()) == ["stays.csv"]
