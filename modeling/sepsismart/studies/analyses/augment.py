"""The report's sections for Alfakeeh et al.: stay lengths, correlations, balancing and a sweep."""

from dataclasses import replace
from itertools import product
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from sepsismart.report.figures import BLUE, GREY, RED, figure
from sepsismart.report.page import Block, Table
from sepsismart.studies.cohort import Cohort
from sepsismart.studies.recipes import Recipe
from sepsismart.studies.results import Analysis, Findings, HeldOut, Results, require_events
from sepsismart.studies.spec import Spec, Texts, unknown
from sepsismart.studies.splits import inner_splits
from sepsismart.studies.statistics.metrics import Estimate, auroc, discrimination
from sepsismart.studies.training import Training, label_correlations


class StayLengths(Analysis):
    title: ClassVar[str] = "Lengths of stay"
    precedes_results: ClassVar[bool] = True

    def report(self, results: Results, found: Findings) -> list[Block]:
        cohort = results.cohort
        hours = cohort.rows["icu_hours"].to_numpy().clip(0, 240)
        caption = "Length of the ICU record, by outcome. No model sees it."
        with figure("stay_lengths", caption, height=2.8) as result:
            for label, name, colour in ((0, "No sepsis", BLUE), (1, "Sepsis", RED)):
                own = hours[(cohort.y == label) & ~np.isnan(hours)]
                look = {"histtype": "step", "color": colour, "label": name}
                weights = np.full(len(own), 100 / max(len(own), 1))
                result.axes.hist(own, np.arange(0, 247, 6), weights=weights, **look)
            result.axes.set(xlabel="Hours (last bar: 240 or more)", ylabel="Stays, %")
            result.axes.legend()
        return [result]


class Correlations(Analysis):
    """The `top` features of the shared steps, by their correlation with the label."""

    title: ClassVar[str] = "Correlation with the outcome"
    precedes_results: ClassVar[bool] = True
    top: int = Field(default=15, ge=1, le=60)

    def in_fold(self, training: Training, test: Cohort, position: int) -> Any:
        preparation = training.prepare(training.spec.steps)
        values = label_correlations(preparation.transform(training.cohort.X), training.cohort.y)
        names = [training.cohort.features[i] for i in preparation.inputs]
        return dict(zip(names, values, strict=True))

    def report(self, results: Results, found: Findings) -> list[Block]:
        names = {name for fold in found.folds for name in fold}
        means = {n: float(np.mean([f[n] for f in found.folds if n in f])) for n in sorted(names)}
        results.metrics["correlations"] = means
        ranked = sorted(means, key=lambda name: -abs(means[name]))
        top = ranked[: self.top]
        caption = "Pearson's r in the training rows, as a mean over the folds."
        with figure("correlations", caption, height=0.7 + 0.2 * len(top)) as result:
            colours = [RED if means[name] > 0 else BLUE for name in top]
            result.axes.barh(top, [means[name] for name in top], color=colours)
            result.axes.set(xlabel="Correlation", yinverted=True)
        rows = [{"Feature": name, "Correlation": means[name]} for name in ranked]
        return [result, Table("correlations", "Every correlation", rows, folded=True)]


