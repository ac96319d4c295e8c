"""The cookbook's queries, against the raw files and mimic-code's answers."""

import re

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score

from manual.pages import blocks


@pytest.fixture
def answer(real_store):
    return lambda heading, source: real_store.sql(blocks("cookbook.md", "sql", heading)[0]).filter(
        source=source
    )


@pytest.fixture(scope="module")
def raw(real_sources):
    return lambda kind, name: pl.read_csv(real_sources[kind] / f"{name}.csv.gz", infer_schema=False)


@pytest.fixture(scope="module")
def mimic3(shared, raw):
    """mimic-code's first day of each stay, with the publisher's own flag of death."""
    reference = pl.read_csv(shared / "reference" / "mimic3_first_day.csv")
    stays = raw("mimic3", "ICUSTAYS").join(raw("mimic3", "ADMISSIONS"), on="hadm_id")
    deaths = stays.select(
        stay_id=pl.col("icustay_id").cast(int), died=pl.col("hospital_expire_flag").cast(int)
    )
    return reference.join(deaths, on="stay_id")


def test_each_query_of_the_page_has_a_test_here():
    assert len(blocks("cookbook.md", "sql")) == 23


def test_mortality_by_first_day_sofa(answer, mimic3, raw):
    bands = answer("Mortality by first-day SOFA", "mimic3")
    assert (bands["stays"].sum(), bands["deaths"].sum()) == (136, mimic3["died"].sum())
    organs = ["respiration_corrected", "coagulation", "liver", "cardiovascular", "cns", "renal"]
    band = np.digitize(mimic3[organs].sum_horizontal(), [3, 6, 9, 12])
    assert bands["sofa_from"].to_list() == [0, 3, 6, 9, 12]
    # docs/definitions.md accounts for 8 components that differ. Each can move one stay.
    assert np.abs(np.bincount(band) - bands["stays"].to_numpy()).sum() <= 2 * 8
    assert np.abs(np.bincount(band, mimic3["died"]) - bands["deaths"].to_numpy()).max() <= 3

    statuses = raw("eicu", "patient").select("hospitaldischargestatus", "unitdischargestatus")
    died = statuses.filter(pl.any_horizontal(pl.all() == "Expired"))
    assert answer("Mortality by first-day SOFA", "eicu")["deaths"].sum() >= died.height > 200


def test_cases_by_month(answer, real_store, raw):
    """Worked from the publisher's own times of admission."""
    labels = real_store.table("label_sepsis").filter(source="mimic3", definition="sepsis3")
    onsets = labels.filter("is_septic").join(
        raw("mimic3", "ICUSTAYS"), left_on="stay_id", right_on="icustay_id"
    )
    onset = pl.col("intime").str.to_datetime() + pl.duration(minutes="onset_minute")
    months = onsets.select(month=onset.dt.truncate("1mo").dt.date()).drop_nulls()["month"]
    assert len(months) > 20
    expected = months.value_counts().sort("month").rows()
    assert answer("Cases by month", "mimic3").select("month", "cases").rows() == expected
    assert answer("Cases by month", "eicu").is_empty()


def test_hours_from_suspicion_to_antibiotics(answer, real_store):
    """Worked from `treatments`: the first antibiotic, which need not be the paired one."""
    labels = real_store.table("label_sepsis").filter(
        source="mimic4", definition="sepsis3", is_septic=True
    )
    drugs = real_store.sql("""
        select stays.stay_id, hospital_start_minute + hospital_admission_minute as minute
        from treatments join stays using (source, encounter_id)
        where source = 'mimic4' and class = 'antibiotic'
    """)
    wait = (pl.col("minute") - pl.col("suspicion_minute")) / 60
    waits = labels.join(drugs, on="stay_id").filter(wait >= 0).group_by("stay_id").agg(wait.min())
    # This stay's paired drug came after 49.9 hours.
    assert waits.filter(stay_id="35044342")["minute"].item() == 0.5
    hours = waits["minute"].to_numpy()
    [row] = answer("Hours from suspicion to antibiotics", "mimic4").drop("source").rows()
    expected = len(hours), sum(hours == 0), sum(hours <= 3), *np.quantile(hours, [0.5, 0.75])
    assert row == pytest.approx(expected, abs=0.051)


@pytest.mark.parametrize(
    "heading",
    [
        "Which antibiotic, and how soon",
        "Where sepsis begins",
        "Whether the bundle was met",
        "The site, and whether the first antibiotics covered it",
    ],
)
def test_a_question_about_episodes_counts_each_once(answer, real_store, heading):
    labels = real_store.table("label_encounter_sepsis").filter(
        source="mimic4", definition="sepsis3"
    )
    assert answer(heading, "mimic4")["episodes"].sum() == labels["episodes"].sum() > 59
    assert len(blocks("cookbook.md", "sql", heading)[0].splitlines()) <= 10


def test_what_grows_in_the_blood_and_what_it_resists(answer, raw):
    rows = raw("mimic3", "MICROBIOLOGYEVENTS").filter(org_name="ESCHERICHIA COLI")
    in_blood = rows.filter(spec_type_desc="BLOOD CULTURE")["hadm_id"].n_unique()
    found = answer("What grows in the blood", "mimic3").filter(organism="escherichia coli")
    assert found["admissions"].item() == in_blood > 0
    specimens = (
        rows.filter(ab_name="CIPROFLOXACIN")
        .group_by("hadm_id", "chartdate", "charttime", "spec_type_desc")
        .agg(is_resistant=(pl.col("interpretation") == "R").any())
    )
    found = answer("What each organism resists", "mimic3").filter(
        organism="escherichia coli", antibiotic="ciprofloxacin"
    )
    expected = specimens.height, specimens["is_resistant"].sum()
    assert found.select("tested", "resistant").row(0) == expected


