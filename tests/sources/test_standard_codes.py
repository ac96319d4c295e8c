"""LOINC, MDC, RxNorm, ATC, OMOP and UCUM need no mapping."""

import re

import pytest

from sepsismart.ingest.words import seed
from sources.queries import Source
from sources.standard_cases import DRUGS, RESULTS, Stay

CODES = seed("codes/standard_codes.csv")


@pytest.fixture
def hospital(misleading_store):
    return Source(misleading_store, "events")


def test_a_result_is_read_by_its_code_and_unit(hospital):
    found = hospital.core("observations", Stay.RESULTS, "event_minute, concept, value::double")
    assert found == [
        (minute, concept, value and pytest.approx(value, rel=0.002))
        for minute, (*_, concept, value) in enumerate(RESULTS)
    ]


def test_a_drug_is_read_by_its_code_unless_its_name_says_more(hospital):
    where = "class in ('antibiotic', 'vasopressor', 'crystalloid')"
    found = hospital.rows("marts.treatments", Stay.DRUGS, "start_minute // 60, ingredient", where)
    assert dict(found) == {hour: row[-1] for hour, row in enumerate(DRUGS) if row[-1]}
    doses = hospital.rows("marts.treatments", Stay.DRUGS, "dose", "class = 'vasopressor'")
    assert doses == [0.1, 0.1]


def test_a_coded_drug_that_is_none_of_ours_casts_no_doubt(hospital):
    assert hospital.core("unread_intervals", Stay.DRUGS, "name") == []


def test_every_measurement_has_a_loinc_code_if_we_found_one():
    coded = {row["concept"] for row in CODES if row["code"].startswith("LOINC/")}
    measured = {row["concept"] for row in seed("concepts.csv") if row["kind"] == "measurement"}
    scales = {"rass", "riker_sas", "avpu", "frailty", "ecog"}
    assert measured - coded == scales | {"pf_ratio_ventilated"}


def test_every_code_has_its_systems_form():
    forms = r"LOINC/\d{3,6}-\d|MDC/\d{5,6}|(RxNorm|OMOP)/\d+|ATC/[A-V]\d\d([A-Z]{2}\d\d)?"
    assert [row["code"] for row in CODES if not re.fullmatch(forms, row["code"])] == []


def test_every_loinc_code_has_its_check_digit():
    """LOINC's mod 10 is Luhn's: double every second digit from the right, and add the digits."""
    codes = [row["code"][6:] for row in CODES if row["code"].startswith("LOINC/")]
    assert len(codes) > 400
    for code in codes:
        digits = [int(digit) for digit in reversed(code.replace("-", ""))]
        total = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
        assert total % 10 == 0, code
