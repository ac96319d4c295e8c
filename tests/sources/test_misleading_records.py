"""Silence is no zero, and a look-alike is not the thing: each case in every format that has it."""

import json

import pytest

from sources import misleading
from sources.misleading import Case
from sources.queries import Source
from sources.raw_files import DAY
from sources.raw_mimic import CareVue

EVERY = ("eicu", "mimic4", "mimic3", "carevue", "events")


@pytest.fixture
def store(misleading_store):
    return misleading_store


@pytest.fixture
def db(store, request):
    if request.param == "carevue":
        return Source(store, "mimic3", CareVue.id_offset)
    return Source(store, request.param)


def told_to(*names):
    return pytest.mark.parametrize("db", names or EVERY, indirect=True)


def first_day(db, stay, columns):
    return db.one("marts.scores_first_day", stay, columns)


def cohorts(db, stay):
    names = ("cohort_sepsis3", "cohort_at_risk", "train_onset", "train_mortality_hospital")
    return [name for name in names if db.rows(f"marts.{name}", stay, "stay_id")]


@told_to()
@pytest.mark.parametrize(
    "stay", [Case.URINE_STOPS, Case.URINE_STOPS_LATER, Case.URINE_LAPSES, Case.URINE_STARTS_LATE]
)
def test_urine_that_goes_uncharted_is_no_kidney_failure(db, stay):
    assert db.rows("marts.sofa_hourly", stay, "hour", "renal > 0") == []
    assert db.rows("marts.features_window", stay, "hour", "sofa_renal > 0") == []
    assert first_day(db, stay, "renal") == (0 if stay == Case.URINE_STOPS_LATER else None)


@told_to()
@pytest.mark.parametrize(
    ("stay", "points"), [(Case.OLIGURIA, 3), (Case.ANURIA, 4), (Case.SHIFT_TOTALS, 3)]
)
def test_charted_oliguria_scores(db, stay, points):
    assert db.rows("marts.sofa_hourly", stay, "distinct renal", "hour >= 24") == [points]
    assert first_day(db, stay, "renal") == points


@told_to()
def test_an_entry_stored_three_times_counts_once(db):
    assert db.hours(Case.REPEATED, "urine_output_sum") == {1: 240}


@told_to("eicu", "carevue", "events")
def test_a_drip_runs_between_its_chartings_and_then_is_unknown(db):
    columns = "vasopressor_last, vasopressor_max, norepinephrine_last"
    assert {db.at(Case.DRIP, hour, columns) for hour in range(1, 14)} == {(1, 1, 0.2)}
    assert {db.at(Case.DRIP, hour, columns) for hour in range(14, 33)} == {(None, None, None)}
    assert db.at(Case.DRIP, 33, columns) == (0, 0, 0)


@told_to("mimic4", "mimic3")
def test_the_flag_goes_off_with_its_drug(db):
    columns = "vasopressor_max, norepinephrine_max, vasopressor_last, norepinephrine_last"
    assert db.at(Case.DRIP, 1, columns) == (1, 0.2, 0, 0)
    assert db.at(Case.DRIP, 2, columns) == (0, 0, 0, 0)


@pytest.mark.parametrize("statistic", ["last", "max"])
def test_the_flag_and_its_doses_agree_in_every_real_hour(real_store, statistic):
    drugs = ("norepinephrine", "epinephrine", "dopamine", "phenylephrine", "vasopressin")
    some_runs = " or ".join(f"{drug}_{statistic} > 0" for drug in drugs)
    counts = real_store.sql(f"""
        select
            count(*) filter (({some_runs}) and vasopressor_{statistic} = 1),
            count(*) filter (({some_runs}) and vasopressor_{statistic} is distinct from 1),
            count(*) filter (not ({some_runs}) and vasopressor_{statistic} = 1
                and other_vasopressor_{statistic} is distinct from 1)
        from marts.features_hourly""").row(0)
    assert counts[0] > 1000
    assert counts[1:] == (0, 0)


