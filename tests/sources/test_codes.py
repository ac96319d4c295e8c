"""What the publishers' item ids, labels and charted terms become."""

import pytest

from sources import code_cases as cases
from sources.code_cases import Stay


def by_hour(table):
    return [(hour, *fact) for hour, (_, facts) in enumerate(table, 1) for fact in facts]


@pytest.mark.parametrize(
    ("source", "stay", "table"),
    [
        ("metavision", Stay.CHART, cases.MIMIC_CHART + cases.CAREVUE_CHART),
        ("metavision", Stay.LABS, cases.MIMIC_LABS),
        ("metavision", Stay.OUTPUTS, cases.CAREVUE_OUTPUTS),
        ("mimic4", Stay.CHART, cases.MIMIC_CHART),
        ("mimic4", Stay.LABS, cases.MIMIC_LABS + cases.MIMIC4_LABS),
        ("eicu", Stay.DEVICES, cases.NURSE),
        ("eicu", Stay.CHART, cases.RESPIRATORY),
        ("eicu", Stay.NOTES, cases.TREATMENTS),
        ("eicu", Stay.OUTPUTS, cases.EICU_OUTPUTS),
    ],
)
def test_an_observation_is_what_its_label_says(request, source, stay, table):
    columns = "(event_minute - icu_minute) // 60, concept, value::double"
    charted = "value is not null and event_minute > icu_minute"
    # test_concepts.py has the second concepts.
    charted += " and part < 100"
    found = request.getfixturevalue(source).core("observations", stay, columns, charted)
    assert found == by_hour(table)


@pytest.mark.parametrize(
    ("source", "stay", "table"),
    [
        ("metavision", Stay.INPUTS, cases.METAVISION_INPUTS),
        ("metavision", Stay.CAREVUE_INPUTS, cases.CAREVUE_INPUTS),
        ("mimic4", Stay.INPUTS, cases.METAVISION_INPUTS),
        ("eicu", Stay.INPUTS, cases.EICU_INPUTS),
    ],
)
def test_a_fluid_is_what_its_label_says(request, source, stay, table):
    columns = "(start_minute - icu_minute) // 60, concept, volume::double"
    assert request.getfixturevalue(source).core("intervals", stay, columns) == by_hour(table)


@pytest.mark.parametrize("source", ["metavision", "mimic4", "eicu"])
def test_other_standby_or_a_setting_of_zero_is_no_ventilation(request, source):
    source = request.getfixturevalue(source)
    assert source.core("observations", Stay.NO_VENTILATOR, "concept", "concept = 'ventilation'")
    assert source.hours(Stay.NO_VENTILATOR, "ventilation_last") == {}


@pytest.mark.parametrize("source", ["metavision", "mimic4", "eicu"])
def test_vasopressin_under_the_wrong_unit_is_repaired(request, source):
    source = request.getfixturevalue(source)
    rows = source.core("intervals", Stay.VASOPRESSIN, "start_minute, rate::double, status")
    assert [row[1] for row in rows] == [dose for _, dose in cases.VASOPRESSIN]
    assert [row[2] for row in rows] == ["repaired", "kept", "repaired", "kept", "kept"]


def test_carevues_free_text_vasopressin_has_its_rate_in_the_amount(metavision):
    doses = [metavision.at(Stay.STOPPED, hour, "vasopressin_last") for hour in (1, 2)]
    assert doses == [0.04, 0]


def test_a_rate_of_off_stops_the_infusion(eicu):
    hours = range(1, 2 * len(cases.STOPS) + 1)
    doses = [eicu.at(Stay.STOPPED, hour, "norepinephrine_last") for hour in hours]
    assert doses == [0.2, 0] * len(cases.STOPS)


@pytest.mark.parametrize(("stay", "case"), [*enumerate(cases.ADMISSIONS, cases.FIRST_ADMISSION)])
def test_neuroendocrine_cancers_and_the_later_care_units(mimic4, stay, case):
    cancers = mimic4.one("marts.comorbidities", stay, "solid_tumor, metastatic_cancer")
    assert (*cancers, mimic4.one("marts.features_static", stay, "in_surgical_unit")) == case[1]


@pytest.mark.parametrize("source", ["metavision", "mimic4"])
def test_a_tracheostomy_under_an_oxygen_mask_is_off_the_ventilator(request, source):
    source = request.getfixturevalue(source)
    assert [source.at(Stay.DEVICES, hour, "ventilation_last") for hour in (1, 2)] == [1, 0]
