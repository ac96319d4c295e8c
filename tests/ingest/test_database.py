"""PostgreSQL as a source: the same rows give the same extracts as they do in files."""

import random
import traceback
from itertools import count

import polars as pl
import psycopg
import pytest
import yaml
from click.testing import CliRunner

from postgres_server import PASSWORD
from sepsismart.cli import main
from sepsismart.errors import SepsismartError
from sepsismart.ingest import database, extract

# As the monitor reads them, with its `event_id`, `bed` and a time under the name of its minutes.
VIEWS = """
    drop schema if exists ehr, public cascade;
    create schema public;
    create schema ehr;
    create table ehr.visits (id numeric(12, 2), mrn text, full_name text);
    insert into ehr.visits values (100001, '007', 'Ann Smith');
    create view encounters as
        select id as encounter_id, mrn as patient_id, full_name from ehr.visits;
    create table "Stays" (
        stay_id char(6), encounter_id int, start_time timestamptz, end_minute timestamptz, bed text
    );
    insert into "Stays" values ('S1', 100001, '2030-01-01 08:00+00', 'infinity', '4');
    create table observations (
        event_id serial, encounter_id bigint, code text, event_time timestamptz, "Value" real,
        is_unverified boolean
    );
    insert into observations values
        (1, 100001, 'lactate', '2030-01-01 09:30:59+01', 2.1, false),
        (2, 100001, 'blood_culture', '2030-01-01 10:00+00', null, null);
"""
FILES = {
    "encounters": "encounter_id,patient_id\n100001,007\n",
    "stays": "stay_id,encounter_id,start_time,end_time\nS1,100001,2030-01-01 08:00Z,\n",
    "observations": "encounter_id,code,event_time,value,is_unverified\n"
    "100001,lactate,2030-01-01 08:30Z,2.1,no\n100001,blood_culture,2030-01-01 10:00Z,,\n",
}


@pytest.fixture
def read(server, tmp_path):
    """`read(data, **manifest_keys)` gives the extraction and a reader of its tables."""
    server.sql(VIEWS)
    calls = count()

    def run(data=server.url, **keys):
        own = {"format_version": 1, "adapter": "events", "time_zone": "Europe/London", **keys}
        (tmp_path / "own.yml").write_text(yaml.safe_dump(own))
        root = tmp_path / f"root{next(calls)}"
        done = extract({tmp_path / "own.yml": data}, root, tmp_path / "cache")
        return done, lambda table: pl.read_parquet(root / own["adapter"] / table)

    return run


def labs(file="labs", **columns):
    return {
        "source": "own",
        "adapter": "own",
        "tables": {"labs": {"file": file, "columns": columns}},
    }


def test_the_monitor_s_views_give_what_files_give_whatever_the_server_s_style(
    read, server, tmp_path
):
    (tmp_path / "files").mkdir()
    for name, text in FILES.items():
        (tmp_path / "files" / f"{name}.csv").write_text(text)
    _, expected = read(tmp_path / "files")
    done, found = read(f"{server.url}?options=-cdatestyle%3DGerman%20-ctimezone%3DAsia/Kolkata")
    for table in (*FILES, "intervals"):
        assert found(table).equals(expected(table)), table
    assert found("observations")["value"].to_list() == ["2.1", None] and not done.notices


def test_any_text_and_number_arrives_as_it_is_across_blocks(
    read, server, monkeypatch, only_own_manifests
):
    draw = random.Random(5)
    rows = [
        (n, "x" + "".join(draw.choices('a,"\n\r\\é패 %', k=9)) + "x", draw.randrange(10**7) / 1000)
        for n in range(400)
    ]
    server.sql('create table ehr."Lab Results" (n int, "the 100% note" text, size numeric(9, 3))')
    with psycopg.connect(server.url) as link, link.cursor() as cursor:
        cursor.executemany('insert into ehr."Lab Results" values (%s, %s, %s)', rows)
    monkeypatch.setattr(database, "BLOCK_BYTES", 1000)
    note = {"type": "text", "header": "the 100% note"}
    # A decimal comma in the hospital's typed text says nothing of a numeric column.
    own = labs("ehr.lab results", n="integer", note=note, size="number") | {"decimal": ","}
    assert read(**own)[1]("labs").select("n", "note", "size").rows() == rows


