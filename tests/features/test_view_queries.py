"""`Store.sql` computes less of a view than another client does, and gives the same result."""

import random
import shutil

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from sepsismart import Store
from sepsismart.errors import SepsismartError
from sepsismart.export import show

THREE = "map_min, lactate_last, heart_rate_max"


@pytest.fixture(autouse=True)
def computed(monkeypatch):
    """Every warehouse counts as large. Notes the points and features that are added afterwards."""
    monkeypatch.setattr("sepsismart.store.stand_ins.LEAST_HOURS", 0)
    calls, usual = [], Store.features_at

    def noting(store, points, columns):
        calls.append((len(points), set(columns)))
        return usual(store, points, columns)

    monkeypatch.setattr(Store, "features_at", noting)
    return calls


def assert_as_the_view(store, query, parameters=None, in_order=False):
    expected = store.connection.sql(query, params=parameters).pl()
    found = store.sql(query, parameters)
    if not in_order:
        expected, found = (rows.sort(pl.all()) for rows in (expected, found))
    assert_frame_equal(found, expected, abs_tol=1e-5)
    return found


@pytest.mark.parametrize(
    "query",
    [
        "select * from train_onset where fold = 0",
        "from warehouse.marts.train_later_sepsis where label = 0",
        "select * exclude (map_min) from features_hourly where hour = 2",
        "select * from features_scores where hour % 12 = 0",
        "select stay_id, columns('^lactate_') from marts.Features_Hourly where hour < 3",
        f"select {THREE} from features_hourly where hour = 900",
        f"select stay_id, hour, {THREE}, map_min + 1, 7 as sofa from train_onset where hour < 3",
        f"select {THREE} from features_hourly where lactate_last > 2",
        f"select h.hour, {THREE} from stays join features_hourly h using (stay_key) where hour = 1",
        """select stays.stay_id, h.hour, h.map_min, h.lactate_last from stays
        left join features_hourly h on stays.stay_key = h.stay_key and hour = 70""",
        """select stay_id, hour, lactate_last, sofa, age_years
        from features_hourly
        full join train_later_sepsis using (source, stay_id, hour, lactate_last)""",
        """select h.stay_id, h.map_min, w.sofa from features_hourly h
        join features_window w on h.stay_key = w.stay_key and w.hour = h.hour + 5
        where h.hour = 1""",
        """select d.map_min, h.lactate_last from features_hourly h
        join features_first_day d using (stay_key) where hour = 3""",
        """with old as (select * from stays where age_years > 70)
        select map_min from features_hourly semi join old using (stay_key) where hour = 4""",
        f"""select stay_id, {THREE} from features_hourly
        qualify row_number() over (partition by stay_key order by hour desc) = 2""",
        """select * from (select stay_key, 5 as map_min from stays)
        join features_hourly using (stay_key) where hour = 1""",
        "select lactate_last from features_hourly natural join (select 70 as map_min)",
        """select h.* exclude (map_min), d.map_min from features_hourly h
        join features_first_day d using (stay_key) where hour = 1""",
        """select gcs_last from features_hourly
        qualify row_number() over (partition by stay_key order by map_min, hour) = 1""",
        f"select distinct on (stay_key) {THREE} from features_hourly order by stay_key, hour desc",
    ],
)
def test_passed_on_features_are_added_to_the_chosen_rows(demo_store, computed, query):
    assert_as_the_view(demo_store, query)
    assert computed


@pytest.mark.parametrize(
    "query",
    [
        "select source, count(*), max(hour) from features_hourly group by all order by all",
        "select distinct map_min from features_hourly where hour = 1",
        "select map_min, count(*) from features_hourly where hour = 1 group by 1",
        "select map_min from features_hourly where hour = 1 order by 1 desc limit 3",
        "select map_min from features_hourly where hour = 1 order by all desc limit 3",
        "select map_min from features_hourly where hour = 1 order by #1 desc limit 3",
        "select hour from features_hourly where columns('^map_m') > 90",
        "select h.lactate_last as map_min from features_hourly h where hour = 9",
        "select hour from features_hourly order by * limit 5",
        "select map_min, map_min from features_hourly where hour = 1",
        "select map_min from features_hourly natural full join (select 700 as map_min)",
        "select * from features_first_day semi join features_hourly using (stay_key)",
        """select d.map_min from features_first_day d
        join features_hourly using (stay_key) where hour = 1""",
        """select hour from features_hourly h
        where hour = 1 and exists (select 1 from range(80) r(n) where n > h.map_min)""",
        "select marts.features_hourly.map_min from marts.features_hourly where hour = 1",
        "with features_hourly as (select 7 as map_min) select map_min from features_hourly",
    ],
)
def test_a_feature_that_decides_anything_is_computed_inside_the_query(demo_store, computed, query):
    assert assert_as_the_view(demo_store, query).height
    assert not computed


