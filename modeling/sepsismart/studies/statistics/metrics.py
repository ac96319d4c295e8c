"""Discrimination, calibration and classification, with intervals from a bootstrap over patients.

A bootstrap sample is a row of weights, so predictions are sorted once and many samples are scored
at a time. That is what makes intervals affordable on a million rows.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from sepsismart.estimators.logistic import fit_logistic, log_odds_of, offset

_CELLS_PER_BATCH = 200_000


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float = float("nan")
    high: float = float("nan")

    @staticmethod
    def of(draws: np.ndarray) -> "Estimate":
        """From one value of `resampled`."""
        values = draws[1:][np.isfinite(draws[1:])]
        bounds = np.quantile(values, [0.025, 0.975]) if 2 * len(values) >= len(draws) else []
        return Estimate(float(draws[0]), *map(float, bounds))

    @staticmethod
    def from_json(fields: dict[str, float | None]) -> "Estimate":
        return Estimate(*np.array([*fields.values()], dtype=float))

    def __format__(self, style: str) -> str:
        style = (style or ".3f").replace(".", "z.")  # No minus sign on a zero.
        if not np.isfinite(self.value):
            return "\N{EN DASH}"
        if not np.isfinite([self.low, self.high]).all():
            return f"{self.value:{style}}"
        return f"{self.value:{style}} ({self.interval(style)})"

    def interval(self, style: str = ".3f") -> str:
        if not np.isfinite([self.low, self.high]).all():
            return "not known"
        separator = " to " if self.low < 0 or "+" in style else "\N{EN DASH}"
        return f"{self.low:{style}}{separator}{self.high:{style}}"


def smaller_class(y: np.ndarray) -> int:
    return int(min(y.sum(), len(y) - y.sum()))


def patients_by_class(y: np.ndarray, patients: np.ndarray) -> tuple[int, int]:
    """How many patients have a row without the outcome, and how many have one with it."""
    return len(np.unique(patients[y == 0])), len(np.unique(patients[y == 1]))


# From weights of shape (samples, rows) to named values of shape (samples,).
Statistic = Callable[[np.ndarray], dict[str, np.ndarray]]


def bootstrap(
    statistic: Statistic, patients: np.ndarray, samples: int, seed: int
) -> dict[str, Estimate]:
    """The statistic with its 95% percentile interval. All of a patient's rows move together."""
    return {n: Estimate.of(d) for n, d in resampled(statistic, patients, samples, seed).items()}


