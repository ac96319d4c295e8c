"""Who is admitted, what will befall them, and how it ends."""

import numpy as np
import polars as pl
from numpy.random import Generator

HOUR, DAY = 60, 1440
FIRST_STAY_ID = 200_001
HOSPITALS = {901: 0.35, 902: 0.3, 903: 0.23, 904: 0.12}
ORGANS = ("respiration", "coagulation", "liver", "cardiovascular", "cns", "renal")

STORIES = {
    "sepsis_on_admission": 0.40,
    "sepsis_in_icu": 0.17,
    "infection_only": 0.07,
    "organ_failure_only": 0.20,
    "uncomplicated": 0.16,
}
PREVALENCE = {
    "hypertension": 0.45,
    "diabetes": 0.25,
    "heart_failure": 0.2,
    "copd": 0.15,
    "kidney_disease": 0.12,
    "cancer": 0.1,
    "cirrhosis": 0.05,
}
ICD_CODES = {
    "hypertension": ("401.9", "I10"),
    "diabetes": ("250.00", "E11.9"),
    "heart_failure": ("428.0", "I50.9"),
    "copd": ("491.20", "J44.9"),
    "kidney_disease": ("585.9", "N18.9"),
    "cancer": ("197.0", "C78.00"),
    "cirrhosis": ("571.5", "K74.60"),
    "sepsis": ("995.92", "R65.20"),
    "septic_shock": ("785.52", "R65.21"),
    "pneumonia": ("486", "J18.9"),
    "chest_pain": ("786.50", "R07.9"),
}


def admit(count: int, rng: Generator) -> pl.DataFrame:
    """One row a stay, with everything about it that is decided once."""
    stays = _people(count, rng)
    for step in (_organ_failure, _infection, _outcome):
        stays = step(stays, rng)
    # Someone who died after their first stay is not readmitted: the second is another person's.
    returns = pl.col("is_readmission") & pl.col("death_minute").shift().is_null()
    return stays.with_columns(is_readmission=returns, patient=pl.col("stay") - returns - 190_000)


def diagnose(stays: pl.DataFrame, rng: Generator) -> pl.DataFrame:
    """Discharge diagnoses. As in real coding, one sepsis in five is missed."""
    coded = pl.col("is_septic") & pl.Series(rng.random(stays.height) < 0.8)
    flags = stays.select(
        "stay",
        *PREVALENCE,
        sepsis=coded,
        septic_shock=coded & (pl.col("acute_cardiovascular") >= 3),
        pneumonia=pl.col("suspicion_minute").is_not_null(),
        chest_pain=pl.col("suspicion_minute").is_null(),
    )
    return (
        flags.unpivot(index="stay", variable_name="condition")
        .filter("value")
        .select(
            "stay",
            "condition",
            icd9=pl.col("condition").replace_strict({k: v[0] for k, v in ICD_CODES.items()}),
            icd10=pl.col("condition").replace_strict({k: v[1] for k, v in ICD_CODES.items()}),
        )
        .sort("stay", "condition")
    )


def _people(count: int, rng: Generator) -> pl.DataFrame:
    index = np.arange(count)
    is_readmission = (index % 2 == 1) & (rng.random(count) < 0.12)
    person = index - is_readmission
    is_female = (rng.random(count) < 0.44)[person]
    age = np.clip(rng.normal(65, 16, count), 19, 97).astype(int)[person] + is_readmission
    hospital = rng.choice(list(HOSPITALS), count, p=list(HOSPITALS.values()))
    return pl.DataFrame(
        {
            "stay": FIRST_STAY_ID + index,
            "is_readmission": is_readmission,
            "is_female": is_female,
            "age": age,
            "weight": np.clip(rng.normal(84 - 13 * is_female, 15), 42, 170).round(1),
            "height": rng.normal(176 - 13 * is_female, 7).round()[person],
            "hospital": hospital[person],
            "is_metavision": (rng.random(count) < 0.6)[person],
            "has_arterial_line": rng.random(count) < 0.4,
            "story": rng.choice(list(STORIES), count, p=list(STORIES.values())),
            "admission_day": rng.integers(0, 3650, count)[person] + 366 * is_readmission,
            # Admissions peak in the evening, as they do in real units.
            "admission_clock": rng.normal(18 * HOUR, 6 * HOUR, count).astype(int) % DAY,
            "hospital_admit_minute": -rng.integers(3 * HOUR, 12 * HOUR, count),
            "charting_minute": rng.integers(10, 45, count),
            # Illness that SOFA does not see; lactate, albumin and the pulse do.
            "hidden_illness": rng.normal(0, 1, count),
        }
        | {name: (rng.random(count) < share)[person] for name, share in PREVALENCE.items()}
    )


