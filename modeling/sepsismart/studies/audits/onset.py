"""Chen et al.'s protocol: hours just before onset, against patients who never became septic."""

from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from sepsismart.errors import SepsismartError
from sepsismart.estimators.hourly.sampling import Hours
from sepsismart.estimators.hourly.windows import OTHERS_PER_HOUR, WINDOW_HOURS, Windows, flat
from sepsismart.estimators.utility import hours_from_onset, require_hours, stay_numbers
from sepsismart.studies.audits.ladder import Ladder, Rung, Scored, honestly
from sepsismart.studies.cohort import Cohort
from sepsismart.studies.learners import paper_lightgbm
from sepsismart.studies.paper_transfer import INPUTS, PaperTransfer, risks
from sepsismart.studies.recipes import FINAL
from sepsismart.studies.study import Study

_TARGET_CASES, _TARGET_CONTROLS = 144, 309
_UNSTATED = (
    "The paper's main text does not say whether one patient's windows could be on both sides of "
    "the split. The first two rungs show both ways."
)


def case_control_hours(cohort: Cohort, seed: int) -> Hours:
    """The five hours before each onset, and five hours in a row of each stay without sepsis."""
    rows = require_hours(cohort.rows, "This audit")
    if "label_5h" not in rows.columns:
        raise SepsismartError("This audit needs the column label_5h, which train_onset has.")
    t, hours = hours_from_onset(rows), Hours.of(rows)
    hours.y = rows["label_5h"].to_numpy()
    quiet = np.flatnonzero(np.isnan(t))
    _, first, count = np.unique(stay_numbers(rows)[quiet], return_index=True, return_counts=True)
    start = first + np.random.default_rng(seed).integers((count - WINDOW_HOURS).clip(0) + 1)
    chosen = np.minimum(start[:, None] + np.arange(WINDOW_HOURS), (first + count - 1)[:, None])
    is_chosen = hours.y == 1
    is_chosen[quiet[chosen.ravel()]] = True
    return hours.where(is_chosen)


def _risk(models: dict[str, Any], windows: Windows, cohort: Cohort, test: Hours) -> np.ndarray:
    """The mean of the models' risks."""
    found = [
        risks(models, batch) for batch in windows.batches(cohort.values, cohort.rows, test.index)
    ]
    return np.concatenate([np.mean([part[name] for name in models], axis=0) for part in found])


def near_onset(study: Study) -> Ladder:
    spec, cohort, seed = study.spec, study.cohort, study.spec.seed
    split = study.splits[0]
    picked, every = case_control_hours(cohort, seed), Hours.of(cohort.rows)
    windows = Windows.fitted(
        cohort.values[split.train[::20]], cohort.features, cohort.chosen(INPUTS)
    )
    is_test = np.isin(picked.index, split.test)
    shuffled = np.random.default_rng(seed).permutation(is_test)

    def scored(train: Hours, test: Hours) -> Scored:
        X = flat(windows.at(cohort.values, cohort.rows, train.index))
        model = paper_lightgbm(seed, 1).fit(X, train.y)
        risk = _risk({"lightgbm": model}, windows, cohort, test)
        return Scored(test.y, risk, risk >= train.y.mean(), test.patients)

    all_test = every.where(split.test)
    all_train = every.where(split.train).thinned(OTHERS_PER_HOUR, seed)
    steps = {
        "Hours before onset against never-septic stays": (~shuffled, picked.where(shuffled)),
        "No patient on both sides": (~is_test, picked.where(is_test)),
        "Tested on every hour": (~is_test, all_test),
    }
    rungs = [Rung(title, partial(scored, picked.where(a), b)) for title, (a, b) in steps.items()]
    rungs.append(Rung("Trained on hours of every kind", partial(scored, all_train, all_test)))
    final = replace(study.recipes[FINAL], folds=1)
    rungs.append(Rung("Our features and main model", partial(honestly, spec, cohort, final)))
    return Ladder(0.98, rungs, ["Every rung but the last is the paper's LightGBM.", _UNSTATED])


def small_target(study: Study) -> Ladder:
    cohort, seed = study.cohort, study.spec.seed
    split = study.splits[0]
    picked, every = case_control_hours(cohort, seed), Hours.of(cohort.rows)
    in_target, random = np.isin(picked.index, split.test), np.random.default_rng(seed)
    target = picked.where(in_target)
    cases = np.unique(target.patients[target.y == 1])
    controls = np.setdiff1d(target.patients, cases)
    if min(len(cases), len(controls)) < 10:
        raise SepsismartError("The audit needs 10 target patients with sepsis and 10 without.")
    # At most half of each kind, so that others are left to test on.
    sample = [
        random.permutation(group)[: min(count, len(group) // 2)]
        for group, count in ((cases, _TARGET_CASES), (controls, _TARGET_CONTROLS))
    ]
    small = target.where(np.isin(target.patients, np.concatenate(sample)))
    unseen = every.where(split.test)
    unseen = unseen.where(~np.isin(unseen.patients, small.patients))

    @cache
    def source() -> PaperTransfer:
        taught = picked.where(np.isin(picked.index, split.train))
        return PaperTransfer(cohort, taught, seed, 1)

    def scored(train: Hours | None, test: Hours) -> Scored:
        windows, models = source().windows, source().models
        if train is not None:
            windows, methods = source().on_target(cohort, train, from_scratch=False)
            models = methods["transferred"]
        risk = _risk(models, windows, cohort, test)
        return Scored(test.y, risk, risk >= 0.5, test.patients)

    def crossed(folds: np.ndarray) -> Scored:
        parts = [scored(small.where(folds != k), small.where(folds == k)) for k in range(5)]
        return Scored.joined(parts)

    by_patient = small.folds(5, seed)
    others = target.where(~np.isin(target.patients, small.patients))
    rungs = [
        Rung(
            "A small target, hours before onset", partial(crossed, random.permutation(by_patient))
        ),
        Rung("No patient on both sides", partial(crossed, by_patient)),
        Rung("Tested on the target's other patients", partial(scored, small, others)),
        Rung("The source's models, not transferred", partial(scored, None, unseen), aside=True),
        Rung("Tested on every hour", partial(scored, small, unseen)),
    ]
    remark = (
        f"The sample has {len(sample[0])} patients with sepsis and {len(sample[1])} without. "
        "The model is the mean of the transferred LightGBM and MLP, or LightGBM alone without the "
        "deep extra. The target is the first fold's test hospitals."
    )
    return Ladder(0.94, rungs, [remark, _UNSTATED])
