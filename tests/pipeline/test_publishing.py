"""Nothing that goes wrong in a build may cost the last good warehouse.

What matters here is the order of steps, so the dbt project is tiny, or dbt is stood in for.
"""

import errno
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, nullcontext, suppress
from types import SimpleNamespace

import duckdb
import psutil
import pytest
from click.testing import CliRunner

from sepsismart import SepsismartError, Store
from sepsismart.bundle import BUNDLE
from sepsismart.cli import main
from sepsismart.engine import file_literal, literal
from sepsismart.warehouse import build, building, extract_for_dbt, runs
from sepsismart.warehouse.dbt import Dbt
from sepsismart.warehouse.project import Project
from sepsismart.warehouse.workspace import Workspace

# Legitimate on POSIX, and meaningful to SQL, Jinja, a glob, a shell and hive partitioning.
AWKWARD = 'O\'Brien "ICU" {{ 1 }} {% if %} [a]* $HOME; site=x 중환자'

PROJECT = {
    "dbt_project.yml": "{name: tiny, profile: sepsismart, models: {+materialized: table}}",
    "macros/schemas.sql": "{% macro generate_schema_name(name, node) %}{{ name }}{% endmacro %}",
    "models/warehouse.sql": "{{ config(schema='meta') }} select 1 as format_version",
    "models/ward__stays.sql": "{{ config(schema='adapters', materialized='view') }}"
    "select 'ward' as source, stay_id from '{{ var('extracts') }}/ward/stays/*.parquet'",
    "models/stays.sql": "{{ config(schema='marts') }}"
    "select *, {{ var('extra_column', 1) }} as extra from {{ ref('ward__stays') }}",
    "tests/one_row_a_stay.sql": "select stay_id from {{ ref('stays') }} "
    "group by stay_id having count(*) > 1",
    "ward.yml": "{format_version: 1, source: ward, adapter: ward, "
    "tables: {stays: {columns: {stay_id: text}}}}",
}


class Site:
    def __init__(self, folder):
        self.folder, self.project, self.data = folder, folder / "project", folder / f"{AWKWARD}?"
        self.warehouse = folder / AWKWARD / "marts.duckdb"
        self.data.mkdir(parents=True, exist_ok=True)
        for name, text in PROJECT.items():
            (self.project / name).parent.mkdir(parents=True, exist_ok=True)
            (self.project / name).write_text(text)
        shutil.copy(BUNDLE / "profiles.yml", self.project)
        self.sources = {self.project / "ward.yml": self.data}

    def export(self, *stays):
        (self.data / "stays.csv").write_text("\n".join(["stay_id", *stays]))

    def build(self, *stays, **options):
        self.export(*stays)
        # With a selector, the quality suites are left out; they need the real marts.
        options = {"project": self.project, "select": "+stays"} | options
        return build(self.sources, self.warehouse, **options)

    def stays(self):
        with Store(self.warehouse) as store:
            return sorted(store.table("stays")["stay_id"])


def stand_in_for_dbt(space, *arguments, **options):
    def build(*arguments, **variables):
        with duckdb.connect(space.draft) as connection:
            stays = file_literal(space.extracts / "ward" / "stays" / "0.parquet")
            connection.execute(f"""
                create schema meta; create table meta.warehouse as select 1 as format_version;
                create schema marts; create table marts.stays as
                select 'ward' as source, stay_id from read_parquet({stays})
            """)

    return nullcontext(SimpleNamespace(build=build, manifest={"nodes": {}}))


@pytest.fixture
def site(tmp_path, monkeypatch, only_own_manifests):
    """A site whose warehouse holds the stay `old`."""
    monkeypatch.setattr(Project, "install_package", lambda project: None)
    monkeypatch.setattr(runs, "Dbt", stand_in_for_dbt)
    site = Site(tmp_path / "site")
    site.build("old")
    return site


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


