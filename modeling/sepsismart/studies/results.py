"""What a study found, and the shape of an analysis that adds to it."""

from dataclasses import dataclass, field
from functools import reduce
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
    all_metrics,
    bootstrap,
    discrimination,
    patients_by_class,
    resampled,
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
class Group:
    """Models that were tested on the same rows, and so can be compared.

    `final` is that model's predictions for those rows. `scores` has it first, and `lead` has its
    AUROC less that of each other model.
    """

    final: HeldOut
    scores: dict[str, dict[str, Estimate]]
    lead: dict[str, Estimate]


@dataclass
class Results(Study):
    """`held_out`, `fits` and `scores` have `final`, the other models, then `baseline_<score>`s."""

    final: Predictor
    held_out: dict[str, HeldOut]
    # For each fold: threshold, seconds, tuned
    fits: dict[str, list[dict[str, Any]]]
    scores: dict[str, dict[str, Estimate]] = field(default_factory=dict)
    # The group of all the held-out rows comes first.
    groups: list[Group] = field(default_factory=list)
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

    @property
    def plotted_models(self) -> list[str]:
        """A model of fewer folds would confine a figure's other models to its own rows."""
        return [name for name in self.headline_models if len(self.fits[name]) == len(self.splits)]

    def score_models(self) -> None:
        """Fills `scores` and `groups`."""
        members: dict[bytes, list[str]] = {}
        for name, held in self.held_out.items():
            members.setdefault(held.index.tobytes(), []).append(name)
        for names in members.values():
            final = self.held_out[FINAL].shared_with(self.held_out[names[0]])
            scores, areas = {}, {}
            for name, held in ({FINAL: final} | {n: self.held_out[n] for n in names}).items():
                statistic = all_metrics(held.y, held.score, held.risk, held.alarm)
                draws = self.resampled(statistic, held.patients)
                scores[name] = {metric: Estimate.of(values) for metric, values in draws.items()}
                areas[name] = draws["auroc"]
                self.scores.setdefault(name, scores[name])
            lead = {n: Estimate.of(areas[FINAL] - areas[n]) for n in names if n != FINAL}
            self.groups.append(Group(final, scores, lead))

    def group_of(self, name: str) -> Group:
        return next(group for group in self.groups if name in group.scores)

    def on_shared_rows(self, names: list[str]) -> tuple[dict[str, HeldOut], str]:
        """Their predictions for the rows that all of them have, and a caption's words for that."""
        held = {name: self.held_out[name] for name in names}
        total = len(self.held_out[FINAL].y)
        if all(len(model.y) == total for model in held.values()):
            return held, ""
        shared = reduce(HeldOut.shared_with, held.values())
        where = f", on the {len(shared.y):,} of {total:,} held-out rows that every model shown has"
        return {name: model.shared_with(shared) for name, model in held.items()}, where

    def on_every_row(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """Scores and alarms in final's rows. A score that is missing stays silent."""
        held, index = self.held_out[name], self.held_out[FINAL].index
        risk, alarm = np.full(len(index), np.nan), np.zeros(len(index), dtype=bool)
        at = np.searchsorted(index, held.index)
        risk[at], alarm[at] = held.score, held.alarm
        return risk, alarm

    def resampled(self, statistic: Statistic, patients: np.ndarray) -> dict[str, np.ndarray]:
        return resampled(statistic, patients, self.spec.bootstrap, self.spec.seed)

    def estimate(self, statistic: Statistic, patients: np.ndarray) -> dict[str, Estimate]:
        return bootstrap(statistic, patients, self.spec.bootstrap, self.spec.seed)

    def pooled(
        self, parts: list[dict[str, Any]], needed: int = 0, what: str = ""
    ) -> dict[str, Any]:
        """Each model's AUROC and AUPRC, over the `refitted` predictions of several folds."""
        y, patients = (np.concatenate([part[key] for part in parts]) for key in ("y", "patients"))
        require_events(y, patients, needed, what)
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


def require_events(y: np.ndarray, patients: np.ndarray, needed: int, what: str) -> None:
    """It counts patients, since the many hours before one onset are still one event."""
    without, with_event = patients_by_class(y, patients)
    if min(without, with_event) < needed:
        raise TooSmall(
            f"Too small to support {what}: {with_event:,} patients with the outcome and "
            f"{without:,} without, where at least {needed} of each are needed."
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
