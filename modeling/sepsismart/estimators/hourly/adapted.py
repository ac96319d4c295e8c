"""`adapted_boosting`: a saved `utility_boosting` model, carried on in another hospital."""

import hashlib
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.pipeline import Pipeline

from sepsismart.errors import SepsismartError
from sepsismart.estimators import saved
from sepsismart.estimators.fitted import SKIPPED, Predictor, inputs_of, learner_of
from sepsismart.estimators.hourly.boosting import GENTLE, UtilityBoosting
from sepsismart.estimators.hourly.sampling import Hours
from sepsismart.estimators.matrix import Matrix
from sepsismart.estimators.utility import require_hours

METHODS = ("boost", "recalibrate", "unchanged")


def load_source(run_dir: str | Path) -> tuple[Predictor, UtilityBoosting, list[str]]:
    """The saved model, its booster, and the names of the booster's inputs."""
    predictor = saved.load_final(run_dir)
    model = predictor.model
    if isinstance(model, Pipeline) and model["impute"] == model["scale"] == SKIPPED:
        learner = getattr(learner_of(model), "model_", learner_of(model))
        if isinstance(learner, UtilityBoosting):
            return predictor, learner, inputs_of(model, predictor.features)
    raise SepsismartError(
        f"The model in {run_dir} cannot be adapted: it is no utility_boosting on unscaled "
        "features. Give the folder of an early-warning study, or of an earlier adapt."
    )


def digest_of(run_dir: str | Path) -> str:
    """model.json holds the risks of the probe rows, so it changes whenever the model does."""
    return hashlib.sha256((Path(run_dir) / saved.FOLDER / "model.json").read_bytes()).hexdigest()


class AdaptedBoosting(ClassifierMixin, BaseEstimator):
    """Needs only the study folder `start`, and none of the source's data.

    `digest`, if given, must be that of the model there. `boosting` changes how much it may learn.
    """

    def __init__(
        self,
        *,
        start: str = "",
        digest: str = "",
        method: str = "boost",
        boosting: dict[str, Any] | None = None,
        feature_names: list[str] | None = None,
        random_state: int = 0,
        n_jobs: int = 1,
    ) -> None:
        self.start = start
        self.digest = digest
        self.method = method
        self.boosting = boosting
        self.feature_names = feature_names
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Matrix, y: np.ndarray, rows: pl.DataFrame | None = None) -> Self:
        if self.method not in METHODS:
            raise SepsismartError(f"adapted_boosting: method is one of {', '.join(METHODS)}.")
        _, source, inputs = load_source(self.start)
        if self.digest and self.digest != digest_of(self.start):
            raise SepsismartError(
                f"The model in {self.start} is no longer the one that this spec was written for. "
                "Run sepsismart adapt again."
            )
        position = {name: i for i, name in enumerate(self.feature_names or [])}
        settings = (
            GENTLE | (self.boosting or {}) | ({} if self.method == "boost" else {"rounds": 0})
        )
        self.model_ = UtilityBoosting(random_state=self.random_state, n_jobs=self.n_jobs)
        self.model_.set_params(**settings).start_from(source, [position.get(n, -1) for n in inputs])
        if self.method != "unchanged":
            self.model_.adapt(X, Hours.of(require_hours(rows, "adapted_boosting")))
        self.classes_, self.alarm_threshold_ = self.model_.classes_, self.model_.alarm_threshold_
        return self

    def predict_proba(self, X: Matrix) -> np.ndarray:
        return self.model_.predict_proba(X)

    def contributions(self, X: np.ndarray) -> np.ndarray:
        return self.model_.contributions(X)
