"""The made-up files have the headers of release 3.1; the real demo has those of 2.2."""

from sources.cases import Stay
from sources.raw_files import DAY


def test_a_gas_counts_from_when_it_is_known_to_be_arterial(mimic4):
    assert mimic4.hours(Stay.VENOUS, "pao2_min") == {4: 90}


def test_a_culture_with_no_admission_id_pairs(mimic4):
    assert mimic4.label(Stay.EMERGENCY_ROOM, "is_septic, suspicion_minute") == (True, -200)


def test_a_draw_is_known_at_once_and_its_growth_when_stored(mimic4):
    assert mimic4.hours(Stay.SEPTIC, "blood_culture_max") == {2: 1}
    assert mimic4.hours(Stay.SEPTIC, "culture_positive_max") == {26: 1}


def test_a_culture_with_only_a_date_is_known_at_midnight(mimic4):
    assert mimic4.hours(Stay.DATED_CULTURE, "culture_max") == {16: 1}


def test_deaths_after_discharge_count_and_survivors_are_followed(mimic4):
    columns = "died_hospital, died_28d, died_30d"
    assert mimic4.one("marts.label_mortality", Stay.DIED_AT_HOME, columns) == (False, False, True)
    assert mimic4.one("marts.label_mortality", Stay.SEPTIC, columns) == (False, False, False)


def test_a_result_below_its_limit_is_read_from_the_comment(mimic4):
    assert mimic4.at(Stay.COMMENT, 1, "creatinine_last") == 0.2


def test_codes_keep_their_icd_version_and_are_never_known_early(mimic4):
    codes = mimic4.core(
        "attributes", Stay.CODES, "name, value_text, known_minute", "name like 'icd%'"
    )
    assert codes == [("icd10", "A419", None), ("icd9_procedure", "9671", None)]


def test_the_period_undoes_the_date_shift(mimic4):
    # Admitted two years after an anchor year that stands for 2020 to 2022.
    assert mimic4.one("marts.stays", Stay.SEPTIC, "period") == "2023"


def test_later_cultures_and_repeat_doses_begin_no_new_suspicion(mimic4):
    where = "definition = 'sepsis3'"
    table = "clinical.suspected_infections join marts.stays on timeline_key = stay_key"
    assert mimic4.rows(table, Stay.SCREENED, "suspicion_minute", where) == [-2 * DAY]
