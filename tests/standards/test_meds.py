"""The worked cases of `meds_cases.py`, and the MIMIC-IV demo beside its raw files."""

from functools import partial

import polars as pl
import pytest

from sepsismart.errors import SepsismartError
from sepsismart.ingest import extract
from standards import meds_cases, queries
from standards.meds_cases import FIRST, ICU_ONLY, SECOND, VISIT
from standards.queries import DAY

rows = partial(queries.mart_rows, source="meds_cases")
VALUES = "hospital_event_minute, concept, round(value, 1)"


def test_a_code_is_told_by_its_parents_or_by_a_concepts_name(standards_store):
    """An item id of MIMIC's means nothing here, and a result of three days before is no one's."""
    assert rows(standards_store, "measurements", FIRST, VALUES) == [
        (-180, "lactate", 2.0),
        (125, "heart_rate", 110.0),
        (140, "blood_culture", 1.0),
        (140, "culture_positive", 1.0),
    ]
    columns = "start_minute, end_minute, ingredient, dose"
    assert rows(standards_store, "treatments", FIRST, columns) == [
        (30, 30, "vancomycin", 1000),
        (40, 100, "norepinephrine", 0.1),
        (100, 160, "norepinephrine", 0.3),
    ]
    columns = "event_minute, known_minute, organism, antibiotic, interpretation"
    assert rows(standards_store, "susceptibilities", FIRST, columns) == [
        (20, 2000, "escherichia coli", "ampicillin", "R")
    ]
    query = "select definition from label_sepsis where source = 'meds_cases' and is_septic"
    assert {"sepsis3", "coded"} <= set(standards_store.sql(query)["definition"])


def test_admissions_with_no_ids_are_paired_by_time(standards_store):
    columns = "age_years, sex, discharge_minute, died_hospital, death_minute"
    assert rows(standards_store, "encounters", FIRST, columns) == [
        (60, "male", 3 * DAY + 120, False, 11 * DAY - 480)
    ]
    # The death has only a date, and that is the day of this discharge.
    assert rows(standards_store, "encounters", SECOND, columns) == [(61, "male", DAY, True, DAY)]
    assert rows(standards_store, "stays", SECOND, "icu_discharge_minute") == [(DAY,)]
    assert rows(standards_store, "locations", FIRST, "start_minute, end_minute, setting") == [
        (-120, 0, "ed"),
        (0, DAY, "icu"),
        (DAY, 3 * DAY, "ward"),
    ]


def test_a_conversion_from_omop_and_an_icu_stay_alone(standards_store):
    columns = "age_years, sex, discharge_minute"
    assert rows(standards_store, "encounters", VISIT, columns) == [(81, "female", 2 * DAY)]
    assert rows(standards_store, "measurements", VISIT, VALUES) == [(30, "temperature", 38.0)]
    columns = "start_minute, end_minute, ingredient"
    assert rows(standards_store, "treatments", VISIT, columns) == [(50, 110, "vancomycin")]
    assert rows(standards_store, "stays", ICU_ONLY, "icu_discharge_minute") == [(600,)]
    assert rows(standards_store, "measurements", ICU_ONLY, VALUES) == [(30, "map", 60.0)]


def test_what_is_not_used_is_named_and_counted(standards_store):
    counts = queries.accounting(standards_store, "meds_cases", "events")
    assert counts.items() >= {
        ("belongs to no known encounter", 2),
        ("no concept has this code", 1),
        ("unknown unit", 1),
        ("ends something that no row began", 1),
        ("a single dose, not an infusion", 1),
        ("an entry about a drug that is no dose", 1),
        ("an order only as needed", 1),
    }
    splits = queries.accounting(standards_store, "meds_cases", "subject_splits")
    assert splits == {"names a subject": 3, "names a subject with no events": 1}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("data/train/0.parquet", "0.parquet is not a whole Parquet file"),
        ("metadata/dataset.json", "dataset.json is not a JSON object"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, name, message):
    file = meds_cases.write(tmp_path / "meds") / name
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(SepsismartError, match=message):
        extract({"meds": tmp_path / "meds"}, tmp_path / "root")


def beside_raw(standards_store, real_store, table):
    query = f"select * from {table} where source = ?"
    meds, raw = standards_store.sql(query, ["meds"]), real_store.sql(query, ["mimic4"])
    return meds.join(raw, on="stay_id", suffix="_raw", validate="1:1")


def test_the_demo_has_the_raw_files_first_day_sofa(standards_store, real_store, shared):
    scores = beside_raw(standards_store, real_store, "scores_first_day")
    assert scores.height == 140
    for part in ("respiration", "coagulation", "liver", "cardiovascular", "renal"):
        assert scores[part].eq_missing(scores[f"{part}_raw"]).all(), part
    # Our raw `chartevents` has no text, so there a tube reads as a verbal score of 1.
    events = pl.scan_parquet(shared / "data" / "mimic-iv-demo-meds" / "data" / "**" / "*.parquet")
    tubes = events.filter(text_value="No Response-ETT").select("icustay_id").collect()
    differing = scores.filter(pl.col("cns").ne_missing(pl.col("cns_raw")))
    assert set(differing["stay_id"]) <= set(tubes["icustay_id"].cast(str))
    assert (differing["cns"] < differing["cns_raw"]).all()


def test_the_demo_has_the_raw_files_stays_and_deaths(standards_store, real_store):
    for table, columns in {
        "stays": ["encounter_id", "age_years", "sex", "care_unit", "admitted_at", "icu_hours"],
        "label_mortality": ["died_icu", "died_hospital", "died_28d", "died_30d"],
    }.items():
        both = beside_raw(standards_store, real_store, table)
        assert both.select(columns).rows() == both.select(f"{c}_raw" for c in columns).rows()


def test_the_demo_has_no_cultures_and_so_no_negative_sepsis3(standards_store, shared):
    query = "from label_sepsis where source = 'meds' and definition = 'sepsis3'"
    labels = standards_store.sql(f"select distinct is_septic, reason {query}")
    assert labels.rows() == [(None, "the hospital records no cultures")]
