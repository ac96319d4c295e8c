"""Fit every model in every fold, in parallel, leaving a checkpoint after each."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from sepsismart.errors import SepsismartError
from sepsismart.estimators.saved import save_final
from sepsismart.processes import release_freed_memory
from sepsismart.studies.baselines import BASELINE, fit_baseline
from sepsismart.studies.cohort import Cohort
from sepsismart.studies.folder import read_json, write_json
from sepsismart.studies.progress import Task, finish
from sepsismart.studies.recipes import FINAL, Recipe
from sepsismart.studies.results import Analysis, Findings, HeldOut
from sepsismart.studies.spec import Spec
from sepsismart.studies.splits import Split, development_rows
from sepsismart.studies.training import Training

# A part is a fold's position, or the rows that the saved model learns from.
Part = int | str
DEVELOPMENT = "development"


@dataclass
class Plan:
    spec: Spec
    cohort: Cohort
    splits: list[Split]
    recipes: dict[str, Recipe]
    analyses: dict[str, Analysis]
    work: Path
    trained_on: list[dict[str, Any]]

    def run(self, jobs: int | None, show_progress: bool) -> None:
        parts: list[list[Part]] = [[DEVELOPMENT]]
        parts += [[position] for position in range(len(self.splits))]
        # An external validation tests the very model that is saved, so one task does both.
        parts = [[0, DEVELOPMENT]] if self.spec.split.test else parts
        tasks: list[Task] = [(partial(self._run, p), [*dict(self._steps(p))]) for p in parts]
        finish("Fitting", tasks, jobs, self.spec.parallel == "folds", show_progress)

    def held_out(self) -> tuple[dict[str, HeldOut], dict[str, list[dict[str, Any]]]]:
        """Each model's and baseline's predictions, and how it was fitted in each fold."""
        models: dict[str, HeldOut] = {}
        fits = {}
        for name in [*self.recipes, *self._baselines]:
            held, own = self._held_out(name)
            if np.array_equal(held.index, (final := models.get(FINAL, held)).index):
                # One copy of what they have in common serves them all.
                held = replace(final, risk=held.risk, alarm=held.alarm, score=held.score)
            if len(held.index):
                models[name], fits[name] = held, own
        return models, fits

    def findings(self, name: str) -> Findings:
        def read(part: Part) -> Any:
            path = self._path(part, "analysis", name)
            return read_json(path) if path.exists() else None

        folds = [read(position) for position in range(len(self.splits))]
        return Findings([fold for fold in folds if fold is not None], read(DEVELOPMENT))

    def _path(self, part: Part, kind: str, name: str) -> Path:
        return self.work / f"{part}.{kind}.{name}.json"

    def _steps(self, parts: list[Part]) -> Iterator[tuple[Path, Callable[[Training], Any]]]:
        """Each step's checkpoint, and the function that returns what it holds."""
        for part in parts:
            if isinstance(part, str):
                yield self._path(part, "save", FINAL), self._save
            else:
                models = [n for n, r in self.recipes.items() if part < (r.folds or part + 1)]
                for name in [*models, *self._baselines]:
                    yield self._path(part, "model", name), partial(self._predict, part, name)
            hook = "in_development" if isinstance(part, str) else "in_fold"
            position = {} if isinstance(part, str) else {"position": part}
            for name, analysis in self.analyses.items():
                if getattr(type(analysis), hook) is not getattr(Analysis, hook):
                    yield (
                        self._path(part, "analysis", name),
                        partial(getattr(analysis, hook), **position),
                    )

    @property
    def _baselines(self) -> list[str]:
        return [BASELINE + name for name in self.cohort.baselines]

    def _run(self, parts: list[Part], threads: int) -> None:
        if isinstance(parts[0], int):
            split = self.splits[parts[0]]
        else:
            split = Split(0, development_rows(self.cohort, self.spec.split), np.arange(0))
        training = Training(self.cohort, split, self.spec, self.recipes, threads)
        limits = ThreadpoolController()
        for path, step in self._steps(parts):
            if path.exists():
                continue
            try:
                with warnings.catch_warnings(action="ignore"), limits.limit(limits=threads):
                    write_json(path, step(training))
            except (SepsismartError, OSError):
                raise
            except Exception as error:  # Any learner, with any parameters that a spec gives it.
                _, kind, name = path.stem.split(".", 2)
                cause = str(error).strip().partition("\n")[0]
                raise SepsismartError(f"The {kind} step of '{name}' failed: {cause}") from error
            release_freed_memory()

    def _save(self, training: Training) -> None:
        save_final(training.deployable(self.trained_on), self.work)

    def _predict(self, position: int, name: str, training: Training) -> dict[str, Any]:
        if recipe := self.recipes.get(name):
            predictor, fit = training.predictor(name), training.fit(recipe)
            risk = predictor.calibrated(training.risk(recipe))
            facts = {"threshold": predictor.threshold, "seconds": fit.seconds, "tuned": fit.tuned}
        else:
            rule = self.spec.final.alarm
            risk, facts = fit_baseline(training.cohort.rows, training.test.rows, name, rule)
        np.save(self._path(position, "model", name).with_suffix(".npy"), risk)
        return facts

    def _held_out(self, name: str) -> tuple[HeldOut, list[dict[str, Any]]]:
        parts, fits = [], []
        for position, split in enumerate(self.splits):
            if (path := self._path(position, "model", name)).exists():
                fits.append(read_json(path))
                index, risk = split.test, np.load(path.with_suffix(".npy"))
                fold, alarm = np.full(len(index), split.fold), risk >= fits[-1]["threshold"]
                y, patients = self.cohort.y[index], self.cohort.patients[index]
                parts.append(HeldOut(index, fold, y, patients, risk, alarm, risk))
        held = HeldOut.joined(parts)
        if name not in self.recipes:
            # A task's event may be a good one, such as discharge, which low scores foretell.
            is_rising = name.removeprefix(BASELINE) in self.cohort.rising and not self.spec.task
            sign = 1 if is_rising or sum(fit["slope"] for fit in fits) >= 0 else -1
            held.score = sign * self.cohort.rows[name].to_numpy()[held.index]
        order = np.argsort(held.index)
        return held.where(order[~np.isnan(held.risk[order])]), fits
