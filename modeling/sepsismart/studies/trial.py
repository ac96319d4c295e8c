"""One direction of a transfer: learn in the source, adapt in the target, test on others."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sepsismart.estimators.hourly.boosting import ALONE, GENTLE, MIN_CASES, UtilityBoosting
from sepsismart.estimators.hourly.sampling import Hours
from sepsismart.estimators.hourly.windows import Windows
from sepsismart.estimators.matrix import Matrix
from sepsismart.studies import paper_transfer
from sepsismart.studies.cohort import Cohort
from sepsismart.studies.recipes import FINAL
from sepsismart.studies.statistics.metrics import Statistic, bootstrap, discrimination
from sepsismart.studies.training import Training

# The marts' folds, which no build changes: the target's patients to adapt on, and the source's
# to retest on.
POOL_FOLDS, RETEST_FOLD = (3, 4), 0
OURS = "boosting"
TEST_OTHERS_PER_HOUR = 4

# (model, method, the target patients that it saw) -> a (risk, alarm or None) for each draw
Predictions = dict[tuple[str, str, int], list[tuple[np.ndarray, np.ndarray | None]]]


class Exam:
    """A weighted sample of test hours, and the predictions that are made for it."""

    def __init__(self, cohort: Cohort, hours: Hours, source: UtilityBoosting, seed: int) -> None:
        self.cohort, self.hours = cohort, hours.thinned(TEST_OTHERS_PER_HOUR, seed)
        self.X = cohort.values[self.hours.index]
        self.source_score = source.score_of(self.X)
        self.predictions: Predictions = {}

    def add(self, method: str, size: int, model: UtilityBoosting) -> None:
        if method == "target_only":
            score = model.score_of(self.X)
        else:
            score = self.source_score + model.score_of(self.X, first_stage=1)
        self.predictions.setdefault((OURS, method, size), []).append(
            (model.scale.risk(score), score >= model.scale.cut)
        )

    def add_paper(self, size: int, windows: Windows, methods: dict[str, dict[str, Any]]) -> None:
        stacked = windows.at(self.cohort.values, self.cohort.rows, self.hours.index)
        for method, models in methods.items():
            for name, risk in paper_transfer.risks(models, stacked).items():
                self.predictions.setdefault((name, method, size), []).append((risk, None))

    def marks(self, samples: int, seed: int, compared_size: int) -> list[dict[str, Any]]:
        """Means over the draws. The differences share their bootstrap samples."""
        statistics = {
            key: [*map(self._statistic, draws)] for key, draws in self.predictions.items()
        }

        def statistic(weights: np.ndarray) -> dict[Any, np.ndarray]:
            weights = weights * self.hours.weight
            found: dict[Any, np.ndarray] = {}
            for key, draws in statistics.items():
                values = [draw(weights) for draw in draws]
                found |= {(*key, m): np.mean([v[m] for v in values], axis=0) for m in values[0]}
            for (model, method, size, metric), value in list(found.items()):
                transferred = found.get((model, "transferred", compared_size, metric))
                if (
                    transferred is not None
                    and method != "transferred"
                    and size in (0, compared_size)
                ):
                    found[model, method, size, f"{metric}_gain"] = transferred - value
            return found

        estimates: dict[Any, Any] = bootstrap(statistic, self.hours.patients, samples, seed)
        return [
            dict(zip(("model", "method", "patients"), key, strict=True))
            | {"draws": len(draws)}
            | {name[-1]: estimate for name, estimate in estimates.items() if name[:3] == key}
            for key, draws in self.predictions.items()
        ]

    def _statistic(self, draw: tuple[np.ndarray, np.ndarray | None]) -> Statistic:
        (risk, alarm), gain = draw, self.hours.gain
        ranking = discrimination(self.hours.y, risk)
        if alarm is None:
            return lambda weights: {"auroc": ranking(weights)["auroc"]}
        earned, best = gain * alarm, gain.clip(0)
        return lambda weights: {
            "auroc": ranking(weights)["auroc"],
            "utility": (weights @ earned) / (weights @ best),
        }


def run_trial(training: Training, patients: int, draws: int, curve: list[int]) -> dict[str, Any]:
    source, target, spec, threads = training.cohort, training.test, training.spec, training.threads
    seed, source_hours, target_hours = spec.seed, Hours.of(source.rows), Hours.of(target.rows)
    is_retest = source.rows["fold"].to_numpy() == RETEST_FOLD
    in_pool = target.rows["fold"].is_in(POOL_FOLDS).to_numpy()
    pool, taught = target_hours.where(in_pool), source_hours.where(~is_retest)
    found: dict[str, Any] = {"source": _place(source), "target": _place(target)}
    if not all(
        part.cases >= MIN_CASES
        for part in (pool, taught, target_hours.where(~in_pool), source_hours.where(is_retest))
    ):
        return found

    def fresh(**changes: Any) -> UtilityBoosting:
        learner = training.recipes[FINAL].estimator(seed, threads)
        return learner.set_params(feature_names=source.features, **changes)

    ours = fresh().learn(source.values, taught)
    paper = paper_transfer.PaperTransfer(source, taught, seed, threads)
    exam = Exam(target, target_hours.where(~in_pool), ours, seed)
    retest = Exam(source, source_hours.where(is_retest), ours, seed)
    for sitting in (exam, retest):
        sitting.add("source_only", 0, ours)
        sitting.add_paper(0, paper.windows, {"source_only": paper.models})

    is_new = _is_recorded(target.values, pool.index) & ~_is_recorded(source.values, taught.index)
    patients = min(patients, len(np.unique(pool.patients)))
    for size, hours in _draws(pool, patients, draws, curve, seed):
        X, own = target.values[hours.index], hours.renumbered()
        transferred = fresh(**GENTLE).start_from(ours).adapt(X, own)
        exam.add("transferred", size, transferred)
        exam.add("recalibrated", size, fresh(rounds=0).start_from(ours).adapt(X, own))
        exam.add("target_only", size, fresh(**ALONE).learn(X, own))
        windows, methods = paper.on_target(target, hours)
        exam.add_paper(size, windows, methods)
        if size == patients:
            retest.add("transferred", size, transferred)
            retest.add_paper(size, windows, {"transferred": methods["transferred"]})
            if is_new.any():
                X[:, is_new] = np.nan
                exam.add("shared_features", size, fresh(**GENTLE).start_from(ours).adapt(X, own))
    return found | {
        "patients": patients,
        "test_patients": len(np.unique(target.patients[~in_pool])),
        "new_features": [name for name, new in zip(target.features, is_new, strict=True) if new],
        "on_target": exam.marks(spec.bootstrap, seed, patients),
        "on_source": retest.marks(spec.bootstrap, seed, patients),
    }


def _draws(
    pool: Hours, patients: int, draws: int, curve: list[int], seed: int
) -> Iterator[tuple[int, Hours]]:
    """Random patients, at the pool's share of cases. A size with too few cases is left out."""
    everyone = np.unique(pool.patients)
    is_case = np.isin(everyone, pool.patients[pool.y == 1])
    for size in sorted({patients, *(size for size in curve if size <= len(everyone))}):
        if (cases := round(size * is_case.mean())) < MIN_CASES:
            continue
        for draw in range(draws if size == patients else 1):
            order = np.random.default_rng([seed, draw]).permutation(len(everyone))
            chosen = np.append(
                order[is_case[order]][:cases], order[~is_case[order]][: size - cases]
            )
            yield size, pool.where(np.isin(pool.patients, everyone[chosen]))


def _is_recorded(X: Matrix, index: np.ndarray) -> np.ndarray:
    """Columns that vary. A count that is always 0 tells as little as a value that is missing."""
    sample = X[index[:: 1 + len(index) // 100_000]]
    return np.fmax.reduce(sample) > np.fmin.reduce(sample)


def _place(cohort: Cohort) -> str:
    sites = cohort.rows["site"].drop_nulls().unique().sort().to_list()
    if len(sites) == 1:
        return str(sites[0])
    sources = ", ".join(cohort.rows["source"].unique().sort())
    return f"{len(sites)} sites of {sources}" if sites else sources
