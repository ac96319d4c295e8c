"""`Store` and `sepsismart sql`, on a warehouse whose every value says where it came from."""

import math
import random
from datetime import datetime

import duckdb
import openpyxl
import polars as pl
import pytest
from click.testing import CliRunner

from sepsismart import SepsismartError, Store
from sepsismart.cli import main

MARTS = """
    create schema meta;
    create table meta.warehouse as select 1 as format_version;
    create table meta.sources as from (values ('a', false), ('b', true)) t(source, is_synthetic);
    create schema marts;
    create table marts.stays as
    from (values ('a', '1', 10), ('a', '2', 20), ('b', '1', 30)) t(source, stay_id, age);
    create table marts.features_static as select source, stay_id, age as age_years from marts.stays;
    create table marts.features_hourly as
    select source, stay_id, hour, age + hour as rate_last from marts.stays, range(1, 7) t(hour);
    create table marts.features_window as
    select source, stay_id, hour, -rate_last as rate_trend from marts.features_hourly;
    create table marts.train_onset as
    select *, hour % 2 as label from marts.features_hourly order by hash(rate_last);
"""


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    path = tmp_path_factory.mktemp("store") / "warehouse.duckdb"
    duckdb.connect(path).execute(MARTS).close()
    return path


@pytest.fixture
def store(warehouse):
    with Store(warehouse) as store:
        yield store


def test_tables_and_queries(store):
    assert store.table("stays").height == 3
    assert store.table("meta.sources").columns == ["source", "is_synthetic"]
    assert store.sql("select age from stays where source = ?", ["b"]).item() == 30
    assert (store.sources, store.is_synthetic) == (["a", "b"], True)
    with pytest.raises(SepsismartError, match="read-only"):
        store.sql("delete from stays")


@pytest.mark.parametrize("cells_at_once", [20, 60, 10**6])
def test_a_training_set_is_ordered_filtered_and_streamed(store, monkeypatch, cells_at_once):
    monkeypatch.setattr("sepsismart.store.marts.CELLS_AT_ONCE", cells_at_once)
    rates = store.training_set("onset", source="a", columns=["rate_last"])
    assert rates.to_dict(as_series=False) == {"rate_last": [*range(11, 17), *range(21, 27)]}
    batches = []
    for batch in store.training_batches("train_onset", batch_rows=7):
        batches.append(batch)
        store.table("stays")
    assert [batch.height for batch in batches] == [7, 7, 4]
    assert pl.concat(batches).equals(store.training_set("train_onset"))


def test_unknown_names_are_errors_and_never_sql(store):
    for call, message in [
        (lambda: store.table("stays; select 1"), "no table"),
        (lambda: store.training_set("onsets"), "no training set.*Try train_onset"),
        (lambda: store.training_set("onset", source="A"), "no source 'A'. Try a, b"),
        (lambda: store.training_set("onset", columns=["1 as x"]), "no column"),
    ]:
        with pytest.raises(SepsismartError, match=message):
            call()


def test_features_at_never_looks_ahead_and_keeps_the_points(store):
    draw, ages = random.Random(0), {("a", 1): 10, ("a", 2): 20, ("b", 1): 30}
    hours = [5.0, 5.999, 0.5, -1.0, 6.5, 7.0, *(draw.uniform(-2, 9) for _ in range(200))]
    points = [(*draw.choice(list(ages)), hour, row) for row, hour in enumerate(hours)]
    found = store.features_at(
        pl.DataFrame(points, ["source", "stay_id", "hour", "own"], orient="row")
    )
    for point, row in zip(points, found.rows(), strict=True):
        age, complete = ages[point[:2]], math.floor(point[2])
        known = (age, age + complete, -age - complete) if 1 <= complete <= 6 else (age, None, None)
        assert row == point + known


def test_features_at_takes_plain_data_and_refuses_strangers(store):
    point = {"source": ["b"], "stay_id": [1.0], "hour": [2]}
    assert store.features_at(point, ["rate_trend"]).rows() == [("b", 1.0, 2, -32)]
    for points, message in [
        (point | {"stay_id": ["9"]}, "1 of the points .* row 1"),
        ({"stay_id": ["1"], "hour": [2]}, "need the column source"),
        (point | {"hour": ["noon"]}, "must be a number"),
        (point | {"rate_last": [0]}, "already have a column rate_last"),
    ]:
        with pytest.raises(SepsismartError, match=message):
            store.features_at(points)


