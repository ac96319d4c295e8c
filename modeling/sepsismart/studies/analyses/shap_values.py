"""What drives each model's risks, over many patients and for one."""

from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from pydantic import Field
from scipy.stats import rankdata

from sepsismart.estimators.explain import explain
from sepsismart.report.figures import GREY, INK, Figure, figure
from sepsismart.report.page import Block, Table
from sepsismart.studies.analyses import wording
from sepsismart.studies.recipes import FINAL
from sepsismart.studies.results import Analysis, Findings, Results
from sepsismart.studies.spec import Texts
from sepsismart.studies.training import Training

# Neither is a model's colour.
_LOW, _HIGH = "#35b7b0", "#b2182b"
_COLOURS = LinearSegmentedColormap.from_list("", [_LOW, "#c4c4c4", _HIGH]).with_extremes(bad=INK)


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
            f"How far each predictor moved the risk (its SHAP value), in {len(ranks):,} held-out "
            "rows. To the right it raised the risk. This describes a model, not causes."
        ]
        labels, means = [results.cohort.names[name] for name in features], {}
        titles = {name: wording.model_name(results.spec, name) for name in fold["models"]}
        for name, model in fold["models"].items():
            means[name] = np.abs(model["values"]).mean(axis=0)
            blocks.append(self._figure(name, titles[name], model, ranks, labels, patient))
        rows = [
            {"Feature": labels[i]}
            | {titles[name]: f"{mean[i]:.4f}" for name, mean in means.items()}
            for i in np.argsort(-means[self.models[0]], kind="stable")
        ]
        results.metrics["shap"] = {n: dict(zip(features, m, strict=True)) for n, m in means.items()}
        return [*blocks, Table("shap", "Mean absolute SHAP value", rows, folded=True)]

    def _figure(
        self,
        name: str,
        title: str,
        model: dict[str, Any],
        ranks: np.ndarray,
        features: list[str],
        patient: int,
    ) -> Figure:
        values = np.array(model["values"])
        importance = np.abs(values).mean(axis=0)
        top = np.argsort(-importance, kind="stable")[
            : min(self.top, max(1, (importance > 0).sum()))
        ]
        own = np.argsort(-np.abs(values[patient]), kind="stable")[: len(top)]
        caption = (
            f"{title}. First, a dot for each row: turquoise for a low value, red for a high one"
            f"{', black for a missing one' * bool(np.isnan(ranks[:, top]).any())}. "
            "Then the largest contributions for one patient."
            + " Each is measured from a patient with median values."
            * (model["scale"] == "risk")
        )
        with figure(f"shap_{name}", caption, height=2 * (0.8 + 0.18 * len(top)), nrows=2) as result:
            everyone, one = result.axes
            jitter = np.random.default_rng(0).uniform(-0.28, 0.28, (len(values), len(top)))
            colours = _COLOURS(ranks[:, top].ravel())
            at = np.arange(len(top)) + jitter
            everyone.scatter(values[:, top], at, c=colours, s=7, linewidths=0, rasterized=True)
            everyone.set_yticks(range(len(top)), [features[i] for i in top])
            everyone.set_title(title)
            labels = [f"{features[i]}: {_level(ranks[patient, i])}" for i in own]
            signs = _COLOURS(ranks[patient, own])
            one.barh(range(len(own)), values[patient, own], color=signs, tick_label=labels)
            one.set_title(f"One patient, risk {model['risk'][patient]:.1%}")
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
