"""Rules that place an alarm threshold, given the risks of out-of-fold training rows."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from sklearn.metrics import precision_recall_curve, roc_curve

from sepsismart.estimators.budget import Watch
from sepsismart.estimators.utility import UTILITY, best_threshold, require_hours

# Needs no inner folds: the share of cases that the model was shown, so 0.5 after balancing.
BASE_RATE = "base_rate"
# After a number, the rule of an alarm budget.
BUDGET = "per 100 patient-days"


@dataclass(frozen=True)
class AlarmRule:
    """`choose` gets the cohort's rows, ordered by source, stay and hour, and their risks."""

    description: str
    choose: Callable[[pl.DataFrame, np.ndarray], float]
    # Such a rule gets whole stays, with NaN for the hours that have no risk.
    follows_stays: bool = False


def _youden(rows: pl.DataFrame, risk: np.ndarray) -> float:
    false_rate, true_rate, thresholds = roc_curve(rows["label"].to_numpy(), risk)
    return float(thresholds[1:][(true_rate - false_rate)[1:].argmax()])


def _f1(rows: pl.DataFrame, risk: np.ndarray) -> float:
    precision, recall, thresholds = precision_recall_curve(rows["label"].to_numpy(), risk)
    f1 = precision * recall / np.maximum(precision + recall, 1e-12)
    return float(thresholds[f1[:-1].argmax()])


ALARM_RULES: dict[str, AlarmRule] = {
    "youden": AlarmRule("the highest sum of sensitivity and specificity", _youden),
    "f1": AlarmRule("the highest F1", _f1),
    UTILITY: AlarmRule("the highest utility", best_threshold, follows_stays=True),
}


def budget_of(rule: str | float) -> float | None:
    """The 20 of "20 per 100 patient-days"."""
    match = re.fullmatch(r"(\d+\.?\d*) (alarms? )?per 100 patient[- ]days", str(rule).strip())
    return float(match[1]) if match and float(match[1]) > 0 else None


def alarm_rule(rule: str | float) -> AlarmRule | None:
    """None for a fixed threshold, and for the base rate."""
    if (budget := budget_of(rule)) is None:
        return ALARM_RULES.get(str(rule))
    return AlarmRule(
        f"a budget of at most {budget:g} alarms {BUDGET}",
        lambda rows, risk: Watch(require_hours(rows, "An alarm budget")).threshold(risk, budget),
        follows_stays=True,
    )
