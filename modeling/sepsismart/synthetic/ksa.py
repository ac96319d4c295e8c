"""A KSA-style sepsis registry, in which 28-day death follows a known logistic model."""

from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
from numpy.random import Generator

from sepsismart.synthetic.files import claim_folder

# Log odds of death by day 28 per unit of each of the 11 predictors of Lee et al. 2024, in the
# registry's units. The directions are the paper's; the sizes are made up. No other column matters.
PLANTED_EFFECTS = {
    "age": 0.02,
    "cfs": 0.16,
    "malignancy": 0.7,
    "sofa": 0.11,
    "respiratory_infection": 0.55,
    "crrt": 0.7,
    "temperature_c": -0.25,
    "albumin_g_dl": -0.55,
    "inr": 0.35,
    "crp_mg_dl": 0.018,
    "lactate_mmol_l": 0.13,
}
PLANTED_INTERCEPT = 4.8

_SITES = {"respiratory": 0.45, "abdominal": 0.25, "urinary": 0.2, "other": 0.1}


def simulate_ksa(patients: int, seed: int = 0) -> pl.DataFrame:
    """Makes up a registry in which 28-day death follows `PLANTED_EFFECTS`.

    Parameters
    ----------
    patients, seed : int
        As for `simulate`.

    Returns
    -------
    polars.DataFrame
        What `write_ksa` takes: the registry's columns, and then the truth behind them.

    Examples
    --------
    >>> simulate_ksa(10).columns[-2:]
    ['true_risk', 'true_died_28d']
    """
    rng = np.random.default_rng(seed)
    registry = _at_time_zero(patients, rng)
    predictors = registry.with_columns(
        respiratory_infection=pl.col("infection_site") == "respiratory"
    )
    logit = PLANTED_INTERCEPT + sum(
        effect * predictors[name].to_numpy() for name, effect in PLANTED_EFFECTS.items()
    )
    return _follow_up(registry, 1 / (1 + np.exp(-logit)), rng)


def write_ksa(registry: pl.DataFrame, folder: str | Path) -> Path:
    """Write a simulated registry, without its truth, and return the file."""
    claim_folder(folder := Path(folder))
    path = folder / "ksa.csv"
    registry.drop("true_risk", "true_died_28d").cast({pl.Boolean: pl.Int8}).write_csv(path)
    return path


def _at_time_zero(count: int, rng: Generator) -> pl.DataFrame:
    illness = rng.normal(0, 1, count)

    def noisy(mean: float, spread: float, correlation: float = 0) -> np.ndarray:
        own = np.sqrt(1 - correlation**2) * rng.normal(0, 1, count)
        return mean + spread * (correlation * illness + own)

    def whole(values: np.ndarray, low: int, high: int) -> np.ndarray:
        return values.clip(low, high).round().astype(int)

    age = whole(noisy(71, 14), 17, 99)
    malignancy = rng.random(count) < 0.35
    sofa = whole(noisy(6.5, 3, 0.7), 2, 21)
    in_icu = noisy(0, 1, 0.6) > 0.05
    saps3 = whole(38 + 2.6 * sofa + 0.25 * age + noisy(0, 9, 0.3), 20, 140)
    return pl.DataFrame(
        {
            "patient_id": [f"K{number:06}" for number in range(1, count + 1)],
            "hospital": rng.choice(list("ABCDEF"), count),
            "sepsis_date": np.datetime64(date(2019, 9, 1)) + rng.integers(0, 850, count),
            "onset_setting": np.where(rng.random(count) < 0.75, "community", "hospital"),
            "age": age,
            "sex": np.where(rng.random(count) < 0.58, "male", "female"),
            "cfs": whole(noisy(5, 2) + (age - 71) / 20, 1, 9),
            "malignancy": malignancy,
            "charlson": rng.poisson(3.5, count) + 2 * malignancy,
            "infection_site": rng.choice(list(_SITES), count, p=list(_SITES.values())),
            "sofa": sofa,
            "saps3": pl.Series(np.where(in_icu, saps3, np.nan), nan_to_null=True).cast(pl.Int64),
            "icu_admission": in_icu,
            "ventilator": in_icu & (noisy(0, 1, 0.5) > 0.2),
            "crrt": in_icu & (noisy(0, 1, 0.5) > 0.8),
            "steroids": noisy(0, 1, 0.4) > 0.9,
            "temperature_c": noisy(37.3, 1.1, -0.15).round(1),
            "heart_rate": whole(noisy(106, 23, 0.2), 35, 200),
            "resp_rate": whole(noisy(24, 6, 0.2), 8, 55),
            "sbp": whole(noisy(102, 26, -0.3), 45, 220),
            "albumin_g_dl": noisy(3, 0.6, -0.3).clip(1, 5.2).round(1),
            "inr": (0.85 + np.exp(noisy(-0.9, 0.7, 0.35))).round(2),
            "crp_mg_dl": rng.gamma(1.9, 7, count).clip(0.1, 60).round(1),
            "lactate_mmol_l": np.exp(noisy(1.05, 0.65, 0.5)).clip(0.4, 25).round(1),
            "covid19": rng.random(count) < 0.02,
        }
    )


def _follow_up(registry: pl.DataFrame, risk: np.ndarray, rng: Generator) -> pl.DataFrame:
    """Some leave early with their fate unknown. That is at random, so it biases no effect."""
    count = registry.height
    dies = rng.random(count) < risk
    is_lost = rng.random(count) < 0.15
    stays_long = ~dies & ~is_lost & (rng.random(count) < 0.25)
    day = np.select(
        [is_lost, dies, stays_long],
        [rng.integers(2, 8, count), rng.integers(1, 28, count), rng.integers(29, 70, count)],
        default=rng.integers(9, 28, count),
    )
    return registry.with_columns(
        discharge_day=day,
        died=(dies & ~is_lost) | (stays_long & (rng.random(count) < 0.15)),
        antibiotic_days=np.minimum(day, rng.integers(8, 22, count)),
        life_sustaining_treatment=(dies | is_lost) & (rng.random(count) < 0.4),
        true_risk=risk,
        true_died_28d=dies,
    )
