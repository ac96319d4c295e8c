"""The generator on its own: what it plants, and what it writes."""

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from sklearn.metrics import roc_auc_score

from sepsismart.errors import SepsismartError
from sepsismart.synthetic import (
    PLANTED_EFFECTS,
    simulate,
    simulate_ksa,
    write_eicu,
    write_mimic3,
    write_sources,
)


@pytest.fixture(scope="module")
def cohort():
    return simulate(3000, seed=5)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def test_the_seed_decides_every_byte(tmp_path):
    for name, seed in [("first", 3), ("again", 3), ("other", 4)]:
        write_sources(tmp_path / name, stays=20, registry_patients=20, seed=seed)
    assert contents(tmp_path / "first") == contents(tmp_path / "again")
    assert contents(tmp_path / "first") != contents(tmp_path / "other")


@pytest.mark.parametrize("seed", range(4))
def test_one_stay_is_enough_and_every_folder_says_it_is_synthetic(tmp_path, seed):
    write_sources(tmp_path, stays=1, registry_patients=1, seed=seed)
    assert {path.parent.name for path in tmp_path.glob("*/SYNTHETIC.txt")} == {
        "mimic3",
        "eicu",
        "ksa",
    }
    assert pl.read_csv(tmp_path / "mimic3" / "ICUSTAYS.csv").height == 1


def test_real_files_are_never_overwritten(tmp_path):
    (tmp_path / "PATIENTS.csv").write_text("precious")
    with pytest.raises(SepsismartError, match="did not write"):
        write_mimic3(simulate(2), tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_death_is_predictable_only_as_far_as_in_real_cohorts(cohort):
    septic = cohort.truth.filter("is_septic")
    died = septic["death_minute"].is_not_null()
    assert 0.15 < died.mean() < 0.3
    assert 0.76 < roc_auc_score(died, septic["death_risk"]) < 0.87


def test_nobody_is_readmitted_after_death(cohort):
    earlier = cohort.stays.filter(pl.col("stay") < pl.col("stay").max().over("patient"))
    assert earlier.height > 50
    assert earlier["death_minute"].null_count() == earlier.height


def test_entry_times_are_late_or_early_as_often_as_in_the_mimic_demo(cohort):
    pulses = cohort.measurements.filter(pl.col("concept") == "heart_rate")
    delay = pulses["entered_minute"] - pulses["minute"]
    assert (delay > 60).mean() == pytest.approx(0.17, abs=0.02)
    assert (delay < 0).mean() == pytest.approx(0.12, abs=0.02)


def test_a_faster_monitor_repeats_each_reading_within_its_hour(tmp_path):
    readings = {}
    for minutes in (60, 5):
        write_eicu(simulate(3), tmp_path / str(minutes), monitor_minutes=minutes)
        table = pl.read_csv(tmp_path / str(minutes) / "vitalPeriodic.csv")
        hour = (pl.col("observationoffset") / 60).ceil()
        readings[minutes] = table.select("patientunitstayid", hour, "heartrate")
    assert readings[5].height == 12 * readings[60].height
    assert set(readings[5].rows()) == set(readings[60].rows())


def test_logistic_regression_recovers_the_registrys_planted_effects():
    registry = simulate_ksa(40_000, seed=1).with_columns(
        respiratory_infection=pl.col("infection_site") == "respiratory"
    )
    effects = PLANTED_EFFECTS | {"heart_rate": 0, "ventilator": 0}
    predictors = sm.add_constant(registry.select(list(effects)).to_numpy().astype(float))
    fit = sm.Logit(registry["true_died_28d"].to_numpy(), predictors).fit(disp=False)
    errors = (fit.params[1:] - list(effects.values())) / fit.bse[1:]
    assert np.abs(errors).max() < 3.5
    assert 0.74 < roc_auc_score(registry["true_died_28d"], registry["true_risk"]) < 0.82
