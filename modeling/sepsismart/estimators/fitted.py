"""A fitted model is a scikit-learn Pipeline, or an Ensemble of them.

It holds no resampler and no search, and so nothing that kept training rows.
"""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self, TypeAlias

import numpy as np
import polars as pl
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.pipeline import Pipeline

from sepsismart.errors import SepsismartError
from sepsismart.estimators.binary import both_classes
from sepsismart.estimators.logistic import log_odds_of
from sepsismart.estimators.matrix import Matrix

SKIPPED = "passthrough"


class _Given(BaseEstimator):
    """Its parameters are all that it needs, so fitting leaves it as it is."""

    def fit(self, X: Any, y: Any = None) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True


class Take(TransformerMixin, _Given):
    """The columns at `positions`. Unlike ColumnTransformer, it copies nothing to take them all."""

    def __init__(self, positions: list[int]) -> None:
        self.positions = positions

    def transform(self, X: Matrix) -> Matrix:
        return X if self.positions == list(range(X.shape[1])) else X[:, self.positions]

    def get_feature_names_out(self, names: Sequence[Any] | None = None) -> np.ndarray:
        return np.array([i if names is None else names[i] for i in self.positions], dtype=object)


class Ensemble(ClassifierMixin, _Given):
    """The mean risk of fitted `members`, or that of a fitted `meta` learner on their risks.

    scikit-learn's VotingClassifier and StackingClassifier cannot hand `rows` to their members, and
    the second would fit the same members again for each of a study's meta learners.
    """

    def __init__(self, members: list[Any], meta: Any = None) -> None:
        self.members = members
        self.meta = meta

    def predict_proba(self, X: np.ndarray, rows: pl.DataFrame | None = None) -> np.ndarray:
        return both_classes(self.combine([risk_of(member, X, rows) for member in self.members]))

    def combine(self, risks: list[np.ndarray]) -> np.ndarray:
        stacked = np.column_stack(risks).astype(float)
        return stacked.mean(axis=1) if self.meta is None else risk_of(self.meta, stacked)


Fitted: TypeAlias = Pipeline | Ensemble


def preparation(
    columns: list[int], imputer: Any = SKIPPED, selector: Any = SKIPPED, scaler: Any = SKIPPED
) -> Pipeline:
    """From the study's features to a learner's input."""
    steps = Take(columns), imputer, selector, scaler
    return Pipeline(list(zip(("columns", "impute", "select", "scale"), steps, strict=True)))


def with_learners(prepare: Pipeline, learners: list[Any]) -> Pipeline:
    """`learners` is one learner, or the copies of it that a subset ensemble averages."""
    return Pipeline([*prepare.steps, ("learn", Ensemble(learners))])


def pipelines_of(model: Fitted) -> list[Pipeline]:
    if isinstance(model, Pipeline):
        return [model]
    return [pipeline for member in model.members for pipeline in pipelines_of(member)]


def learner_of(pipeline: Pipeline) -> Any:
    return pipeline["learn"].members[0]


def inputs_of(pipeline: Pipeline, features: Sequence[str] | None = None) -> list[Any]:
    """The features that reach the learner: their names, or without `features` their positions."""
    return pipeline[:3].get_feature_names_out(features).tolist()


def rows_for(model: Any, method: str, rows: pl.DataFrame | None) -> dict[str, Any]:
    """A learner that needs each row's stay, hour or other labels takes a `rows` argument."""
    last = model[-1] if isinstance(model, Pipeline) and method != "fit" else model
    return {"rows": rows} if "rows" in inspect.signature(getattr(last, method)).parameters else {}


def risk_of(model: Any, X: Matrix, rows: pl.DataFrame | None = None) -> np.ndarray:
    return model.predict_proba(X, **rows_for(model, "predict_proba", rows))[:, 1]


@dataclass
class Predictor:
    """A fitted model with its calibration and its alarm threshold, as `load_final` returns it.

    Attributes
    ----------
    model
        A scikit-learn Pipeline, or an ensemble of them, before calibration.
    features
        The columns that it reads, in their order.
    alarm_rule, threshold
        How the threshold was chosen, and the risk from which a row alarms.
    slope, intercept
        The recalibration of the model's log odds.
    typical
        Each feature's median, against which explanations are made.
    spread
        How each feature was spread in training, against which the ward monitor judges drift.
    definition_hashes, source_hashes
        What each feature meant, and how each source read it, when the model was fitted.
    training_set, hour, trained_on
        Its training set, the one hour of all its rows if they had one, and its sources and sites.
    task, key
        The task that gave its rows, if one did, and whether they are of stays or of encounters.
    """

    model: Fitted
    features: list[str]
    alarm_rule: str | float
    threshold: float
    slope: float = 1
    intercept: float = 0
    typical: list[float | None] = field(default_factory=list)
    definition_hashes: dict[str, str] = field(default_factory=dict)
    source_hashes: dict[str, dict[str, str]] = field(default_factory=dict)
    training_set: str = ""
    hour: int | None = None
    trained_on: list[dict[str, Any]] = field(default_factory=list)
    task: dict[str, Any] | None = None
    key: str = "stay_id"
    spread: dict[str, list[list[float | None]]] = field(default_factory=dict)

    @property
    def needs_rows(self) -> bool:
        """Whether a row's risk depends on the stay's earlier rows too."""
        return any(rows_for(learner_of(p), "predict_proba", None) for p in pipelines_of(self.model))

    def matrix(self, frame: pl.DataFrame) -> np.ndarray:
        """The frame's `features` as an array, with NaN for what is missing."""
        if missing := [name for name in self.features if name not in frame]:
            raise SepsismartError(
                f"The rows lack {len(missing)} of the model's features, such as {missing[0]}. "
                f"Give it the columns of {self.training_set or 'its training set'}."
            )
        values = frame.select(pl.col(name).cast(pl.Float32) for name in self.features)
        X = values.to_numpy(writable=True)
        X[np.isinf(X)] = np.nan
        return X

    def risk(self, X: np.ndarray | pl.DataFrame, rows: pl.DataFrame | None = None) -> np.ndarray:
        """Each row's calibrated probability of the outcome. `load_final` has an example.

        Parameters
        ----------
        X
            A frame that has the `features`, or an array of just those, with NaN where missing.
        rows
            With an array, each row's source, stay and hour, for a learner that follows a stay.
        """
        if isinstance(X, pl.DataFrame):
            return self.risk(self.matrix(X), X)
        return self.calibrated(risk_of(self.model, X, rows)) if len(X) else np.empty(0)

    def calibrated(self, risk: np.ndarray) -> np.ndarray:
        if (self.slope, self.intercept) == (1, 0):
            return risk
        return expit(self.intercept + self.slope * log_odds_of(risk))

    def alarms(self, risk: np.ndarray) -> np.ndarray:
        """Whether each of these risks reaches the threshold."""
        return risk >= self.threshold
