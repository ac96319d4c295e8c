"""The protocols of the three mortality papers. They leak on purpose; no study uses this code."""

from dataclasses import replace
from functools import partial

import numpy as np
from imblearn.combine import SMOTETomek
from sklearn.ensemble import ExtraTreesClassifier

from sepsismart.errors import SepsismartError
from sepsismart.estimators.fitted import inputs_of, pipelines_of
from sepsismart.studies.audits.ladder import Ladder, Rung, Scored, honestly
from sepsismart.studies.cohort import Cohort, with_later_columns
from sepsismart.studies.recipes import FINAL, Recipe
from sepsismart.studies.spec import Spec, Steps
from sepsismart.studies.splits import Split, development_rows, make_splits, patient_folds
from sepsismart.studies.steps import smote
from sepsismart.studies.study import Study
from sepsismart.studies.training import Training

# A registry's names, then those of the timed sources. Each data set has some of them.
STAY_LENGTHS = ["icu_los", "hosp_los", "study_los", "icu_los_days", "hospital_los_days"]
DISCHARGE_CODES = ["elixhauser_hospital", "elixhauser_van_walraven"]
RAHMAN_FIRST_DAY = [
    "age_years",
    "sofa",
    "lods",
    "lactate_min",
    "lactate_mean",
    "bun_min",
    "bun_mean",
    "resp_rate_mean",
    "temperature_max",
    "spo2_mean",
    "urine_output_sum",
]


def _our_rungs(study: Study, paper_title: str) -> list[Rung]:
    run, recipes = partial(honestly, study.spec, study.cohort), study.recipes
    rungs = [Rung("Our main model, on every feature", partial(run, recipes[FINAL]))]
    if study.spec.paper and paper_title:
        rungs.insert(0, Rung(paper_title, partial(run, recipes[study.spec.paper])))
    return rungs


def stacking(study: Study) -> Ladder:
    spec = study.spec
    known = [name for name in RAHMAN_FIRST_DAY if name in study.cohort.features]
    if not known:
        raise SepsismartError(
            "This data has none of the paper's features, so it cannot be audited."
        )
    first_day = study.cohort.keeping(known)
    with_codes = with_later_columns(study.store, first_day, DISCHARGE_CODES)
    paper = with_later_columns(study.store, with_codes, STAY_LENGTHS)
    shuffled = paper.with_labels(np.random.default_rng(spec.seed).permutation(paper.y))
    steps = Steps(impute=spec.steps.impute, scale="minmax", resample=["smote_tomek"])
    trees = Recipe("extra_trees", steps)
    leaky, fresh = partial(_prepared_once, spec, steps), partial(honestly, spec)
    ranked = replace(trees, steps=steps.model_copy(update={"select": spec.steps.select}))
    rungs = [
        Rung("One warm_start Extra Trees object, reused across folds", partial(leaky, paper, True)),
        Rung("The same, on shuffled labels", partial(leaky, shuffled, True), aside=True),
        Rung("A fresh model in each fold", partial(leaky, paper, False)),
        Rung("The same, on shuffled labels", partial(leaky, shuffled, False), aside=True),
        Rung("Imputing and scaling inside each fold", partial(fresh, paper, trees)),
    ]
    for title, before, after in (
        ("No lengths of stay", paper, with_codes),
        ("No discharge codes", with_codes, first_day),
    ):
        if before.features != after.features:
            rungs.append(Rung(title, partial(fresh, after, trees)))
    rungs.append(Rung("Features ranked inside each fold", partial(fresh, study.cohort, ranked)))
    remarks = [
        f"The first rungs use those of the paper's named features that this data has: "
        f"{'; '.join(paper.names.values())}.",
        "With warm_start and an unchanged number of trees, a second fit adds nothing. The forest "
        "of the first fold is then tested on the rows that it was trained on.",
        "The paper credits warm_start, but its code is not public. Where the first rung matches "
        "the published figure, this protocol reproduces the figure; no more is claimed.",
    ]
    title = "The stack, learning from out-of-fold predictions"
    return Ladder(0.99, [*rungs, *_our_rungs(study, title)], remarks)


