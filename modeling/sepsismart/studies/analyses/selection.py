"""How a clinical paper picks predictors: screening, backward removal, a check of linearity."""

from typing import Any

import numpy as np

from sepsismart.estimators import BackwardSelection, logistic
from sepsismart.report.page import Block, Note, Table
from sepsismart.studies.analyses import wording
from sepsismart.studies.analyses.nomogram import coefficient_table, coefficients
from sepsismart.studies.results import Analysis, Findings, Results, TooSmall
from sepsismart.studies.spec import Backward, Features, Steps
from sepsismart.studies.training import Training

_MIN_LEVELS = 6


class Selection(Analysis):
    """Shows backward selection on the development rows, from all of the study's features."""

    title = "Choice of predictors"
    precedes_results = True

    def in_development(self, training: Training) -> Any:
        steps, y = training.spec.steps, training.cohort.y
        X = training.prepared(Steps(impute=steps.impute, scale="none"), is_test=False)
        names, options = training.cohort.chosen(Features()), steps.select.backward or Backward()
        selection = BackwardSelection(**options.model_dump()).fit(X, y)
        X, kept = selection.transform(X), selection.get_feature_names_out(names).tolist()
        continuous = [i for i in range(len(kept)) if len(np.unique(X[:, i])) >= _MIN_LEVELS]
        return {
            "univariable_p": dict(zip(names, selection.univariable_p_, strict=True)),
            "removed": {names[i]: reason for i, reason in selection.removed_.items()},
            "coefficients": coefficients(X, y, kept),
            "linearity": {
                kept[i]: logistic.fractional_polynomial_check(X, y, i) for i in continuous
            },
        }

    def report(self, results: Results, found: Findings) -> list[Block]:
        facts = results.metrics["selection"] = found.development
        if facts["coefficients"] is None:
            raise TooSmall("Too small to support a multivariable model: it does not converge.")
        names = results.cohort.names
        screening = [
            {"Feature": names[name], "Univariable p": wording.p_value(p)}
            | {"Fate": f"removed: {facts['removed'][name]}" if name in facts["removed"] else "kept"}
            for name, p in sorted(facts["univariable_p"].items(), key=lambda item: item[1])
        ]
        checks = {name: check for name, check in facts["linearity"].items() if check}
        linearity = [
            {
                "Feature": names[name],
                "Best powers": ", ".join(f"{power:g}" for power in check["powers"]),
                "Gain in deviance": f"{check['deviance_gain']:z.1f}",
                "p": wording.p_value(check["p_value"]),
            }
            for name, check in checks.items()
        ]
        blocks: list[Block] = [
            f"Of {len(screening)} candidates, {len(screening) - len(facts['removed'])} remain on "
            "the development rows. A model that selects features repeats this inside each "
            "training fold.",
            coefficient_table(results, "selection", "The selected model", facts["coefficients"]),
            Table("screening", "Each candidate's fate", screening, folded=True),
        ]
        if linearity:
            caption = (
                "Linearity: the best second-degree fractional polynomial against a straight line"
            )
            blocks.append(Table("linearity", caption, linearity))
        if curved := [names[name] for name, check in checks.items() if check["p_value"] < 0.05]:
            text = f"Not linear at p < 0.05: {'; '.join(curved)}."
            blocks.append(Note(f"{text} Logistic models and points assume a straight line."))
        return blocks
