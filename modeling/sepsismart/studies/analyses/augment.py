"""The report's sections for Alfakeeh et al.: stay lengths, correlations, balancing and a sweep."""

from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import Field
from sklearn.model_selection import ParameterGrid

from sepsismart.estimators.fitted import inputs_of
from sepsismart.report.figures import GREY, INK, draw_intervals, figure, label_rows
from sepsismart.report.page import Block, Table
from sepsismart.studies.analyses import wording
from sepsismart.studies.recipes import Recipe
from sepsismart.studies.results import Analysis, Findings, HeldOut, Results, require_events
from sepsismart.studies.spec import Texts, unknown
from sepsismart.studies.statistics.metrics import Estimate, auroc, discrimination
from sepsismart.studies.study import Study
from sepsismart.studies.training import Training, label_correlations


class StayLengths(Analysis):
    title = "Lengths of stay"
    precedes_results = True

    def report(self, results: Results, found: Findings) -> list[Block]:
        cohort = results.cohort
        hours = cohort.rows["icu_hours"].to_numpy().clip(0, 240)
        caption = "Length of the ICU record, by outcome. No model sees it."
        with figure("stay_lengths", caption, height=2.8) as result:
            for label, name in enumerate(wording.class_names(results.spec)):
                own = hours[(cohort.y == label) & ~np.isnan(hours)]
                look = {"histtype": "step", "color": (GREY, INK)[label], "label": name}
                weights = np.full(len(own), 100 / max(len(own), 1))
                result.axes.hist(own, np.arange(0, 247, 6), weights=weights, **look)
            result.axes.set(xlabel="Hours (last bar: 240 or more)", ylabel="Stays, %")
            result.axes.legend()
        return [result]


class Correlations(Analysis):
    """The `top` features of the shared steps, by their correlation with the label."""

    title = "Correlation with the outcome"
    precedes_results = True
    top: int = Field(default=15, ge=1, le=60)

    def in_fold(self, training: Training, position: int) -> Any:
        cohort, steps = training.cohort, training.spec.steps
        values = label_correlations(training.prepared(steps, is_test=False), cohort.y)
        return dict(zip(inputs_of(training.prepare(steps), cohort.features), values, strict=True))

    def report(self, results: Results, found: Findings) -> list[Block]:
        names = {name for fold in found.folds for name in fold}
        means = {n: float(np.mean([f[n] for f in found.folds if n in f])) for n in sorted(names)}
        results.metrics["correlations"] = means
        ranked = sorted(means, key=lambda name: -abs(means[name]))
        top = ranked[: self.top]
        caption = "Pearson's r in the training rows, as a mean over the folds."
        with figure("correlations", caption, height=0.7 + 0.2 * len(top)) as result:
            labels = [results.cohort.names[name] for name in top]
            result.axes.barh(labels, [means[name] for name in top], color=GREY)
            result.axes.set(xlabel="Correlation", yinverted=True)
        rows = [
            {"Feature": results.cohort.names[name], "Correlation": means[name]} for name in ranked
        ]
        return [result, Table("correlations", "Every correlation", rows, folded=True)]


class Balancing(Analysis):
    """Each of `learners`, a model with a list of resamplers, against its variant `method`."""

    title = "Does balancing help?"
    precedes_results = True
    learners: Texts
    method: str = "ctgan"

    def check(self, study: Study) -> None:
        for name in set(self.learners) - set(study.spec.models):
            raise unknown("model", name, study.spec.models, "analyses.balancing")

    def report(self, results: Results, found: Findings) -> list[Block]:
        require_events(results.cohort.y, results.cohort.patients, 5, "a comparison")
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
        ours = _method(self.method)
        rows = [
            {"Learner": wording.model_name(results.spec, learner), "Balancing": _method(method)}
            | {"AUROC": f"{scores['auroc']}"}
            | ({f"Lead of {ours}": f"{scores['gain']:+.3f}"} if "gain" in scores else {})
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
        caption = "Each learner's rows have the same real test patients, at their natural rate"
        return [*filter(None, verdicts), _plot(results, facts), Table("balancing", caption, rows)]

    def _verdict(self, learner: str, methods: dict[str, Any]) -> str:
        gains = {method: scores["gain"] for method, scores in methods.items() if "gain" in scores}
        groups = {
            "better than": [m for m, gain in gains.items() if gain.low > 0],
            "worse than": [m for m, gain in gains.items() if gain.high < 0],
        }
        groups["not told apart from"] = [
            m for m in gains if not any(m in g for g in groups.values())
        ]
        said = "; ".join(
            f"{how} {wording.listing([*map(_method, names)])}"
            for how, names in groups.items()
            if names
        )
        subject = f"For {wording.spelled(learner)}, by AUROC, {_method(self.method)}"
        return f"{subject} is {said}." if gains else ""


def _method(name: str) -> str:
    words = {"none": "no balancing", "under": "under-sampling", "class_weight": "class weights"}
    return words.get(name) or wording.spelled(name).replace(" under", " with under-sampling")


def _gain(results: Results, first: HeldOut, second: HeldOut) -> Estimate:
    one, other = (discrimination(held.y, held.risk) for held in (first, second))
    return results.estimate(
        lambda weights: {"gain": one(weights)["auroc"] - other(weights)["auroc"]}, first.patients
    )["gain"]


def _plot(results: Results, facts: dict[str, dict[str, Any]]) -> Block:
    names = [f"{learner}_{method}" for learner, methods in facts.items() for method in methods]
    aurocs = {wording.model_name(results.spec, n): results.scores[n]["auroc"] for n in names}
    colours = [wording.colour(results, name) for name in names]
    caption = "AUROC with its 95% interval, for each learner and way of balancing."
    with figure("balancing", caption, height=0.7 + 0.22 * len(aurocs)) as result:
        draw_intervals(result.axes, list(aurocs.values()), colours)
        label_rows(result.axes, list(aurocs))
        result.axes.set_xlabel("AUROC")
    return result


class Sweep(Analysis):
    """Every setting in `grid` of the first of `candidates` that the installed libraries can fit.

    It is scored on an inner split of the first fold's training rows, never on test rows.
    """

    title = "Sweep"
    candidates: Texts = Field(min_length=1)
    grid: dict[str, list[Any]] = Field(min_length=1)

    def check(self, study: Study) -> None:
        known = self.recipe(study, self._model(study.recipes)).estimator(0, 1).get_params()
        for parameter in self.grid.keys() - known.keys():
            raise unknown("parameter", parameter, known, "analyses.sweep")

    def in_fold(self, training: Training, position: int) -> Any:
        if position:
            return None
        recipe = training.recipes[self._model(training.recipes)]
        inner, rows = training.within(training.inner()[0]), []
        for setting in ParameterGrid(self.grid):
            risk = inner.risk(replace(recipe, params=recipe.params | setting))
            rows.append(setting | {"AUROC": auroc(inner.test.y, risk)})
        return rows

    def report(self, results: Results, found: Findings) -> list[Block]:
        results.metrics["sweep"] = rows = found.folds[0]
        model = wording.model_name(results.spec, self._model(results.recipes))
        caption = f"{model}, on an inner split of the first training fold"
        return [Table("sweep", caption, rows)]

    def _model(self, recipes: dict[str, Recipe]) -> str:
        return next((name for name in self.candidates if name in recipes), self.candidates[0])