@pytest.mark.parametrize(
    ("query", "asked"),
    [
        ("select count(*) from train_onset", set()),
        ("select hour, avg(Lactate_Max) from features_hourly group by hour", {"lactate_max"}),
        (
            "select label, fold, max(sofa), min(age_years) from train_onset group by all",
            {"sofa", "age_years"},
        ),
        (
            """with worst as (select stay_key, min(map_min) as low from features_hourly group by 1)
            select stay_id, low from stays join worst using (stay_key)""",
            {"map_min"},
        ),
        (
            """select stay_id, gcs_last from features_hourly where hour = 1
            union all select stay_id, sofa from features_window where hour = 2""",
            {"gcs_last", "sofa"},
        ),
        (
            """select stay_id, (
                select max(map_max) from features_hourly h where h.stay_key = stays.stay_key
            ) as highest from stays""",
            {"map_max"},
        ),
        ("select (select max(map_max) from features_hourly)", set()),
        ("select hour, map_last from features_hourly where stay_id = '200001'", set()),
        ("with hours as (from features_hourly) select max(map_min) from hours", {"map_min"}),
        ("select count(*) from features_hourly where map_min is null", {"map_min"}),
        ("select count(map_min), min(columns('^gcs_l')) from train_onset", {"map_min", "gcs_last"}),
        (
            "from stays anti join train_onset using (stay_id, age_years)",
            {"age_years"},
        ),
        (
            """select count(*) from (
                select lactate_last from features_hourly tablesample 100%
                where coalesce(sbp_min, 0) < 90
            )""",
            {"sbp_min"},
        ),
    ],
)
def test_a_select_assembles_only_the_features_that_it_names(demo_store, monkeypatch, query, asked):
    planned, usual = set(), demo_store.definitions.plan

    def noting(names, **options):
        planned.update(names)
        return usual(names, **options)

    monkeypatch.setattr(demo_store.definitions, "plan", noting)
    assert assert_as_the_view(demo_store, query).height
    assert planned == asked
    assert demo_store.sql("from duckdb_views() where temporary and not internal").is_empty()


@pytest.mark.parametrize(
    ("mart", "count"),
    [("features_hourly", 60), ("features_window", 60), ("train_onset", 60), ("features_scores", 9)],
)
def test_any_features_have_the_views_values_in_a_subquery(demo_store, mart, count):
    features = random.Random(mart).sample(demo_store.marts.features(mart), count)
    query = f"from (select source, stay_id, hour, {', '.join(features)} from {mart})"
    assert assert_as_the_view(demo_store, query).height


@pytest.mark.parametrize(
    "query",
    [
        "with rows as (select * from train_onset where fold = 0) select * from rows",
        "select source, max(columns('_m(in|ax)$')) from features_hourly group by source",
        "select distinct * from train_later_sepsis where stay_id in (select stay_id from stays)",
        """select column_name, column_type, min, max, count
        from (summarize select columns('_m(in|ax)$') from train_later_sepsis)""",
        "select * replace (0 as map_min) from train_later_sepsis",
        "select to_json(t) ->> 'map_min' from train_later_sepsis t",
        "select gcs_last from features_hourly where list_min([*columns('_m(in|ax)$')]) > 0",
    ],
)
def test_a_query_of_hundreds_of_features_gets_them_in_parts(demo_store, computed, query):
    assert assert_as_the_view(demo_store, query).height
    assert len(computed[0][1]) > 100


@pytest.mark.parametrize(
    "query",
    [
        "describe train_onset",
        "from (from train_onset) limit 0",
        "from (from features_hourly where stay_key in (1, 2))",
        "from (from features_window) where hour = 5 and (stay_key = 1 or stay_key between 4 and 5)",
        "select distinct * from train_later_sepsis where source = 'eicu'",
    ],
)
def test_a_wide_query_of_few_stays_or_none_is_left_to_the_view(demo_store, computed, query):
    assert_as_the_view(demo_store, query)
    assert not computed


def test_a_view_that_was_built_without_the_catalog_is_read_as_it_is(demo_warehouse, tmp_path):
    with duckdb.connect(copy := shutil.copy(demo_warehouse, tmp_path / "part.duckdb")) as client:
        client.execute("drop table marts.feature_catalog")
    with Store(copy) as store:
        for query in ("from features_hourly", "select map_min from features_hourly where hour = 1"):
            assert assert_as_the_view(store, query).height