def _prepared_once(spec: Spec, steps: Steps, cohort: Cohort, reuse_model: bool) -> Scored:
    everyone = Split(0, np.arange(len(cohort)), np.arange(0))
    X, y = Training(cohort, everyone, spec).prepared(steps, is_test=False), cohort.y
    model = ExtraTreesClassifier(warm_start=reuse_model, random_state=spec.seed)
    parts = []
    for split in make_splits(cohort, spec.split, spec.seed):
        minority = int(np.bincount(y[split.train]).min())
        sampler = SMOTETomek(smote=smote(spec.seed, minority), random_state=spec.seed)
        model.fit(*sampler.fit_resample(X[split.train], y[split.train]))
        risk = model.predict_proba(X[split.test])[:, 1]
        parts.append(Scored(y[split.test], risk, risk >= 0.5, cohort.patients[split.test]))
    return Scored.joined(parts)


def subsets(study: Study) -> Ladder:
    spec = study.spec
    paper = with_later_columns(study.store, study.cohort, [*STAY_LENGTHS, "ventilator_days"])
    later = list(paper.names.values())[len(study.cohort.features) :]
    within, hybrid = (
        Recipe("extra_trees", spec.steps.model_copy(update={"resample": [resample]}))
        for resample in ("smote", "subset_smote")
    )
    on_everyone = partial(honestly, spec, paper, hybrid)
    rungs = [
        Rung(
            "Tested within each subset; AUC from yes-or-no predictions",
            lambda: _from_alarms(_within_subsets(spec, paper, within)),
        ),
        Rung("One ensemble, tested on all patients", lambda: _from_alarms(on_everyone())),
        Rung("AUROC from probabilities", on_everyone),
    ]
    if later:
        title = "No lengths of stay or ventilator days"
        rungs.append(Rung(title, partial(honestly, spec, study.cohort, hybrid)))
    remarks = [
        'In every row of the paper, "AUC" equals (sensitivity + specificity) / 2, which is the '
        "AUROC of yes-or-no predictions.",
        "Its headline precision fits testing within each subset, at 39% mortality against 17.7%. "
        "Prevalence moves precision and F1, and leaves the AUC much as it is.",
        f"Predictors known only at discharge, as in the paper: {'; '.join(later) or 'none here'}.",
    ]
    return Ladder(0.9169, [*rungs, *_our_rungs(study, "")], remarks)


def _from_alarms(scored: Scored) -> Scored:
    return replace(scored, score=scored.alarm.astype(float))


def _within_subsets(spec: Spec, cohort: Cohort, recipe: Recipe) -> Scored:
    part = patient_folds(cohort, 3, spec.seed)
    thirds = (cohort.take(np.flatnonzero((cohort.y == 1) | (part == k))) for k in range(3))
    return Scored.joined([honestly(spec, third, recipe) for third in thirds])


def points(study: Study) -> Ladder:
    spec, cohort = study.spec, study.cohort
    recipe = study.recipes[spec.paper or FINAL]
    development = Split(0, development_rows(cohort, spec.split), np.arange(0))
    model, *_ = pipelines_of(Training(cohort, development, spec).fit(recipe).model)
    chosen = cohort.keeping(inputs_of(model, cohort.features))
    complete = chosen.take(np.flatnonzero(~np.isnan(chosen.X).any(axis=1)))
    fixed = replace(recipe, steps=Steps(impute=recipe.steps.impute, scale=recipe.steps.scale))
    rungs, remarks = [], ["This paper's protocol has no leak for the rungs to remove."]
    try:
        make_splits(complete, spec.split, spec.seed)
        rows = development_rows(complete, spec.split)
        apparent = partial(honestly, spec, complete, fixed, [Split(0, rows, rows)])
        rungs += [
            Rung("Complete cases, scored on the derivation rows", apparent),
            Rung("Scored on held-out rows", partial(honestly, spec, complete, fixed)),
        ]
    except SepsismartError:
        remarks.append("Too few rows are complete to follow the paper in leaving out the others.")
    rungs.append(
        Rung("All rows, with missing values imputed", partial(honestly, spec, chosen, fixed))
    )
    title = "Predictors chosen on training rows only" if recipe.steps.select.backward else ""
    remarks.append("The published AUROC, 0.73 to 0.79 by group, is from a private registry.")
    return Ladder(0.79, [*rungs, *_our_rungs(study, title)], remarks)
