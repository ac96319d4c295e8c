"""A build of only the patients who changed must give what a cold build gives."""

import io
import json
import os
import re

import duckdb
import pytest
from rich.console import Console

from pipeline.nights import Source, every_kind
from sepsismart import Store
from sepsismart.warehouse import build, increments

# For a longer search, set these.
SEED = int(os.environ.get("SEPSISMART_INCREMENT_SEED", "0"))
ROUNDS = int(os.environ.get("SEPSISMART_INCREMENT_ROUNDS", "1"))

NATURAL_KEYS = """
    select encounter_key as key, source || encounter_id as id from {0}.core.encounters
    where $column = 'encounter_key'
    union all
    select -encounter_key, source || encounter_id from {0}.core.encounters
    where $column != 'encounter_key'
    union all
    select stay_key, source || '/' || stay_id from {0}.core.stays where $column != 'encounter_key'
"""


def built(sources, warehouse, **options):
    """What the build said."""
    said = io.StringIO()
    build(sources, warehouse, console=Console(file=said, width=200), **options)
    return said.getvalue()


def differing_tables(first, second):
    """The tables that differ, once ids take the place of each build's own keys."""
    with duckdb.connect() as engine:
        for name, file in {"one": first, "two": second}.items():
            engine.execute(f"attach '{file}' as {name} (read_only)")
        tables = engine.sql("""
            select schema_name || '.' || table_name, list(column_name order by column_index)
            from duckdb_columns() semi join duckdb_tables() using (table_oid)
            where database_name = 'two' and schema_name not in ('meta', 'seeds')
                -- These keep names that are no longer in use.
                and table_name not in ('drug_map', 'route_map', 'ingredient_map')
            group by all""").fetchall()
        assert len(tables) > 90

        def rows(database, table, columns):
            keys = [c for c in columns if c in ("encounter_key", "stay_key", "timeline_key")]
            others = [f'"{c}"' for c in columns if c not in (*keys, "shard", "scored_key")]
            ids = [
                f"(select id from ({NATURAL_KEYS.format(database)}) where key = t.{key})".replace(
                    "$column", f"'{key}'"
                )
                for key in keys
            ]
            row = ", ".join([*ids, *others])
            return engine.sql(f"select sum(hash(hash({row}))) from {database}.{table} t").fetchall()

        return [name for name, c in tables if rows("one", name, c) != rows("two", name, c)]


@pytest.fixture(autouse=True)
def however_small(monkeypatch):
    monkeypatch.setattr(increments, "FEWEST_ROWS", 0)
    monkeypatch.setattr(increments, "LARGEST_SHARE", 0.9)


def test_any_sequence_of_increments_gives_the_tables_of_a_cold_build(three_sources, tmp_path):
    given = every_kind(three_sources, tmp_path)
    sources = [Source(kind, folder, SEED) for kind, folder in given.items()]
    given["ksa"] = three_sources[0]["ksa"]
    warehouse = tmp_path / "nightly.duckdb"

    def night(*changes):
        for source in sources:
            for change in changes:
                change(source)
            source.save()
        return built(given, warehouse, variables={"shard_hours": 15_000})

    night(Source.take_out_a_patient)
    for round in range(ROUNDS):
        # The first night shifts row numbers and removes a patient, so the file is written anew.
        said = night(Source.delete_a_row, Source.delete_a_row, Source.take_out_a_patient)
        said += night(
            Source.admit, Source.correct_a_value, Source.refile_a_row, Source.chart_a_later_value
        )
        build(given, cold := tmp_path / f"cold{round}.duckdb")
        assert differing_tables(warehouse, cold) == []
        print(*re.findall(".*uil[dt].*", said), sep="\n")
        # Other seeds may alter what is known of a whole source, which makes a cold build.
        assert SEED or round or "Building all" not in said


def test_an_increment_from_postgresql_gives_the_tables_of_a_cold_build(server, tmp_path):
    server.sql("""
        drop schema if exists nightly cascade;
        create schema nightly;
        set search_path = nightly;
        create table encounters as
            select n as encounter_id, n as patient_id, 0 as admit_minute, 3000 as discharge_minute
            from generate_series(1, 12) as n;
        create table stays as
            select encounter_id as stay_id, encounter_id, 0 as start_minute, 600 as end_minute
            from encounters;
        create table observations as
            select encounter_id, 'map' as code, minute as event_minute, 80 as value
            from encounters, generate_series(0, 600, 60) as minute order by encounter_id, minute
    """)
    given = {"events": f"{server.url}?options=-csearch_path%3Dnightly"}
    built(given, warehouse := tmp_path / "nightly.duckdb")
    server.sql("""
        set search_path = nightly;
        update observations set value = 55 where encounter_id = 2 and event_minute = 60;
        delete from observations where encounter_id = 5 and event_minute > 300;
        insert into encounters values (13, 13, 0, 3000);
        insert into stays values (13, 13, 0, 600);
        insert into observations values (13, 'map', 30, 60)
    """)
    assert "Rebuilt 3 of 13 encounters" in built(given, warehouse)
    built(given, cold := tmp_path / "cold.duckdb")
    assert differing_tables(warehouse, cold) == []
    with Store(warehouse) as store:
        low = store.sql("select distinct stay_id from sofa_hourly where cardiovascular = 1")
    assert sorted(low["stay_id"]) == ["13", "2"]


def test_a_row_that_changes_what_is_known_of_the_hospital_rebuilds_everyone(tmp_path):
    (tmp_path / "encounters.csv").write_text(
        "encounter_id,patient_id,admit_minute,discharge_minute\n"
        + "".join(f"{n},{n},0,3000\n" for n in range(9))
    )
    (tmp_path / "intervals.csv").write_text(
        "encounter_id,name,start_minute,route,is_order\n1,heparin,5,IV,true\n"
    )
    rows = "encounter_id,code,event_minute,value\n" + "".join(f"{n},map,9,80\n" for n in range(9))
    query = "select is_septic from label_encounter_sepsis where (encounter_id, definition) = (?, ?)"
    labels = []
    for culture in ("", "2,blood_culture,10,\n"):
        (tmp_path / "observations.csv").write_text(rows + culture)
        said = built({"events": tmp_path}, tmp_path / "out" / "warehouse.duckdb")
        with Store(tmp_path / "out" / "warehouse.duckdb") as store:
            labels.append(store.sql(query, ["5", "sepsis3"]).item())
    assert "Building all the marts, since the change alters site_" in said
    assert labels == [None, False]


def test_what_is_judged_across_patients_has_a_table_of_its_own(three_sources):
    """Inside a table of patients' rows, an increment would judge it from a few patients."""
    warehouse = three_sources[1]
    nodes = json.loads((warehouse.with_suffix(".extracts") / "manifest.json").read_text())["nodes"]
    across = re.compile(r"(?m)(partition|group) by (\w+\.)?source(, (\w+\.)?site)?(\)|$)")
    with Store(warehouse) as store:
        by_patient = store.sql(
            "select table_name from duckdb_columns() semi join duckdb_tables() using (table_oid)"
            " where column_name in ('encounter_key', 'stay_key', 'timeline_key', 'encounter_id')"
        )["table_name"].to_list()
    found = {
        node["name"]
        for node in nodes.values()
        if node["alias"] in by_patient or node["config"]["materialized"] == "ephemeral"
        if across.search(node["raw_code"]) and "increment" not in node["config"]["meta"]
    }
    # It only turns site_feeds on its side.
    assert found == {"sepsis_timelines"}
