"""Logistic regression as clinical papers use it, on statsmodels."""

import warnings
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from scipy import stats
from scipy.special import logit

POWERS = (-2, -1, -0.5, 0, 0.5, 1, 2, 3)


def log_odds_of(risk: np.ndarray) -> np.ndarray:
    """Finite even for a risk of 0 or 1."""
    return logit(np.clip(np.asarray(risk, dtype=float), 1e-6, 1 - 1e-6))


def fit_logistic(X: np.ndarray, y: np.ndarray) -> Any | None:
    """A statsmodels result, intercept first. None for collinear columns or separated classes."""
    from statsmodels.discrete.discrete_model import Logit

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


@dataclass
class Selection:
    """`removed` maps a column to why it left, in the order of leaving."""

    kept: list[int]
    univariable_p: np.ndarray
    removed: dict[int, str]


def backward_selection(
    X: np.ndarray, y: np.ndarray, enter: float = 0.1, stay: float = 0.05, max_vif: float = 5
) -> Selection:
    """Screen by univariable p; drop collinear terms; then drop the least significant in turn."""
    fits = [fit_logistic(x, y) if np.ptp(x) else None for x in X.T]
    p_values = np.array([1.0 if fit is None else fit.pvalues[1] for fit in fits])
    # p-values underflow in large cohorts, so strength is compared by z.
    strength = np.array([0.0 if fit is None else abs(fit.tvalues[1]) for fit in fits])
    kept = np.flatnonzero(p_values < enter).tolist() or [int(strength.argmax())]
    removed = {i: f"univariable p of {enter:g} or more" for i in range(X.shape[1]) if i not in kept}
    while len(kept) > 1:
        inflation = variance_inflation(X[:, kept])
        if inflation.max() > max_vif:
            worst = np.array(kept)[inflation > max(max_vif, inflation.max() / 2)]
            leaving, reason = int(worst[strength[worst].argmin()]), f"VIF above {max_vif:g}"
        elif (fit := fit_logistic(X[:, kept], y)) is None:
            leaving, reason = kept[strength[kept].argmin()], "too few events to fit it"
        elif fit.pvalues[1:].max() >= stay:
            leaving = kept[fit.pvalues[1:].argmax()]
            reason = f"adjusted p of {stay:g} or more"
        else:
            break
        kept.remove(leaving)
        removed[leaving] = reason
    return Selection(kept, p_values, removed)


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