@told_to("carevue", "events")
def test_hourly_amounts_show_a_drug_running(db):
    assert db.at(Case.AMOUNTS, 2, "vasopressor_last, dopamine_last") == (1, None)
    assert first_day(db, Case.AMOUNTS, "cardiovascular") == 2


@told_to("carevue")
def test_an_amount_does_not_hide_a_charted_rate(db):
    assert db.at(Case.AMOUNTS_AND_RATES, 3, "dopamine_last") == 10


@told_to("mimic4", "mimic3", "events")
def test_one_injection_is_no_infusion(db):
    for stay in [Case.PUSH, Case.EPIPEN] if db.name == "events" else [Case.PUSH]:
        assert db.hours(stay, "vasopressor_max") == {}
        assert db.rows("marts.sofa_hourly", stay, "hour", "cardiovascular > 0") == []


@told_to("eicu")
def test_a_band_of_doses_in_a_note_earns_its_points_and_gives_no_dose(db):
    for stay, (note, points) in enumerate(misleading.NOTES.items(), misleading.FIRST_NOTE):
        assert first_day(db, stay, "cardiovascular") == points, note
        flag = None if "dobutamine" in note else 1
        assert db.at(stay, 1, "vasopressor_last, norepinephrine_last") == (flag, None), note
        assert db.at(stay, 40, "vasopressor_last, norepinephrine_last") == (None, None), note


@told_to("eicu")
def test_a_tube_in_the_respiratory_care_table_is_ventilation(db):
    assert db.at(Case.AIRWAY, 1, "ventilation_last") == 1


@told_to("eicu")
def test_oxygen_charted_as_litres_or_percent(db):
    assert db.at(Case.LITRES_OR_PERCENT, 1, "fio2_last, oxygen_flow_last") == (60, None)
    assert first_day(db, Case.LITRES_OR_PERCENT, "respiration") == 4
    assert db.at(Case.HIGH_FLOW, 1, "fio2_last, oxygen_flow_last") == (None, 40)


@told_to("eicu")
def test_a_monitors_reading_counts_once_it_is_sustained(db):
    assert db.at(Case.ARTEFACT, 1, "map_min") == 85
    assert first_day(db, Case.ARTEFACT, "cardiovascular") == 0
    assert first_day(db, Case.FIRST_ARTEFACT, "cardiovascular") == 0
    # The fall comes at minute 60, and the reading that confirms it at 65.
    assert db.hours(Case.SUSTAINED, "map_max") == {1: 85, 2: 55}
    assert db.one("marts.sofa_hourly", Case.SUSTAINED, "cardiovascular", "hour = 1") == 1


@told_to()
def test_an_abbreviated_antibiotic_makes_the_pair(db):
    assert db.label(Case.PIP_TAZO, "is_septic") is True


@told_to()
def test_an_unrecognised_intravenous_drug_leaves_the_label_unknown(db):
    reason = "an unrecognised intravenous drug may be an antibiotic"
    assert db.label(Case.UNKNOWN_DRUG, "is_septic, reason") == (None, reason)
    assert db.at(Case.UNKNOWN_DRUG, 20, "antibiotic_last") is None
    # It could have made neither a pair with no culture, nor a course of three days.
    assert db.label(Case.UNKNOWN_DRUG_ALONE, "is_septic") is False
    assert db.label(Case.UNKNOWN_DRUG, "is_septic", "sepsis3_antibiotics") is False
    assert db.label(Case.KNOWN_DRUGS, "is_septic, reason") == (False, "no antibiotic")


@told_to("events")
def test_a_user_can_mark_a_drug_as_an_antibiotic_or_not(db):
    assert db.label(Case.MARKED_ANTIBIOTIC, "is_septic") is True
    assert db.label(Case.MARKED_OTHER, "is_septic") is False


def test_every_named_intravenous_drug_of_the_demos_is_recognised(real_store):
    query = "select name from quality.unrecognised_drugs where name not like 'hicl:%'"
    names = {name.lower().removesuffix(" (ml/hr)") for name in real_store.sql(query)["name"]}
    # None of these tells what was in the bag.
    assert names <= {"(no name)", "ivpb", "bolus", "bbag", "il"}


