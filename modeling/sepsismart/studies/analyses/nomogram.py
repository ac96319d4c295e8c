"""A logistic model's coefficients, its nomogram and its calculator."""

import textwrap
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator
from scipy.special import expit, logit
from sklearn.pipeline import Pipeline

from sepsismart.errors import SepsismartError
from sepsismart.estimators.fitted import inputs_of, learner_of
from sepsismart.estimators.logistic import fit_logistic, variance_inflation
from sepsismart.report.figures import INK, Figure, figure
from sepsismart.report.page import Block, Table
from sepsismart.studies.analyses import wording
from sepsismart.studies.analyses.calculator import calculator, describe_inputs
from sepsismart.studies.results import Analysis, Findings, Results, TooSmall, require_events
from sepsismart.studies.splits import development_rows
from sepsismart.studies.statistics.metrics import Estimate
from sepsismart.studies.study import Study
from sepsismart.studies.training import Training

INTERCEPT = "(intercept)"
MIN_EVENTS = 30
# Half a letter's width on a phone, in points of the top scale.
_LETTER = 1.2


def coefficients(X: np.ndarray, y: np.ndarray, names: list[str]) -> dict[str, Any] | None:
    if (fit := fit_logistic(X, y)) is None:
        return None
    columns = fit.params, fit.bse, fit.pvalues, *fit.conf_int().T, [np.nan, *variance_inflation(X)]
    keys = "coefficient", "standard_error", "p_value", "low", "high", "vif"
    return {
        name: dict(zip(keys, values, strict=True))
        for name, *values in zip([INTERCEPT, *names], *columns, strict=True)
    }


def introduction(results: Results, name: str, rows: int) -> str:
    return (
        f"This is {wording.mention(results.spec, name)}, fitted on all {rows:,} development rows. "
        f"Built the same way from training rows alone, it has a held-out AUROC of "
        f"{results.scores[name]['auroc']}."
    )


def coefficient_table(results: Results, name: str, caption: str, terms: dict[str, Any]) -> Table:
    rows = [
        {
            "Term": term if term == INTERCEPT else results.cohort.label_of(term),
            "Coefficient": wording.number(facts["coefficient"]),
            "Standard error": wording.number(facts["standard_error"]),
            "z": f"{facts['coefficient'] / facts['standard_error']:.2f}",
            "p": wording.p_value(facts["p_value"]),
            "Odds ratio per unit": None
            if term == INTERCEPT
            else f"{Estimate(*np.exp([facts['coefficient'], facts['low'], facts['high']])):.4f}",
            "VIF": facts["vif"],
        }
        for term, facts in terms.items()
    ]
    return Table(name, f"{caption}. Its p-values do not allow for the selection before it.", rows)


class Nomogram(Analysis):
    """`model` names a plain logistic model of the spec; its held-out results are the nomogram's."""

    title = "Nomogram"
    model: str = "nomogram"

    def check(self, study: Study) -> None:
        recipe = self.recipe(study, self.model)
        is_linear = recipe.steps.scale in ("none", "standard", "minmax")
        if (
            recipe.learner != "logistic"
            or recipe.base
            or not is_linear
            or recipe.steps.resample != ["none"]
        ):
            raise SepsismartError(
                f"analyses.nomogram: '{self.model}' must be a logistic model without resampling or "
                "quantile scaling, so that its risks are true risks and its scales straight."
            )

    def in_development(self, training: Training) -> Any:
        recipe, cohort = training.recipes[self.model], training.cohort
        predictor = training.predictor(self.model)
        model: Pipeline = predictor.model
        X, names = model[:3].transform(cohort.X), inputs_of(model, cohort.features)
        # The model is linear, so its values at zero and at each unit vector undo the scaling.
        corners = np.vstack([np.zeros(len(names)), np.eye(len(names))])
        log_odds = learner_of(model).decision_function(model[3:4].transform(corners))
        log_odds = predictor.intercept + predictor.slope * log_odds
        found = {
            "intercept": log_odds[0],
            "inputs": [
                field | {"coefficient": value - log_odds[0]}
                for field, value in zip(
                    describe_inputs(cohort, names, X), log_odds[1:], strict=True
                )
            ],
            "coefficients": coefficients(X, cohort.y, names),
        }
        if recipe.steps.select.consensus and recipe.steps.select.backward:
            ranked = Pipeline([*model.steps[:2], ("select", training.ranking(recipe.steps))])
            names = inputs_of(ranked, cohort.features)
            found["candidates"] = coefficients(ranked.transform(cohort.X), cohort.y, names)
        return found

    def report(self, results: Results, found: Findings) -> list[Block]:
        rows = development_rows(results.cohort, results.spec.split)
        y, patients = results.cohort.y[rows], results.cohort.patients[rows]
        require_events(y, patients, MIN_EVENTS, "coefficients and a nomogram")
        model = results.metrics["nomogram"] = found.development
        if model["coefficients"] is None:
            raise TooSmall("Too small to support a nomogram: its logistic model does not converge.")
        blocks: list[Block] = [
            introduction(results, self.model, len(rows)),
            coefficient_table(
                results, "coefficients", "The nomogram's terms", model["coefficients"]
            ),
        ]
        if model.get("candidates"):
            caption = "All the ranked features in one model, before terms were removed"
            table = coefficient_table(results, "coefficients_all", caption, model["candidates"])
            blocks.append(replace(table, folded=True))
        drawn = _nomogram(model, wording.colour(results, self.model))
        return [*blocks, drawn, calculator(results, "nomogram", self.model, model)]