def resampled(
    statistic: Statistic, patients: np.ndarray, samples: int, seed: int
) -> dict[str, np.ndarray]:
    """Each value in the data, then in each sample. The same patients and seed give the same
    samples, so the difference of two models' values is a paired one."""
    with np.errstate(all="ignore"):
        batches = [statistic(np.ones((1, len(patients))))]
        batches += [statistic(weights) for weights in _weights(patients, samples, seed)]
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def _weights(patients: np.ndarray, samples: int, seed: int) -> Iterator[np.ndarray]:
    unique, patient = np.unique(patients, return_inverse=True)
    random, n = np.random.default_rng(seed), len(unique)
    size = max(1, _CELLS_PER_BATCH // len(patients))
    for start in range(0, samples, size):
        draws = random.integers(n, size=(min(size, samples - start), n))
        counts = np.array([np.bincount(draw, minlength=n) for draw in draws], dtype=float)
        yield counts[:, patient]


def discrimination(y: np.ndarray, score: np.ndarray) -> Statistic:
    # Only the cases' scores are steps of either curve, so the controls are counted between them.
    cases, controls = np.flatnonzero(y == 1), np.flatnonzero(y == 0)
    cases, controls = (rows[np.argsort(-score[rows])] for rows in (cases, controls))
    above = np.searchsorted(-score[controls], -score[cases], "left")
    at_or_above = np.searchsorted(-score[controls], -score[cases], "right")
    last_tied_case = np.searchsorted(-score[cases], -score[cases], "right") - 1

    def statistic(weights: np.ndarray) -> dict[str, np.ndarray]:
        case = weights[:, cases]
        false = np.pad(weights[:, controls].cumsum(axis=1), ((0, 0), (1, 0)))
        true = case.cumsum(axis=1)[:, last_tied_case]
        outranked = (false[:, above] + false[:, at_or_above]) / 2
        precision = true / np.maximum(true + false[:, at_or_above], 1e-300)
        return {
            "auroc": 1 - (case * outranked).sum(axis=1) / (case.sum(axis=1) * false[:, -1]),
            "auprc": (case * precision).sum(axis=1) / case.sum(axis=1),
        }

    return statistic


def auroc(y: np.ndarray, score: np.ndarray) -> float:
    """NaN if there is only one class."""
    with np.errstate(all="ignore"):
        return float(discrimination(y, score)(np.ones((1, len(y))))["auroc"][0])


def calibration(y: np.ndarray, risk: np.ndarray) -> Statistic:
    """The slope of the outcome on the log odds, and the intercept with that slope fixed at 1."""
    x = log_odds_of(risk)
    means = np.column_stack([(risk - y) ** 2, risk, y])
    fit = fit_logistic(x, y)
    line = np.full(2, np.nan) if fit is None else fit.params
    slope = _refitter(np.column_stack([np.ones_like(x), x]), y, line)
    intercept = _refitter(np.ones((len(x), 1)), y, np.array([offset(x, y)]), x)

    def statistic(weights: np.ndarray) -> dict[str, np.ndarray]:
        brier, mean_risk, observed = (weights @ means).T / weights.sum(axis=1)
        return {
            "brier": brier,
            "mean_risk": mean_risk,
            "observed_rate": observed,
            "calibration_slope": slope(weights)[:, 1],
            "calibration_intercept": intercept(weights)[:, 0],
        }

    return statistic


def _refitter(
    design: np.ndarray, y: np.ndarray, beta: np.ndarray, fixed: np.ndarray | float = 0
) -> Callable[[np.ndarray], np.ndarray]:
    """Each bootstrap sample takes one Newton step from the logistic fit `beta`.

    A whole fit for each of 500 samples of each model would take longer than the study.
    """
    terms = design.shape[1]
    products = (design[:, :, None] * design[:, None, :]).reshape(len(y), -1)
    p = expit(fixed + design @ beta)
    scores, curvatures = design * (y - p)[:, None], products * (p * (1 - p))[:, None]

    def refit(weights: np.ndarray) -> np.ndarray:
        if not np.isfinite(beta).all():
            return np.full((len(weights), terms), np.nan)
        hessians = (weights @ curvatures).reshape(-1, terms, terms)
        return beta + (np.linalg.pinv(hessians) @ (weights @ scores)[:, :, None])[:, :, 0]

    return refit


def classification(y: np.ndarray, alarm: np.ndarray) -> Statistic:
    case, alarm = y == 1, alarm.astype(bool)
    cells = np.column_stack([case & alarm, case & ~alarm, ~case & alarm, ~case & ~alarm])
    cells = cells.astype(float)
    return lambda weights: confusion_metrics(*(weights @ cells).T)


def confusion_metrics(
    tp: np.ndarray, fn: np.ndarray, fp: np.ndarray, tn: np.ndarray
) -> dict[str, np.ndarray]:
    """Plain names are for the class with the outcome, `_negative` for the other one."""
    total = tp + fn + fp + tn
    result = {"accuracy": (tp + tn) / total}
    for suffix, (hit, miss, false, rest) in {
        "": (tp, fn, fp, tn),
        "_negative": (tn, fp, fn, tp),
    }.items():
        result[f"precision{suffix}"] = hit / (hit + false)
        result[f"recall{suffix}"] = hit / (hit + miss)
        result[f"specificity{suffix}"] = rest / (rest + false)
        result[f"f1{suffix}"] = 2 * hit / (2 * hit + miss + false)
    for name in ("precision", "recall", "specificity", "f1"):
        positive, negative = np.nan_to_num([result[name], result[f"{name}_negative"]])
        result[f"{name}_weighted"] = (positive * (tp + fn) + negative * (tn + fp)) / total
    return result


def all_metrics(y: np.ndarray, score: np.ndarray, risk: np.ndarray, alarm: np.ndarray) -> Statistic:
    parts = [discrimination(y, score), calibration(y, risk), classification(y, alarm)]
    return lambda weights: {name: v for part in parts for name, v in part(weights).items()}


def net_benefit(y: np.ndarray, risk: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """True positives per patient, less false ones at the odds of the threshold (Vickers 2006)."""
    true, false = (
        (y == label).sum() - np.searchsorted(np.sort(risk[y == label]), thresholds)
        for label in (1, 0)
    )
    return (true - false * thresholds / (1 - thresholds)) / len(y)
