"""The proof passes what was known, and refuses each way of copying the future in."""

import re

import polars as pl
import pytest
from click.testing import CliRunner

from sepsismart import SepsismartError
from sepsismart.cli import main
from sepsismart.tasks.cut import cut_short, placed_marts
from sepsismart.tasks.guard import Guard
from sepsismart.tasks.queries import Query
from tasks.hospital import VASOPRESSOR

OWN = "source = point.source and stay_id = point.stay_id"
LACTATES = f"from measurements where {OWN} and concept = 'lactate'"
EARLIER = """
    from treatments join encounters using (source, encounter_id)
    where encounter_id != point.encounter_id and patient_id in (
        select patient_id from encounters where encounter_id = point.encounter_id
    )
"""
LEAKS = {
    "an_outcome": f"(select died_hospital::integer from label_mortality where {OWN})",
    "the_label": f"""(
        select count(*) from treatments
        where {OWN} and start_minute between point.minute and point.minute + 120
    )""",
    "a_later_value": f"(select max(value) {LACTATES})",
    "drawn_but_not_known": f"(select count(*) {LACTATES} and event_minute <= point.minute)",
    "the_length_of_stay": f"(select icu_hours from stays where {OWN})",
    "the_next_hour": f"""(
        select heart_rate_last from features_hourly where {OWN} and hour = point.minute // 60 + 1
    )""",
    "a_table_below_the_marts": """(
        select max(death_minute) from core.outcomes join core.stays using (stay_key)
        where stay_id = point.stay_id
    )""",
    "a_later_admission": f"(select count(*) {EARLIER})",
    "the_hospitals_death_rate": "(select avg(died_hospital::integer) from encounters)",
    "the_next_row": "lead(heart_rate_last, 3) over (partition by stay_id order by minute)",
    "the_rows_to_come": "count(*) over (partition by stay_id)",
    "built_on_a_leak": "a_later_value - lactate_last",
}
SOUND = {
    "doubled": "2 * lactate_last",
    "drawn": f"(select count(*) {LACTATES} and known_minute <= point.minute)",
    "age_again": f"(select age_years from stays where {OWN})",
    "this_hour": f"""(
        select heart_rate_last from features_hourly where {OWN} and hour = point.minute // 60
    )""",
}
ADULTS = "select source, stay_id from stays where age_years >= 18"


def test_each_feature_that_looks_ahead_is_refused_by_name_and_no_other(store, task):
    define = LEAKS | SOUND
    with pytest.raises(SepsismartError, match="look-ahead in the features") as refusal:
        store.task(task(cohort=ADULTS, define=define, features=[*define, "lactate_max_12h"]))
    named = str(refusal.value).split("features ")[1].split(".")[0]
    assert set(named.split(", ")) == set(LEAKS)


def test_retrospective_excuses_no_feature(store, task):
    define = {"a_later_value": LEAKS["a_later_value"]}
    with pytest.raises(SepsismartError, match="look-ahead in the feature a_later_value"):
        store.task(task(define=define, features=list(define), retrospective=True))


def test_features_of_what_was_known_pass(store, task):
    training = store.task(task(define=SOUND, features=["doubled", "drawn"]))
    treated = training.read().filter(stay_id="treated")
    assert treated.select("doubled", "drawn").rows() == [(None, 0), (8, 1), (8, 1)]
    assert "No look-ahead" in training.summary


@pytest.mark.parametrize(
    "condition",
    [
        "icu_hours > 48",
        "icu_hours < 48",
        "icu_discharge_minute is not null",
        "stay_id in (select stay_id from label_mortality where not died_hospital)",
        "stay_id not in (select stay_id from label_mortality where died_hospital)",
        "stay_id in (select stay_id from measurements where concept = 'lactate' and value > 3)",
        "encounter_id in (select encounter_id from encounters where not is_open)",
        "stay_id not in (select stay_id from core.stays where end_minute - start_minute < 600)",
    ],
)
def test_a_cohort_that_the_future_chooses_must_say_so(store, task, condition):
    chosen = task(cohort=f"{ADULTS} and {condition}", features=[])
    with pytest.raises(SepsismartError, match=r"chosen by the future.*retrospective: true"):
        store.task(chosen)
    training = store.task(chosen | {"retrospective": True})
    assert "is retrospective" in training.summary
    assert training.provenance["is_retrospective"]


@pytest.mark.parametrize(
    "condition",
    [
        "icu_hours is null or icu_hours > 24",
        "stay_number = 1 and hash(patient_id) % 10 < 7",
        "stay_id in (select stay_id from measurements where value > 3 and known_minute <= 1440)",
        "stay_id in (select stay_id from features_first_day where lactate_max > 2)",
    ],
)
def test_a_cohort_that_is_known_by_its_prediction_time_passes(store, task, condition):
    cohort = f"select source, stay_id from stays where {condition}"
    outcome = task()["outcome"] | {"within": "2d"}
    training = store.task(task(cohort=cohort, predict={"at": "24h"}, outcome=outcome, features=[]))
    assert training.proof.cuts > 100