def _nomogram(model: dict[str, Any], own_colour: str) -> Figure:
    inputs = model["inputs"]
    ends = np.array([np.multiply(field["coefficient"], field["usual"]) for field in inputs])
    per_point = np.ptp(ends, axis=1).max() / 100 or 1
    base = model["intercept"] + ends.min(axis=1).sum()
    most = min(np.ptp(ends, axis=1).sum(), max(logit(0.97) - base, 100 * per_point)) / per_point
    caption = (
        "Read each value's points off the top scale and add them up. The risk stands below the "
        "total. Each scale spans the middle 98% of the development rows."
    )
    with figure("nomogram", caption, height=0.54 * (len(inputs) + 3) + 0.2) as result:
        labels: list[str] = []

        def scale(label: str, at: np.ndarray, texts: list[str], span: Any, colour: str) -> None:
            row = len(labels)
            labels.append(label)
            result.axes.hlines(row, *span, color=colour, linewidth=1.2)
            title = textwrap.shorten(label, 52, placeholder="…")
            result.axes.text(0, row - 0.1, title, va="bottom", fontsize=8, in_layout=False)
            ticks: list[float] = []
            taken = -np.inf
            for tick, text in sorted(zip(at, texts, strict=True)):
                # As far apart as a phone needs them. A short scale's two ends stand side by side.
                x = max(tick, taken + _LETTER * len(text)) if len(at) == 2 else tick
                if x >= taken + _LETTER * len(text):
                    result.axes.text(x, row + 0.16, text, ha="center", va="top", fontsize=8)
                    taken, ticks = x + _LETTER * (len(text) + 1), [*ticks, tick]
            result.axes.vlines(ticks, row, row + 0.1, color=colour, linewidth=1)

        points = np.arange(0, 101, 10)
        scale("Points", points, [f"{p}" for p in points], (0, 100), INK)
        for field, end in zip(inputs, ends, strict=True):
            length = np.ptp(end) / per_point
            values = _ticks(
                field["usual"][0], field["usual"][1], max(1, int(length / 12)), field["is_flag"]
            )
            at = (field["coefficient"] * values - end.min()) / per_point
            texts = ["No", "Yes"] if field["is_flag"] else [*map(wording.number, values)]
            scale(field["label"], at, texts, (0, length), own_colour)
        totals = _ticks(0, most, 10, False)
        scale("Total points", totals * 100 / most, [f"{t:g}" for t in totals], (0, 100), INK)
        risks = np.array([0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95])
        risks = risks[(risks >= expit(base)) & (risks <= expit(base + most * per_point))]
        at = (logit(risks) - base) / per_point * 100 / most
        scale("Risk", at, [f"{risk:.0%}" for risk in risks], (0, 100), INK)
        result.axes.set(xticks=[], yticks=[], xlim=(-5, 105), ylim=(len(labels) - 0.5, -0.5))
        result.axes.tick_params(length=0)
        result.axes.spines[:].set_visible(False)
    return result


def _ticks(low: float, high: float, bins: int, is_flag: bool) -> np.ndarray:
    ticks = np.asarray(MaxNLocator(bins, steps=[1, 2, 5, 10]).tick_values(low, high))
    ticks = ticks[(ticks >= low) & (ticks <= high)]
    return np.array([low, high]) if is_flag or len(ticks) < 2 else ticks
