"""Fit every model in every fold, in parallel, leaving a checkpoint after each."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pyarrow
from sklearn.linear_model import LogisticRegression
from threadpoolctl import ThreadpoolController

from sepsismart.errors import SepsismartError
from sepsismart.processes import worker_processes
from sepsismart.studies.cohort import BASELINE, Cohort
from sepsismart.studies.fitted import Predictor
from sepsismart.studies.folder import read_json, write_json
from sepsismart.studies.hourly.utility import UTILITY, best_threshold
from sepsismart.studies.progress import following
from sepsismart.studies.recipes import FINAL, Recipe
from sepsismart.studies.results import Analysis, Findings, HeldOut
from sepsismart.studies.saved import save_final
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

    def held_out(self) -> dict[str, HeldOut]:
        names = [*self.recipes, *(BASELINE + name for name in self.cohort.baselines)]
        found = {name: self._held_out(name) for name in names}
        return {name: held for name, held in found.items() if len(held.index)}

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
        split = self.splits[task[0]] if isinstance(task[0], int) else None
        train = split.train if split else development_rows(self.cohort, self.spec.split)
        training = Training(self.cohort.take(train), self.spec, self.recipes, threads)
        test = cache(partial(self.cohort.take, split.test if split else np.arange(0)))
        limits = ThreadpoolController()
        for part, kind, name in self._steps(task):
            if (path := self._path(part, kind, name)).exists():
                continue
            try:
                with warnings.catch_warnings(action="ignore"), limits.limit(limits=threads):
                    write_json(path, self._run_step(part, kind, name, training, test))
            except (SepsismartError, OSError):
                raise
            except Exception as error:  # Any learner, with any parameters that a spec gives it.
                cause = str(error).strip().partition("\n")[0]
                raise SepsismartError(f"The {kind} step of '{name}' failed: {cause}") from error
            # malloc would keep what the step's threads freed, and the process would grow each fold.
            pyarrow.system_memory_pool().release_unused()

    def _run_step(
        self, part: int | str, kind: str, name: str, training: Training, test: Callable[[], Cohort]
    ) -> Any:
        if kind == "save":
            return save_final(training.predictor(FINAL), self.work)
        if not isinstance(part, int):
            return self.analyses[name].in_development(training)
        if kind == "analysis":
            return self.analyses[name].in_fold(training, test(), part)
        if kind == "model":
            # Fitting needs the most memory, so the test rows are copied only after it.
            predictor = training.predictor(name)
            risk, alarm, fit = _predict(training, test(), predictor)
        else:
            risk, alarm, fit = _predict_from_score(training, test(), name)
        np.savez(self._path(part, kind, name).with_suffix(".npz"), risk=risk, alarm=alarm)
        return fit

    def _held_out(self, name: str) -> HeldOut:
        kind = "model" if name in self.recipes else "baseline"
        columns, fits = [], []
        for position, split in enumerate(self.splits):
            if (path := self._path(position, kind, name)).exists():
                with np.load(path.with_suffix(".npz")) as saved:
                    fold = np.full(len(split.test), split.fold)
                    columns.append((split.test, fold, saved["risk"], saved["alarm"]))
                fits.append(read_json(path))
        index, fold, risk, alarm = map(np.concatenate, zip(*columns, strict=True))
        held = HeldOut(
            index, fold, self.cohort.y[index], self.cohort.patients[index], risk, alarm, fits
        )
        order = np.argsort(index)
        return held.where(order[~np.isnan(risk[order])])


Prediction = tuple[np.ndarray, np.ndarray, dict[str, Any]]


def _predict(training: Training, test: Cohort, predictor: Predictor) -> Prediction:
    model = predictor.model
    risk = predictor.calibrated(training.risk(model, test))
    tuned = {key: value for single in model.singles() for key, value in single.tuned.items()}
    fit = {"threshold": predictor.threshold, "seconds": model.seconds, "tuned": tuned}
    return risk, predictor.alarms(risk, test.rows), fit


def _predict_from_score(training: Training, test: Cohort, name: str) -> Prediction:
    """A score becomes a risk by logistic regression. Rows without the score get no risk."""
    score = training.cohort.rows[name].to_numpy()
    score, y = score[~np.isnan(score)], training.cohort.y[~np.isnan(score)]
    test_score, risk = test.rows[name].to_numpy(), np.full(len(test), np.nan)
    has_score = ~np.isnan(test_score)
    if len(np.unique(y)) < 2 or not has_score.any():
        return risk, risk > 0, {"threshold": None, "seconds": 0, "tuned": {}}
    centre, spread = score.mean(), score.std() or 1
    model = LogisticRegression().fit(((score - centre) / spread)[:, None], y)
    risk[has_score] = model.predict_proba(((test_score[has_score] - centre) / spread)[:, None])[
        :, 1
    ]
    threshold = float(y.mean())
    if training.spec.final.alarm == UTILITY:
        # A baseline that is judged by utility gets its best threshold for it too.
        scores = training.cohort.rows[name].fill_null(np.nan).to_numpy()
        cut = best_threshold(training.cohort.rows, np.sign(model.coef_[0, 0]) * scores)
        cut *= np.sign(model.coef_[0, 0])
        threshold = float(model.predict_proba([[(cut - centre) / spread]])[0, 1]) * (1 - 1e-9)
    return risk, risk >= threshold, {"threshold": threshold, "seconds": 0, "tuned": {}}
