"""What a study found, and the shape of an analysis that adds to it."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from sepsismart.estimators import Predictor
from sepsismart.estimators.patients import Rows
from sepsismart.report.page import Block
from sepsismart.studies.recipes import FINAL, Recipe
from sepsismart.studies.spec import Strict, unknown
from sepsismart.studies.statistics.metrics import (
    Estimate,
    Statistic,
    bootstrap,
    discrimination,
    smaller_class,
)
from sepsismart.studies.study import Study
from sepsismart.studies.training import Training


@dataclass
class HeldOut(Rows):
    """One model's predictions for rows that it did not train on. `index` points into the cohort.

    `score` ranks the rows. It is a model's risk, but a baseline's own value: each fold turns that
    into risk a little differently, so its pooled risks would rank worse than the score does.
    """

    index: np.ndarray
    fold: np.ndarray
    y: np.ndarray
    patients: np.ndarray
    risk: np.ndarray
    alarm: np.ndarray
    score: np.ndarray

    def shared_with(self, other: "HeldOut") -> "HeldOut":
        return self.where(np.isin(self.index, other.index))


@dataclass
class Results(Study):
    """`held_out`, `fits` and `scores` have `final`, the other models, then `baseline_<score>`s."""

    final: Predictor
    held_out: dict[str, HeldOut]
    # For each fold: threshold, seconds, tuned
    fits: dict[str, list[dict[str, Any]]]
    scores: dict[str, dict[str, Estimate]] = field(default_factory=dict)
    # Analyses add to these: entries of metrics.json, and (label, value, detail) for the summary.
    metrics: dict[str, Any] = field(default_factory=dict)
    highlights: list[tuple[str, str, str]] = field(default_factory=list)
    # Sentences that end the answer, in the report and in the terminal.
    statements: list[str] = field(default_factory=list)

    @property
    def baselines(self) -> list[str]:
        """Best first. A score that few rows have comes last, since it may be best by chance."""

        def merit(name: str) -> tuple[bool, float]:
            is_common = 2 * len(self.held_out[name].y) >= len(self.held_out[FINAL].y)
            return is_common, np.nan_to_num(self.scores[name]["auroc"].value)

        return sorted((n for n in self.held_out if n not in self.recipes), key=merit, reverse=True)

    @property
    def headline_models(self) -> list[str]:
        return [name for name in dict.fromkeys([FINAL, self.spec.paper]) if name in self.recipes]

    def estimate(self, statistic: Statistic, patients: np.ndarray) -> dict[str, Estimate]:
        return bootstrap(statistic, patients, self.spec.bootstrap, self.spec.seed)

    def pooled(
        self, parts: list[dict[str, Any]], needed: int = 0, what: str = ""
    ) -> dict[str, Any]:
        """Each model's AUROC and AUPRC, over the `refitted` predictions of several folds."""
        y, patients = (np.concatenate([part[key] for part in parts]) for key in ("y", "patients"))
        require_events(y, needed, what)
        risks = {n: np.concatenate([part["risks"][n] for part in parts]) for n in parts[0]["risks"]}
        return {n: self.estimate(discrimination(y, risk), patients) for n, risk in risks.items()}


def refitted(training: Training, risks: dict[Any, np.ndarray]) -> dict[str, Any]:
    """The test risks of models that an analysis fitted itself, as `Results.pooled` takes them."""
    return {"y": training.test.y, "patients": training.test.patients, "risks": risks}


@dataclass
class Findings:
    """What an analysis's `in_fold` and `in_development` returned, after a trip through JSON."""

    folds: list[Any]
    development: Any


class TooSmall(Exception):
    """Raised by `Analysis.report`; its message takes the place of the section's content."""


def require_events(y: np.ndarray, needed: int, what: str) -> None:
    if smaller_class(y) < needed:
        raise TooSmall(
            f"Too small to support {what}: {int(y.sum()):,} with the outcome and "
            f"{int(len(y) - y.sum()):,} without, where at least {needed} of each are needed."
        )


class Analysis(Strict):
    """A section of the report. Its fields are its options in a spec's `analyses`.

    The two `in_` methods run in workers, beside the fitted models, and are not run again when a
    study resumes. They return anything that JSON can hold, arrays included.
    """

    title: ClassVar[str]
    precedes_results: ClassVar[bool] = False

    def check(self, study: Study) -> None:
        """Raise SepsismartError for options that cannot work, before anything is fitted."""
        for name in getattr(self, "models", []):
            self.recipe(study, name)

    def recipe(self, study: Study, name: str) -> Recipe:
        if name not in study.recipes:
            raise unknown("model", name, study.recipes, f"analyses ({self.title})")
        return study.recipes[name]

    def in_fold(self, training: Training, position: int) -> Any:
        """`position` counts the folds from 0."""

    def in_development(self, training: Training) -> Any:
        """On the rows that the saved model learns from."""

    def report(self, results: Results, found: Findings) -> list[Block]:
        raise NotImplementedError
