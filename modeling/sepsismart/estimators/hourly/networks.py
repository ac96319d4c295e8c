"""The two neural networks. Importing this module needs the `deep` extra."""

import copy
from itertools import pairwise
from typing import Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, ClassifierMixin
from torch import nn

from sepsismart.estimators.hourly.windows import WINDOW_HOURS

_BATCH = 256
FROZEN_LAYERS = 3


class _Network(ClassifierMixin, BaseEstimator):
    def __init__(
        self, *, width: int = 64, epochs: int = 6, random_state: int = 0, n_jobs: int = 1
    ) -> None:
        self.width = width
        self.epochs = epochs
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        torch.manual_seed(self.random_state)
        self.classes_, self.network_ = np.array([0, 1]), self._build(X.shape[1])
        return self.train(X, y, 2e-3)

    def train(self, X: np.ndarray, y: np.ndarray, learning_rate: float) -> Self:
        """Go on training the parameters that are not frozen."""
        torch.set_num_threads(self.n_jobs)
        free = [parameter for parameter in self.network_.parameters() if parameter.requires_grad]
        optimiser = torch.optim.AdamW(free, learning_rate, weight_decay=0.05)
        inputs, labels = (torch.tensor(array, dtype=torch.float32) for array in (X, y))
        # Small hospitals get smaller batches, so that an epoch still takes some steps.
        size = int(np.clip(len(X) // 30, 16, _BATCH))
        self.network_.train()
        for _ in range(self.epochs):
            for batch in torch.randperm(len(X)).split(size):
                optimiser.zero_grad()
                scores = self.network_(inputs[batch])[:, 0]
                nn.functional.binary_cross_entropy_with_logits(scores, labels[batch]).backward()
                optimiser.step()
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        self.network_.eval()
        with torch.no_grad():
            return self.network_(torch.tensor(X, dtype=torch.float32))[:, 0].numpy()

    def _build(self, inputs: int) -> nn.Module:
        raise NotImplementedError


class _LastState(nn.Module):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs // WINDOW_HOURS, width, batch_first=True)
        self.output = nn.Sequential(nn.Dropout(0.2), nn.Linear(width, 1))

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        states, _ = self.lstm(windows.unflatten(1, (WINDOW_HOURS, -1)))
        return self.output(states[:, -1])


class Lstm(_Network):
    def _build(self, inputs: int) -> nn.Module:
        return _LastState(inputs, self.width)


class SixLayerMlp(_Network):
    """The paper's transfer is `with_new_head(X, y).fine_tuned(X, y)`."""

    def _build(self, inputs: int) -> nn.Module:
        sizes = [inputs, *[self.width] * 3, *[self.width // 2] * 2]
        hidden = [
            module
            for before, after in pairwise(sizes)
            for module in (nn.Linear(before, after), nn.ReLU(), nn.Dropout(0.1))
        ]
        return nn.Sequential(*hidden, nn.Linear(sizes[-1], 1))

    @property
    def layers(self) -> list[nn.Linear]:
        return [module for module in self.network_.children() if isinstance(module, nn.Linear)]

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        super().fit(X, y)
        with torch.no_grad():
            # An input that was never recorded kept its random weights. It must start from nothing.
            self.layers[0].weight[:, torch.tensor(~X.any(axis=0))] = 0
        return self

    def with_new_head(self, X: np.ndarray, y: np.ndarray) -> Self:
        """A copy with the first three layers frozen, and the last three learned afresh."""
        model = copy.deepcopy(self)
        torch.manual_seed(self.random_state)
        for layer in model.layers[:FROZEN_LAYERS]:
            layer.requires_grad_(False)
        for layer in model.layers[FROZEN_LAYERS:]:
            layer.reset_parameters()
        return model.train(X, y, 1e-3)

    def fine_tuned(self, X: np.ndarray, y: np.ndarray) -> Self:
        model = copy.deepcopy(self)
        model.network_.requires_grad_(True)
        return model.train(X, y, 1e-4)