def _organ_failure(stays: pl.DataFrame, rng: Generator) -> pl.DataFrame:
    """Each organ has a chronic level and an acute rise, both in SOFA points."""
    count, story = stays.height, stays["story"].to_numpy()
    fails = ~np.isin(story, ["infection_only", "uncomplicated"])
    is_late = (story == "sepsis_in_icu") | (
        (story == "organ_failure_only") & (rng.random(count) < 0.3)
    )
    hour = np.where(is_late, 8 + rng.gamma(2, 12, count).astype(int), 1)

    chronic = np.zeros((count, len(ORGANS)))
    chronic[:, ORGANS.index("renal")] = stays["kidney_disease"] * rng.integers(1, 3, count)
    chronic[:, ORGANS.index("liver")] = stays["cirrhosis"]
    # Sepsis-3 takes the baseline as 0, so chronic disease alone would make these stays septic.
    chronic[story == "infection_only"] = 0

    severity = rng.gamma(2.5, 0.4, (count, 1))
    acute = severity * rng.exponential([1.1, 0.6, 0.4, 1.3, 0.8, 0.8], chronic.shape)
    first_organ = rng.choice(len(ORGANS), count, p=[0.3, 0.08, 0.05, 0.25, 0.14, 0.18])
    # Circulatory failure shows as a vasopressor, which scores 3.
    least = np.where(first_organ == ORGANS.index("cardiovascular"), 3.1, 2.1)
    rows = np.arange(count)
    acute[rows, first_organ] = np.maximum(acute[rows, first_organ], least + rng.random(count) / 2)
    acute = np.minimum(acute, 4.6 - chronic) * fails[:, None]

    peak_sofa = np.floor(chronic + acute).sum(axis=1)
    hours_after = 14 + rng.gamma(2, 9 + 1.5 * peak_sofa)
    return stays.with_columns(
        *(pl.Series(f"chronic_{organ}", chronic[:, i]) for i, organ in enumerate(ORGANS)),
        *(pl.Series(f"acute_{organ}", acute[:, i]) for i, organ in enumerate(ORGANS)),
        baseline_sofa=chronic.sum(axis=1).astype(int),
        peak_sofa=peak_sofa,
        organ_failure_hour=pl.when(pl.Series(fails)).then(pl.Series(hour)),
        end_minute=((hour + hours_after) * HOUR).astype(int),
    )


def _infection(stays: pl.DataFrame, rng: Generator) -> pl.DataFrame:
    """An infection gets a culture and antibiotics. Other stays may get one of them, never both."""
    count = stays.height
    is_septic = pl.col("story").str.starts_with("sepsis")
    is_infected = is_septic | (pl.col("story") == "infection_only")
    hour = pl.col("organ_failure_hour").fill_null(1)
    noticed = (
        pl.when(hour == 1)
        .then(pl.Series(rng.integers(5, 2 * HOUR, count)))
        .otherwise(hour * HOUR + pl.Series(rng.integers(-2 * HOUR, 5 * HOUR, count)))
    )
    delay = pl.Series(rng.integers(15, 3 * HOUR, count))
    culture_first = pl.Series(rng.random(count) < 0.85)
    lone = pl.Series(rng.choice(["culture", "antibiotic", "neither"], count, p=[0.3, 0.2, 0.5]))
    return stays.with_columns(
        is_septic=is_septic,
        suspicion_minute=pl.when(is_infected).then(noticed),
        culture_minute=pl.when(is_infected | (lone == "culture")).then(
            noticed + delay * ~culture_first
        ),
        antibiotic_minute=pl.when(is_infected | (lone == "antibiotic")).then(
            noticed + delay * culture_first
        ),
        # Some infections are silent, and some sterile illness looks like one.
        inflammation=pl.when(is_infected)
        .then(pl.Series(rng.gamma(4, 0.25, count)))
        .otherwise(pl.Series(rng.exponential(0.3, count))),
    )


def _outcome(stays: pl.DataFrame, rng: Generator) -> pl.DataFrame:
    """Death is a draw from a logistic risk, so no model can beat that risk's own AUROC."""
    count = stays.height
    logit = stays.select(
        -2.0
        + 0.28 * (pl.col("peak_sofa") - 5)
        + 0.04 * (pl.col("age") - 65)
        + 0.85 * pl.col("hidden_illness")
        + 0.8 * pl.col("cancer")
        + 0.3 * pl.col("is_septic")
    ).to_series()
    risk = 1 / (1 + np.exp(-logit.to_numpy()))
    dies = rng.random(count) < risk
    place = np.where(dies, rng.choice(["icu", "ward", "home"], count, p=[0.55, 0.27, 0.18]), "")
    end = stays["end_minute"].to_numpy()
    discharge = np.where(place == "icu", end, end + rng.integers(3 * DAY, 9 * DAY, count))
    death = discharge + (place == "home") * rng.integers(2 * DAY, 12 * DAY, count)
    return stays.with_columns(
        death_risk=risk,
        died_icu=place == "icu",
        died_hospital=np.isin(place, ["icu", "ward"]),
        discharge_minute=discharge,
        death_minute=pl.when(pl.Series(dies)).then(pl.Series(death)),
    )