def test_the_antibiotics_that_are_ordered_most(answer, raw):
    found = answer("The antibiotics that are ordered most", "mimic4")
    orders = raw("mimic4", "hosp/prescriptions").filter(
        pl.col("stoptime").is_null() | (pl.col("stoptime") >= pl.col("starttime"))
    )
    for ingredient, written in [("cefepime", "cefepime"), ("piperacillin/tazobactam", "pipera")]:
        expected = orders.filter(pl.col("drug").str.contains(f"(?i){written}"))[
            "hadm_id"
        ].n_unique()
        assert found.filter(ingredient=ingredient)["admissions"].item() == expected > 10


def test_lactate_before_the_first_vasopressor(answer, raw):
    """Worked from the publisher's own items and times."""
    drugs = [
        "221906",
        "221289",
        "221662",
        "221749",
        "222315",
        "229617",
        "229630",
        "229631",
        "229632",
    ]
    starts = (
        raw("mimic4", "icu/inputevents")
        .filter(pl.col("itemid").is_in(drugs), pl.col("rate").cast(float) > 0)
        .group_by("subject_id", encounter_id="hadm_id")
        .agg(pl.col("starttime").min().str.to_datetime())
    )
    drawn, start = pl.col("charttime").str.to_datetime(), pl.col("starttime")
    expected = (
        starts.join(raw("mimic4", "hosp/labevents").filter(itemid="50813"), on="subject_id")
        .filter(drawn.is_between(start - pl.duration(hours=6), start))
        .group_by("encounter_id")
        .agg(pl.col("valuenum").cast(float).max())
    )
    found = answer("Lactate before the first vasopressor", "mimic4")
    assert expected.height > 20
    assert dict(found.select("encounter_id", "highest_lactate").rows()) == dict(expected.rows())


def test_how_the_cohort_changes_with_the_definition(answer, mimic3):
    rows = answer("How the cohort changes with the definition", "mimic3")
    assert set(rows["septic"] + rows["not_septic"] + rows["cannot_be_told"]) == {136}
    for ours, theirs in {"angus": "angus", "coded_severe": "explicit_sepsis"}.items():
        row, septic = rows.filter(definition=ours), mimic3.filter(pl.col(theirs) == 1)
        assert row["septic"].item() == septic.height
        assert row["percent_of_septic_died"].item() == round(100 * septic["died"].mean(), 1)
    eicu = answer("How the cohort changes with the definition", "eicu")
    assert eicu.filter(definition="sepsis3")["cannot_be_told"].item() > 0.9 * 2520


def test_whether_two_definitions_pick_the_same_stays(answer, mimic3, real_store):
    labels = real_store.table("label_sepsis").filter(source="mimic3", definition="sepsis3")
    members, told = labels.filter(is_septic=True), labels.drop_nulls("is_septic")
    mimic3 = mimic3.filter(pl.col("stay_id").cast(str).is_in(told["stay_id"].to_list()))
    is_septic = mimic3["stay_id"].cast(str).is_in(members["stay_id"].to_list())
    angus = answer("Whether two definitions pick the same stays", "mimic3").filter(other="angus")
    assert angus["both_septic"].item() == mimic3.filter(is_septic)["angus"].sum()
    assert angus["kappa"].item() == round(cohen_kappa_score(is_septic, mimic3["angus"] == 1), 2)


def test_who_is_left_out_of_the_cohort(answer, raw):
    steps, patients = answer("Who is left out of the cohort", "eicu"), raw("eicu", "patient")
    assert steps["remaining"][0] == patients.height
    # "> 89" is an adult's age, and an empty cell is not.
    age = pl.col("age").str.strip_prefix("> ").cast(int, strict=False)
    others = patients.filter(age.fill_null(0) < 18, pl.col("unitstaytype") != "stepdown/other")
    assert steps.filter(description="Aged 18 or over")["excluded"].item() == others.height


def test_sofa_around_the_onset(answer):
    """The onset is a rise of 2, so no stay is below 2 in that hour."""
    hours = answer("SOFA around the onset", "mimic3").rows_by_key("hours_from_onset", named=True)
    assert hours[0][0]["lowest_sofa"] >= 2 > hours[-1][0]["lowest_sofa"]


def test_what_each_source_records(answer, raw):
    labs = raw("eicu", "lab").filter(
        pl.col("labresultrevisedoffset").cast(int) > -6 * 60, labname="creatinine"
    )
    found = answer("What each source records", "eicu").filter(concept="creatinine")
    expected = 100 * labs["patientunitstayid"].n_unique() / 2520
    assert found["percent_of_stays"].item() == pytest.approx(expected, abs=1)


def test_a_training_set_in_five_lines(real_warehouse, real_store, tmp_path, monkeypatch):
    (tmp_path / "warehouse.duckdb").symlink_to(real_warehouse)
    monkeypatch.chdir(tmp_path)
    pulling, fitting = blocks("cookbook.md", "python", "A training set in your own script")[:2]
    assert len(re.findall(r".+", pulling)) <= 5
    exec(pulling + fitting, found := {})
    usable = real_store.table("feature_catalog").filter(known_at="prediction_time")["feature"]
    assert len(found["X"].columns) > 100 and set(found["X"].columns) <= set(usable)
    assert found["risk"].shape == (len(found["y"]), 2)
    assert found["train"].select(pl.col("fold").n_unique().over("patient_id").max()).item() == 1
