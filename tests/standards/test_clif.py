"""The worked cases of `clif_cases.py`. Minutes count from the ICU admission."""

from datetime import datetime
from functools import partial

import pytest

from sepsismart.errors import SepsismartError
from sepsismart.ingest import extract
from standards import clif_cases, queries
from standards.clif_cases import BREATHING, CULTURES, DIED, DRIPS, MOVES, OPEN, ORPHAN, VALUES
from standards.queries import DAY

rows = partial(queries.mart_rows, source="clif_cases")


@pytest.fixture
def facts(standards_store):
    return partial(queries.facts, standards_store, "clif_cases")


@pytest.fixture
def accounting(standards_store):
    return partial(queries.accounting, standards_store, "clif_cases")


def test_values_are_in_clifs_units_and_known_when_reported(facts, accounting):
    columns = "event_minute - icu, known_minute - icu, concept, round(value::double, 2)"
    assert facts(VALUES, "observations", columns, "value is not null") == [
        (5, 5, "resp_rate", 24.0),
        (5, 5, "temperature", 38.5),
        (10, 70, "troponin_t", 0.12),
        (20, 25, "ionized_calcium", 1.2),
        (30, 90, "platelets", 5.0),
        (40, 45, "ph", 7.3),
        (70, 70, "gcs", 9.0),
        (70, 70, "rass", 0.0),
        (80, 80, "urine_output", 120.0),
    ]
    assert accounting("labs") == {"used as given": 4, "left out on purpose": 1, "unknown unit": 1}
    assert accounting("vitals")["no concept has this code"] == 1


def test_a_rate_holds_until_its_next_entry_or_for_a_day(facts):
    columns = "concept, start_minute - icu, end_minute - icu, rate::double"
    assert facts(DRIPS, "intervals", columns) == [
        ("crystalloid", 0, 60, 100.0),
        ("crystalloid", 30, 90, 50.0),
        ("dobutamine", 0, DAY, 5.0),
        ("norepinephrine", 0, 60, 0.1),
        ("norepinephrine", 60, 100, 0.2),
        ("norepinephrine", 100, 200, 0.05),
        ("norepinephrine", 200, 300, 0.05),
        ("propofol", 0, 90, 30.0),
    ]
    assert facts(OPEN, "intervals", columns) == [("dopamine", 3000, None, 4.0)]


def test_the_device_outranks_a_setting_beside_it(standards_store, accounting):
    columns = "hour, ventilation_last, fio2_last, peep_last"
    assert rows(standards_store, "features_hourly", BREATHING, columns, "hour <= 5") == [
        (1, 1, 60, 8),
        (2, 1, 60, 8),
        (3, 0, 40, 8),
        (4, 1, 40, 8),
        (5, 0, 40, 8),
    ]
    assert accounting("respiratory_support") == {
        "used as given": 5,
        "holds no device or setting that a concept has": 1,
    }


def test_only_ecmo_into_an_artery_supports_the_heart(facts):
    therapies = "concept in ('rrt', 'ecmo', 'mechanical_support')"
    assert facts(BREATHING, "observations", "event_minute - icu, concept", therapies) == [
        (30, "ecmo"),
        (30, "rrt"),
        (90, "ecmo"),
        (90, "mechanical_support"),
    ]


def test_doses_are_those_that_were_given(standards_store, accounting):
    columns = "start_minute, ingredient, route, dose"
    assert rows(standards_store, "treatments", CULTURES, columns) == [
        (90, "piperacillin/tazobactam", "intravenous", 4500),
        (95, "teicoplanin", "intramuscular", 400),
    ]
    counts = accounting("medication_admin_intermittent")
    assert counts["a dose that was not given"] == counts["a single dose, not an infusion"] == 1
    assert "no concept has this code" not in counts


def test_a_screen_and_a_stain_begin_no_suspicion(standards_store, accounting):
    columns = "event_minute, known_minute, specimen, is_screen, is_positive, organism"
    assert rows(standards_store, "cultures", CULTURES, columns, "not is_screen") == [
        (60, 2000, "blood", False, True, "escherichia coli"),
        (61, 3000, "urine", False, False, None),
    ]
    assert rows(standards_store, "susceptibilities", CULTURES, "antibiotic, interpretation") == [
        ("ampicillin", "R"),
        ("piperacillin/tazobactam", "S"),
    ]
    suspicions = dict(
        rows(standards_store, "label_sepsis", CULTURES, "definition, suspicion_minute")
    )
    assert (suspicions["sepsis3"], suspicions["sepsis3_any_culture"]) == (60, 5)
    assert accounting("microbiology_culture")["a stain or a smear, not a culture"] == 1


def test_radiology_and_theatre_end_no_stay(standards_store):
    columns = "site, hospital_admission_minute, icu_discharge_minute, admitted_at"
    assert rows(standards_store, "stays", MOVES, columns) == [
        ("south", -2 * DAY - 120, DAY, datetime(2021, 3, 3, 4)),
        ("south", -120, DAY, datetime(2021, 3, 1, 4)),
    ]
    settings = rows(standards_store, "locations", MOVES, "location_number, setting")
    assert [setting for _, setting in settings] == [
        *("ed", "icu", "theatre", "icu", "step_down", "icu", "ward")
    ]


def test_outcomes_and_ages(standards_store):
    def outcome(case):
        columns = "died_hospital, death_minute, death_precision_minutes, is_open"
        return rows(standards_store, "encounters", case, columns)[0]

    assert outcome(DIED) == (True, DAY + 90, 1, False)
    assert outcome(MOVES) == (False, 20 * DAY - 480, DAY, False)
    assert outcome(OPEN)[::3] == (None, True)
    # She turns 71 on the day after her admission.
    assert rows(standards_store, "encounters", VALUES, "age_years, sex") == [(70, "female")]
    assert rows(standards_store, "label_mortality", VALUES, "died_28d") == [(None,)]


def test_dangling_references_and_copies_are_counted(standards_store, accounting):
    assert accounting("vitals")["belongs to no known encounter"] == 1
    assert accounting("adt")["belongs to no known encounter"] == 1
    assert accounting("microbiology_susceptibility")["belongs to no known organism"] == 1
    assert accounting("hospitalization") == {
        "used as given": 8,
        "repeats another row": 1,
        "names no known patient, so has no sex or date of death": 1,
    }
    assert rows(standards_store, "encounters", ORPHAN, "age_years, sex") == [(70, None)]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda file: file.write_bytes(file.read_bytes()[:-9]), "clif_adt.parquet is not a whole"),
        (lambda file: file.unlink(), "no clif_adt.csv.* The table adt is required"),
    ],
)
def test_a_damaged_or_missing_table_is_named(tmp_path, damage, message):
    damage(clif_cases.write(tmp_path / "clif") / "clif_adt.parquet")
    with pytest.raises(SepsismartError, match=message):
        extract({"clif": tmp_path / "clif"}, tmp_path / "root")


def test_a_folders_manifest_must_be_of_the_kind_given(tmp_path):
    with pytest.raises(SepsismartError, match="says `adapter: clif`, but the kind given is meds"):
        extract({"meds": clif_cases.write(tmp_path / "clif")}, tmp_path / "root")
