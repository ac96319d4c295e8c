"""The marts of the bundled extract, against what the generator planted in it."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from sepsismart.synthetic import HOSPITAL_WITHOUT_CULTURES
from sepsismart.synthetic.bundled import ROOT

HAS_CULTURES = pl.col("hospital") != HOSPITAL_WITHOUT_CULTURES
# CareVue has no administrations, so its antibiotics have a date and no time.
IS_TIMED = {"mimic3": pl.col("is_metavision"), "eicu": HAS_CULTURES}
SOFA = ["sofa", "respiration", "coagulation", "liver", "cardiovascular", "cns", "renal"]


@pytest.fixture(scope="module")
def truth():
    return pl.read_csv(ROOT / "truth.csv", schema_overrides={"stay_id": pl.String})


def beside_truth(store, truth, mart, **which):
    return store.table(mart).filter(**which).join(truth, on="stay_id", suffix="_planted")


@pytest.mark.parametrize("definition", ["sepsis3", "sepsis3_rise"])
@pytest.mark.parametrize("source", ["mimic3", "eicu"])
def test_labels_recover_the_planted_sepsis_to_the_minute(demo_store, truth, source, definition):
    labels = beside_truth(demo_store, truth, "label_sepsis", source=source, definition=definition)
    told = labels.filter(HAS_CULTURES) if source == "eicu" else labels
    assert told["story"].n_unique() == 5
    assert told["is_septic"].to_list() == told["is_septic_planted"].to_list()

    septic = labels.filter("is_septic_planted", IS_TIMED[source])
    assert set(septic["story"]) == {"sepsis_on_admission", "sepsis_in_icu"}
    failure, suspicion = 60 * pl.col("organ_failure_hour"), pl.col("suspicion_minute_planted")
    onset = pl.max_horizontal(failure, suspicion) if definition == "sepsis3" else failure
    # Sepsis-3 takes the baseline as 0, so for chronic disease the failure was there from the start.
    clear = (
        septic.filter(pl.col("baseline_sofa_planted") < 2) if definition == "sepsis3" else septic
    )
    assert clear.select("suspicion_minute", "onset_minute").rows() == (
        clear.select(suspicion, onset.alias("onset")).rows()
    )


def test_a_hospital_without_cultures_has_no_strict_label(demo_store, truth):
    labels = beside_truth(demo_store, truth, "label_sepsis", source="eicu").filter(~HAS_CULTURES)
    strict = labels.filter(definition="sepsis3")
    assert set(strict.select("is_septic", "reason").rows()) == {
        (None, "the hospital records no cultures")
    }
    by_antibiotics = labels.filter(definition="sepsis3_antibiotics")
    assert by_antibiotics["is_septic"].to_list() == by_antibiotics["is_septic_planted"].to_list()


@pytest.mark.parametrize("source", ["mimic3", "eicu"])
def test_deaths_are_the_planted_ones(demo_store, truth, source):
    deaths = beside_truth(demo_store, truth, "label_mortality", source=source)
    assert deaths.height == truth.height and deaths["died_hospital"].any()
    for place in ("died_icu", "died_hospital"):
        assert deaths[place].to_list() == deaths[f"{place}_planted"].to_list()


@pytest.mark.parametrize(
    ("mart", "keys", "columns"),
    [
        ("sofa_hourly", ["hour"], SOFA),
        ("scores_first_day", [], [*SOFA, "qsofa", "sirs", "lods", "oasis"]),
        ("label_sepsis", ["definition"], ["is_septic"]),
    ],
)
def test_the_same_patients_score_the_same_in_both_formats(demo_store, truth, mart, keys, columns):
    mimic3, eicu = (
        beside_truth(demo_store, truth, mart, source=source)
        .filter(HAS_CULTURES if mart == "label_sepsis" else True)
        .select("stay_id", *keys, *columns)
        .sort("stay_id", *keys)
        for source in ("mimic3", "eicu")
    )
    assert mimic3.height >= truth.height
    assert_frame_equal(mimic3, eicu)
