"""Fitted models. They hold no resampler and no search, so nothing that kept training rows."""

import inspect
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from scipy import special

from sepsismart.errors import SepsismartError
from sepsismart.estimators.alarms import raise_alarms
from sepsismart.estimators.logistic import log_odds_of


def wants_rows(method: Any) -> bool:
    """A learner that needs each row's stay, hour or other labels takes a `rows` argument."""
    return "rows" in inspect.signature(method).parameters


@dataclass
class Preparation:
    """From the study's features to a learner's input. `columns` and `selected` are positions."""

    columns: list[int]
    imputer: Any = None
    selected: list[int] | None = None
    scaler: Any = None

    @property
    def inputs(self) -> list[int]:
        return self.columns if self.selected is None else [self.columns[i] for i in self.selected]

    def transform(self, X: np.ndarray) -> np.ndarray:
        if self.columns != list(range(X.shape[1])):
            X = X[:, self.columns]
        if self.imputer is not None and np.isnan(X).any():
            X = self.imputer.transform(X).astype(np.float32)
        if self.selected is not None:
            X = X[:, self.selected]
        return X if self.scaler is None else self.scaler.transform(X)


@dataclass
class Single:
    """One learner, or the copies of it that a subset ensemble averages."""

    preparation: Preparation
    learners: list[Any]
    base_rate: float
    seconds: float = 0
    tuned: dict[str, Any] = field(default_factory=dict)

    def risk(self, X: np.ndarray, rows: pl.DataFrame | None = None) -> np.ndarray:
        return self.risk_of_prepared(self.preparation.transform(X), rows)

    def risk_of_prepared(self, X: np.ndarray, rows: pl.DataFrame | None = None) -> np.ndarray:
        extra = {"rows": rows} if wants_rows(self.learners[0].predict_proba) else {}
        risks = [learner.predict_proba(X, **extra)[:, 1] for learner in self.learners]
        return np.mean(risks, axis=0, dtype=float)

    def singles(self) -> list["Single"]:
        return [self]


@dataclass
class Ensemble:
    """The mean of its members' risks, or a `meta` learner on them."""

    members: list["Single | Ensemble"]
    meta: Single | None
    base_rate: float
    seconds: float = 0

    def risk(self, X: np.ndarray, rows: pl.DataFrame | None = None) -> np.ndarray:
        return self.combine([member.risk(X, rows) for member in self.members])

    def combine(self, risks: list[np.ndarray]) -> np.ndarray:
        stacked = np.column_stack(risks)
        return stacked.mean(axis=1) if self.meta is None else self.meta.risk(stacked)

    def singles(self) -> list[Single]:
        return [single for member in self.members for single in member.singles()]


Fitted = Single | Ensemble


@dataclass
class Predictor:
    """A fitted model with its calibration and its alarm rule: what a user would deploy.

    `X` has the `features` as columns, in their order, with NaN for missing values. `rows` is needed
    only by learners and alarm rules that follow a stay through time. `typical` holds each
    feature's median, against which explanations are made. `hour` is the one at which every
    training row was predicted, if there is one. `trained_on` names the sources and sites that it
    learned from.
    """

    model: Fitted
    features: list[str]
    alarm_rule: str | float
    threshold: float
    slope: float = 1
    intercept: float = 0
    typical: list[float | None] = field(default_factory=list)
    definition_hashes: dict[str, str] = field(default_factory=dict)
    training_set: str = ""
    hour: int | None = None
    trained_on: list[dict[str, Any]] = field(default_factory=list)
    source_hashes: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def needs_rows(self) -> bool:
        """Whether a row's risk depends on the stay's earlier rows too."""
        return any(wants_rows(single.learners[0].predict_proba) for single in self.model.singles())

    def matrix(self, frame: pl.DataFrame) -> np.ndarray:
        if missing := [name for name in self.features if name not in frame]:
            raise SepsismartError(
                f"The rows lack {len(missing)} of the model's features, such as {missing[0]}. "
                f"Give it the columns of {self.training_set or 'its training set'}."
            )
        X = frame.select(pl.col(name).cast(pl.Float32) for name in self.features).to_numpy()
        return np.where(np.isfinite(X), X, np.float32("nan"))

    def risk(self, X: np.ndarray | pl.DataFrame, rows: pl.DataFrame | None = None) -> np.ndarray:
        if isinstance(X, pl.DataFrame):
            return self.risk(self.matrix(X), X)
        return self.calibrated(self.model.risk(X, rows)) if len(X) else np.empty(0)

    def calibrated(self, risk: np.ndarray) -> np.ndarray:
        if (self.slope, self.intercept) == (1, 0):
            return risk
        return special.expit(self.intercept + self.slope * log_odds_of(risk))

    def alarms(self, risk: np.ndarray, rows: pl.DataFrame | None = None) -> np.ndarray:
        return raise_alarms(self.alarm_rule, rows, risk, self.threshold)