@contextmanager
def analyst_at_work(site, sql):
    """Another process, which has run `sql` and ends without saving its log into the file."""
    session = (
        "import duckdb, os, sys; c = duckdb.connect(); c.execute(sys.argv[1]);"
        "print(flush=True); input(); os._exit(0)"
    )
    command = [
        sys.executable,
        "-c",
        session,
        f"attach {literal(site.warehouse)} as w; use w; {sql}",
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as analyst:
        analyst.stdout.readline()
        yield
        analyst.communicate(b"\n")


def as_analyst(site, sql):
    with duckdb.connect() as connection:
        connection.execute(f"attach {literal(site.warehouse)} as w; use w")
        return connection.execute(sql).fetchall()


def test_a_build_succeeds_while_an_analyst_has_the_file_open_for_writing(site):
    with analyst_at_work(site, "insert into marts.stays values (1, 2)"):
        with pytest.raises(SepsismartError, match="open for writing"):
            site.stays()
        assert "Reconnect" in site.build("new").findings[0]
        assert site.stays() == ["new"]
    assert site.stays() == ["new"]


def test_a_table_that_an_analyst_is_still_working_on_stops_the_build_and_is_then_kept(site):
    with (
        analyst_at_work(site, "create table reviews as select 7 as score"),
        pytest.raises(SepsismartError, match=r"open for writing.*main\.reviews"),
    ):
        site.build("new")
    site.build("new")
    assert as_analyst(site, "from reviews") == [(7,)]


def test_rebuilds_keep_all_that_an_analyst_made(site):
    as_analyst(
        site,
        """
        create schema "O'Brien's ""own"" work"; create schema empty;
        create type verdict as enum ('yes', 'no'); create sequence ids start 5;
        create table marts.reviews (
            id int primary key default nextval('ids'), verdict verdict, twice int as (2 * id)
        );
        create table marts.notes (id int references marts.reviews (id));
        create table audit (id int);
        create trigger audited after insert on marts.notes for each statement
            insert into audit values (1);
        insert into marts.reviews (verdict) values ('yes'); insert into marts.notes values (5);
        create table "O'Brien's ""own"" work".stays as from marts.stays;
        comment on table marts.reviews is 'By chart';
        create view latest as select stay_id from marts.stays;
        create macro plus(a, b := 2) as a + b; create macro stays_like(p) as table
            select stay_id from marts.stays where stay_id like p;
        create index by_id on marts.stays (stay_id); create index by_note on marts.notes (id);
        """,
    )
    site.build("new")
    assert "main.latest" in site.build("newer").findings[0]
    for query, rows in {
        """select stay_id from "O'Brien's ""own"" work".stays""": [("old",)],
        "from latest union all from stays_like('new%')": [("newer",), ("newer",)],
        "select plus(1), 'no'::verdict, (from marts.notes), count(*) from audit": [(3, "no", 5, 1)],
        "insert into marts.reviews (verdict) values ('no'); from marts.reviews order by id": [
            (5, "yes", 10),
            (6, "no", 12),
        ],
        "insert into marts.notes values (6); select count(*) from audit": [(2,)],
        "select comment from duckdb_tables() where table_name = 'reviews'": [("By chart",)],
        "select index_name from duckdb_indexes() order by 1": [("by_id",), ("by_note",)],
        "select count(*) from duckdb_schemas() where schema_name = 'empty'": [(1,)],
    }.items():
        assert as_analyst(site, query) == rows, query
    with pytest.raises(duckdb.ConstraintException):
        as_analyst(site, "insert into marts.notes values (99)")


def test_what_cannot_be_kept_is_named_and_nothing_changes(site):
    as_analyst(site, "create unique index one_each on marts.stays (stay_id)")
    with pytest.raises(SepsismartError, match=r"cannot be kept: marts\.one_each") as error:
        site.build("twice", "twice")
    assert "twice" not in str(error.value)
    as_analyst(site, "delete from meta.objects where name = 'stays'")
    with pytest.raises(SepsismartError, match=r"needs the names .*: marts\.stays\. Rename"):
        site.build("new")
    assert site.stays() == ["old"]


def test_a_table_that_only_an_earlier_build_made_is_not_kept(site):
    as_analyst(
        site,
        """create table marts.gone as from marts.stays;
        insert into meta.objects values ('table', 'marts', 'gone')""",
    )
    assert site.build("new").findings == []
    assert as_analyst(site, "from duckdb_tables() where table_name = 'gone'") == []


def test_a_warehouse_of_the_first_release_keeps_the_analyst_s_tables_and_not_ours(site):
    as_analyst(
        site,
        """drop table meta.objects; drop table meta.compiled_sql; drop table meta.unread_files;
        create schema clinical;
        create table clinical.angus as select 1; create table clinical.mine as select 2""",
    )
    site.build("new")
    query = "select table_name from duckdb_tables() where schema_name = 'clinical'"
    assert as_analyst(site, query) == [("mine",)]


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
