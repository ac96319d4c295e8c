"""Fit every model in every fold, in parallel, leaving a checkpoint after each."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pyarrow
from threadpoolctl import ThreadpoolController

from sepsismart.errors import SepsismartError
from sepsismart.estimators.saved import save_final
from sepsismart.processes import worker_processes
from sepsismart.studies.baselines import BASELINE, fit_baseline
from sepsismart.studies.cohort import Cohort
from sepsismart.studies.folder import read_json, write_json
from sepsismart.studies.progress import following
from sepsismart.studies.recipes import FINAL, Recipe
from sepsismart.studies.results import Analysis, Findings, HeldOut
from sepsismart.studies.spec import Spec
from sepsismart.studies.splits import Split, development_rows
from sepsismart.studies.training import Training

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
        paths = [self._path(*step) for task in self._tasks() for step in self._steps(task)]
        tasks = [
            t for t in self._tasks() if not all(self._path(*s).exists() for s in self._steps(t))
        ]
        cores = jobs or joblib.cpu_count()
        workers = max(1, min(cores, len(tasks))) if self.spec.parallel == "folds" else 1
        threads = max(1, cores // workers)
        with (
            following("Fitting", lambda: sum(p.exists() for p in paths), len(paths), show_progress),
            worker_processes(threads),
            warnings.catch_warnings(),
        ):
            # loky replaces a worker that has grown, between two folds. Nothing is lost.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            joblib.Parallel(workers, batch_size=1)(
                joblib.delayed(self._run_task)(task, threads) for task in tasks
            )

    def held_out(self) -> tuple[dict[str, HeldOut], dict[str, list[dict[str, Any]]]]:
        """Each model's and baseline's predictions, and how it was fitted in each fold."""
        names = [*self.recipes, *(BASELINE + name for name in self.cohort.baselines)]
        found = {name: self._held_out(name) for name in names}
        found = {name: pair for name, pair in found.items() if len(pair[0].index)}
        return {n: held for n, (held, _) in found.items()}, {n: f for n, (_, f) in found.items()}

    def findings(self, name: str) -> Findings:
        def read(part: int | str) -> Any:
            path = self._path(part, "analysis", name)
            return read_json(path) if path.exists() else None

        folds = [read(position) for position in range(len(self.splits))]
        return Findings([fold for fold in folds if fold is not None], read(DEVELOPMENT))

    def _tasks(self) -> list[list[int | str]]:
        # An external validation tests the very model that is saved, so one task does both.
        if self.spec.split.test:
            return [[0, DEVELOPMENT]]
        parts: list[int | str] = [DEVELOPMENT, *range(len(self.splits))]
        return [[part] for part in parts]

    def _steps(self, task: list[int | str]) -> Iterator[tuple[int | str, str, str]]:
        for part in task:
            if isinstance(part, int):
                for name, recipe in self.recipes.items():
                    if part < (recipe.folds or len(self.splits)):
                        yield part, "model", name
                yield from ((part, "baseline", BASELINE + name) for name in self.cohort.baselines)
            else:
                yield part, "save", FINAL
            hook = "in_fold" if isinstance(part, int) else "in_development"
            for name, analysis in self.analyses.items():
                if getattr(type(analysis), hook) is not getattr(Analysis, hook):
                    yield part, "analysis", name

    def _path(self, part: int | str, kind: str, name: str) -> Path:
        return self.work / f"{part}.{kind}.{name}.json"

    def _run_task(self, task: list[int | str], threads: int) -> None:
        if isinstance(task[0], int):
            split = self.splits[task[0]]
        else:
            split = Split(0, development_rows(self.cohort, self.spec.split), np.arange(0))
        training = Training(self.cohort, split, self.spec, self.recipes, threads)
        limits = ThreadpoolController()
        for part, kind, name in self._steps(task):
            if (path := self._path(part, kind, name)).exists():
                continue
            try:
                with warnings.catch_warnings(action="ignore"), limits.limit(limits=threads):
                    write_json(path, self._run_step(part, kind, name, training))
            except (SepsismartError, OSError):
                raise
            except Exception as error:  # Any learner, with any parameters that a spec gives it.
                cause = str(error).strip().partition("\n")[0]
                raise SepsismartError(f"The {kind} step of '{name}' failed: {cause}") from error
            # malloc would keep what the step's threads freed, and the process would grow each fold.
            pyarrow.system_memory_pool().release_unused()

    def _run_step(self, part: int | str, kind: str, name: str, training: Training) -> Any:
        if kind == "save":
            return save_final(training.deployable(self.trained_on), self.work)
        if not isinstance(part, int):
            return self.analyses[name].in_development(training)
        if kind == "analysis":
            return self.analyses[name].in_fold(training, part)
        if kind == "model":
            predictor, fit = training.predictor(name), training.fit(self.recipes[name])
            risk = predictor.calibrated(training.risk(self.recipes[name]))
            facts = {"threshold": predictor.threshold, "seconds": fit.seconds, "tuned": fit.tuned}
        else:
            rule = self.spec.final.alarm
            risk, facts = fit_baseline(training.cohort.rows, training.test.rows, name, rule)
        np.save(self._path(part, kind, name).with_suffix(".npy"), risk)
        return facts

    def _held_out(self, name: str) -> tuple[HeldOut, list[dict[str, Any]]]:
        kind, parts, fits = "model" if name in self.recipes else "baseline", [], []
        for position, split in enumerate(self.splits):
            if (path := self._path(position, kind, name)).exists():
                fits.append(read_json(path))
                index, risk = split.test, np.load(path.with_suffix(".npy"))
                fold, alarm = np.full(len(index), split.fold), risk >= fits[-1]["threshold"]
                y, patients = self.cohort.y[index], self.cohort.patients[index]
                parts.append(HeldOut(index, fold, y, patients, risk, alarm, risk))
        held = HeldOut.joined(parts)
        if kind == "baseline":
            is_rising = name.removeprefix(BASELINE) in self.cohort.rising
            sign = 1 if is_rising or sum(fit["slope"] for fit in fits) >= 0 else -1
            held.score = sign * self.cohort.rows[name].to_numpy()[held.index]
        order = np.argsort(held.index)
        return held.where(order[~np.isnan(held.risk[order])]), fits
