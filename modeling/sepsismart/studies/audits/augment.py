"""Alfakeeh et al.'s protocol: synthetic cases made before the split, and a balanced test set."""

from dataclasses import replace
from functools import partial

import numpy as np
from imblearn.over_sampling import SMOTE
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer

from sepsismart.errors import SepsismartError
from sepsismart.estimators import extras
from sepsismart.estimators.ctgan_sampler import PAPER_GROWTH, CtganSampler
from sepsismart.studies.audits.ladder import Ladder, Rung, Scored, honestly
from sepsismart.studies.columns import values_at
from sepsismart.studies.recipes import FINAL
from sepsismart.studies.splits import Split, patient_folds
from sepsismart.studies.study import Study

_TEST_PARTS = 5


def synthetic_first(study: Study) -> Ladder:
    spec, cohort, seed = study.spec, study.cohort, study.spec.seed
    if cohort.stays != len(cohort):
        raise SepsismartError("This audit needs one row a stay: training_set: train_later_sepsis.")
    names = cohort.chosen(spec.steps.features)
    early, y = cohort.columns(names), cohort.y
    late = _at_the_end(study, names)
    is_test = patient_folds(cohort, _TEST_PARTS, seed) == 0
    cases, controls = np.flatnonzero(y == 1), np.flatnonzero(y == 0)
    kept, random = round(PAPER_GROWTH * len(cases)), np.random.default_rng(seed)
    first, anywhere = controls[:kept], random.permutation(controls)[:kept]

    def scored(
        X: np.ndarray, chosen: np.ndarray, *, before_split: bool = False, everyone: bool = False
    ) -> Scored:
        real = np.append(cases, chosen)
        train = real[~is_test[real]]
        test = np.flatnonzero(is_test) if everyone else real[is_test[real]]
        seen = real if before_split else train
        X = SimpleImputer(keep_empty_features=True).fit(X[seen]).transform(X)
        made = _synthetic(X[seen], y[seen], seed)
        tested = made[: len(made) // _TEST_PARTS * before_split]
        made = made[len(tested) :]
        model = HistGradientBoostingClassifier(random_state=seed)
        model.fit(np.vstack([X[train], made]), np.append(y[train], np.ones(len(made), dtype=int)))
        risk = model.predict_proba(np.vstack([X[test], tested]))[:, 1]
        labels = np.append(y[test], np.ones(len(tested), dtype=int))
        patients = np.append(cohort.patients[test].astype(int), -1 - np.arange(len(tested)))
        return Scored(labels, risk, risk >= 0.5, patients)

    split = Split(0, np.flatnonzero(~is_test), np.flatnonzero(is_test))
    final = replace(study.recipes[FINAL], folds=1)
    rungs = [
        Rung("The paper's protocol", partial(scored, late, first, before_split=True)),
        Rung("Synthetic cases only in training", partial(scored, late, first)),
        Rung("Controls at random, not the first ones", partial(scored, late, anywhere)),
        Rung("Tested at the natural prevalence", partial(scored, late, anywhere, everyone=True)),
        Rung("Values from before onset", partial(scored, early, anywhere, everyone=True)),
        Rung("Our features and main model", partial(honestly, spec, cohort, final, [split])),
    ]
    remarks = [
        "The paper does not say how a stay became one row. The upper rungs take the latest values "
        "at the end of the record, which for a case is after onset. Each rung but the last tests "
        "histogram boosting, on the same fifth of the patients. Only the first scores synthetic "
        "rows."
    ]
    if not extras.has("torch", "ctgan"):
        remarks.append(f"SMOTE stands in for CTGAN in these rungs. {extras.HOW_TO_GET}")
    return Ladder(0.96, rungs, remarks)


def _synthetic(X: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    count = max(0, int((y == 0).sum() - y.sum()))
    if extras.has("torch", "ctgan") or not count:
        return CtganSampler(random_state=seed).sample(X[y == 1], count)
    smote = SMOTE(k_neighbors=min(5, int(y.sum()) - 1), random_state=seed)
    return smote.fit_resample(X, y)[0][len(X) :]


def _at_the_end(study: Study, names: list[str]) -> np.ndarray:
    """The cohort's columns, with those of the hourly mart taken from each stay's last hour."""
    cohort, X = study.cohort, study.cohort.columns(names).copy()
    hourly = [name for name in names if cohort.catalog[name]["mart"] == "features_hourly"]
    if hourly:
        last = study.store.sql(
            "select source, stay_id, max(hour) as hour"
            f" from {study.store.marts.rows('features_hourly')} group by source, stay_id"
        )
        keys = cohort.rows.select("source", "stay_id")
        last = keys.join(last, on=keys.columns, how="left", maintain_order="left")
        X[:, [names.index(name) for name in hourly]] = values_at(
            study.store, last, hourly
        ).to_numpy()
    return X
