"""A user's own training set, made from the marts of the bundled extract."""

import shutil

import duckdb
import pytest

from sepsismart import SepsismartError, Store
from sepsismart.studies.cohort import load_cohort
from sepsismart.studies.spec import SpecFile
from sepsismart.studies.study import resolve_spec

KEYS = "source, stay_id, patient_id, site, period, hour, fold, label"
ROW = ["source", "stay_id", "hour"]
OWN_SETS = {
    "hourly": "select * exclude (onset_minute, suspicion_minute), 7 as mine from marts.train_onset",
    "at_hour_3": "select * exclude (onset_minute) from marts.train_onset where hour = 3",
    "at_hour_24": "select * exclude (onset_minute) from marts.train_onset where hour = 24",
    "joined_to_the_first_day": f"""
        select {KEYS}, hourly.heart_rate_min, day.heart_rate_max, day.sofa, icu_los_days
        from marts.train_onset as hourly
        join marts.features_first_day as day using (source, stay_id)
        join marts.retrospective using (source, stay_id)""",
    "with_a_first_day_score": f"""
        select {KEYS}, heart_rate_min, day.qsofa
        from marts.train_onset join marts.scores_first_day as day using (source, stay_id)""",
    "mortality_with_an_onset": "select *, 60 as onset_minute from marts.train_mortality_hospital",
    "repeated": "from marts.train_later_sepsis union all from marts.train_later_sepsis",
    "without_hours": "select * exclude (hour) from marts.train_later_sepsis",
}


@pytest.fixture(scope="module")
def store(demo_warehouse, tmp_path_factory):
    path = shutil.copy(demo_warehouse, tmp_path_factory.mktemp("own") / "warehouse.duckdb")
    with duckdb.connect(path) as connection:
        for name, query in OWN_SETS.items():
            connection.execute(f"create table marts.train_{name} as {query}")
        connection.execute("""
            insert into marts.baselines by name
                select source, stay_id, 'late' as score, 1 as value, 30 * 60 as known_minute
                from marts.stays
        """)
    with Store(path) as store:
        yield store


@pytest.fixture
def load(store):
    def load(name, **settings):
        spec = {"name": "own", "training_set": f"train_{name}", "final": {"learner": "logistic"}}
        return load_cohort(store, resolve_spec(SpecFile(spec | settings), store, "mimic3"))

    return load


@pytest.mark.parametrize(
    "name", ["hourly", "at_hour_3", "joined_to_the_first_day", "with_a_first_day_score"]
)
def test_baselines_are_as_known_at_each_row(store, load, name):
    cohort = load(name)
    assert cohort.baselines == ["news2", "qsofa", "sirs", "sofa"]
    known = cohort.rows.join(store.table("features_window").select(*ROW, "sofa", "qsofa"), on=ROW)
    assert known.height == len(cohort)
    for score in ("sofa", "qsofa"):
        assert known[f"baseline_{score}"].equals(known[score].cast(float))


def test_a_named_first_day_score_reaches_only_the_rows_that_knew_it(load):
    rows = load("hourly", baselines=["lods", "late"]).rows
    assert rows.drop_nulls("baseline_lods")["hour"].min() == 24
    assert rows.drop_nulls("baseline_late")["hour"].min() == 30
    early = load("at_hour_3", baselines="lods")
    assert (early.baselines, early.notes) == ([], ["Baselines that no row knew in time: lods."])


def test_our_saps_3_is_a_rival_only_when_named(load):
    assert load("mortality_hospital").baselines == [
        *("lods", "news2", "oasis", "qsofa", "sapsii", "sirs", "sofa")
    ]
    assert load("mortality_hospital", baselines="saps3").baselines == ["saps3"]


@pytest.mark.parametrize(
    ("own", "bundled"),
    [
        ("hourly", "onset"),
        ("at_hour_24", "onset"),
        ("mortality_with_an_onset", "mortality_hospital"),
    ],
)
def test_features_keep_their_meaning_whatever_other_columns_there_are(load, own, bundled):
    own, bundled = load(own), load(bundled)
    assert len(own.features) > 100
    assert [own.catalog[n] for n in own.features] == [bundled.catalog[n] for n in own.features]


def test_every_column_is_used_or_named_with_its_reason(store, load):
    cohort = load("hourly")
    assert cohort.features == load("onset").features
    assert set(store.columns("train_hourly")) <= {
        *cohort.features,
        *cohort.left_out,
        *cohort.rows.columns,
    }
    assert "not in feature_catalog" in cohort.left_out["mine"]


def test_first_day_values_are_no_features_of_earlier_rows(load):
    cohort = load("joined_to_the_first_day")
    assert cohort.features == ["heart_rate_min"]
    assert set(cohort.left_out) == {"heart_rate_max", "sofa", "icu_los_days"}
    with pytest.raises(SepsismartError, match="'sofa' cannot be a feature: it is of the first day"):
        load("joined_to_the_first_day", features={"only": "sofa"})


@pytest.mark.parametrize(
    ("name", "message"), [("repeated", "rows repeat one"), ("without_hours", "lacks hour")]
)
def test_rows_must_say_when_they_are_predicted(load, name, message):
    with pytest.raises(SepsismartError, match=message):
        load(name)
