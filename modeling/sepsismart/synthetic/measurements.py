"""What nurses chart and laboratories report, given each patient's true state."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.random import Generator

from sepsismart.synthetic.patients import FIRST_STAY_ID


class _Analyte(NamedTuple):
    """A log-normal value. The two effects are on its logarithm, per unit of their cause."""

    panel: str
    typical: float
    spread: float
    illness: float
    inflammation: float
    decimals: int


_ANALYTES = {
    "heart_rate": _Analyte("vitals", 80, 0.14, 0.09, 0.15, 0),
    "resp_rate": _Analyte("vitals", 17, 0.2, 0.1, 0.2, 0),
    "temperature": _Analyte("rounds", 36.7, 0.012, -0.004, 0.03, 1),
    "ph": _Analyte("gas", 7.41, 0.006, -0.008, 0, 2),
    "paco2": _Analyte("gas", 40, 0.16, 0.03, -0.05, 0),
    "lactate": _Analyte("gas", 1.3, 0.3, 0.75, 0.1, 1),
    "sodium": _Analyte("blood", 139, 0.028, 0, -0.005, 0),
    "potassium": _Analyte("blood", 4.0, 0.12, 0.07, 0, 1),
    "chloride": _Analyte("blood", 104, 0.045, 0.01, 0, 0),
    "bicarbonate": _Analyte("blood", 26, 0.13, -0.2, 0, 0),
    "anion_gap": _Analyte("blood", 11.5, 0.2, 0.25, 0, 0),
    "glucose": _Analyte("blood", 120, 0.27, 0.08, 0.08, 0),
    "bun": _Analyte("blood", 17, 0.45, 0.6, 0, 0),
    "calcium": _Analyte("blood", 8.5, 0.07, -0.04, 0, 1),
    "magnesium": _Analyte("blood", 2.0, 0.13, 0, 0, 1),
    "wbc": _Analyte("blood", 8.5, 0.38, 0.05, 0.45, 1),
    "hemoglobin": _Analyte("blood", 11, 0.17, -0.08, 0, 1),
    "rdw": _Analyte("blood", 14.6, 0.1, 0.1, 0, 1),
    "inr": _Analyte("blood", 1.2, 0.17, 0.25, 0, 1),
    "ptt": _Analyte("blood", 30, 0.2, 0.18, 0, 1),
    "albumin": _Analyte("workup", 3.4, 0.13, -0.2, -0.05, 1),
    "alt": _Analyte("workup", 26, 0.7, 0.5, 0, 0),
    "ast": _Analyte("workup", 32, 0.7, 0.65, 0, 0),
    "crp": _Analyte("workup", 30, 0.6, 0.1, 0.8, 1),
}

# The range of values for each SOFA score from 0 to 4 (Vincent 1996), kept clear of the thresholds
# so that rounding and unit conversion cannot move a score. Pressure stays low on vasopressors.
_BANDS = {
    "respiration": [(480, 412), (388, 312), (290, 210), (190, 110), (94, 60)],
    "coagulation": [(400, 153), (147, 103), (97, 53), (47, 22), (18, 5)],
    "liver": [(0.2, 1.1), (1.3, 1.9), (2.1, 5.8), (6.2, 11.7), (12.3, 25)],
    "cardiovascular": [(104, 71), (69, 62), (68, 56), (78, 58), (74, 50)],
    "cns": [(15, 15), (14.4, 12.6), (12.4, 9.6), (9.4, 5.6), (5.4, 2.6)],
    "renal": [(0.4, 1.1), (1.3, 1.9), (2.1, 3.4), (3.6, 4.9), (5.1, 8.5)],
}
_FIO2_BY_SCORE = np.array([21, 28, 40, 60, 100])
# Eye and verbal responses for a Glasgow total of 3 to 15; the motor response is the rest.
_EYE = np.array([1, 1, 1, 1, 2, 2, 2, 3, 3, 3, 3, 4, 4])
_VERBAL = np.array([1, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5])
# Slips of the kind that real charts hold. The plausible ranges reject every one.
_SLIPS = [("map", -8), ("map", 326), ("heart_rate", 0), ("fio2", 1000), ("height", 2_095_678)]

_DRAWN_IN_LAB = ("gas", "blood", "workup")
CONCEPT = pl.Enum(
    [
        *_ANALYTES,
        *("map", "sbp", "dbp", "spo2", "urine_output", "weight", "height"),
        *("gcs", "gcs_eye", "gcs_verbal", "gcs_motor", "fio2", "peep", "tidal_volume"),
        *("pao2", "platelets", "bilirubin", "creatinine", "hematocrit"),
    ]
)


def chart(stays: pl.DataFrame, hours: pl.DataFrame, rng: Generator) -> pl.DataFrame:
    """Rows of `stay, concept, minute, entered_minute, value`. `gcs_verbal` 0 is a tube."""
    frames = []
    for panel, due in _schedule(hours, rng).items():
        rows = hours.filter(due)
        # Blood is drawn just after the settings that it is read against.
        minute = rows["minute"].to_numpy() + (5 if panel in _DRAWN_IN_LAB else 0)
        entered = minute + _entry_delay(panel, rows.height, rng)
        for concept, values in _panel_values(panel, _Sampler(rows, stays.height, rng)):
            frames.append(_facts(rows["stay"], concept, minute, entered, values))

    first = stays["charting_minute"].to_numpy()
    for concept in ("weight", "height"):
        frames.append(_facts(stays["stay"], concept, first, first, stays[concept].to_numpy()))
    for concept, value in _SLIPS:
        rows = stays.filter(rng.random(stays.height) < 0.04)
        minute = rows["charting_minute"].to_numpy() + 130
        frames.append(_facts(rows["stay"], concept, minute, minute, np.full(rows.height, value)))
    return pl.concat(frames).drop_nulls("value").sort("stay", "minute", "concept")


def _schedule(hours: pl.DataFrame, rng: Generator) -> dict[str, pl.Expr]:
    """When each panel is taken: all on admission and on deterioration, and then by routine."""
    workup, clock = pl.col("is_worked_up"), pl.col("clock_hour")
    by_chance = pl.Series(rng.random(hours.height))
    gas = workup | (pl.col("is_ventilated") & (clock % 8 == 4)) | (by_chance < 0.02)
    rounds = workup | (clock % 4 == 0)
    return {
        "vitals": workup | (by_chance < 0.95),
        "urine": pl.col("hour") % 2 == 0,
        "rounds": rounds,
        "oxygen": gas | (rounds & pl.col("is_ventilated")),
        "gas": gas,
        "blood": workup | (clock == 4) | (by_chance > 0.98),
        "workup": workup,
    }


def _entry_delay(panel: str, count: int, rng: Generator) -> np.ndarray:
    if panel in _DRAWN_IN_LAB:
        return rng.lognormal(np.log(3 if panel == "gas" else 70), 0.4, count).astype(int)
    # As in the MIMIC-III demo: a sixth is entered over an hour late, and an eighth in advance.
    late = rng.lognormal(np.log(25), 1, count).astype(int)
    return np.where(rng.random(count) < 0.12, -rng.integers(1, 10, count), late)


class _Sampler:
    """Draws one value for each of some patient-hours."""

    def __init__(self, rows: pl.DataFrame, stay_count: int, rng: Generator) -> None:
        self.rows, self.stay_count, self.rng = rows, stay_count, rng

    def __getitem__(self, column: str) -> np.ndarray:
        return self.rows[column].to_numpy()

    def noise(self) -> np.ndarray:
        """Standard normal, of which most belongs to the patient and the rest to the moment."""
        personal = self.rng.normal(0, 0.85, self.stay_count)[self["stay"] - FIRST_STAY_ID]
        return personal + self.rng.normal(0, 0.5, self.rows.height)

    def analyte(self, analyte: _Analyte) -> np.ndarray:
        shift = analyte.illness * self["illness"] + analyte.inflammation * self["inflammation"]
        value = analyte.typical * np.exp(shift + analyte.spread * self.noise())
        return value.round(analyte.decimals)

    def scored(self, organ: str) -> np.ndarray:
        """A value that earns exactly the organ's score."""
        fraction, score = np.modf(self[organ])
        best, worst = np.array(_BANDS[organ])[score.astype(int)].T
        position = 1 / (1 + np.exp(0.3 - 1.5 * fraction - self.noise()))
        return best + (worst - best) * position


