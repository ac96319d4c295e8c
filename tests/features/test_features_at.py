"""Features at any minute: against their definitions in plain Python, and against the marts."""

import random
import statistics
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from features.patients import (
    NEWS,
    NEWS2_CASES,
    RANDOM_STAYS,
    WARD,
    WORKED,
    at,
    random_facts,
)
from manual.pages import blocks
from sepsismart import SepsismartError
from sepsismart.store.definitions import Definitions
from sepsismart.store.steps_of_time import in_steps

CARRY_MINUTES = {"heart_rate": 8 * 60, "lactate": 24 * 60}


def latest(facts, concept, minute):
    if not (known := [fact for fact in facts if fact[1] <= minute]):
        return None
    event, arrival, value = max(known)
    return value if minute <= event + CARRY_MINUTES[concept] or minute < arrival + 60 else None


def test_any_statistic_of_any_window_at_any_minute_equals_its_definition(store):
    draw, facts = random.Random(1), random_facts()
    # Half of the points lie on the minute at which a value enters or leaves a window.
    points = [(draw.choice(RANDOM_STAYS), draw.randrange(-1000, 4600)) for _ in range(150)]
    points += [(f[0], f[3] + draw.choice([-1, 0, 44, 45, 90])) for f in draw.sample(facts, 150)]
    windows = {"45m": 45, "90m": 90, "12h": 720, "2d": 2880}
    functions = {
        "min": min,
        "max": max,
        "mean": statistics.mean,
        "median": statistics.median,
        "sd": statistics.pstdev,
        "count": len,
    }
    expected = []
    for stay, minute in points:
        row = {}
        for concept in CARRY_MINUTES:
            own = [fact[2:] for fact in facts if fact[:2] == (stay, concept)]
            row[f"{concept}_last"] = latest(own, concept, minute)
            for window, length in windows.items():
                values = [value for _, known, value in own if minute - length < known <= minute]
                for name, function in functions.items():
                    is_defined = values or name == "count"
                    row[f"{concept}_{name}_{window}"] = function(values) if is_defined else None
        expected.append(row)
    expected = pl.DataFrame(expected, infer_schema_length=None)
    found = store.features_at(
        pl.DataFrame(points, ["stay_id", "minute"], orient="row"), expected.columns
    )
    for name in expected.columns:
        np.testing.assert_allclose(found[name], expected[name], atol=1e-3, err_msg=name)


def test_every_feature_agrees_with_the_marts_at_whole_hours(real_store):
    stays = real_store.sql("""
        select distinct on (source) source, stay_id
        from stays join label_sepsis using (source, stay_id)
        where is_septic and icu_hours between 30 and 120 order by source, md5(stay_id)""")
    assert stays.height >= 4
    marts = pl.concat(
        real_store.sql(
            """from (from features_hourly where source = $1 and stay_id = $2)
            join (from features_window where source = $1 and stay_id = $2)
                using (source, stay_id, hour, stay_key)""",
            stay,
        )
        for stay in stays.rows()
    ).sort("source", "stay_id", "hour")
    marts = marts.sample(60, seed=0)
    names = [
        name for name in marts.columns if name not in ("source", "stay_id", "hour", "stay_key")
    ]
    points = marts.select("source", "stay_id", minute=60 * pl.col("hour"))
    # One point off the hour makes the query lay out every minute, and not whole hours.
    off_the_hour = points.head(1).with_columns(pl.col("minute") + 7)
    for given in (points, pl.concat([points, off_the_hour])):
        found = real_store.features_at(given, names).head(60)
        for name in names:
            np.testing.assert_allclose(found[name], marts[name], rtol=1e-6, atol=1e-5, err_msg=name)


