"""`utility_boosting`: LightGBM trained on what an alarm would gain, and its transfer."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, ClassifierMixin

from sepsismart.errors import SepsismartError
from sepsismart.estimators.binary import both_classes
from sepsismart.estimators.hourly.sampling import Hours, Scale
from sepsismart.estimators.hourly.trees import Forest
from sepsismart.estimators.logistic import offset
from sepsismart.estimators.matrix import Matrix, in_parts, rows_at
from sepsismart.estimators.utility import require_hours

# Out-of-fold scores only place two lines, so a sample of the quiet hours is enough.
_HELD_OUT_OTHERS = 4
MIN_CASES = 2
# `hour_share` leaves a member at least this many hours, so a small data set keeps all of its own.
_FEWEST_HOURS = 40_000


class UtilityBoosting(ClassifierMixin, BaseEstimator):
    """The mean of `members` boosters, each of which leaves out another part of the patients.

    Each learns whether an alarm pays, weighted by how much. The parts left out then calibrate the
    risk and place `alarm_threshold_`, so no further inner folds are needed. All members are
    boosters, so that SHAP values are exact.

    Every second member is blind to the `habits`, which are patterns of `feature_names` that may
    tell more of a hospital than of a patient.

    A fitted model is a sum of `stages_`, one for each hospital that it has learned from. A stage is
    its boosters in LightGBM's text format, and the positions of their inputs (-1: not recorded).
    """

    # The values for saved models that do not record them.
    hour_share: float = 1
    habits: Sequence[str] = ()
    feature_names: list[str] | None = None

    def __init__(
        self,
        *,
        members: int = 4,
        rounds: int = 400,
        learning_rate: float = 0.07,
        leaves: int = 48,
        shrinkage: float = 2.2,
        min_leaf_hours: int = 100,
        column_share: float = 0.2,
        others_per_hour: float = 2,
        hour_share: float = 1,
        habits: Sequence[str] = (),
        feature_names: list[str] | None = None,
        random_state: int = 0,
        n_jobs: int = 1,
    ) -> None:
        self.members = members
        self.rounds = rounds
        self.learning_rate = learning_rate
        self.leaves = leaves
        self.shrinkage = shrinkage
        self.min_leaf_hours = min_leaf_hours
        self.column_share = column_share
        self.others_per_hour = others_per_hour
        self.hour_share = hour_share
        self.habits = habits
        self.feature_names = feature_names
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Matrix, y: np.ndarray, rows: pl.DataFrame | None = None) -> Self:
        return self.learn(X, Hours.of(require_hours(rows, "utility_boosting")))

    def learn(self, X: Matrix, hours: Hours) -> Self:
        self.stages_: list[dict[str, Any]] = []
        habits = self._habit_columns()
        held_out, score = self._add_stage(X, hours, lambda index: np.zeros(len(index)), habits)
        return self._scaled(Scale.fitted(held_out, score))

    def start_from(self, source: "UtilityBoosting", columns: Sequence[int] | None = None) -> Self:
        """Become `source`. `columns` says where each of its inputs lies in our X, or -1."""
        self.stages_ = [dict(stage) for stage in source.stages_]
        self._parsed.update(source._parsed)
        if columns is not None:
            for stage in self.stages_:
                stage["columns"] = [columns[i] if i >= 0 else -1 for i in stage["columns"]]
        return self._scaled(source.scale)

    def adapt(self, X: Matrix, hours: Hours) -> Self:
        """Continue boosting on another hospital's hours. With no `rounds`, only recalibrate.

        Its own habits are of use there, so no member is blind to them.
        A few dozen cases cannot tell a slope, so the source's stays, and only the levels move.
        """
        _require_cases(hours)
        earlier = np.zeros(len(X))
        hours = hours.thinned(3 * _HELD_OUT_OTHERS, self.random_state)
        earlier[hours.index] = score = self.score_of(rows_at(X, hours.index))
        if self.rounds:
            shift = offset(score, hours.gain > 0, hours.stakes)
            hours, score = self._add_stage(X, hours, lambda index: earlier[index] + shift)
            score = score - shift
        slope = self.scale.slope
        intercept = offset(slope * score, hours.y, hours.weight)
        cut = -offset(slope * score, hours.gain > 0, hours.stakes) / slope
        return self._scaled(Scale(intercept, slope, cut))

    @property
    def scale(self) -> Scale:
        return Scale(*self.scale_)

    def score_of(self, X: Matrix, first_stage: int = 0) -> np.ndarray:
        def of_part(part: np.ndarray) -> np.ndarray:
            score = np.zeros(len(part))
            for stage in self.stages_[first_stage:]:
                score += self._forest(stage).score(_inputs(stage, part), self.n_jobs)
            return score

        return np.concatenate([*map(of_part, in_parts(X))])

    def predict_proba(self, X: Matrix) -> np.ndarray:
        return both_classes(self.scale.risk(self.score_of(X)))

    def contributions(self, X: np.ndarray) -> np.ndarray:
        """SHAP values in log odds: a column for each input, and a last one for the rest."""
        values = np.zeros((len(X), X.shape[1] + 1), order="F")
        for stage in self.stages_:
            shares = self._forest(stage).contributions(_inputs(stage, X), self.n_jobs)
            for at, column in zip([*stage["columns"], -1], shares.T, strict=True):
                values[:, at] += column
        values *= self.scale.slope
        values[:, -1] += self.scale.intercept
        return values

    def _habit_columns(self) -> list[int]:
        if isinstance(self.habits, str) or (self.habits and not self.feature_names):
            raise SepsismartError(
                "utility_boosting: habits is a list of patterns, such as ['*_count_*'], and "
                "needs the features' names."
            )
        return [
            at
            for at, name in enumerate(self.feature_names or [])
            if any(fnmatchcase(name, pattern) for pattern in self.habits)
        ]

    def _forest(self, stage: dict[str, Any]) -> Forest:
        if (texts := tuple(stage["boosters"])) not in self._parsed:
            self._parsed[texts] = Forest(texts)
        return self._parsed[texts]

    @cached_property
    def _parsed(self) -> dict[tuple[str, ...], Forest]:
        return {}

    def __getstate__(self) -> dict[str, Any]:
        """Only the boosters' text is saved."""
        return {name: value for name, value in super().__getstate__().items() if name != "_parsed"}

    def _scaled(self, scale: Scale) -> Self:
        self.classes_ = np.array([0, 1])
        self.scale_ = [scale.intercept, scale.slope, scale.cut]
        self.alarm_threshold_ = scale.threshold
        return self

    def _add_stage(
        self,
        X: Matrix,
        hours: Hours,
        start: Callable[[np.ndarray], np.ndarray],
        habits: Sequence[int] = (),
    ) -> tuple[Hours, np.ndarray]:
        """Returns hours with their scores from the member that did not see their patient."""
        import lightgbm

        if self.members < 2 or self.rounds < 1:
            raise SepsismartError("utility_boosting needs at least 2 members and 1 round.")
        _require_cases(hours)
        folds = hours.folds(self.members, self.random_state)
        # A tree's few columns keep threads waiting on each other, so members run side by side.
        workers = max(1, min(self.n_jobs, self.members))
        threads = max(1, self.n_jobs // workers)

        def fit(member: int) -> tuple[str, Hours, np.ndarray]:
            seed = [self.random_state, member]
            train = hours.where(folds != member).thinned(self.others_per_hour, seed)
            # Neighbouring hours are nearly the same, so a part of them teaches as much as all.
            train = train.sampled(max(self.hour_share, _FEWEST_HOURS / len(train.y)), [*seed, 1])
            data = lightgbm.Dataset(
                _without(X[train.index], habits if member % 2 else ()),
                train.gain > 0,
                weight=train.stakes,
                init_score=start(train.index),
            )
            parameters = self._parameters(member, train) | {"num_threads": threads}
            text = lightgbm.train(parameters, data, self.rounds).model_to_string()
            test, forest = (
                hours.where(folds == member).thinned(_HELD_OUT_OTHERS, seed),
                Forest([text]),
            )
            scores = [forest.score(part, threads) for part in in_parts(X, test.index) if len(part)]
            return text, test, start(test.index) + np.concatenate([[], *scores])

        with ThreadPoolExecutor(workers) as pool:
            boosters, held_out, scores = zip(*pool.map(fit, range(self.members)), strict=True)
        self.stages_.append({"boosters": list(boosters), "columns": list(range(X.shape[1]))})
        return Hours.joined(list(held_out)), np.concatenate(scores)

    def _parameters(self, member: int, train: Hours) -> dict[str, Any]:
        return {
            "objective": "binary",
            "learning_rate": self.learning_rate,
            "num_leaves": self.leaves,
            # With the root of the data's size, so that one value suits a ward and a whole database.
            "lambda_l2": self.shrinkage * float(np.sqrt(train.stakes.sum())),
            "min_data_in_leaf": self.min_leaf_hours,
            "feature_fraction": self.column_share,
            # A patient's hours are alike, so exact split points would learn patients by heart.
            "extra_trees": True,
            "max_bin": 63,
            "bin_construct_sample_cnt": 20_000,
            "feature_pre_filter": False,
            "seed": (self.random_state + member) % 2**31,
            "deterministic": True,
            "force_col_wise": True,
            "verbose": -1,
        }


def _without(values: np.ndarray, columns: Sequence[int]) -> np.ndarray:
    """Changes `values` in place. No tree splits on a column that is constant."""
    values[:, list(columns)] = 0
    return values


def _inputs(stage: dict[str, Any], X: np.ndarray) -> np.ndarray:
    if (columns := stage["columns"]) != list(range(X.shape[1])):
        X = X.take(columns, axis=1)
        X[:, np.array(columns) < 0] = np.nan
    return X


def _require_cases(hours: Hours) -> None:
    if hours.cases < MIN_CASES:
        raise SepsismartError(
            f"The training rows hold {hours.cases} patient(s) with an onset, and boosting needs "
            f"at least {MIN_CASES}. Use more patients."
        )


# How little a small hospital may change a model: shallow trees, few of them.
GENTLE: dict[str, Any] = {
    "rounds": 100,
    "learning_rate": 0.05,
    "leaves": 8,
    "shrinkage": 5,
    "min_leaf_hours": 50,
}
# A few hundred patients on their own support fewer leaves and rounds than a whole hospital.
ALONE: dict[str, Any] = {"rounds": 100, "learning_rate": 0.1, "leaves": 8, "habits": []}
