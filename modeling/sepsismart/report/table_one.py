"""The rows of a Table 1: one characteristic in all rows and in each group, with a test."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import stats

# A summary of fewer values than this comes close to showing them.
MIN_VALUES = 5


def is_flag(values: np.ndarray) -> bool:
    return bool(np.isin(values[~np.isnan(values)], (0, 1)).all())


def chi_square_p(levels: np.ndarray, groups: np.ndarray) -> float | None:
    """In a table of two by two, Fisher's exact test takes over if an expected count is below 5."""
    if len(np.unique(levels)) < 2 or len(np.unique(groups)) < 2:
        return None
    table = stats.contingency.crosstab(groups, levels).count
    test = stats.chi2_contingency(table, correction=False)
    if test.expected_freq.min() < 5 and table.shape == (2, 2):
        return float(stats.fisher_exact(table).pvalue)
    # Cochran's rule. In a sparser table the test is not to be trusted.
    holds = test.expected_freq.min() >= 1 and (test.expected_freq < 5).mean() <= 0.2
    return float(test.pvalue) if holds else None


def rank_p(values: np.ndarray, groups: np.ndarray) -> float | None:
    samples = [values[groups == group] for group in np.unique(groups)]
    if len(samples) < 2 or not np.ptp(values):
        return None
    return float((stats.mannwhitneyu if len(samples) == 2 else stats.kruskal)(*samples).pvalue)


def headings(groups: np.ndarray, names: Sequence[str]) -> list[str]:
    """`groups` has each row's place in `names`."""
    sizes = [len(groups), *(int((groups == at).sum()) for at in range(len(names)))]
    return [f"{name} (n={size:,})" for name, size in zip(["All", *names], sizes, strict=True)]


def characteristic(
    column: np.ndarray, groups: np.ndarray, names: Sequence[str], flag: bool, untested: int = -1
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Its cells in the table, and the numbers behind them. NaN is a missing value.

    The group `untested` is described, but left out of the test.
    """
    known = ~np.isnan(column)
    values, own = column[known].astype(float), groups[known]
    facts = [_facts(values), *(_facts(values[own == at]) for at in range(len(names)))]
    p = (chi_square_p if flag else rank_p)(values[own != untested], own[own != untested])
    summaries = zip(headings(groups, names), (_summary(each, flag) for each in facts), strict=True)
    cells = {"Missing": int((~known).sum()), **dict(summaries), "p": p_value(p)}
    return cells, dict(zip(["All", *names], facts, strict=True)) | {"p_value": p}


def _facts(values: np.ndarray) -> Any:
    if len(values) < MIN_VALUES:
        return None
    quartiles = np.quantile(values, [0.25, 0.5, 0.75])
    return {
        "n": len(values),
        "mean": values.mean(),
        "sd": values.std(ddof=1),
        "quartiles": quartiles,
    }


def _summary(facts: Any, flag: bool) -> str | None:
    if facts is None:
        return None
    if flag:
        return f"{round(facts['mean'] * facts['n']):,} ({facts['mean']:.2%})"
    low, median, high = (number(float(f"{value:.3g}")) for value in facts["quartiles"])
    return f"{number(facts['mean'])} ± {number(facts['sd'])}\n{median} [{low}, {high}]"


def p_value(p: float | None) -> str | None:
    if p is None or np.isnan(p):
        return None
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def number(value: float) -> str:
    """Four significant digits, without an exponent."""
    value = round(float(value), 10) + 0.0  # Neither a rounding error nor a negative zero.
    return np.format_float_positional(value, 4, unique=False, fractional=False, trim="-")