@told_to("events")
def test_drugs_and_fluids_are_known_by_their_names(db):
    for stay, (name, concept) in enumerate(misleading.NAMES.items(), misleading.FIRST_NAME):
        assert db.core("intervals", stay, "concept") == ([concept] if concept else []), name
        if concept == "crystalloid":
            assert db.hours(stay, "crystalloid_sum") == {1: 500}, name
    unknown = db.store.sql("select name from quality.unrecognised_drugs where source = 'events'")
    assert set(unknown["name"]) & set(misleading.NAMES) == {"Zorblax 1 g in sodium chloride 0.9%"}


def test_an_unreadable_row_is_no_zero(store):
    eicu, events = Source(store, "eicu"), Source(store, "events")
    doses = [eicu.at(Case.UNREADABLE_RATE, hour, "norepinephrine_last") for hour in (9, 10)]
    assert doses == [0, None]
    volumes = [events.at(Case.BAD_UNIT, hour, "crystalloid_sum") for hour in (1, 2, 3, 4)]
    assert volumes == [100, 0, None, 0]


def test_a_build_names_what_would_change_a_label(misleading_folder):
    findings = "\n".join(json.loads((misleading_folder / "findings.json").read_text()))
    assert "Zorblax 1 g" in findings
    assert "lactate lost 5 of its 9 values (56%): unknown unit" in findings


@told_to()
def test_a_reminder_or_an_order_as_needed_is_no_dose(db):
    assert db.label(Case.REMINDER, "is_septic, reason") == (False, "no antibiotic")


@told_to("eicu", "mimic4")
def test_an_order_marked_as_needed_counts_only_when_given(db):
    assert db.label(Case.AS_NEEDED, "is_septic, reason") == (False, "no antibiotic")
    if db.name == "eicu":
        assert db.label(Case.GIVEN_AS_NEEDED, "is_septic, antibiotic_minute") == (True, 250)


@told_to()
def test_no_coma_score_comes_from_parts_that_are_not_known(db):
    for stay in (Case.MOTOR_ALONE, Case.NO_EYES):
        assert db.at(stay, 1, "gcs_last, gcs_motor_last") == (None, 2)
        assert first_day(db, stay, "cns") is None


@told_to("mimic4", "mimic3", "carevue")
def test_a_verbal_score_of_1_stands_where_the_chart_has_an_entry_for_a_tube(db):
    assert db.at(Case.INTUBATED, 1, "gcs_last, gcs_untestable_last") == (10, 0)


@told_to("eicu", "events")
def test_a_verbal_score_of_1_is_untestable_only_with_a_tube(db):
    columns = "gcs_last, gcs_verbal_last, gcs_untestable_last"
    assert db.at(Case.INTUBATED, 1, columns) == (15, None, 1)
    assert first_day(db, Case.INTUBATED, "cns") == 0
    for stay in (Case.MASKED, Case.MUTE):
        assert db.at(stay, 1, columns) == (10, 1, 0)


@told_to()
def test_a_gap_between_two_equal_results_is_no_rise(db):
    assert db.label(Case.GAP_IN_TESTS, "is_septic", "sepsis3") is True
    assert db.label(Case.GAP_IN_TESTS, "is_septic", "sepsis3_rise") is False
    late = "hour > 30 and sofa_change_24h != 0"
    assert db.rows("marts.features_window", Case.GAP_IN_TESTS, "hour", late) == []


@told_to("eicu", "mimic4", "mimic3", "events")
def test_a_screen_is_a_culture_only_by_the_published_rule(db):
    for definition in ("sepsis3", "sepsis3_rise", "sepsis3_first_day", "sepsis3_challenge"):
        assert db.label(Case.SCREEN, "is_septic", definition) is False
    assert db.label(Case.SCREEN, "is_septic", "sepsis3_any_culture") is True
    assert db.core("observations", Case.SCREEN, "concept", "concept like 'culture%'") == []


