"""Fit every model in every fold, in parallel, leaving a checkpoint after each."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import polars as pl
import pyarrow
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from threadpoolctl import ThreadpoolController

from sepsismart.errors import SepsismartError
from sepsismart.estimators.alarms import ALARM_RULES
from sepsismart.estimators.fitted import Predictor
from sepsismart.estimators.hourly.utility import UTILITY
from sepsismart.estimators.saved import save_final
from sepsismart.processes import worker_processes
from sepsismart.studies.baselines import BASELINE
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
            final = replace(training.predictor(FINAL), trained_on=self.trained_on)
            return save_final(final, self.work)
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
        score = risk
        if kind == "baseline":
            is_rising = name.removeprefix(BASELINE) in self.cohort.rising
            is_rising |= sum(fit.get("slope", 0) for fit in fits) >= 0
            score = self.cohort.rows[name].to_numpy()[index] * (1 if is_rising else -1)
        y, patients = self.cohort.y[index], self.cohort.patients[index]
        held = HeldOut(index, fold, y, patients, risk, alarm, score, fits)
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
    """A score becomes a risk by logistic regression, and alarms by the same rule as `final`."""
    rows, rule = training.cohort.rows, training.spec.final.alarm
    scored = rows.filter(rows[name].is_not_null())
    score, y = scored[name].to_numpy(), scored["label"].to_numpy()
    if len(np.unique(y)) < 2:
        nothing = np.full(len(test), np.nan)
        return nothing, nothing > 0, {"threshold": None, "seconds": 0, "tuned": {}}
    centre, spread = score.mean(), score.std() or 1
    model = LogisticRegression().fit(((score - centre) / spread)[:, None], y)
    slope = float(model.coef_[0, 0])

    def risk_of(rows: pl.DataFrame) -> np.ndarray:
        return expit(model.intercept_[0] + slope * (rows[name].to_numpy() - centre) / spread)

    threshold = float(y.mean()) if isinstance(rule, str) else rule
    if rule in ALARM_RULES:
        # The utility is of whole stays, in which an hour without the score stays silent.
        judged = rows if rule == UTILITY else scored
        threshold = ALARM_RULES[str(rule)].choose(judged, risk_of(judged))
    risk = risk_of(test.rows)
    fit = {"threshold": threshold, "seconds": 0, "tuned": {}, "slope": slope}
    return risk, risk >= threshold, fit