def test_all_tables_are_of_one_moment(read, server, monkeypatch):
    write = database._write

    def and_then_chart(*arguments):
        write(*arguments)
        server.sql("insert into observations values (3, 100001, 'map', now(), 60)")

    monkeypatch.setattr(database, "_write", and_then_chart)
    assert read()[1]("observations").height == 2


def test_a_view_cannot_write(read, server):
    server.sql("create sequence tickets; create view labs as select nextval('tickets') as n")
    with pytest.raises(SepsismartError, match=r"labs cannot be read .* ReadOnlySqlTransaction"):
        read(**labs(n="integer"))


def test_a_source_counts_as_changed_only_when_its_rows_have(read, server):
    before = read()[0].contents
    assert read()[0].contents == before
    server.sql('update observations set "Value" = 2.2')
    assert read()[0].contents != before


def test_a_registry_is_the_table_with_its_source_s_name(read, server):
    server.sql("create view cohort as select 71.0 as age")
    columns = {"columns": {"age": {"role": "age"}}, "time_zero": {"description": "entry"}}
    assert read(adapter="registry", source="cohort", **columns)[1]("cells")["value"].item() == 71


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("drop view encounters", "no table or view encounters on its search path"),
        ("create table stays (n int)", "are the same table"),
        ("alter table observations drop code", "PostgreSQL's observations has no column code"),
        (
            "alter table observations alter is_unverified type text using 'Ann Smith'",
            "^PostgreSQL's observations, row 1, column is_unverified: the text is not true or",
        ),
        (
            "create view codes as select full_name::int as code, mrn as concept from ehr.visits",
            "^PostgreSQL's codes cannot be read for events: it answers InvalidTextRepresentation",
        ),
    ],
)
def test_a_fault_is_named_without_a_patient_s_text(read, server, tmp_path, change, message):
    server.sql(change)
    with pytest.raises(SepsismartError, match=message) as refusal:
        read()
    assert "Smith" not in "".join(traceback.format_exception(refusal.value))
    assert not (tmp_path / "cache" / "postgresql").exists()


def test_neither_the_password_nor_a_column_that_is_not_read_is_stored(read, server, tmp_path):
    arguments = ["--source", f"events={server.url}", "--warehouse", str(tmp_path / "w.duckdb")]
    result = CliRunner().invoke(main, ["extract", *arguments])
    assert result.exit_code == 0 and PASSWORD not in result.output, result.output
    for file in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
        is_table = file.suffix == ".parquet"
        content = pl.read_parquet(file).write_csv().encode() if is_table else b""
        assert not any(w.encode() in content + file.read_bytes() for w in (PASSWORD, "Smith"))


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("events=postgresql://ward:hunter2@{place}", "refuses the user name or the password"),
        ("events=postgresql://ward:hunter2%zz@{place}", "not given by an address"),
        ("events=postgresql+psycopg://ward:hunter2@{place}", "neither a folder nor an address"),
        ("events=ward:hunter2@{place}", "neither a folder nor an address"),
        ("events=user=ward password=hunter2", "neither a folder nor an address"),
        ("postgresql://ward:hunter2@{place}", "not of the form KIND=PATH"),
        ("postgresql://ward:hunter2@{place}?sslmode=disable", "Give the kind before"),
    ],
)
def test_no_message_repeats_a_password(server, tmp_path, monkeypatch, typed, message):
    monkeypatch.chdir(tmp_path)
    source = typed.format(place=server.url.partition("@")[2])
    output = CliRunner().invoke(main, ["extract", "--source", source]).output
    assert message in output and "hunter2" not in output
    assert "hunter2" not in CliRunner().invoke(main, ["manifest", source]).output
