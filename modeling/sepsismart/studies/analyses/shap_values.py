"""What drives each model's risks, over many patients and for one."""

from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from pydantic import Field
from scipy.stats import rankdata

from sepsismart.estimators.explain import explain
from sepsismart.report.figures import BLUE, GREY, INK, RED, Figure, figure
from sepsismart.report.page import Block, Table
from sepsismart.studies.recipes import FINAL
from sepsismart.studies.results import Analysis, Findings, Results
from sepsismart.studies.spec import Texts
from sepsismart.studies.training import Training

_COLOURS = LinearSegmentedColormap.from_list("value", [BLUE, "#c9b8c9", RED]).with_extremes(bad=INK)


class Shap(Analysis):
    """Explains up to `rows` held-out rows of the first fold, and shows the `top` features."""

    title = "What drives the risk"
    models: Texts = [FINAL]
    rows: int = Field(default=100, ge=2)
    top: int = Field(default=15, ge=1, le=50)

    def in_fold(self, training: Training, position: int) -> Any:
        if position:
            return None
        seed, test = training.spec.seed, training.test
        chosen = np.random.default_rng(seed).permutation(len(test))[: self.rows]
        sample, models = test.take(np.sort(chosen)), {}
        for name in self.models:
            predictor = training.predictor(name)
            explanation = explain(predictor, sample.X, seed)
            risk = predictor.risk(sample.X, sample.rows)
            models[name] = {"values": explanation.values, "scale": explanation.scale, "risk": risk}
        # Ranks, not values, so that the report shows no patient's measurements.
        ranks = rankdata(sample.X, axis=0, nan_policy="omit") - 0.5
        return {"models": models, "ranks": ranks / np.isfinite(ranks).sum(axis=0).clip(1)}

    def report(self, results: Results, found: Findings) -> list[Block]:
        (fold,) = found.folds
        ranks, features = np.array(fold["ranks"], dtype=float), results.cohort.features
        # The same patient for every model: high in risk, but not the most extreme.
        patient = np.argsort(fold["models"][self.models[0]]["risk"])[int(0.9 * (len(ranks) - 1))]
        blocks: list[Block] = [
            f"SHAP values for {len(ranks):,} held-out rows of the first fold. On the scale of "
            "risk, they are measured from a patient with median values. They describe a model, "
            "not causes."
        ]
        means = {}
        for name, model in fold["models"].items():
            means[name] = np.abs(model["values"]).mean(axis=0)
            blocks.append(self._figure(name, model, ranks, features, patient))
        rows = [
            {"Feature": features[i]} | {name: float(mean[i]) for name, mean in means.items()}
            for i in np.argsort(-means[self.models[0]], kind="stable")
        ]
        results.metrics["shap"] = {n: dict(zip(features, m, strict=True)) for n, m in means.items()}
        return [*blocks, Table("shap", "Mean absolute SHAP value", rows, folded=True)]

    def _figure(
        self, name: str, model: dict[str, Any], ranks: np.ndarray, features: list[str], patient: int
    ) -> Figure:
        values = np.array(model["values"])
        importance = np.abs(values).mean(axis=0)
        top = np.argsort(-importance, kind="stable")[
            : min(self.top, max(1, (importance > 0).sum()))
        ]
        own = np.argsort(-np.abs(values[patient]), kind="stable")[: len(top)]
        caption = (
            f"{name}. Left: a dot for each row, blue for a low value, orange for a high one and "
            "black for a missing one. Right: the largest contributions for one patient."
        )
        with figure(
            f"shap_{name}", caption, width=8.6, height=0.9 + 0.2 * len(top), ncols=2
        ) as result:
            everyone, one = result.axes
            jitter = np.random.default_rng(0).uniform(-0.28, 0.28, (len(values), len(top)))
            colours = _COLOURS(ranks[:, top].ravel())
            at = np.arange(len(top)) + jitter
            everyone.scatter(values[:, top], at, c=colours, s=7, linewidths=0, rasterized=True)
            everyone.set_yticks(range(len(top)), [features[i] for i in top])
            everyone.set_title(name)
            labels = [f"{features[i]}: {_level(ranks[patient, i])}" for i in own]
            signs = np.where(values[patient, own] > 0, RED, BLUE)
            one.barh(range(len(own)), values[patient, own], color=signs, tick_label=labels)
            one.set_title(f"One patient, risk {model['risk'][patient]:.0%}")
            for axes in result.axes:
                axes.axvline(0, color=GREY, linewidth=0.8, zorder=0)
                axes.set(xlabel=f"SHAP value, in {model['scale']}", ylim=(len(top) - 0.4, -0.6))
                axes.tick_params(labelsize=8)
                axes.locator_params(axis="x", nbins=5)
        return result


def _level(rank: float) -> str:
    if np.isnan(rank):
        return "missing"
    return "low" if rank < 1 / 3 else "high" if rank > 2 / 3 else "middle"
