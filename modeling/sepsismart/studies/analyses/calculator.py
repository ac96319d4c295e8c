"""One offline HTML file that gives a nomogram's or a points score's risk."""

from typing import Any

import numpy as np

from sepsismart.report.page import TEMPLATES, Attachment
from sepsismart.report.table_one import is_flag
from sepsismart.studies.analyses import wording
from sepsismart.studies.cohort import Cohort
from sepsismart.studies.results import Results


def describe_inputs(cohort: Cohort, names: list[str], X: np.ndarray) -> list[dict[str, Any]]:
    """Each input's unit, its plausible range, and the `usual` one: the middle 98% of `X`."""
    fields = []
    for name, column in zip(names, X.T, strict=True):
        entry, flag = cohort.catalog[name], is_flag(cohort.columns([name]))
        usual = (
            [0.0, 1.0] if flag else [float(f"{q:.3g}") for q in np.quantile(column, [0.01, 0.99])]
        )
        # Without a declared range, allow far beyond the data, but catch a slip of units or digits.
        margin = 2 * (usual[1] - usual[0]) or 1
        low = min(usual[0] - margin, column.min())
        guessed = (
            np.floor(max(low, 0) if column.min() >= 0 else low),
            np.ceil(max(usual[1] + margin, column.max())),
        )
        fields.append(
            {
                "name": name,
                "label": cohort.label_of(name),
                "description": entry["description"] or "",
                "is_flag": flag,
                "usual": usual,
                "low": float(guessed[0] if entry["low"] is None else entry["low"]),
                "high": float(guessed[1] if entry["high"] is None else entry["high"]),
            }
        )
    return fields


def calculator(results: Results, kind: str, name: str, model: dict[str, Any]) -> Attachment:
    """`model` has an `intercept` and `inputs`, each with a `coefficient` or `cuts` and `points`."""
    spec = results.spec
    page = TEMPLATES.get_template("calculator.html").render(
        title=f"Risk of {wording.outcome(spec)}",
        model={key: model.get(key) for key in ("intercept", "unit", "inputs")},
        is_synthetic=results.stamp["is_synthetic"],
        about=f"The model '{name}' of the study {spec.name}, fitted on {', '.join(spec.sources)}. "
        f"AUROC {results.scores[name]['auroc']}, by {wording.validation(spec)}. "
        f"Prediction time: {wording.prediction_time(results)}",
    )
    caption = "this model as a calculator, in one file that works offline and on a phone."
    return Attachment(f"{kind}.html", caption, page, "calculators")
