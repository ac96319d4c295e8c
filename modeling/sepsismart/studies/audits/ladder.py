"""What an audit is made of."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from sepsismart.estimators.patients import Rows
from sepsismart.studies.cohort import Cohort
from sepsismart.studies.recipes import Recipe
from sepsismart.studies.spec import Spec
from sepsismart.studies.splits import Split, make_splits
from sepsismart.studies.training import Training


@dataclass
class Scored(Rows):
    """The rows that a protocol tests on. Its AUC is the AUROC of `score`."""

    y: np.ndarray
    score: np.ndarray
    alarm: np.ndarray
    patients: np.ndarray


@dataclass
class Rung:
    """One change from the rung before. An `aside` is a check that later rungs do not build on.

    `evaluate` runs in a worker, and so cannot hold the study's `store`.
    """

    title: str
    evaluate: Callable[[], Scored]
    aside: bool = False


@dataclass
class Ladder:
    published: float
    rungs: list[Rung]
    remarks: list[str] = field(default_factory=list)


def honestly(
    spec: Spec, cohort: Cohort, recipe: Recipe, splits: list[Split] | None = None
) -> Scored:
    """A fresh pipeline in each fold. Recalibration is skipped: it changes no fold's ranking."""
    parts = []
    for split in (splits or make_splits(cohort, spec.split, spec.seed))[: recipe.folds]:
        training = Training(cohort, split, spec)
        risk, base_rate = training.risk(recipe), training.fit(recipe).base_rate
        parts.append(Scored(training.test.y, risk, risk >= base_rate, training.test.patients))
    return Scored.joined(parts)