def test_random_queries_give_the_views_rows_in_the_views_order(demo_store, monkeypatch):
    monkeypatch.setattr("sepsismart.store.parts.CELLS_AT_ONCE", 9000)
    chance = random.Random(20)
    for _ in range(12):
        items = chance.sample([*THREE.split(", "), "hour", "2 * map_max as twice", "gcs_last"], 4)
        where = chance.choice(["hour % 7 = $n", "map_max > 60 + $n", "hash(stay_id) % 5 = $n"])
        order = chance.choice(["hour desc", "1", "gcs_last nulls first", "hash(stay_id, hour)"])
        query = f"""
            select {", ".join(items)} from {chance.choice(["features_hourly", "train_onset"])}
            where {where} order by {order}, source, stay_id, hour
            limit {chance.choice([5, 5000])} offset {chance.randrange(3)}"""
        assert assert_as_the_view(demo_store, query, {"n": chance.randrange(5)}, True).height


def test_only_the_rows_of_the_result_are_computed(demo_store, computed):
    rows = demo_store.sql(f"select {THREE} from features_hourly where map_min < ? limit 4", [70])
    assert computed == [(4, {"lactate_last", "heart_rate_max"})]
    assert rows["map_min"].max() < 70


@pytest.mark.parametrize(
    ("query", "parameters"),
    [
        ("select avg(map_min) from features_hourly where hour = ?", [2]),
        ("select ?, avg(map_min) from features_hourly where list_contains(?, hour)", [1, [2, 3]]),
        ("select max(gcs_last) from train_onset where fold in (select unnest(?))", [[0, 1]]),
        ("select max(sofa) from features_window where $a is null or hour < $a", {"a": 5}),
        ("select avg(case when ? then map_min else map_max end) from features_hourly", [True]),
        ("select max(map_min + ?) from features_hourly where ? = ?", [1, "a", "a"]),
        ("select min(columns(?)) from features_hourly", ["^map_"]),
        ("select map_min from features_hourly order by stay_key, hour limit ? offset ?", [9, 1]),
    ],
)
def test_parameters_hide_no_feature_that_is_read(demo_store, query, parameters):
    assert assert_as_the_view(demo_store, query, parameters)[:, -1].count()


def test_a_list_or_a_frame_of_the_users_spares_the_other_rows(demo_warehouse, computed):
    with Store(demo_warehouse) as store:
        store.connection.register("mine", pl.DataFrame({"stay_key": [1]}))
        query = "select map_min from features_hourly join mine using (stay_key) where hour in ?"
        assert_as_the_view(store, query, [[1, 2]])
    assert computed == [(2, {"map_min"})]


@pytest.mark.parametrize("terms", [60, 150, 700])
def test_a_long_sum_is_answered(demo_store, terms):
    assert_as_the_view(demo_store, f"select max({'1 + ' * terms} map_min) from features_hourly")


def test_a_random_filter_is_applied_once_to_each_hour(demo_store):
    sizes = demo_store.marts.sizes("features_hourly")
    half = demo_store.sql(
        "select source, stay_id, map_min from features_hourly where random() < .5"
    )
    assert half.height == pytest.approx(sizes["rows"].sum() / 2, rel=0.15)
    assert half.n_unique(["source", "stay_id"]) > 0.9 * sizes.height


def test_a_filtered_wide_view_is_written_within_a_memory_that_the_view_exceeds(demo_warehouse):
    query = "select * from train_onset where fold = 0"
    with Store(demo_warehouse, "90MB") as store:
        with pytest.raises(SepsismartError, match="ran out of memory"):
            store.sql_as_written(query)
        rows = store.sql("select count(*) from main.stored_onset_rows where fold = 0").item()
        for form in (query, f"from ({query})"):
            assert store.sql(form).shape == (rows, len(store.columns("train_onset")))


def test_the_command_writes_the_same_text(demo_store, computed, tmp_path):
    query = "select to_hours(hour), map_min from features_hourly where hour = 2 order by stay_key"
    show(demo_store.path, query, tmp_path / "first.csv")
    assert computed
    show(demo_store.path, f"from ({query})", tmp_path / "view.csv")
    assert (tmp_path / "first.csv").read_text() == (tmp_path / "view.csv").read_text()


def test_a_faulty_query_fails_as_it_does_in_any_client(demo_store):
    with pytest.raises(SepsismartError, match='"map_minn" not found'):
        demo_store.sql("select map_minn from features_hourly where hour = 1")


@pytest.mark.parametrize("parameters", [None, [1]])
def test_a_users_transaction_changes_no_answer_and_hides_no_cause(demo_warehouse, parameters):
    hours = f"from marts.features_hourly where hour = {'?' if parameters else 1}"
    with Store(demo_warehouse) as store:
        store.sql("begin")
        assert_as_the_view(store, f"select max(marts.features_hourly.map_min) {hours}", parameters)
        assert_as_the_view(store, f"select map_min {hours}", parameters)
        for item, cause in [("map_minn", '"map_minn" not found'), ("source::int", "convert")]:
            with pytest.raises(SepsismartError, match=cause):
                store.sql(f"select {item}, map_min {hours}", parameters)
        store.sql("rollback")
        assert store.sql("from duckdb_views() where temporary and not internal").is_empty()
