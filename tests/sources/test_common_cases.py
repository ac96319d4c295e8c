"""Faults that users of similar tools have met, each told in the format of every database."""

import pytest

from sources.cases import Stay
from sources.raw_files import DAY


def first_day(source, stay, columns):
    return source.one("marts.scores_first_day", stay, columns)


def test_ventilation_gates_only_the_two_highest_respiration_scores(each):
    assert first_day(each, Stay.VENTILATED_250, "respiration") == 2
    assert first_day(each, Stay.VENTILATED_150, "respiration") == 3


def test_first_day_and_hourly_sofa_agree(each):
    assert each.one("marts.sofa_hourly", Stay.VENTILATED_150, "sofa", "hour = 24") == 3
    assert first_day(each, Stay.VENTILATED_150, "sofa") == 3


def test_respiration_is_unmeasured_without_a_blood_gas(each):
    assert first_day(each, Stay.NO_GAS, "respiration, sofa") == (None, 0)


def test_oxygen_without_an_fio2_is_not_room_air(each):
    columns = "pao2_last, oxygen_device_last, oxygen_flow_last, pf_ratio_last"
    assert each.at(Stay.ON_OXYGEN, 1, columns) == (60, 1, 4, None)


def test_the_lowest_plausible_mean_pressure_is_scored(each):
    assert each.at(Stay.PRESSURES, 1, "map_min, map_max") == (65, 90)
    assert first_day(each, Stay.PRESSURES, "cardiovascular") == 1


def test_a_tube_flags_the_coma_score_and_keeps_its_other_parts(each):
    columns = "gcs_last, gcs_untestable_last, gcs_eye_last, gcs_motor_last, gcs_verbal_last"
    assert each.at(Stay.TUBE, 1, columns) == (15, 1, 1, 1, None)


def test_fio2_is_percent_however_it_was_typed(each):
    assert each.hours(Stay.FIO2, "fio2_max") == {1: 40, 2: 40, 3: 40}
    rejected = each.core("observations", Stay.FIO2, "raw_value, reason", "status = 'rejected'")
    assert rejected == [(1000, "above the plausible range")]


def test_a_temperature_in_both_scales_counts_once(each):
    assert each.at(Stay.BOTH_SCALES, 1, "temperature_mean") == 38


def test_an_impossible_height_is_rejected_with_a_reason(each):
    height = each.core("observations", Stay.GIANT, "value, reason", "concept = 'height'")
    assert height == [(None, "above the plausible range")]


def test_doses_convert_to_per_minute_and_per_kilogram(each):
    assert each.at(Stay.DOSES, 1, "vasopressin_max, norepinephrine_max") == (0.04, 0.2)


# A CareVue item fixes its own unit.
@pytest.mark.parametrize("each", ["eicu", "mimic4", "metavision"], indirect=True)
def test_a_pump_rate_or_a_bare_number_is_on_at_an_unknown_dose(each):
    for hour in (7, 13):
        assert each.at(Stay.DOSES, hour, "vasopressor_max, norepinephrine_max") == (1, None)


def test_rows_after_discharge_add_no_hours(each):
    assert each.rows("marts.features_hourly", Stay.AFTER_DISCHARGE, "hour") == [1, 2, 3, 4, 5]


def test_a_death_before_admission_is_excluded(each):
    assert each.one("marts.label_mortality", Stay.DEAD_BEFORE, "died_before_admission")
    assert each.rows("marts.cohort_at_risk", Stay.DEAD_BEFORE, "stay_id") == []


def test_nothing_is_predicted_after_death(each):
    assert each.one("marts.train_onset", Stay.OUTLASTS_DEATH, "max(hour)") == 10


def test_a_death_with_no_time_is_kept_at_discharge(each):
    columns = "died_icu, died_hospital, died_28d, death_minute"
    outcome = each.one("marts.label_mortality", Stay.UNTIMED_DEATH, columns)
    assert outcome == (False, True, True, 3 * DAY)


def test_the_minute_before_admission_is_history(each):
    assert each.at(Stay.MINUTE_BEFORE, 1, "heart_rate_max, heart_rate_last") == (None, 150)


def test_hospital_admission_counts_back_from_icu_admission(each):
    assert each.one("marts.stays", Stay.SEPTIC, "hospital_admission_minute") == -720


def test_a_second_stay_shares_its_encounter_fold_and_facts(each):
    assert each.one("marts.stays", Stay.SECOND, "encounter_id, stay_number") == (
        each.id(Stay.FIRST),
        2,
    )
    first, second = (
        each.one("marts.train_onset", s, "distinct fold") for s in (Stay.FIRST, Stay.SECOND)
    )
    assert first == second
    assert each.at(Stay.SECOND, 1, "creatinine_last") == 2.5
    assert each.hours(Stay.SECOND, "platelets_min") == {2: 40}
    assert each.hours(Stay.FIRST, "platelets_last") == {}


def test_a_culture_an_antibiotic_and_organ_failure_are_sepsis(each):
    assert each.label(Stay.SEPTIC, "is_septic, suspicion_minute, onset_minute") == (True, 100, 600)


def test_an_onset_lies_in_its_own_episodes_window(each):
    for definition in ("sepsis3", "sepsis3_rise"):
        times = each.label(Stay.TWO_EPISODES, "suspicion_minute, onset_minute", definition)
        assert times == (9 * DAY + 100, 9 * DAY + 600)


@pytest.mark.parametrize("each", ["mimic4", "metavision", "carevue"], indirect=True)
def test_emergency_room_labs_join_their_admission_and_outpatient_labs_do_not(each):
    assert each.core("observations", Stay.EMERGENCY_ROOM, "value", "concept = 'creatinine'") == [
        2.5
    ]


def test_a_cancelled_or_sterile_culture_is_not_positive(each):
    growth = "concept = 'culture_positive'"
    assert each.core("observations", Stay.SEPTIC, "count(*)", growth) == [1]
    assert each.core("observations", Stay.STERILE, "count(*)", growth) == [0]


def test_doubled_quotes_are_read_whole(each):
    query = "select code from quality.unmapped_codes where source = ? and code like 'Gauze%'"
    assert each.store.sql(query, [each.name]).item() == 'Gauze 4" x 4", "sterile"'


def test_features_wait_for_the_entry_and_scores_do_not(each):
    assert each.hours(Stay.LATE, "heart_rate_max") == {3: 111, 6: 66}
    assert each.hours(Stay.LATE, "creatinine_max") == {2: 3}
    assert each.hours(Stay.LATE, "urine_output_sum") == {5: 250}
    assert each.one("marts.sofa_hourly", Stay.LATE, "renal", "hour = 1") == 2


def test_crp_in_two_units_is_one_value(each):
    assert list(each.hours(Stay.CRP, "crp_max").values()) == [120, 120]


def test_age(each):
    assert each.one("marts.stays", Stay.VERY_OLD, "age_years") == 90
    assert each.one("marts.stays", Stay.SEPTIC, "round(age_years), sex") == (60, "female")


def test_eye_drops_are_no_antibiotic(each):
    assert each.hours(Stay.EYE_DROPS, "antibiotic_max") == {}


@pytest.mark.parametrize("each", ["eicu", "mimic4"], indirect=True)
def test_a_row_of_an_unknown_stay_is_rejected_and_counted(each):
    query = """select raw_rows from quality.row_accounting where source = ?
        and origin in ('chartevents', 'nursecharting')
        and reason = 'belongs to no known encounter'"""
    assert each.store.sql(query, [each.name]).item() == 1
