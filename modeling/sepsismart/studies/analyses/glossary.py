"""What the report's models, predictors and terms are."""

from sepsismart.report.page import Block, Section, Table
from sepsismart.studies.analyses import wording
from sepsismart.studies.baselines import BASELINE
from sepsismart.studies.results import Results

_TERMS = {
    "AUPRC": "The area under the precision-recall curve. Guessing gives the outcome's rate.",
    "AUROC": "The chance that a row with the outcome is ranked above a row without it.",
    "Brier": "The mean squared error of the risks. Lower is better.",
    "Calibration intercept": "0 if the risks are right on average, and below 0 if too high.",
    "Calibration slope": "1 if the risks spread as they should, and below 1 if too extreme.",
    "Development rows": "The rows that the saved model learns from.",
    "F1": "The harmonic mean of precision and recall.",
    "Fold": "A part of the patients, who are kept for testing while a model learns from the rest.",
    "Held-out": "Of patients whom the model did not learn from.",
    "Precision": "The share of alarms that have the outcome: the positive predictive value.",
    "Recall": "The share of outcomes that have an alarm: the sensitivity.",
    "Row": "One prediction: one patient at one time.",
    "SHAP": "How far one predictor moved one risk.",
    "Specificity": "The share of rows without the outcome that have no alarm.",
    "VIF": "Variance inflation. Above 5, a predictor largely repeats the others.",
}


def section(results: Results, shown: list[Section]) -> Section:
    cohort, text = results.cohort, str(shown).lower()
    models = [
        {
            "Model": wording.model_name(results.spec, name),
            "Name in the files": name,
            "What it is": f"{wording.capital(_meaning(results, name))}.",
        }
        for name in results.held_out
    ]
    predictors = [
        {"Predictor": cohort.label_of(name), "Column": name}
        | {"Definition": cohort.catalog[name].get("description")}
        for name in cohort.features
    ]
    terms = [{"Term": term, "Meaning": it} for term, it in _TERMS.items() if term.lower() in text]
    blocks: list[Block] = [
        Table("terms", "Terms", terms),
        Table("model_names", "The models", models, folded=len(models) > 12),
        Table("predictors", "Every candidate predictor", predictors, folded=True),
    ]
    return Section("Terms, models and predictors", blocks)


def _meaning(results: Results, name: str) -> str:
    if name in results.recipes:
        return wording.pipeline(results.recipes[name])
    kind = "score" if name.removeprefix(BASELINE) in results.cohort.rising else "value"
    return f"a baseline: this {kind} by itself, turned into a risk on the training rows"
