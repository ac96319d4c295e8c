"""A points score: its table, its risks and its calculator."""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import expit

from sepsismart.errors import SepsismartError
from sepsismart.estimators.fitted import learner_of
from sepsismart.report.figures import INK, figure
from sepsismart.report.page import Block, Table
from sepsismart.studies.analyses import wording
from sepsismart.studies.analyses.calculator import calculator, describe_inputs
from sepsismart.studies.analyses.nomogram import (
    MIN_EVENTS,
    coefficient_table,
    coefficients,
    introduction,
)
from sepsismart.studies.points_table import HEADERS
from sepsismart.studies.results import Analysis, Findings, Results, require_events
from sepsismart.studies.splits import development_rows
from sepsismart.studies.statistics.calibration import risk_groups
from sepsismart.studies.study import Study
from sepsismart.studies.training import Training


class Points(Analysis):
    title = "Points score"
    model: str = "points"

    def check(self, study: Study) -> None:
        if self.recipe(study, self.model).learner != "points":
            raise SepsismartError(f"analyses.points: The learner of '{self.model}' must be points.")

    def in_development(self, training: Training) -> Any:
        cohort = training.cohort
        predictor = training.predictor(self.model)
        score = learner_of(predictor.model)
        X, names = (
            training.prepared(training.recipes[self.model].steps, is_test=False),
            score.feature_names,
        )
        inputs = []
        for field, cuts, points in zip(
            describe_inputs(cohort, names, X), score.cuts_, score.points_, strict=True
        ):
            # Neighbouring bands with the same points are one band.
            changes = np.flatnonzero(np.diff(points))
            inputs.append(field | {"cuts": cuts[changes], "points": points[[0, *changes + 1]]})
        return {
            "intercept": predictor.intercept + predictor.slope * score.base_logit_,
            "unit": predictor.slope * score.unit_,
            "inputs": inputs,
            "coefficients": None if score.points else coefficients(X, cohort.y, names),
        }

    def report(self, results: Results, found: Findings) -> list[Block]:
        rows = development_rows(results.cohort, results.spec.split)
        y, patients = results.cohort.y[rows], results.cohort.patients[rows]
        require_events(y, patients, MIN_EVENTS, "a points score")
        model = results.metrics["points"] = found.development
        card = [
            {"Predictor": field["label"]}
            | {
                f"Band {number}": f"{band}\n{points:g} pt"
                for number, (band, points) in enumerate(
                    zip(_band_names(field), field["points"], strict=True), 1
                )
            }
            for field in model["inputs"]
        ]
        loadable = [
            dict(zip(HEADERS, (field["name"], start, points), strict=True))
            for field in model["inputs"]
            for start, points in zip([None, *field["cuts"]], field["points"], strict=True)
        ]
        least, most = (sum(end(f["points"]) for f in model["inputs"]) for end in (min, max))
        totals = np.arange(np.floor(least), np.ceil(most) + 1, max(1, (most - least) // 200))
        risks = expit(model["intercept"] + model["unit"] * totals)
        held = results.held_out[self.model]
        count, observed, expected = risk_groups(held.y, held.risk)
        caption = (
            "The risk of each total. The dots are the observed rates in deciles of held-out "
            "patients, placed at the total that matches their mean predicted risk."
        )
        with figure("points_risk", caption, width=6, height=3) as result:
            result.axes.plot(totals, 100 * risks, color=wording.colour(results, self.model))
            order = np.argsort(risks)
            at = np.interp(expected / count, risks[order], totals[order])
            result.axes.plot(at, 100 * observed / count, "o", color=INK, markersize=4)
            result.axes.set(xlabel="Total points", ylabel="Risk, %", ylim=(0, 100))
            result.axes.grid()
        table = [{"Total": int(t), "Risk": f"{r:.1%}"} for t, r in zip(totals, risks, strict=True)]
        blocks: list[Block] = [
            f"{introduction(results, self.model, len(rows))} One point is {model['unit']:.3f} in "
            f"log odds, and totals run from {least:g} to {most:g}.",
            Table("points_card", "Each predictor's bands, with their points below", card),
            Table("points", "The same, as a file that a study can load", loadable, folded=True),
            result,
            Table("points_risk", "The risk of each total, as a table", table, folded=True),
        ]
        if terms := model["coefficients"]:
            caption = "The logistic model behind the points"
            blocks.append(coefficient_table(results, "points_coefficients", caption, terms))
        return [*blocks, calculator(results, "points", self.model, model)]


def _band_names(field: dict[str, Any]) -> list[str]:
    cuts = [wording.number(cut) for cut in field["cuts"]]
    if not cuts:
        return ["(any)"]
    if field["is_flag"] and len(cuts) == 1:
        return ["(no)", "(yes)"]
    between = [f"{low} to <{high}" for low, high in pairwise(cuts)]
    return [f"<{cuts[0]}", *between, f"≥{cuts[-1]}"]