def test_other_files_and_versions_are_refused(tmp_path):
    path = tmp_path / "w.duckdb"
    with pytest.raises(SepsismartError, match="no warehouse at"):
        Store(path)
    duckdb.connect(path).close()
    with pytest.raises(SepsismartError, match="not a sepsismart warehouse"):
        Store(path)
    duckdb.connect(path).execute(MARTS.replace("1 as format", "3 as format")).close()
    with pytest.raises(SepsismartError, match="format version 3"):
        Store(path)


def sql(warehouse, query, *options):
    arguments = ["sql", query, "--warehouse", str(warehouse), *map(str, options)]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_sql_pipes_csv_in_which_formulas_stay_text(warehouse):
    query = "select '=1+1' as a, '-5' as b, -5 as c, '@x, y' as d, null as e, 0.1::float as f"
    assert sql(warehouse, query).output == "a,b,c,d,e,f\n'=1+1,-5,-5,\"'@x, y\",,0.1\n"


def test_csv_loses_no_empty_row_and_keeps_formulas_inert_in_every_batch(warehouse, monkeypatch):
    monkeypatch.setattr("sepsismart.export._TEXTS_AT_ONCE", 1)
    cells = """['', null, 'a "b"', '=1', E'two\\nlines', '=1']"""
    expected = 'x\n""\n""\n"a ""b"""\n\'=1\n"two\nlines"\n\'=1\n'
    assert sql(warehouse, f"select unnest({cells}) as x").output == expected
    assert sql(warehouse, "select '=1'::enum('=1') as a, '' as b").output == "a,b\n'=1,\n"


def test_a_fault_in_a_late_row_is_a_plain_error(warehouse):
    failed = sql(warehouse, "select if(range = 2500000, error('late'), 1) from range(3000000)")
    assert failed.exit_code == 1
    assert failed.stderr == "Error: Invalid Input Error: late\n"


def test_sql_exports_and_a_failed_query_keeps_the_last_export(warehouse, tmp_path):
    out = tmp_path / "it's [1].parquet"
    sql(warehouse, "from stays", "--out", out)
    failed = sql(warehouse, "select error('stop') from stays", "--out", out)
    assert failed.exit_code == 1
    assert pl.read_parquet(out, glob=False)["age"].to_list() == [10, 20, 30]
    assert list(tmp_path.iterdir()) == [out]


def test_a_workbook_keeps_text_as_text_and_numbers_as_numbers(warehouse, tmp_path):
    cells = {
        "'007'": "007",
        "'=1+1'": "=1+1",
        "'1-2'": "1-2",
        "'<r>a & b</r>'": "<r>a & b</r>",
        "'#N/A'": "#N/A",
        "12345678901234567": "12345678901234567",
        "-5": -5,
        "0.1::float": 0.1,
        "2.50": 2.5,
        "'inf'::double": "inf",
        "false": False,
        "null": None,
        "timestamp '2130-03-04 05:06:07'": datetime(2130, 3, 4, 5, 6, 7),
        "date '1850-01-02'": "1850-01-02",
        "[1.5, 2]": "[1.5, 2.0]",
    }
    columns = ", ".join(f'{cell} as "={at}"' for at, cell in enumerate(cells))
    assert sql(warehouse, f"select {columns}", "--out", tmp_path / "a.xlsx").exit_code == 0
    header, row = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert [cell.value for cell in row] == list(cells.values())
    assert not {cell.data_type for cell in (*header, *row)} & {"f", "e"}
    assert list(tmp_path.iterdir()) == [tmp_path / "a.xlsx"]


@pytest.mark.parametrize("query", ["from range(10000000000)", "select repeat('a', 40000)"])
def test_what_excel_cannot_hold_is_refused_and_never_cut(warehouse, tmp_path, query):
    assert "that Excel holds" in sql(warehouse, query, "--out", tmp_path / "a.xlsx").output
    assert not list(tmp_path.iterdir())
