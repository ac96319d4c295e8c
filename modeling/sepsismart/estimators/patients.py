"""Folds that keep each patient's rows together."""

import numpy as np


def deal_patients(
    patients: np.ndarray, y: np.ndarray, folds: int, seed: int | list[int]
) -> np.ndarray:
    """Deal shuffled patients out in turn, cases first, so that each fold gets its share."""
    _, patient = np.unique(patients, return_inverse=True)
    is_case = np.bincount(patient, weights=y) > 0
    order = np.lexsort((np.random.default_rng(seed).random(len(is_case)), ~is_case))
    return (np.argsort(order) % folds)[patient]
