"""Which rows train and which test. No patient is ever on both sides."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from sepsismart.errors import SepsismartError
from sepsismart.estimators.patients import deal_patients
from sepsismart.studies.cohort import Cohort
from sepsismart.studies.overlap import require_apart
from sepsismart.studies.spec import RowChoice, SplitRule, unknown
from sepsismart.studies.statistics.metrics import patients_by_class

MART_FOLDS = 5
MIN_PER_CLASS = 5
# A period with fewer patients of either class cannot be judged. It is often a mistyped date.
MIN_PER_PERIOD = 10
# The usual minimum of each class for a validation whose figures can be relied on.
ENOUGH_EVENTS = 100
LATEST = "latest"


@dataclass
class Split:
    fold: int
    train: np.ndarray
    test: np.ndarray


def make_splits(cohort: Cohort, rule: SplitRule, seed: int) -> list[Split]:
    _require_both_classes(cohort, np.arange(len(cohort)), "The cohort")
    if rule.test:
        is_test = matching_rows(cohort, rule.test)
        splits = [Split(0, development_rows(cohort, rule), np.flatnonzero(is_test))]
        _require_enough_to_test(cohort, is_test, rule.test)
    elif rule.train:
        raise SepsismartError("split.train needs a split.test beside it.")
    else:
        splits = _by_fold(cohort, _fold_numbers(cohort, rule, seed))
    for split in splits:
        require_apart(cohort, split.train, split.test, rule.disjoint)
        _require_both_classes(cohort, split.train, f"The training part of fold {split.fold}")
    return splits


def development_rows(cohort: Cohort, rule: SplitRule) -> np.ndarray:
    """The rows that the saved model learns from: all, except for an external test set."""
    if not rule.test:
        return np.arange(len(cohort))
    rows = _others(cohort, matching_rows(cohort, rule.test))
    rows = rows[matching_rows(cohort, rule.train)[rows]]
    if not len(rows):
        raise SepsismartError(
            f"No row is left to train on once {describe_choice(rule.test)} is held out. "
            "Change split.test, or remove it to cross-validate (--set split.test=null)."
        )
    return rows


def patient_folds(cohort: Cohort, folds: int, seed: int) -> np.ndarray:
    return deal_patients(cohort.patients, cohort.y, folds, seed)


def inner_splits(cohort: Cohort, folds: int, seed: int) -> list[Split]:
    return _by_fold(cohort, patient_folds(cohort, folds, seed))


def _by_fold(cohort: Cohort, folds: np.ndarray) -> list[Split]:
    return [
        Split(int(fold), _others(cohort, folds == fold), np.flatnonzero(folds == fold))
        for fold in np.unique(folds)
    ]


def sample_patients(cohort: Cohort, max_rows: int | None, seed: int) -> np.ndarray:
    """About `max_rows` rows of whole patients, with the cohort's share of cases."""
    if max_rows is None or len(cohort) <= max_rows:
        return np.arange(len(cohort))
    parts = 1000
    share = max(1, round(parts * max_rows / len(cohort)))
    # Stepping through the parts spreads those taken evenly over cases and the rest.
    return np.flatnonzero(patient_folds(cohort, parts, seed) * share % parts < share)


def describe_choice(choice: RowChoice) -> str:
    text = " and ".join(f"{column} {', '.join(values)}" for column, values in choice.items())
    return text.replace(f"period {LATEST}", "the latest period")


def _others(cohort: Cohort, is_test: np.ndarray) -> np.ndarray:
    return np.flatnonzero(~np.isin(cohort.patients, cohort.patients[is_test]))


def _levels(cohort: Cohort, column: str) -> list[str]:
    levels = cohort.rows[column].drop_nulls().unique().to_list()
    return sorted(levels, key=lambda level: (len(level) if level.isdigit() else 0, level))


def matching_rows(cohort: Cohort, choice: RowChoice) -> np.ndarray:
    matches = np.ones(len(cohort), dtype=bool)
    # The period comes last, so that the latest is that of the chosen sources and sites.
    for column, values in sorted(choice.items(), key=lambda item: item[0] == "period"):
        levels = _levels(cohort, column)
        if not levels:
            raise SepsismartError(f"The data has no {column} to split by. Change the spec's split.")
        if column == "period" and LATEST in values:
            values = [*(v for v in values if v != LATEST), *_latest(cohort, matches, levels)]
        for value in set(values) - set(levels):
            raise unknown(column, value, levels, "split")
        matches &= cohort.rows[column].is_in(values).fill_null(False).to_numpy()
    if not matches.any():
        raise SepsismartError(f"split: No row has {describe_choice(choice)}.")
    return matches


