"""SHAP values: how much each feature moves a row's risk."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from sepsismart.estimators.fitted import Ensemble, Fitted, Predictor, Single


@dataclass
class Explanation:
    """`values` has the shape of X. `scale` is "log odds" or "risk"."""

    values: np.ndarray
    scale: str


def explain(predictor: Predictor, X: np.ndarray, seed: int = 0) -> Explanation:
    """Exact and quick for boosters and their mean; sampled, and far slower, for anything else."""
    if (values := _tree_shap(predictor.model, X)) is not None:
        return Explanation(values * predictor.slope, "log odds")
    return Explanation(_kernel_shap(predictor, X, seed), "risk")


def _tree_shap(model: Fitted, X: np.ndarray) -> np.ndarray | None:
    if isinstance(model, Ensemble):
        if model.meta or not all(map(_is_booster, model.singles())):
            return None
        return np.mean(np.array([_tree_shap(member, X) for member in model.members]), axis=0)
    if not _is_booster(model):
        return None
    prepared, values = model.preparation.transform(X), np.zeros(X.shape, dtype=np.float32)
    parts = [_contributions(learner, prepared)[:, :-1] for learner in model.learners]
    values[:, model.preparation.inputs] = np.mean(parts, axis=0)
    return values


def _is_booster(model: Single) -> bool:
    return any(
        hasattr(model.learners[0], name)
        for name in ("contributions", "booster_", "get_booster", "tree_count_")
    )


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

    singles = predictor.model.singles()
    inputs = sorted({column for single in singles for column in single.preparation.inputs})
    typical = np.array([predictor.typical], dtype=np.float32)
    both = np.vstack([typical, X])
    first = singles[0].preparation
    if first.imputer is not None and all(s.preparation.imputer is first.imputer for s in singles):
        # Imputing once, not for every coalition, explains the values that the learners see.
        both[:, first.columns] = first.imputer.transform(both[:, first.columns])

    def risk(coalitions: np.ndarray) -> np.ndarray:
        rows = np.repeat(both[:1], len(coalitions), axis=0)
        rows[:, inputs] = coalitions
        return predictor.risk(rows)

    values, state = np.zeros(X.shape, dtype=np.float32), np.random.get_state()
    np.random.seed(seed)  # shap draws from the global generator.
    try:
        with warnings.catch_warnings(action="ignore"):
            values[:, inputs] = shap.KernelExplainer(risk, both[:1, inputs]).shap_values(
                both[1:, inputs], nsamples=4 * len(inputs) + 100, l1_reg=False, silent=True
            )
    finally:
        np.random.set_state(state)
    return values
