"""What an audit is made of."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from sepsismart.store import Store
from sepsismart.studies.cohort import Cohort
from sepsismart.studies.recipes import Recipe
from sepsismart.studies.spec import Spec
from sepsismart.studies.splits import Split, make_splits
from sepsismart.studies.training import Training


@dataclass
class Bench:
    """The study as it is honestly run. Rungs run in workers, so they cannot hold the `store`."""

    store: Store
    spec: Spec
    recipes: dict[str, Recipe]
    cohort: Cohort


@dataclass
class Scored:
    """The rows that a protocol tests on. Its AUC is the AUROC of `score`."""

    y: np.ndarray
    score: np.ndarray
    alarm: np.ndarray
    patients: np.ndarray

    @staticmethod
    def joined(parts: list["Scored"]) -> "Scored":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return Scored(*map(np.concatenate, columns))


@dataclass
class Rung:
    """One change from the rung before. An `aside` is a check that later rungs do not build on."""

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
        training, test = Training(cohort.take(split.train), spec, {}), cohort.take(split.test)
        model = training.fit(recipe)
        risk = training.risk(model, test)
        parts.append(Scored(test.y, risk, risk >= model.base_rate, test.patients))
    return Scored.joined(parts)
