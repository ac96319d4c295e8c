"""Whether risks mean what they say: deciles, Hosmer-Lemeshow and the calibration belt."""

from dataclasses import dataclass

import numpy as np
from scipy import integrate, optimize, stats
from scipy.special import expit, log_expit, logit

from sepsismart.estimators.logistic import log_odds_of
from sepsismart.studies.statistics.metrics import logistic_fit, smaller_class

MIN_EVENTS_FOR_SLOPE = 50
_BELT_Q = 0.95


def recalibration(y: np.ndarray, log_odds: np.ndarray) -> tuple[float, float]:
    """Intercept and slope. With few events a fitted slope is mostly noise, so it stays 1."""
    ones = np.ones((len(y), 1))
    if smaller_class(y) >= MIN_EVENTS_FOR_SLOPE:
        intercept, slope = logistic_fit(np.column_stack([ones, log_odds]), y)
        if slope > 0:
            return float(intercept), float(slope)
    return float(np.nan_to_num(logistic_fit(ones, y, log_odds)[0])), 1.0


def risk_groups(
    y: np.ndarray, risk: np.ndarray, groups: int = 10
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows, observed events and expected events by quantile of risk. Ties stay together."""
    cuts = np.quantile(risk, np.linspace(0, 1, groups + 1)[1:-1])
    _, group = np.unique(np.searchsorted(cuts, risk), return_inverse=True)
    return np.bincount(group), np.bincount(group, weights=y), np.bincount(group, weights=risk)


def hosmer_lemeshow(y: np.ndarray, risk: np.ndarray, groups: int = 10) -> tuple[float, float]:
    """The statistic and its p-value. Held-out risks lose no degree of freedom to fitting."""
    rows, observed, expected = risk_groups(y, np.clip(risk, 1e-6, 1 - 1e-6), groups)
    statistic = float(((observed - expected) ** 2 / (expected * (1 - expected / rows))).sum())
    return statistic, float(stats.chi2.sf(statistic, len(rows)))


@dataclass
class Belt:
    risk: np.ndarray
    bounds: dict[float, tuple[np.ndarray, np.ndarray]]
    degree: int
    statistic: float
    p_value: float


def calibration_belt(y: np.ndarray, risk: np.ndarray) -> Belt | None:
    """The GiViTI belt and test for held-out risks (Nattino 2014). None if nothing can be fitted.

    The outcome is regressed on a polynomial in the log odds, whose degree rises while the
    likelihood does. The belt is the Wald form of the coefficients' confidence region.
    """
    x = log_odds_of(risk)
    entry = stats.chi2.ppf(_BELT_Q, 1)

    def design(values: np.ndarray, degree: int) -> np.ndarray:
        return np.vander((values - x.mean()) / (x.std() or 1), degree + 1, increasing=True)

    def likelihood(log_odds: np.ndarray) -> float:
        return float(log_expit(np.where(y == 1, log_odds, -log_odds)).sum())

    degree, best, beta = 0, -np.inf, np.empty(0)
    for candidate in range(1, 5):
        fitted = logistic_fit(design(x, candidate), y)
        if not 2 * ((value := likelihood(design(x, candidate) @ fitted)) - best) > entry:
            break
        degree, best, beta = candidate, value, fitted
    if not degree:
        return None
    statistic = 2 * (best - likelihood(x))
    p = expit(design(x, degree) @ beta)
    covariance = np.linalg.inv((design(x, degree).T * (p * (1 - p))) @ design(x, degree))
    lowest, highest = np.quantile(risk, [0.001, 0.999])
    grid = np.linspace(lowest, highest, 120).clip(1e-6, 1 - 1e-6)
    at = design(logit(grid), degree)
    centre, error = at @ beta, np.sqrt(np.einsum("ij,jk,ik->i", at, covariance, at))
    radii = {level: np.sqrt(_critical_value(level, degree, entry)) for level in (0.8, 0.95)}
    bounds = {k: (expit(centre - r * error), expit(centre + r * error)) for k, r in radii.items()}
    return Belt(grid, bounds, degree, statistic, _belt_p_value(statistic, degree, entry))


def _critical_value(level: float, degree: int, entry: float) -> float:
    return optimize.brentq(lambda t: _belt_p_value(t, degree, entry) - (1 - level), 0, 60)


def _belt_p_value(statistic: float, degree: int, entry: float) -> float:
    """Under the null: a chi-square on 2 df, plus one on 1 df above `entry` for each added term."""
    if degree == 1:
        return float(np.exp(-max(statistic, 0) / 2))
    room = statistic - (degree - 2) * entry
    if room <= entry:
        return 1.0

    def integrand(term: float) -> float:
        density = np.exp(-term / 2) / np.sqrt(2 * np.pi * term)
        return density * _belt_p_value(statistic - term, degree - 1, entry)

    beyond = stats.chi2.sf(room, 1)
    return float(integrate.fixed_quad(np.vectorize(integrand), entry, room, n=24)[0] + beyond) / (
        1 - _BELT_Q
    )