@pytest.mark.parametrize("step", [15, 30, 60])
def test_facts_merged_in_steps_give_the_features_of_single_minutes(real_store, monkeypatch, step):
    draw = random.Random(step)
    stays = real_store.sql("""
        select source, stay_id from stays where is_timed and icu_hours between 20 and 100
        qualify row_number() over (partition by source order by md5(stay_id)) <= 5 order by all""")
    points = pl.DataFrame(
        [
            (*stay, phase + step * draw.randrange(-8, 3000 // step))
            for stay, phase in zip(stays.rows(), draw.choices(range(60), k=99), strict=False)
            for _ in range(12)
        ],
        ["source", "stay_id", "minute"],
        orient="row",
    )
    names = [*real_store.definitions.catalog_names, *real_store.columns("features_scores")[3:-1]]
    names += [f"map_{name}_{3 * step}m" for name in ("min", "median", "count", "change", "last")]
    steps = []

    def noting(query, step):
        steps.append(step * (in_steps(query, step) != query))
        return in_steps(query, step)

    monkeypatch.setattr("sepsismart.store.features.in_steps", noting)
    merged = real_store.features_at(points, names)
    assert set(steps) == {step}
    monkeypatch.setattr("sepsismart.store.features.step_of", lambda points, plan: 1)
    assert_frame_equal(merged, real_store.features_at(points, names), abs_tol=1e-5)


def test_a_lone_point_sees_each_fact_from_its_minute_until_its_window_ends(store):
    draw, facts = random.Random(4), random_facts()
    for stay, concept, _, known, _ in draw.sample(facts, 8):
        own = [fact[3] for fact in facts if fact[:2] == (stay, concept)]
        for minute in (known - 1, known, known + 89, known + 90):
            expected = sum(minute - 90 < other <= minute for other in own)
            assert at(store, [minute], f"{concept}_count_90m", stay_id=stay) == [expected]


def test_a_points_features_do_not_depend_on_the_other_points(store):
    draw = random.Random(2)
    names = "heart_rate_mean_6h heart_rate_change_previous lactate_max_stay news2_mean_24h"
    names += " sofa_change_24h"
    minutes = [draw.randrange(-600, 3000) for _ in range(40)]
    together = at(store, minutes, names, stay_id=1)
    assert len(set(together)) > 20
    assert [at(store, [minute], names, stay_id=1)[0] for minute in minutes[:6]] == together[:6]


@pytest.mark.parametrize("key", ["stay_id", "encounter_id"])
def test_every_feature_is_the_same_from_a_copy_of_the_facts(demo_store, monkeypatch, key):
    draw = random.Random(3)
    stays = demo_store.sql(f"select source, {key} from stays where is_timed order by all").sample(
        40, with_replacement=True, seed=3
    )
    points = stays.with_columns(minute=pl.Series([draw.randrange(-600, 6000) for _ in range(40)]))
    from_copy = demo_store.features_at(points)
    assert from_copy["heart_rate_last"].n_unique() > 10
    monkeypatch.setattr("sepsismart.store.features._MOST_HOURS_COPIED", 0)
    assert_frame_equal(from_copy, demo_store.features_at(points))


def test_a_features_definition_does_not_depend_on_what_was_asked_before(store):
    draw, used = random.Random(3), Definitions(store.sql)
    for _ in range(12):
        names = [*draw.sample(used.catalog_names, 40), "sofa2", "mine"]
        define = {"mine": f"2 * {draw.choice(['sofa', 'map_min_90m'])}"}
        options = {"on_hours": draw.random() < 0.5, "is_grid": draw.random() < 0.5}
        unused = Definitions(store.sql).plan(names, define, **options)
        assert list(used.plan(names, define, **options).items()) == list(unused.items())


def test_a_result_is_there_from_the_minute_of_its_entry_before_the_icu_too(store):
    found = at(store, [-31, -30, 84, 85], "lactate_last lactate_max_45m", stay_id=WORKED)
    assert found == [(None, None), (4, 4), (4, None), (3, 3)]


def test_a_dbt_model_gets_the_same_from_the_macro(store):
    rows = {
        table.split(".")[1]: store.table(table).rows() for table in store.tables if ".by_" in table
    }
    assert rows == {
        "by_stay_id": [("events", "100", 85, 3, 4)],
        "by_encounter_id": [("events", "100", 145, 3, 4)],
    }


def test_the_manuals_examples_run(real_warehouse, monkeypatch):
    monkeypatch.chdir(real_warehouse.parent)
    names = {}
    for code in blocks("features.md", "python"):
        exec(code, names)
    names["store"].close()
    assert names["at_onset"].height > 100 and names["at_onset"]["age_years"].null_count() == 0
    assert names["cleared"]["lactate_cleared"].max() > 0


def test_a_correction_replaces_what_it_corrects(store):
    assert at(store, [1299, 1300], "lactate_last", stay_id=WORKED) == [9, 1.9]


def test_an_infusion_runs_from_its_first_minute_to_its_last(store):
    found = at(store, [69, 70, 99, 100], "norepinephrine_last vasopressor_last", stay_id=WORKED)
    assert found == [(None, None), (0.2, 1), (0.2, 1), (0, 0)]
    assert at(store, [69, 70, 100], "sofa", stay_id=WORKED) == [0, 4, 7]


def test_the_catalogs_windows_count_icu_hours_and_other_windows_do_not(store):
    names = "lactate_max_24h lactate_max_1d"
    assert at(store, [-10, 120], names, stay_id=WORKED) == [(4, 4), (3, 4)]


def test_age_and_sex_are_there_at_any_point_and_the_admissions_details_only_from_it(store):
    names = "age_years is_male hours_in_hospital_before_icu hours_in_hospital"
    found = at(store, [-30, 0, None, 10**12], names, stay_id=WORKED)
    assert found == [(71, 0, None, 0.5), (71, 0, 1, 1), (71, 0, None, None), (71, 0, None, None)]
    by_hour = store.features_at(
        {"stay_id": [WORKED] * 2, "hour": [-1, 2.9]}, ["age_years", "lactate_last"]
    )
    assert by_hour.select("age_years", "lactate_last").rows() == [(71, None), (71, 3)]


def test_an_encounters_minutes_count_from_the_hospital_admission_and_follow_its_stays(store):
    found = at(store, [30, 145, 2120], "lactate_last hours_in_icu", encounter_id=WORKED)
    assert found == [(4, None), (3, round(85 / 60, 4)), (1.9, 1)]
    found = at(store, [499, 500, 4000], "lactate_last antibiotic_last", encounter_id=WARD)
    assert found == [(None, None), (2.5, None), (None, 1)]


def test_an_age_that_only_icu_patients_have_does_not_foretell_the_icu(store):
    assert at(store, [30, 90], "age_years", encounter_id=WORKED) == [None, 71]


def test_a_time_is_the_same_point_as_its_minute(real_store):
    stay = real_store.sql("from stays where source = 'mimic4' order by stay_id limit 1")
    names = ["heart_rate_last", "heart_rate_count_90m"]
    points = stay.select("source", "stay_id")
    by_minute = real_store.features_at(points.with_columns(minute=200), names)
    time = stay["admitted_at"].item() + timedelta(minutes=200, seconds=59)
    for given in (time, pl.lit(time.isoformat(" "))):
        by_time = real_store.features_at(points.with_columns(time=given), names)
        assert by_time.select(names).row(0) == by_minute.select(names).row(0) != (None, 0)
    eicu = real_store.sql("select source, stay_id from stays where source = 'eicu' limit 1")
    with pytest.raises(SepsismartError, match="no calendar"):
        real_store.features_at(eicu.with_columns(time=datetime(2015, 1, 1)), names)


def test_news2_follows_the_published_chart(store):
    hours = range(1, len(NEWS2_CASES) + 1)
    found = at(store, [60 * hour for hour in hours], "news2", stay_id=NEWS)
    assert found == [points for _, _, points in NEWS2_CASES]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("lactat_max_12h", "Try lactate_max_12h"),
        ("heart_rate_maks_90m", "Try heart_rate_max_90m"),
        ("Sofa", "Try sofa"),
        ("lactate_max_0h", "no feature"),
        ("lactate__newest", "no feature"),
        ("lactate_max_999d", "365 days at most"),
        ("sofa from stays; --", "no feature"),
    ],
)
def test_a_name_that_means_nothing_is_refused_with_a_suggestion(store, name, message):
    with pytest.raises(SepsismartError, match=message):
        store.features_at({"stay_id": [1], "minute": [0]}, [name])


def test_any_name_is_described(store):
    rows = store.describe_features(["map_min_90m", "map_count_2h", "urine_output_sum_3h"])
    assert rows["unit"].to_list() == ["mmHg", "count", "mL"]
    assert rows["description"][0].endswith("lowest that became known in the last 90m")
    assert rows["definition_hash"].n_unique() == 3