@pytest.mark.parametrize(
    "stays",
    [
        "select stay_id from features_hourly where lactate_max > 3",
        "select stay_id from (from features_hourly) where columns('^lactate_m') > 3",
        "select stay_id from features_hourly natural join (select 4 as lactate_last)",
        """select stay_id from features_window join features_hourly using (stay_id, hour)
        where sofa > 0 or lactate_max > 3""",
    ],
)
def test_a_large_view_is_computed_once_and_gives_the_same_proof(store, task, monkeypatch, stays):
    cohort = f"{ADULTS} and stay_id in ({stays})"
    chosen = task(cohort=cohort, predict={"from": "1h", "every": "1h"}, features=[])
    with pytest.raises(SepsismartError, match="chosen by the future") as through_the_view:
        store.task(chosen)
    monkeypatch.setattr("sepsismart.store.stand_ins.LEAST_HOURS", 0)
    with pytest.raises(SepsismartError, match=re.escape(str(through_the_view.value))):
        store.task(chosen)
    with store.keeping_features([Query.checked(store, Guard(store), stays, "")]) as twin:
        assert "stored_observations" not in twin.sql(f"explain {stays}")[0, 1]
        assert sorted(twin.sql(stays).rows()) == sorted(store.connection.sql(stays).fetchall())


def test_a_cohort_that_enters_at_an_hours_feature_passes_when_it_is_kept(store, task, monkeypatch):
    monkeypatch.setattr("sepsismart.store.stand_ins.LEAST_HOURS", 0)
    cohort = """select source, stay_id, 60 * min(hour) as minute from features_hourly
        where heart_rate_last > 0 group by all"""
    assert store.task(task(cohort=cohort, features=[])).proof.cuts > 100


def test_prediction_times_that_the_future_chooses_must_say_so(store, task):
    when = """
        select source, stay_id,
            coalesce(min(start_minute) - 60, min(icu_discharge_minute) - 260) as minute
        from stays left join treatments using (source, stay_id) group by source, stay_id
    """
    with pytest.raises(SepsismartError, match="chosen by the future"):
        store.task(task(cohort=ADULTS, predict={"when": when}, features=[]))


def test_on_the_ward_nobody_knows_who_will_reach_the_icu(store, task):
    everyone = "select source, encounter_id from encounters"
    changes = {"predict": {"at": "3h"}, "features": []}
    with pytest.raises(SepsismartError, match="Select encounter_id in its place"):
        store.task(task(cohort=everyone, **changes))
    changes["outcome"] = {"event": VASOPRESSOR.replace("stay_id", "encounter_id"), "within": "2h"}
    assert store.task(task(cohort=everyone, **changes)).events == 1
    for later in (
        "stay_count > 0",
        "age_years >= 18",
        "encounter_id in (select encounter_id from stays)",
    ):
        with pytest.raises(SepsismartError, match="chosen by the future"):
            store.task(
                task(cohort=f"{everyone} where {later} or patient_id = 'ward_only'", **changes)
            )


def test_a_projects_features_are_proved_wherever_they_are_used(store, task, tmp_path):
    assert store.training_set(task(features=["our_double"]))["our_double"].max() == 8
    with pytest.raises(SepsismartError, match="look-ahead in the feature ours_again"):
        store.task(task(define={"ours_again": "our_leak"}, features=["ours_again"]))
    (points := tmp_path / "points.csv").write_text("stay_id,minute\ntreated,60\n")
    for words in (["check"], ["features", str(points), "--columns", "our_leak"]):
        places = ["--warehouse", str(store.path), "--out", str(tmp_path / f"{words[0]}.csv")]
        result = CliRunner().invoke(main, [*words, *places])
        assert result.exit_code == 1 and "look-ahead in the feature our_leak." in result.output


def test_each_column_that_is_placed_in_time_exists(store):
    for mart, rule in placed_marts().items():
        placed = {*rule.get("changed", ()), *(() if rule["kept"] == "all" else rule["kept"])}
        assert placed <= set(store.columns(mart)), mart
    cuts = pl.DataFrame({"source": ["events"], "id": ["treated"], "minute": [200]})
    with cut_short(store, cuts, "stay_id", {f"marts.{name}" for name in placed_marts()}) as then:
        for mart in placed_marts():
            assert then.sql(f"from {mart} limit 0").columns == store.columns(mart)
        seen = "select value from measurements where stay_id = 'treated' and concept = 'lactate'"
        assert (then.sql(seen).rows(), store.sql(seen).height) == ([(4,)], 2)


def test_the_proof_leaves_the_store_as_it_was(store, task):
    databases = store.sql("select database_name from duckdb_databases() order by all")
    store.task(task())
    assert store.sql("select database_name from duckdb_databases() order by all").equals(databases)
    assert store.sql("select icu_hours from stays where stay_id = 'treated'").item() == 10
