from sources.cases import Stay
from sources.raw_files import DAY


def attributes(eicu, stay, columns, where):
    return eicu.core("attributes", stay, columns, where)


def test_every_column_of_the_monitor_tables_reaches_its_concept(eicu):
    expected = {
        "heart_rate_mean": 110,
        "temperature_max": 38.5,
        "spo2_min": 91,
        "resp_rate_max": 28,
        "cvp_max": 9,
        "etco2_max": 33,
        "sbp_min": 95,
        "dbp_min": 45,
        "map_min": 62,
    }
    assert eicu.at(Stay.MONITOR, 1, ", ".join(expected)) == tuple(expected.values())
    assert eicu.at(Stay.MONITOR, 2, "sbp_min, dbp_min, map_min") == (130, 70, 90)


def test_a_monitor_row_is_counted_once_however_many_values_it_holds(eicu):
    query = """select status, raw_rows, facts from quality.row_accounting
        where origin = 'vitalperiodic' order by status"""
    assert eicu.store.sql(query).rows() == [("kept", 2, 10), ("unmapped", 1, 0)]


def test_volumes_count_and_running_totals_do_not(eicu):
    columns = "urine_output_sum, crystalloid_sum, fluid_in_sum, net_balance_sum"
    assert eicu.at(Stay.FLOWSHEET, 1, columns) == (150, 500, 520, 520 - 180)
    assert eicu.hours(Stay.FLOWSHEET, "vasopressor_max") == {}


def test_a_rate_that_is_no_number_is_rejected_and_a_zero_is_off(eicu):
    rejected = eicu.core("intervals", Stay.DOSES, "reason", "status = 'rejected'")
    assert rejected == ["text that is no number or known term"]
    assert eicu.at(Stay.DOSES, 25, "vasopressor_max, norepinephrine_max") == (0, 0)


def test_a_hospital_without_cultures_has_no_strict_label(eicu):
    is_septic, reason = eicu.label(Stay.NO_CULTURES, "is_septic, reason")
    assert is_septic is None
    assert "cultures" in reason
    assert eicu.label(Stay.NO_CULTURES, "is_septic", "sepsis3_antibiotics") is True


def test_a_hospital_without_infusions_is_not_free_of_vasopressors(eicu):
    assert eicu.at(Stay.NO_INFUSIONS, 5, "vasopressor_max, norepinephrine_max") == (None, None)
    assert eicu.label(Stay.NO_INFUSIONS, "is_septic, has_shock") == (True, None)


def test_coverage_is_shown_by_hospital(eicu):
    query = """select site, feed from clinical.site_feeds where source = 'eicu'
        and feed in ('cultures', 'infusions') and not is_recorded order by site"""
    assert eicu.store.sql(query).rows() == [("2", "cultures"), ("3", "infusions")]


def test_an_unnamed_order_is_known_by_its_code_or_class(eicu):
    orders = eicu.core("intervals", Stay.UNNAMED, "start_minute - icu_minute, concept")
    assert orders == [(10, "antibiotic"), (20, "antibiotic")]


def test_a_cancelled_order_is_no_treatment(eicu):
    assert eicu.core("intervals", Stay.CANCELLED, "reason") == ["a cancelled order"]


def test_an_order_with_no_stop_is_one_dose_known_when_ordered(eicu):
    assert eicu.hours(Stay.NO_STOP, "antibiotic_max") == {3: 1}


def test_growth_is_never_a_feature(eicu):
    assert eicu.hours(Stay.SEPTIC, "culture_positive_max") == {}


def test_both_apache_rows_are_baselines_and_minus_one_is_missing(eicu):
    assert eicu.rows("marts.baselines", Stay.APACHE, "score, value", "score like 'apache%'") == [
        ("apache_iv", 70),
        ("apache_iv_hospital_risk", 0.25),
        ("apache_iva", 70),
    ]


def test_one_field_of_diagnoses_splits_into_both_code_systems(eicu):
    columns = "name, value_text, known_minute - icu_minute"
    assert attributes(eicu, Stay.HISTORY, columns, "name like 'icd%'") == [
        ("icd10", "A419", 300),
        ("icd10", "E872", 300),
        ("icd9", "0389", 300),
        ("icd9", "E9802", 300),
        ("icd9", "V08", 300),
    ]
    assert eicu.label(Stay.HISTORY, "is_septic", "coded") is True


def test_history_and_urgency_are_known_when_entered(eicu):
    columns = "value_text, known_minute - icu_minute"
    assert attributes(eicu, Stay.HISTORY, columns, "name in ('history', 'admission_urgency')") == [
        ("cirrhosis", 45),
        ("elective", 15),
        ("liver_disease", 45),
        ("severe_liver_disease", 45),
    ]


def test_a_coma_score_that_could_not_be_taken_is_flagged(eicu):
    assert eicu.at(Stay.SEDATED, 1, "gcs_untestable_max") == 1
    assert eicu.at(Stay.SEDATED, 2, "gcs_last") == 9


def test_a_death_in_the_unit_is_a_death_in_hospital(eicu):
    columns = "died_icu, died_hospital, death_minute"
    assert eicu.one("marts.label_mortality", Stay.UNIT_DEATH, columns) == (True, True, 2 * DAY)


def test_nobody_is_followed_past_discharge(eicu):
    outcome = eicu.one("marts.label_mortality", Stay.SEPTIC, "died_hospital, died_28d")
    assert outcome == (False, None)


def test_laboratory_units_and_signs(eicu):
    columns = "crp_last, ionized_calcium_last, base_excess_last, troponin_i_last"
    assert eicu.at(Stay.LAB_UNITS, 1, columns) == (114.8, 1.1, -6, 0.02)


def test_notes_give_coma_score_ventilation_and_dialysis(eicu):
    assert eicu.at(Stay.NOTES, 1, "gcs_last, ventilation_last, rrt_last") == (12, 1, 0)
    assert eicu.at(Stay.NOTES, 2, "ventilation_last, rrt_last") == (0, 1)