def _latest(cohort: Cohort, among: np.ndarray, periods: list[str]) -> list[str]:
    """The latest period, joined by those before it for as long as it is too small to judge."""
    for count in range(1, len(periods)):
        is_latest = cohort.rows["period"].is_in(periods[-count:]).fill_null(False).to_numpy()
        if _fewest(cohort, is_latest & among) >= MIN_PER_PERIOD:
            return periods[-count:]
    raise SepsismartError(
        f"No period can be held out: after the first, {periods[0]}, there are fewer than "
        f"{MIN_PER_PERIOD} patients with the outcome or without it. If the last, {periods[-1]}, "
        "looks wrong, correct its dates. Otherwise cross-validate (--set split.test=null)."
    )


def _fewest(cohort: Cohort, rows: np.ndarray) -> int:
    return min(patients_by_class(cohort.y[rows], cohort.patients[rows]))


def _require_enough_to_test(cohort: Cohort, is_test: np.ndarray, choice: RowChoice) -> None:
    needed = MIN_PER_PERIOD if "period" in choice else MIN_PER_CLASS
    without, with_event = patients_by_class(cohort.y[is_test], cohort.patients[is_test])
    if min(without, with_event) < needed:
        raise SepsismartError(
            f"The test set, {describe_choice(choice)}, is too small to judge: {with_event} "
            f"patients with the outcome and {without} without, where {needed} of each are needed. "
            "Widen split.test, or remove it to cross-validate (--set split.test=null)."
        )


def _fold_numbers(cohort: Cohort, rule: SplitRule, seed: int) -> np.ndarray:
    if rule.by == "patient":
        # With few events the mart's folds differ widely in prevalence. A fold with many cases is
        # then scored by a model that saw few, which drags pooled figures below chance.
        events = min(patients_by_class(cohort.y, cohort.patients))
        if rule.folds == MART_FOLDS and events >= ENOUGH_EVENTS:
            return cohort.rows["fold"].to_numpy()
        return patient_folds(cohort, rule.folds, seed)
    group = pl.struct("source", rule.by) if rule.by == "site" else pl.struct(rule.by)
    groups = cohort.rows.select(group.rank("dense") - 1).to_series().to_numpy().astype(int)
    sizes = np.bincount(groups)
    if len(sizes) < 2:
        raise SepsismartError(
            f"The data has only one {rule.by}, so it cannot be split by it."
            + " Repeat --source to pool it with another hospital's data." * (rule.by == "site")
        )
    # Fewer folds, until none is too small to judge.
    needed = MIN_PER_PERIOD if rule.by == "period" else 1
    for count in range(min(rule.folds, len(sizes)), 1, -1):
        folds = _deal_groups(sizes, count)[groups]
        if all(_fewest(cohort, folds == fold) >= needed for fold in range(count)):
            return folds
    raise SepsismartError(
        f"The data cannot be split by {rule.by}: even with two folds, one has fewer than {needed} "
        "patient(s) with the outcome or without it. Split by patient (--set split.by=patient)."
    )


def _deal_groups(sizes: np.ndarray, folds: int) -> np.ndarray:
    filled, fold_of = np.zeros(folds), np.zeros(len(sizes), dtype=int)
    for largest in np.argsort(-sizes, kind="stable"):
        fold_of[largest] = filled.argmin()
        filled[fold_of[largest]] += sizes[largest]
    return fold_of


def _require_both_classes(cohort: Cohort, rows: np.ndarray, subject: str) -> None:
    without, with_event = patients_by_class(cohort.y[rows], cohort.patients[rows])
    if min(without, with_event) >= MIN_PER_CLASS:
        return
    problem = "only one class" if min(without, with_event) == 0 else "too few events"
    raise SepsismartError(
        f"{subject} has {problem}: {with_event} patients with the outcome and {without} without. "
        f"A model needs at least {MIN_PER_CLASS} of each in every training fold. "
        "Use more data, a wider cohort or another training set. "
        "The table cohort_attrition shows why stays were left out."
    )
