"""The study's methods, under the headings of TRIPOD+AI."""

import numpy as np

from sepsismart.estimators.alarms import ALARM_RULES
from sepsismart.report.page import Section, Table
from sepsismart.studies.analyses import wording
from sepsismart.studies.recipes import FINAL
from sepsismart.studies.results import Results


def section(results: Results) -> Section:
    spec, cohort, recipe, stamp = (
        results.spec,
        results.cohort,
        results.recipes[FINAL],
        results.stamp,
    )
    sites, periods = (cohort.rows[c].drop_nulls().unique().sort() for c in ("site", "period"))
    treatments = sum(bool(cohort.catalog[name]["is_treatment"]) for name in cohort.features)
    sample = cohort.X[:: max(1, len(cohort) // 50_000)]
    rule = ALARM_RULES.get(str(recipe.alarm))
    threshold = f"{rule.description} in inner folds" if rule else f"the rule '{recipe.alarm}'"
    calibration = "logistic recalibration on out-of-fold training rows, without resampling"
    if not spec.final.calibrate:
        calibration = "no recalibration"
    items = {
        "Objective": f"To develop and evaluate a model of {wording.outcome(spec)}.",
        "Follows": spec.reference or "No published protocol.",
        "Data": f"{', '.join(spec.sources)}{' (synthetic)' * stamp['is_synthetic']}: "
        f"{'' if spec.task else 'marts.'}{spec.training_set[0]}, {max(1, len(sites))} site(s)"
        + (f", periods {periods[0]} to {periods[-1]}." if len(periods) else "."),
        "Participants": f"{len(np.unique(cohort.patients)):,} patients; see the cohort flow.",
        "Prediction time": wording.prediction_time(results),
        "Outcome": f"{wording.outcome(spec).capitalize()}, in {cohort.y.sum():,} of "
        f"{len(cohort):,} rows. Rows with an unknown outcome are left out.",
        "Predictors": f"{len(cohort.features):,} that the feature catalog declares known at the "
        f"prediction time. {treatments} of them reflect treatment.",
        "Sample size": f"All eligible rows: {cohort.y.sum() / len(cohort.features):.1f} events "
        "for each candidate predictor.",
        "Missing data": f"{np.isnan(sample).mean():.1%} of values. Imputers learn from training "
        "rows only; boosters without one treat missing as a value of its own.",
        "Model": f"final is {recipe.describe()}.",
        "Class imbalance": "Any resampling touches training rows only; no test row is resampled.",
        "Model output": f"A risk, with {calibration}. "
        f"The saved model alarms from {results.final.threshold:.3f}, by {threshold}.",
        "Evaluation": f"By {wording.validation(spec)}. No patient is on both sides. The intervals "
        "reflect the choice of test patients, not of training patients.",
        "Fairness": "See Subgroups, for sex, age, race and site. No model was adjusted for it."
        if "subgroups" in spec.analyses
        else "Not assessed.",
        "Limitations": "Routine records reflect local practice, and treatment changes outcomes. "
        "The model was not tested in use, and says nothing of causes.",
        "Reproduction": f"study.yml is the whole spec. Seed {spec.seed}; warehouse "
        f"{stamp['warehouse_fingerprint'][:12]}; "
        + ", ".join(f"{name} {version}" for name, version in stamp["versions"].items()),
        "For the authors to add": "Ethical approval, funding, conflicts of interest, protocol, "
        "registration, data sharing, and the involvement of patients and the public.",
    }
    rows = [{"Item": item, "This study": text} for item, text in items.items()]
    return Section("Methods", [Table("tripod", "A summary in the style of TRIPOD+AI", rows)])