def _panel_values(panel: str, draw: _Sampler) -> Iterator[tuple[str, np.ndarray]]:
    analytes = {name: draw.analyte(a) for name, a in _ANALYTES.items() if a.panel == panel}
    yield from analytes.items()
    ventilated = draw["is_ventilated"]
    fio2 = _FIO2_BY_SCORE[draw["respiration"].astype(int)]
    match panel:
        case "vitals":
            mean = draw.scored("cardiovascular").round()
            pulse = mean * 0.65 * np.exp(0.15 * draw.noise())
            yield "map", mean
            yield "sbp", (mean + pulse * 2 / 3).round()
            yield "dbp", (mean - pulse / 3).round()
            spo2 = 97.5 - 0.8 * draw["respiration"] + 1.8 * draw.noise()
            yield "spo2", spo2.clip(max=100).round()
        case "urine":
            per_hour = np.interp(draw["renal"], [0, 2.9, 3, 4], [85, 50, 15, 5])
            yield "urine_output", (2 * per_hour * np.exp(0.2 * draw.noise())).round()
        case "rounds":
            total = draw.scored("cns").round().astype(int)
            eye, verbal = _EYE[total - 3], _VERBAL[total - 3]
            yield "gcs_eye", eye
            yield "gcs_motor", total - eye - verbal
            yield "gcs_verbal", np.where(ventilated, 0, verbal)
            yield "gcs", np.where(ventilated, total - verbal + 1, total)
        case "oxygen":
            yield "fio2", fio2
            yield "peep", np.where(ventilated, np.where(fio2 > 50, 10, 5), np.nan)
            yield "tidal_volume", np.where(ventilated, (470 + 50 * draw.noise()).round(-1), np.nan)
        case "gas":
            yield "pao2", (draw.scored("respiration") * fio2 / 100).round()
        case "blood":
            yield "platelets", draw.scored("coagulation").round()
            yield "bilirubin", draw.scored("liver").round(1)
            yield "creatinine", draw.scored("renal").round(1)
            yield "hematocrit", (3 * analytes["hemoglobin"] + draw.noise()).round(1)


def _facts(
    stay: pl.Series, concept: str, minute: np.ndarray, entered: np.ndarray, values: np.ndarray
) -> pl.DataFrame:
    return stay.to_frame().with_columns(
        concept=pl.lit(concept, CONCEPT),
        minute=pl.Series(minute, dtype=pl.Int32),
        entered_minute=pl.Series(entered, dtype=pl.Int32),
        value=pl.Series(values.astype(float), nan_to_null=True),
    )
