"""Rows as parallel arrays, and folds that keep each patient's rows together."""

from typing import Self

import numpy as np


class Rows:
    """For a dataclass whose fields are arrays with one value a row."""

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(p).values() for p in parts), strict=True)))

    def where(self, chosen: np.ndarray | slice) -> Self:
        return type(self)(*(column[chosen] for column in vars(self).values()))


def deal_patients(
    patients: np.ndarray, y: np.ndarray, folds: int, seed: int | list[int]
) -> np.ndarray:
    """Deal shuffled patients out in turn, cases first, so that each fold gets its share.

    scikit-learn's StratifiedGroupKFold tries every fold for every patient, in Python, which is
    too slow for 40,000 patients.
    """
    _, patient = np.unique(patients, return_inverse=True)
    is_case = np.bincount(patient, weights=y) > 0
    order = np.lexsort((np.random.default_rng(seed).random(len(is_case)), ~is_case))
    return (np.argsort(order) % folds)[patient]
