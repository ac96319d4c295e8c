"""Chen et al.'s transfer of LightGBM and a six-layer MLP, on five-hour windows."""

from typing import Any

import numpy as np
from scipy.special import expit

from sepsismart.estimators import extras
from sepsismart.estimators.hourly.sampling import Hours
from sepsismart.estimators.hourly.windows import OTHERS_PER_HOUR, Windows, flat, log_odds
from sepsismart.studies.cohort import Cohort
from sepsismart.studies.learners import paper_lightgbm
from sepsismart.studies.spec import Features

INPUTS = Features(
    only=["*_min", "*_max", "*_mean", "*_median", "*_sum", "*_last", "age_years", "is_male"]
)
_TARGET_ROUNDS = 50


def masked(windows: np.ndarray) -> np.ndarray:
    """Only the latest hour, so that the earlier four are left for the target to learn."""
    result = np.zeros_like(windows)
    result[:, -1] = windows[:, -1]
    return result


class PaperTransfer:
    """The source's models. Without the `deep` extra there is no MLP, and so no mean."""

    def __init__(self, source: Cohort, hours: Hours, seed: int, threads: int) -> None:
        self.seed, self.threads = seed, threads
        sample = source.values[hours.index[:: 1 + len(hours.index) // 50_000]]
        self.windows = Windows.fitted(sample, source.features, source.chosen(INPUTS))
        X, y = self._examples(self.windows, source, hours)
        self.models = {"lightgbm": paper_lightgbm(seed, threads).fit(flat(masked(X)), y)}
        if extras.has("torch"):
            self.models["mlp"] = self._mlp().fit(flat(X), y)

    def on_target(
        self, target: Cohort, hours: Hours, *, from_scratch: bool = True
    ) -> tuple[Windows, dict[str, dict[str, Any]]]:
        """The windows to use from now on, and the models of each method."""
        windows = self.windows.completed(target.values[hours.index])
        stacked, y = self._examples(windows, target, hours)
        X = flat(stacked)
        continued = paper_lightgbm(self.seed, self.threads).set_params(
            n_estimators=_TARGET_ROUNDS, learning_rate=0.03, num_leaves=8
        )
        start = self.models["lightgbm"].booster_
        methods = {"transferred": {"lightgbm": continued.fit(X, y, init_model=start)}}
        if "mlp" in self.models:
            methods["transferred"]["mlp"] = self.models["mlp"].with_new_head(X, y).fine_tuned(X, y)
        if from_scratch:
            methods["target_only"] = {"lightgbm": paper_lightgbm(self.seed, self.threads).fit(X, y)}
            if "mlp" in self.models:
                methods["target_only"]["mlp"] = self._mlp().fit(X, y)
        return windows, methods

    def _examples(
        self, windows: Windows, cohort: Cohort, hours: Hours
    ) -> tuple[np.ndarray, np.ndarray]:
        sample = hours.thinned(OTHERS_PER_HOUR, self.seed)
        return windows.at(cohort.values, cohort.rows, sample.index), sample.y

    def _mlp(self) -> Any:
        from sepsismart.estimators.hourly.networks import SixLayerMlp

        return SixLayerMlp(random_state=self.seed, n_jobs=self.threads)


def risks(models: dict[str, Any], windows: np.ndarray) -> dict[str, np.ndarray]:
    found = {name: expit(log_odds(model, flat(windows))) for name, model in models.items()}
    return found | ({"mean": np.mean([*found.values()], axis=0)} if len(found) > 1 else {})
