"""One offline HTML file that gives a nomogram's or a points score's risk."""

from typing import Any

import numpy as np
import polars as pl

from sepsismart.report.page import TEMPLATES, Attachment
from sepsismart.report.table_one import is_flag
from sepsismart.studies.analyses import question, wording
from sepsismart.studies.cohort import Cohort
from sepsismart.studies.labels import plain_unit
from sepsismart.studies.results import Results

AGE = "age_years"
# The marts hold any greater age as this one.
_OLDEST_KEPT, _OLDEST = 90, 120
_COUNTED = ("points", "count", "stays", "level")
# Of the many spellings that the warehouse reads, the units that clinicians use.
_OFFERED = {
    **{unit.lower(): unit for unit in ("mg/dL", "mmol/L", "g/L", "g/dL", "mg/L", "ng/L", "kPa")},
    **{unit.lower(): unit for unit in ("mEq/L", "L/L", "lb", "in", "fraction", "L")},
    **{"umol/l": "µmol/L", "ug/ml": "µg/mL", "/ul": "/µL", "f": "°F"},
}


def describe_inputs(cohort: Cohort, names: list[str], X: np.ndarray) -> list[dict[str, Any]]:
    """Each input's unit, its plausible range, and the `usual` one: the middle 98% of `X`."""
    fields = []
    for name, column in zip(names, X.T, strict=True):
        entry, recorded = cohort.catalog[name], cohort.columns([name])
        flag = is_flag(recorded) and entry["unit"] in ("flag", None)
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
                "description": (entry["description"] or "").replace("_", " "),
                "is_flag": flag,
                "is_whole": entry["unit"] in _COUNTED and not np.nansum(recorded % 1),
                "usual": usual,
                "low": float(guessed[0] if entry["low"] is None else entry["low"]),
                "high": float(guessed[1] if entry["high"] is None else entry["high"]),
            }
        )
    return fields


def calculator(results: Results, kind: str, name: str, model: dict[str, Any]) -> Attachment:
    """`model` has an `intercept` and `inputs`, each with a `coefficient` or `cuts` and `points`."""
    spec = results.spec
    inputs = [_asked(results, field) for field in model["inputs"] if field["name"] != AGE]
    own_age = [field for field in model["inputs"] if field["name"] == AGE]
    if own_age or results.cohort.rows[AGE].count():
        inputs.insert(0, _age(results, *own_age))
    page = TEMPLATES.get_template("calculator.html").render(
        title=f"Risk of {question.outcome(results)}",
        who=question.who(results),
        when=question.when(results),
        model={"intercept": model["intercept"], "unit": model.get("unit"), "inputs": inputs},
        is_synthetic=results.stamp["is_synthetic"],
        about=f"This is {wording.mention(spec, name)} of the study {spec.name}. It has an AUROC of "
        f"{results.scores[name]['auroc']}, by {wording.validation(spec)}, in "
        f"{question.size(results, results.held_out[name].index)}.",
    )
    caption = "this model as a calculator, in one file that works offline and on a phone."
    return Attachment(f"{kind}.html", caption, page, "calculators")


def _asked(results: Results, field: dict[str, Any]) -> dict[str, Any]:
    name = field["name"]
    title, entry = results.cohort.names[name], results.cohort.catalog[name]
    own = {"name": plain_unit(entry["unit"]), "factor": 1, "shift": 0}
    # A registry's "Lactate: max" adds nothing to "Lactate, highest".
    is_repeated = field["description"] == title or (entry.get("source") and entry.get("concept"))
    asked = {"title": title, "units": [own, *_other_units(results, entry)]}
    asked["description"] = "" if is_repeated else field["description"]
    return field | asked | _within_cohort(results, name, field["low"], field["high"])


def _within_cohort(results: Results, name: str, low: float, high: float) -> dict[str, float]:
    if bounds := results.spec.cohort.where.get(name):
        low = low if bounds.min is None else max(low, bounds.min)
        high = high if bounds.max is None else min(high, bounds.max)
    return {"low": low, "high": high}


def _age(results: Results, field: dict[str, Any] | None = None) -> dict[str, Any]:
    """Asked even of a model that does not use it, since it says whom the model is for."""
    ages = results.cohort.columns([AGE]) if field else results.cohort.rows[AGE].to_numpy()
    youngest, young, oldest = np.nanquantile(ages.astype(float), [0, 0.05, 1])
    # A few adolescents in an adult unit do not make it a model for children.
    low = question.ADULT if young >= question.ADULT else float(np.floor(youngest))
    high = question.ADULT if oldest < question.ADULT else _OLDEST
    unused = {"name": AGE, "is_flag": False, "is_whole": False, "coefficient": 0}
    return (field or unused) | {
        "title": "Age",
        "description": "" if field else "Asked only to check that the model applies.",
        "units": [{"name": "years", "factor": 1, "shift": 0}],
        "usual": [
            max(low, float(np.floor(youngest))),
            high if oldest >= _OLDEST_KEPT else float(np.ceil(oldest)),
        ],
        "cap": _OLDEST_KEPT,
        **_within_cohort(results, AGE, low, high),
    }


def _other_units(results: Results, entry: dict[str, Any]) -> list[dict[str, Any]]:
    """By the warehouse's own conversions: value in the model's unit = value * factor + shift."""
    if not entry.get("concept") or not {"seeds.units", "seeds.concepts"} <= {*results.store.tables}:
        return []
    found = results.store.sql(
        "select units.unit, factor, shift from seeds.units join seeds.concepts using (concept)"
        " where concept = ? and concepts.unit = ? and by_weight is null and factor != 1",
        [entry["concept"], entry["unit"]],
    ).filter(pl.col("unit").is_in(list(_OFFERED)))
    # A difference of two temperatures has no zero to shift.
    is_difference = (entry.get("statistic") or "").startswith(("change", "sd"))
    return [
        {"name": _OFFERED[unit], "factor": factor, "shift": 0 if is_difference else shift}
        for unit, factor, shift in found.sort("unit", descending=True).iter_rows()
    ]