class Balancing(Analysis):
    """Each of `learners`, a model with a list of resamplers, against its variant `method`."""

    title: ClassVar[str] = "Does balancing help?"
    precedes_results: ClassVar[bool] = True
    learners: Texts
    method: str = "ctgan"

    def check(self, spec: Spec, recipes: dict[str, Recipe], cohort: Cohort) -> None:
        for name in set(self.learners) - set(spec.models):
            raise unknown("model", name, spec.models, "analyses.balancing")

    def report(self, results: Results, found: Findings) -> list[Block]:
        require_events(results.cohort.y, 5, "a comparison")
        facts: dict[str, dict[str, Any]] = results.metrics.setdefault("balancing", {})
        for learner in self.learners:
            variants = {
                method: results.held_out[name]
                for name, recipe in results.recipes.items()
                if name == f"{learner}_{(method := recipe.steps.resample[0])}"
            }
            facts[learner] = {}
            for method, held in variants.items():
                scores = results.scores[f"{learner}_{method}"]
                facts[learner][method] = {k: scores[k] for k in ("auroc", "auprc", "brier", "f1")}
                if method != self.method and self.method in variants:
                    facts[learner][method]["gain"] = _gain(results, variants[self.method], held)
        verdicts = [self._verdict(learner, methods) for learner, methods in facts.items()]
        results.statements += filter(None, verdicts)
        rows = [
            {"Learner": learner, "Balancing": method, "AUROC": f"{scores['auroc']}"}
            | {f"AUROC of {self.method}, less this": f"{scores.get('gain', Estimate(np.nan)):+.3f}"}
            | {
                "AUPRC": f"{scores['auprc']}",
                "Brier": f"{scores['brier']}",
                "F1": f"{scores['f1']}",
            }
            for learner, methods in facts.items()
            for method, scores in methods.items()
        ]
        if not rows:
            return ["No model of the spec has a list of resamplers."]
        caption = "The same real test patients, at their natural prevalence, in every row"
        return [*filter(None, verdicts), _plot(facts), Table("balancing", caption, rows)]

    def _verdict(self, learner: str, methods: dict[str, Any]) -> str:
        gains = {method: scores["gain"] for method, scores in methods.items() if "gain" in scores}
        groups = {
            "better than": [m for m, gain in gains.items() if gain.low > 0],
            "worse than": [m for m, gain in gains.items() if gain.high < 0],
        }
        groups["not told apart from"] = [
            m for m in gains if not any(m in g for g in groups.values())
        ]
        said = "; ".join(f"{how} {', '.join(names)}" for how, names in groups.items() if names)
        return f"For {learner}, by AUROC, {self.method} is {said}." if gains else ""


def _gain(results: Results, first: HeldOut, second: HeldOut) -> Estimate:
    one, other = (discrimination(held.y, held.risk) for held in (first, second))
    return results.estimate(
        lambda weights: {"gain": one(weights)["auroc"] - other(weights)["auroc"]}, first.patients
    )["gain"]


def _plot(facts: dict[str, dict[str, Any]]) -> Block:
    points = [(f"{name}, {m}", m, s["auroc"]) for name, ms in facts.items() for m, s in ms.items()]
    caption = "AUROC with its 95% interval. Orange: with CTGAN."
    with figure("balancing", caption, height=0.7 + 0.22 * len(points)) as result:
        for position, (_, method, estimate) in enumerate(points):
            colour = RED if "ctgan" in method else BLUE if method == "none" else GREY
            result.axes.hlines(position, estimate.low, estimate.high, color=colour)
            result.axes.plot(estimate.value, position, "o", color=colour, markersize=4)
        result.axes.set_yticks(range(len(points)), [label for label, *_ in points])
        result.axes.set(xlabel="AUROC", ylim=(len(points) - 0.4, -0.6))
        result.axes.grid(axis="x")
    return result


class Sweep(Analysis):
    """Every setting in `grid` of the first of `candidates` that the installed libraries can fit.

    It is scored on an inner split of the first fold's training rows, never on test rows.
    """

    title: ClassVar[str] = "Sweep"
    candidates: Texts = Field(min_length=1)
    grid: dict[str, list[Any]] = Field(min_length=1)

    def check(self, spec: Spec, recipes: dict[str, Recipe], cohort: Cohort) -> None:
        if (name := self._model(recipes)) is None:
            raise unknown("model", self.candidates[0], recipes, "analyses.sweep")
        known = recipes[name].estimator(0, 1).get_params()
        for parameter in self.grid.keys() - known.keys():
            raise unknown("parameter", parameter, known, "analyses.sweep")

    def in_fold(self, training: Training, test: Cohort, position: int) -> Any:
        if position:
            return None
        cohort, spec = training.cohort, training.spec
        recipe = training.recipes[str(self._model(training.recipes))]
        train, held_out = map(
            cohort.take, inner_splits(cohort, spec.split.inner_folds, spec.seed)[0]
        )
        inner, rows = training.within(train), []
        for values in product(*self.grid.values()):
            setting = dict(zip(self.grid, values, strict=True))
            model = inner.fit(replace(recipe, params=recipe.params | setting))
            rows.append(setting | {"AUROC": auroc(held_out.y, inner.risk(model, held_out))})
        return rows

    def report(self, results: Results, found: Findings) -> list[Block]:
        results.metrics["sweep"] = rows = found.folds[0]
        caption = f"{self._model(results.recipes)}, on an inner split of the first training fold"
        return [Table("sweep", caption, rows)]

    def _model(self, recipes: dict[str, Recipe]) -> str | None:
        return next((name for name in self.candidates if name in recipes), None)
