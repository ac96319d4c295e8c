"""A stay is negative only if no row that we had to leave out could have made it positive."""

import pytest

from sources import doubtful
from sources.doubtful import Case
from sources.queries import Source

UNREADABLE = "the row of an antibiotic or a culture could not be read"
EVERY = ("eicu", "mimic4", "mimic3", "events")


@pytest.fixture
def db(misleading_store, request):
    return Source(misleading_store, getattr(request, "param", "events"))


@pytest.mark.parametrize("db", ["mimic4", "mimic3", "events"], indirect=True)
def test_an_antibiotic_or_a_culture_with_no_usable_time_leaves_the_label_unknown(db):
    drugs = (Case.DRUG_UNTIMED, Case.DRUG_IN_1900, Case.DRUG_ENDS_IN_1900)
    for stay in (*drugs, Case.CULTURE_UNTIMED, Case.CULTURE_IN_1900):
        assert db.label(stay, "is_septic, reason") == (None, UNREADABLE), stay.name
    assert db.label(Case.DRUG_CANCELLED, "is_septic, reason") == (False, "no antibiotic")


def test_a_dose_that_cannot_be_read_leaves_the_label_unknown(db):
    for stay in (Case.DOSE_BACKWARDS, Case.DOSE_UNREADABLE):
        assert db.label(stay, "is_septic, reason") == (None, UNREADABLE), stay.name
    assert db.label(Case.CULTURE_UNTIMED_ALONE, "is_septic") is False


@pytest.mark.parametrize("db", EVERY, indirect=True)
def test_an_organ_whose_every_result_is_lost_is_not_sound(db):
    reason = "the results for an organ could not be read"
    assert db.label(Case.ORGAN_UNREADABLE, "is_septic, reason") == (None, reason)
    assert db.label(Case.ORGAN_READ_ONCE, "is_septic") is False


@pytest.mark.parametrize("db", ["eicu"], indirect=True)
def test_what_only_a_note_tells_of_leaves_the_label_unknown(db):
    reason = "only a note tells of the antibiotic or the culture"
    for stay in (Case.NOTED_DRUG, Case.NOTED_CULTURE):
        assert db.label(stay, "is_septic, reason") == (None, reason), stay.name
    for stay in (Case.NOTED_PROPHYLAXIS, Case.NOTED_AND_ORDERED):
        assert db.label(stay, "is_septic") is False, stay.name


@pytest.mark.parametrize("db", ["mimic4"], indirect=True)
def test_an_order_as_needed_counts_from_its_dose_in_emar(db):
    assert db.label(Case.GIVEN_AS_NEEDED, "is_septic, antibiotic_minute") == (True, 250)
    assert db.label(Case.NOT_GIVEN, "is_septic, reason") == (False, "no antibiotic")


def test_a_dose_among_the_observations_counts(db):
    assert db.label(Case.OBSERVED_DOSE, "is_septic, antibiotic_minute") == (True, 250)


def test_a_salt_a_carrier_or_a_remark_does_not_hide_a_drug(db):
    stays = enumerate(doubtful.DRUGS, doubtful.FIRST_DRUG)
    assert {drug: db.label(stay, "is_septic") for stay, drug in stays} == doubtful.DRUGS


def test_a_fluid_has_its_volume_or_an_unknown_one(db):
    stays = enumerate(doubtful.FLUIDS, doubtful.FIRST_FLUID)
    assert {name: db.at(stay, 2, "crystalloid_sum") for stay, name in stays} == doubtful.FLUIDS


@pytest.mark.parametrize("db", EVERY, indirect=True)
def test_oliguria_scores_when_a_shift_runs_late_and_never_from_a_lone_total(db):
    assert db.one("marts.scores_first_day", Case.LATE_SHIFTS, "renal") == 3
    assert db.rows("marts.sofa_hourly", Case.DAILY_TOTALS, "hour", "renal is not null") == []


def test_a_wrong_date_or_one_injection_is_no_circulatory_failure(db):
    for stay, points in [(Case.DRIP_IN_1900, None), (Case.INJECTION, None), (Case.BAG, 3)]:
        assert db.one("marts.scores_first_day", stay, "cardiovascular") == points, stay.name
    assert [db.at(Case.DRIP_BACKWARDS, hour, "norepinephrine_last") for hour in (1, 2)] == [0, None]


def test_a_death_centuries_away_is_no_survival(db):
    columns = "died_hospital, died_28d, death_minute"
    assert db.one("marts.label_mortality", Case.DEATH_IN_2205, columns) == (True, None, None)


def test_a_stay_takes_the_age_and_sex_of_its_admission(db):
    assert db.one("marts.stays", Case.ADULT_ADMITTED, "age_years, sex") == (44, "male")
    assert db.rows("marts.cohort_sepsis3", Case.ADULT_ADMITTED, "is_septic") == [True]
    assert db.label(Case.CHILD_ADMITTED, "is_septic") is None


def test_a_setting_is_read_however_it_is_spelled(db):
    for stay, (cells, setting) in enumerate(doubtful.SETTINGS, doubtful.FIRST_SETTING):
        assert db.one("marts.stays", stay, "setting") == setting, cells


def test_only_a_dead_donors_account_leaves_the_cohort(db):
    stays = enumerate(doubtful.IS_DONOR_ACCOUNT, doubtful.FIRST_DONOR)
    has_left = {text: not db.rows("marts.cohort_sepsis3", stay, "stay_id") for stay, text in stays}
    assert has_left == doubtful.IS_DONOR_ACCOUNT


def test_results_in_words_are_read(db):
    growth = db.core("observations", Case.RESULTS, "event_minute, value::double")
    assert growth == [(0, 1), (1, 1), (2, 0), (3, 0)]
    assert db.at(Case.UNTESTABLE, 1, "gcs_last, gcs_untestable_last") == (15, 1)
