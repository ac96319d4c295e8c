"""Logistic regression as clinical papers use it, on statsmodels."""

import warnings
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from scipy import stats
from scipy.optimize import brentq
from scipy.special import expit, logit

MIN_EVENTS_FOR_SLOPE = 50
POWERS = (-2, -1, -0.5, 0, 0.5, 1, 2, 3)


def log_odds_of(risk: np.ndarray) -> np.ndarray:
    """Finite even for a risk of 0 or 1."""
    return logit(np.clip(np.asarray(risk, dtype=float), 1e-6, 1 - 1e-6))


def fit_logistic(X: np.ndarray, y: np.ndarray) -> Any | None:
    """A statsmodels result, intercept first. None if the data does not determine it."""
    from statsmodels.discrete.discrete_model import Logit

    if not (np.ptp(X, axis=0).all() and y.any() and not y.all()):
        return None
    with warnings.catch_warnings(action="ignore"):
        try:
            design = np.column_stack([np.ones(len(y)), X.astype(float)])
            result = Logit(y, design, check_rank=False).fit(disp=False)
            is_sound = result.mle_retvals["converged"] and np.isfinite(result.bse).all()
        except np.linalg.LinAlgError:
            return None
    return result if is_sound else None


def variance_inflation(X: np.ndarray) -> np.ndarray:
    correlation = np.atleast_2d(np.corrcoef(X.astype(float), rowvar=False))
    # The ridge turns exact collinearity into a huge factor instead of an error.
    return np.diag(np.linalg.inv(correlation + 1e-10 * np.eye(len(correlation))))


def offset(score: np.ndarray, y: np.ndarray, weight: np.ndarray | None = None) -> float:
    """What to add to log odds so that their mean risk is the observed rate. NaN for one class.

    This is a logistic fit of the intercept alone. Newton's method, as statsmodels has it, runs away
    where the risks are near 0 or 1, and a bracket cannot.
    """
    if y.all() or not y.any():
        return float("nan")
    return float(
        brentq(lambda shift: np.average(expit(score + shift) - y, weights=weight), -60, 60)
    )


def recalibration(y: np.ndarray, log_odds: np.ndarray) -> tuple[float, float]:
    """Intercept and slope. With few events a fitted slope is mostly noise, so it stays 1."""
    if min(y.sum(), len(y) - y.sum()) >= MIN_EVENTS_FOR_SLOPE:
        fit = fit_logistic(log_odds, y)
        if fit is not None and fit.params[1] > 0:
            return float(fit.params[0]), float(fit.params[1])
    return offset(log_odds, y), 1.0


@dataclass
class Linearity:
    powers: tuple[float, ...]
    deviance_gain: float
    p_value: float


def fractional_polynomial_check(X: np.ndarray, y: np.ndarray, column: int) -> Linearity | None:
    """The best second-degree fractional polynomial against a line, on 3 df (Royston 1994)."""
    x = X[:, column].astype(float)
    if x.min() <= 0:
        x = x - x.min() + max(np.diff(np.unique(x)).min(), np.ptp(x) / 100)
    x /= np.median(x)
    others = np.delete(X, column, axis=1)
    likelihoods = {}
    for first, second in combinations_with_replacement(POWERS, 2):
        terms = [x**power if power else np.log(x) for power in (first, second)]
        if first == second:
            terms[1] = terms[0] * np.log(x)
        if (fit := fit_logistic(np.column_stack([others, *terms]), y)) is not None:
            likelihoods[first, second] = fit.llf
    if (linear := fit_logistic(X, y)) is None or not likelihoods:
        return None
    powers = max(likelihoods, key=lambda pair: likelihoods[pair])
    gain = 2 * (likelihoods[powers] - linear.llf)
    return Linearity(powers, gain, float(stats.chi2.sf(gain, 3)))