@told_to("mimic4", "mimic3")
def test_a_negative_result_is_no_growth(db):
    growth = "concept = 'culture_positive'"
    assert db.core("observations", Case.NEGATIVE, "event_minute - icu_minute", growth) == [2]


@told_to("eicu", "mimic4", "mimic3", "events")
def test_a_theatres_total_is_intake_and_no_bolus(db):
    columns = "crystalloid_sum, crystalloid_bolus_sum"
    assert db.at(Case.THEATRE, 1, columns) == (2000, 0)
    if db.name != "eicu":
        assert db.at(Case.BOLUS, 1, columns) == (2000, 2000)


@told_to("mimic3")
def test_an_order_on_three_dates_is_no_course_of_three_days(db):
    assert db.label(Case.THREE_DATES, "is_septic", "sepsis3_antibiotics") is False
    assert db.label(Case.FOUR_DATES, "is_septic", "sepsis3_antibiotics") is True


@told_to("eicu", "mimic3", "events")
def test_a_child_has_no_adult_label(db):
    label = db.label(Case.CHILD, "is_septic, onset_minute, reason")
    assert label == (None, None, "the definition is for adults")


@told_to("mimic3")
def test_an_organ_donors_account_is_a_step_of_the_attrition(db):
    assert cohorts(db, Case.DONOR) == []
    assert "cohort_sepsis3" in cohorts(db, Case.LIVING_DONOR)
    query = (
        "select excluded from marts.cohort_attrition where source = 'mimic3' and description like ?"
    )
    assert db.store.sql(query, ["%organ donor%"])["excluded"].to_list() == [1, 1, 1]


@told_to("eicu", "mimic4", "events")
def test_a_step_down_stay_is_listed_and_in_no_cohort(db):
    assert db.one("marts.stays", Case.STEP_DOWN, "setting") == "step_down"
    assert cohorts(db, Case.STEP_DOWN) == []
    assert db.one("marts.stays", Case.PIP_TAZO, "setting") == "icu"
    assert "cohort_sepsis3" in cohorts(db, Case.PIP_TAZO)


@told_to("mimic4", "mimic3", "events")
def test_an_end_centuries_away_is_moved_to_the_discharge_and_counted(db):
    assert db.core("intervals", Case.FAR_END, "end_minute - icu_minute, status") == [
        (3 * DAY, "repaired")
    ]
    assert db.at(Case.FAR_END, 48, "norepinephrine_last") == 0.2


@told_to("events")
def test_an_impossible_age_or_a_coded_sex_is_counted_as_rejected(db):
    for stay in (Case.AGE_999, Case.AGE_MINUS_1):
        assert db.one("marts.stays", stay, "age_years, sex") == (None, None)
    query = """select reason, facts from quality.row_accounting
        where origin = 'stays' and status = 'rejected' order by reason"""
    assert db.store.sql(query).rows() == [
        ("a sex that is not written as female or male", 2),
        ("above the plausible range", 1),
        ("below the plausible range", 1),
    ]


@told_to("events")
def test_the_shock_index_is_the_latest_pulse_over_the_latest_systolic_pressure(db):
    rows = db.rows("marts.features_window", Case.WORSENING, "hour, shock_index", "hour <= 2")
    assert rows == [(1, 120 / 80), (2, 120 / 150)]


@told_to("events")
def test_the_change_in_sofa_counts_from_the_lowest_of_24_hours(db):
    changes = dict(db.rows("marts.features_window", Case.WORSENING, "hour, sofa_change_24h"))
    # At hour 10, coagulation goes from 1 to 3 and the liver from unmeasured to 2.
    assert [changes[hour] for hour in (9, 10, 32, 33)] == [0, 4, 4, 0]


@told_to("events")
def test_shock_is_a_vasopressor_within_6_hours_of_a_lactate_above_2(db):
    assert db.label(Case.SHOCK, "has_shock, shock_minute") == (True, 600)
    for stay in (Case.LACTATE_OF_2, Case.LACTATE_TOO_EARLY, Case.NO_VASOPRESSOR):
        assert db.label(stay, "is_septic, has_shock") == (True, False)
