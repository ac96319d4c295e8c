"""What analysts make in a warehouse outlasts its rebuilds."""

import subprocess
import sys
from contextlib import contextmanager

import duckdb
import pytest

from sepsismart import SepsismartError
from sepsismart.engine import literal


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
