"""Rules that place an alarm threshold, given the risks of out-of-fold training rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from sklearn.metrics import precision_recall_curve, roc_curve

from sepsismart.estimators.utility import UTILITY, best_threshold

# Needs no inner folds: the share of cases that the model was shown, so 0.5 after balancing.
BASE_RATE = "base_rate"


@dataclass(frozen=True)
class AlarmRule:
    """`choose` gets the cohort's rows, ordered by source, stay and hour, and their risks."""

    description: str
    choose: Callable[[pl.DataFrame, np.ndarray], float]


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
    UTILITY: AlarmRule("the highest utility", best_threshold),
}
