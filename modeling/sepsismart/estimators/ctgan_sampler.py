"""Synthetic cases from CTGAN (Xu et al. 2019), as an imbalanced-learn sampler."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from joblib import parallel_config
from sklearn.base import BaseEstimator

from sepsismart.errors import SepsismartError

# Alfakeeh et al. grew 2,932 cases to 5,000, and kept as many controls.
PAPER_GROWTH = 5000 / 2932
_MAX_LEVELS = 2


class CtganSampler(BaseEstimator):
    """Adds synthetic cases until there are as many cases as controls.

    With `growth`, the cases grow only by that factor, and a random sample of controls matches them.
    The real rows come first in the result. The generator sees only the cases that it is given.
    """

    def __init__(self, *, growth: float | None = None, epochs: int = 150, random_state: int = 0):
        self.growth = growth
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> "CtganSampler":
        return self

    def fit_resample(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        cases, controls = np.flatnonzero(y == 1), np.flatnonzero(y == 0)
        if self.growth is not None:
            shuffled = np.random.default_rng(self.random_state).permutation(controls)
            controls = shuffled[: round(self.growth * len(cases))]
        real = np.sort(np.concatenate([cases, controls]))
        made = self.sample(X[cases], max(0, len(controls) - len(cases)))
        return np.vstack([X[real], made]), np.append(y[real], np.ones(len(made), dtype=y.dtype))

    def sample(self, cases: np.ndarray, count: int) -> np.ndarray:
        if np.isnan(cases).any():
            raise SepsismartError("CTGAN cannot take missing values. Set steps.impute.")
        if not count:
            return cases[:0]
        generator = self._generator(cases)
        generator.set_random_state(self.random_state)
        made = generator.sample(count).to_numpy(dtype=cases.dtype)
        return np.clip(made, cases.min(axis=0), cases.max(axis=0))

    def _generator(self, cases: np.ndarray) -> Any:
        return _fitted_generator(tuple(map(tuple, cases.tolist())), self.epochs, self.random_state)


@lru_cache(maxsize=4)
def _fitted_generator(cases: tuple[tuple[float, ...], ...], epochs: int, seed: int) -> Any:
    """Learners that are compared on the same rows share one generator."""
    from ctgan import CTGAN

    table = pd.DataFrame(list(cases), dtype=float).rename(columns=str)
    generator = CTGAN(
        embedding_dim=64,
        generator_dim=(128, 128),
        discriminator_dim=(128, 128),
        # The discriminator judges rows ten at a time.
        batch_size=min(500, 10 * max(2, len(cases) // 10)),
        epochs=epochs,
    )
    generator.set_random_state(seed)
    # Workers would each import torch, and would not share the seed.
    with parallel_config("sequential"):
        generator.fit(table, [name for name in table if table[name].nunique() <= _MAX_LEVELS])
    return generator
