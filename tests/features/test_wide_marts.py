"""The wide marts, as views and as stored tables."""

import shutil

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from sepsismart import Store, synthetic
from sepsismart.errors import SepsismartError
from sepsismart.export import show
from sepsismart.store.answers import narrowed
from sepsismart.store.view_query import ViewQuery
from sepsismart.warehouse import build


def test_storing_a_mart_or_defining_a_feature_changes_no_other_hash(store, real_store):
    names = ["sofa", "lactate_last", "map_mean_6h", "lactate_max_12h", "age_years"]
    ours, plain = (s.describe_features(names)["definition_hash"] for s in (store, real_store))
    assert ours.equals(plain)


def test_only_the_marts_asked_for_are_stored(store):
    kinds = store.sql("""
        select table_name from information_schema.tables where table_type = 'BASE TABLE'
            and regexp_matches(table_name, '^(train_|features_(hourly|window))')""")
    assert kinds["table_name"].to_list() == ["features_window"]
    stored = store.sql("select hour, sofa from features_window where stay_id = '100' and hour < 3")
    assert sorted(stored.rows()) == [(1, 0), (2, 7)]


@pytest.mark.parametrize("name", ["clinical", "core", "marts", "seeds", "my data"])
def test_the_views_work_in_a_plain_client_under_any_name(warehouse, tmp_path, name):
    query = "select lactate_last from {}features_hourly where stay_id = '100' and hour = 2"
    copy = shutil.copy(warehouse, tmp_path / f"{name}.duckdb")
    with duckdb.connect(copy, read_only=True) as client:
        assert client.sql(query.format(f'"{name}".marts.')).fetchall() == [(3,)]
    with duckdb.connect() as client:
        client.execute(f"attach '{copy}' as \"{name}\" (read_only)")
        for view in ("train_onset", "train_mortality_30d", "measurements", "treatments"):
            assert client.sql(f'select source from "{name}".marts.{view} limit 0').fetchall() == []


@pytest.mark.parametrize(
    "query",
    [
        "select source, stay_id, hour, heart_rate_last from features_hourly limit {}",
        "SELECT source,stay_id,hour,sofa2\nFROM marts.Scores_Hourly LIMIT {};",
        "select source, stay_id, hour, label from train_onset limit {}",
    ],
)
def test_a_bare_limit_gives_so_many_of_a_views_rows_from_few_stays(demo_store, query):
    whole = demo_store.connection.sql(query.format(10**8)).fetchall()
    for count in (0, 3, 500, len(whole), len(whole) + 1):
        rows = demo_store.sql(query.format(count)).rows()
        assert len(set(rows) & set(whole)) == len(rows) == min(count, len(whole))
    unlimited = narrowed(ViewQuery.of(demo_store.marts, query.format(3))).partition("LIMIT")[0]
    assert demo_store.sql(unlimited).height < len(whole) / 10


@pytest.mark.parametrize(
    "query",
    [
        "select distinct source from features_hourly limit 2",
        "select count(*) from features_hourly limit 1",
        "select hour from features_hourly order by hour desc limit 1",
        "select hour from features_hourly limit 1 offset 1000",
        "select hour from features_hourly limit 1%",
        "select hour from features_hourly where hour = 90 limit 1",
    ],
)
def test_any_other_query_with_a_limit_sees_all_the_stays(demo_store, query):
    assert narrowed(ViewQuery.of(demo_store.marts, query)) is None


def test_a_query_of_a_table_is_left_as_it_is(demo_store):
    assert ViewQuery.of(demo_store.marts, "from stays limit 1") is None


def test_a_part_that_runs_out_of_memory_says_so(demo_warehouse):
    with (
        Store(demo_warehouse, "20MB") as store,
        pytest.raises(SepsismartError, match="ran out of memory"),
    ):
        next(store.marts.as_written().parts("train_onset", store.columns("train_onset")))


@pytest.mark.parametrize(
    "mart",
    ["features_hourly", "features_window", "train_onset", "train_later_sepsis", "scores_hourly"],
)
def test_a_whole_view_read_in_parts_is_what_a_plain_client_gets(demo_store, mart, tmp_path):
    expected = demo_store.connection.sql(f"from {mart}").pl()
    show(demo_store.path, f"select * from marts.{mart};", tmp_path / "rows.parquet")
    for found in (demo_store.table(mart), pl.read_parquet(tmp_path / "rows.parquet")):
        assert_frame_equal(found, expected.sort("source", "stay_id", "hour"), abs_tol=1e-5)


@pytest.mark.parametrize("mart", ["scores_hourly", "features_scores", "train_onset"])
def test_a_views_rows_are_counted_without_its_facts(demo_store, mart):
    [(expected,)] = demo_store.connection.sql(f"select count(*) from {mart}").fetchall()
    assert demo_store.marts.count(mart) == expected
    [(_, plan)] = demo_store.sql(f"explain from {demo_store.marts.keys(mart)}").rows()
    assert "stored_observations" not in plan


def test_a_query_of_a_view_that_runs_out_of_memory_says_what_to_do(demo_warehouse):
    with (
        Store(demo_warehouse, "20MB") as store,
        pytest.raises(SepsismartError, match="--materialize"),
    ):
        store.sql("summarize train_onset")


def test_a_sessions_own_table_with_a_views_name_is_the_one_read(demo_warehouse):
    with Store(demo_warehouse) as store:
        store.sql("create temp table features_hourly as select 7 as mine")
        for query in ("from features_hourly", "from features_hourly limit 1"):
            assert store.sql(query).rows() == [(7,)]


def test_the_widest_mart_is_stored_whole_within_a_small_memory_limit(tmp_path):
    synthetic.write_mimic3(synthetic.simulate(1000, seed=4), tmp_path / "raw")
    options = {"materialize": ["features_hourly"], "select": "+features_hourly"}
    built = build(
        {"mimic3": tmp_path / "raw"}, tmp_path / "w.duckdb", memory_limit="800MB", **options
    )
    with Store(built.warehouse) as store:
        hours = store.sql("select sum(last_hour - first_hour + 1) from clinical.stay_spans").item()
        stored = store.sql("select count(*), count(distinct (stay_id, hour)) from features_hourly")
    assert stored.row(0) == (hours, hours)
    assert hours > 40_000
