"""SHAP values: how much each feature moves a row's risk."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from sepsismart.estimators.fitted import (
    Ensemble,
    Fitted,
    Predictor,
    inputs_of,
    learner_of,
    pipelines_of,
)


@dataclass
class Explanation:
    """`values` has the shape of X. `scale` is "log odds" or "risk"."""

    values: np.ndarray
    scale: str


def explain(predictor: Predictor, X: np.ndarray, seed: int = 0) -> Explanation:
    """Exact and quick for boosters and their mean; sampled, and far slower, for anything else."""
    if _is_boosters(predictor.model):
        return Explanation(_tree_shap(predictor.model, X) * predictor.slope, "log odds")
    return Explanation(_kernel_shap(predictor, X, seed), "risk")


def _is_boosters(model: Fitted) -> bool:
    if isinstance(model, Ensemble):
        return model.meta is None and all(map(_is_boosters, model.members))
    marks = "contributions", "booster_", "get_booster", "tree_count_"
    return any(hasattr(learner_of(model), name) for name in marks)


def _tree_shap(model: Fitted, X: np.ndarray) -> np.ndarray:
    if isinstance(model, Ensemble):
        return np.mean([_tree_shap(member, X) for member in model.members], axis=0)
    prepared, values = model[:-1].transform(X), np.zeros(X.shape, dtype=np.float32)
    parts = [_contributions(learner, prepared)[:, :-1] for learner in model["learn"].members]
    values[:, inputs_of(model)] = np.mean(parts, axis=0)
    return values


def _contributions(learner: Any, X: np.ndarray) -> np.ndarray:
    """A column for each input, in log odds, and a last one for the bias."""
    if hasattr(learner, "contributions"):
        return learner.contributions(X)
    if hasattr(learner, "booster_"):
        return learner.booster_.predict(X, pred_contrib=True)
    if hasattr(learner, "get_booster"):
        from xgboost import DMatrix

        return learner.get_booster().predict(DMatrix(X), pred_contribs=True)
    from catboost import Pool

    return learner.get_feature_importance(Pool(X), type="ShapValues")


def _kernel_shap(predictor: Predictor, X: np.ndarray, seed: int) -> np.ndarray:
    """Against one patient with median values, so that a saved model needs no patient's row."""
    import shap

    pipelines = pipelines_of(predictor.model)
    inputs = sorted({column for pipeline in pipelines for column in inputs_of(pipeline)})
    both, first = np.vstack([np.array([predictor.typical], dtype=np.float32), X]), pipelines[0]
    if all(pipeline["impute"] is first["impute"] for pipeline in pipelines):
        # Imputing once, not for every coalition, explains the values that the learners see.
        both[:, first["columns"].positions] = first[:2].transform(both)

    def risk(coalitions: np.ndarray) -> np.ndarray:
        rows = np.repeat(both[:1], len(coalitions), axis=0)
        rows[:, inputs] = coalitions
        return predictor.risk(rows)

    values, state = np.zeros(X.shape, dtype=np.float32), np.random.get_state()
    np.random.seed(seed)  # shap draws from the global generator.
    try:
        # Each call of the model has few rows, so more threads would only wait for each other.
        with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
            values[:, inputs] = shap.KernelExplainer(risk, both[:1, inputs]).shap_values(
                both[1:, inputs], nsamples=4 * len(inputs) + 100, l1_reg=False, silent=True
            )
    finally:
        np.random.set_state(state)
    return values
