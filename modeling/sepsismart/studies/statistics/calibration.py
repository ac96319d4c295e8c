"""Whether risks mean what they say: deciles, Hosmer-Lemeshow and the calibration belt."""

from dataclasses import dataclass

import numpy as np
from scipy import integrate, optimize, stats
from scipy.special import expit, log_expit, logit

from sepsismart.estimators.logistic import fit_logistic, log_odds_of

_BELT_Q = 0.95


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

    degree, best = 0, None
    for candidate in range(1, 5):
        fit = fit_logistic(design(x, candidate)[:, 1:], y)
        if fit is None or (best is not None and 2 * (fit.llf - best.llf) <= entry):
            break
        degree, best = candidate, fit
    if best is None:
        return None
    statistic = 2 * (best.llf - log_expit(np.where(y == 1, x, -x)).sum())
    lowest, highest = np.quantile(risk, [0.001, 0.999])
    grid = np.linspace(lowest, highest, 120).clip(1e-6, 1 - 1e-6)
    at = design(logit(grid), degree)
    centre, error = at @ best.params, np.sqrt(((at @ best.cov_params()) * at).sum(axis=1))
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
