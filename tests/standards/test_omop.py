"""The worked cases of `omop_cases.py`. Minutes count from the ICU admission."""

from functools import partial

import pytest

from standards import queries
from standards.omop_cases import CULTURES, DIED, DRUGS, MIDNIGHT, MOVES, OPEN, VALUES
from standards.queries import DAY


@pytest.fixture
def facts(standards_store):
    return partial(queries.facts, standards_store, "omop_cases")


@pytest.fixture
def accounting(standards_store):
    return partial(queries.accounting, standards_store, "omop_cases")


def rows(store, table, case, columns):
    query = f"select {columns} from {table} where source = 'omop_cases' and encounter_id = ?"
    return store.sql(f"{query} order by all", [case]).rows()


def test_values_units_and_times(facts, accounting):
    columns = "event_minute - icu, precision_minutes, concept, round(value::double, 2)"
    assert facts(VALUES, "observations", columns, "value is not null") == [
        (10, 1, "creatinine", 2.0),
        (20, 1, "lactate", 2.0),
        (30, 1, "lactate", 3.0),
        (40, 1, "lactate", 4.0),
        (50, 1, "lactate", 0.5),
        (MIDNIGHT, 1, "lactate", 6.0),
        (MIDNIGHT, DAY, "platelets", 50.0),
    ]
    counts = accounting("measurement")
    assert counts["unknown unit"] == counts["refers to a visit that is missing"] == 1


def test_visits_that_follow_or_hold_each_other_are_one_admission(standards_store, facts):
    assert rows(standards_store, "marts.locations", MOVES, "hospital_start_minute, setting") == [
        (-280, "ed"),
        (0, "ward"),
        (120, "icu"),
        (120 + DAY, "ward"),
    ]
    assert rows(standards_store, "marts.stays", MOVES, "age_years, sex") == [(69, "female")]
    assert rows(standards_store, "marts.stays", VALUES, "age_years, sex") == [(70, "male")]
    assert facts(MOVES, "observations", "value::double") == [1.0]


def test_doses_orders_and_rates(standards_store, facts, accounting):
    columns = "start_minute - icu, end_minute - icu, concept, rate::double"
    # 0.8 mg over 100 minutes for 80 kg.
    assert facts(DRUGS, "intervals", columns, "status != 'rejected'") == [
        (10, 70, "antibiotic", 1),
        (40, 40, "antibiotic", 1),
        (100, 200, "norepinephrine", 0.1),
        (300, 400, "norepinephrine", 0.2),
    ]
    assert accounting("drug_exposure") == {
        "used as given": 4,
        "an order shows no infusion running": 1,
        "a drug that was only listed or reported": 1,
        "not a systemic route": 1,
    }


def test_cultures_with_their_specimens_and_susceptibilities(standards_store):
    columns = "event_minute, specimen, is_positive, known_minute"
    assert rows(standards_store, "marts.cultures", CULTURES, columns) == [
        (15, "blood", True, None),
        (25, "urine", False, None),
    ]
    tested = "lower(organism), lower(antibiotic), interpretation"
    assert rows(standards_store, "marts.susceptibilities", CULTURES, tested) == [
        ("escherichia coli", "ampicillin", "R")
    ]


def test_icd_codes_are_told_apart_without_the_vocabulary(facts, accounting):
    assert facts(CULTURES, "attributes", "name, value_text", "name like 'icd%'") == [
        ("icd10", "A419"),
        ("icd10", "E785"),
        ("icd9", "99592"),
        ("icd9", "E8788"),
        ("icd9", "V4511"),
    ]
    assert accounting("condition_occurrence")["no ICD code"] == 1


def test_who_died_and_who_is_still_there(standards_store):
    query = """select stay_id, died_hospital, death_minute from marts.label_mortality
        where source = 'omop_cases'"""
    outcomes = standards_store.sql(query).rows_by_key("stay_id", unique=True)
    assert outcomes[f"{DIED}-1"] == (True, 3 * DAY)
    assert outcomes[f"{VALUES}-1"] == (False, None)
    assert outcomes[f"{OPEN}-1"] == (None, None)
