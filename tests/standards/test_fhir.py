"""The worked cases of `fhir_cases.py`. Minutes count from the ICU admission."""

from datetime import datetime
from functools import partial

import pytest

from standards import queries
from standards.queries import DAY

WHEN = "event_minute - icu, known_minute - icu"


@pytest.fixture
def facts(standards_store):
    return partial(queries.facts, standards_store, "fhir_cases")


@pytest.fixture
def values(facts):
    def get(case, columns="concept, value::double"):
        return facts(case, "observations", columns, "value is not null")

    return get


@pytest.fixture
def accounting(standards_store):
    return partial(queries.accounting, standards_store, "fhir_cases")


def rows(store, table, case, columns):
    query = f"select {columns} from {table} where source = 'fhir_cases' and encounter_id = ?"
    return store.sql(f"{query} order by all", [case]).rows()


def test_a_result_is_known_when_issued_or_else_after_its_usual_delay(values):
    assert values("issued", WHEN) == [(30, 130), (300, 302)]


def test_only_the_latest_version_of_what_was_not_withdrawn_counts(values, accounting):
    assert values("withdrawn") == [("lactate", 2.0)]
    counts = accounting("Observation")
    assert counts["entered in error"] == 2
    assert counts["cancelled or not done"] == 1
    assert counts["repeated, or replaced by a later version"] == 1
    assert counts["deleted at the source"] == 2


def test_components_codings_and_units(values):
    assert values("parts", "event_minute - icu, concept, value::double") == [
        (10, "dbp", 41),
        (10, "sbp", 88),
        (20, "gcs", 13),
        (20, "gcs_eye", 3),
        (30, "spo2", 93),
        (40, "sao2", 91),
        (50, "temperature", 37),
        (60, "heart_rate", 111),
        (480, "urine_output", 400),
    ]


def test_faults_are_counted_and_a_date_is_the_hospitals_day(values, accounting):
    assert values("faults", WHEN) == [(14 * 60, 14 * 60 + DAY + 2)]
    counts = accounting("Observation")
    for reason in ["unknown unit", "refers to an Encounter that is missing", "no time", "no value"]:
        assert counts[reason] == 1


def test_every_form_of_reference_finds_its_resource(values):
    expected = [(10 * n, n) for n in range(1, 7)]
    assert values("links", "event_minute - icu, value::double") == expected
    assert values("links", WHEN)[-1] == (60, 200)


def test_an_emergency_visit_joins_the_admission_that_follows(standards_store, values, accounting):
    assert rows(standards_store, "marts.locations", "moves", "start_at, setting, care_unit") == [
        (datetime(2021, 3, 1, 3, 20), "ed", None),
        (datetime(2021, 3, 1, 8), "ward", "5 East"),
        (datetime(2021, 3, 1, 10), "icu", "3 West"),
        (datetime(2021, 3, 2, 10), "ward", "5 East"),
    ]
    assert rows(standards_store, "marts.stays", "moves", "age_years, sex") == [(60, "female")]
    assert values("moves") == [("lactate", 1.0)]
    assert accounting("Encounter")["no stay in hospital"] == 1
    assert accounting("Observation")["refers to an Encounter that was rejected"] == 1


def test_an_encounter_inside_another_is_its_icu_stay(standards_store, values):
    assert values("nested") == [("lactate", 4.0)]
    assert rows(standards_store, "marts.stays", "nested", "stay_id") == [("nested-1",)]


def test_a_death_with_no_date_is_no_survival(standards_store, accounting):
    query = "select stay_id, died_hospital from marts.label_mortality where source = 'fhir_cases'"
    died = dict(standards_store.sql(query).rows())
    cases = ["nested", "issued", "undated", "vague", "orphan"]
    assert [died[f"{case}-1"] for case in cases] == [True, False, None, None, None]
    missing = "refers to a Patient that is missing, and is kept with no age or sex"
    assert accounting("Encounter")[missing] == 1


def test_drugs_by_code_name_ingredient_and_order(standards_store, facts, accounting):
    columns = "start_minute, ingredient, route, is_order"
    assert rows(standards_store, "marts.treatments", "drugs", columns) == [
        (10, "vancomycin", "intravenous", False),
        (20, "meropenem", "intravenous", False),
        (100, "norepinephrine", None, False),
        (700, "levofloxacin", "enteral", True),
        (710, "levofloxacin", "enteral", False),
    ]
    # 480 mcg an hour for 80 kg.
    running = facts("drugs", "intervals", "end_minute - icu, rate::double", "concept like 'nor%'")
    assert running == [(200, 0.1)]
    refused = {"only planned", "an order only as needed", "an order for outside the hospital"}
    assert accounting("MedicationRequest").keys() == refused | {"used as given"}


def test_a_drug_that_cannot_be_named_leaves_sepsis_unknown(standards_store, accounting):
    assert accounting("MedicationAdministration")["refers to a Medication that is missing"] == 1
    query = """select is_septic from marts.label_sepsis
        where source = 'fhir_cases' and stay_id = 'unnamed-1' and definition = 'sepsis3'"""
    assert standards_store.sql(query).item() is None


def test_cultures_with_their_organisms_and_susceptibilities(standards_store, facts):
    columns = "event_minute, specimen, is_positive, known_minute"
    assert rows(standards_store, "marts.cultures", "cultures", columns) == [
        (15, "urine", True, 1500),
        (25, "blood", None, None),
        (45, "blood", True, 3000),
    ]
    tested = "lower(organism), lower(antibiotic), interpretation"
    assert rows(standards_store, "marts.susceptibilities", "cultures", tested) == [
        ("escherichia coli", "ampicillin", "R")
    ]
    assert facts("cultures", "attributes", "value_text", "name = 'icd10'") == ["A419"]


def test_other_types_are_counted_by_name(accounting):
    assert accounting("Immunization") == {"a type of resource that is not read": 1}
