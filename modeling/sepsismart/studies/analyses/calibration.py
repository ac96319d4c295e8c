"""Whether the risks are right, and whether acting on them would help."""

from typing import Any

import numpy as np
from scipy.stats import binomtest

from sepsismart.report.figures import GREY, INK, figure
from sepsismart.report.page import Block, Note, Table, percent
from sepsismart.studies.analyses import question, wording
from sepsismart.studies.recipes import FINAL
from sepsismart.studies.results import Analysis, Findings, HeldOut, Results, require_events
from sepsismart.studies.spec import Texts
from sepsismart.studies.statistics.calibration import (
    Belt,
    calibration_belt,
    hosmer_lemeshow,
    risk_groups,
)
from sepsismart.studies.statistics.metrics import Estimate, net_benefit

MIN_EVENTS = 30


class Calibration(Analysis):
    """Plots `models` (by default final and the paper's), and tests every model."""

    title = "Calibration"
    models: Texts = []

    def report(self, results: Results, found: Findings) -> list[Block]:
        spec, final = results.spec, results.held_out[FINAL]
        require_events(final.y, final.patients, MIN_EVENTS, "a calibration plot")
        names = self.models or results.plotted_models
        held, where = results.on_shared_rows(names)
        is_hourly = question.is_repeated(results.cohort)
        # The belt and both tests assume independent rows, which a stay's hours are not.
        belts = {n: None if is_hourly else calibration_belt(held[n].y, held[n].risk) for n in names}
        caption = (
            f"Observed against predicted risk, by decile{where}. Right risks lie on the dotted "
            f"line.{' The calibration belt is shaded at 80% and 95%.' * any(belts.values())}"
        )
        size: dict[str, Any] = {"width": min(8.6, 3.6 * len(names)), "ncols": len(names)}
        height = size["width"] / len(names) + 0.2
        with figure("calibration", caption, height=height, squeeze=False, **size) as result:
            for axes, name in zip(result.axes[0], names, strict=True):
                _draw(axes, wording.colour(results, name), held[name], belts[name], is_hourly)
                axes.set_title(wording.model_name(spec, name))
        deciles = [
            {
                "Model": wording.model_name(spec, name),
                "Group": i + 1,
                "Rows": int(n),
                "Observed": int(o),
                "Expected": f"{e:,.1f}",
            }
            for name in names
            for i, (n, o, e) in enumerate(
                zip(*risk_groups(held[name].y, held[name].risk), strict=True)
            )
        ]
        blocks: list[Block] = [result, Table("deciles", "Events by decile", deciles, folded=True)]
        if is_hourly:
            return [*blocks, Note("No test is shown: the rows of one stay are not independent.")]
        rows, facts = [], results.metrics.setdefault("calibration", {})
        for name in [*results.recipes, *results.baselines]:
            own = results.held_out[name]
            statistic, p = hosmer_lemeshow(own.y, own.risk)
            belt_p = belt.p_value if (belt := belts.get(name)) else None
            facts[name] = {"hosmer_lemeshow": statistic, "p_value": p, "belt_p_value": belt_p}
            rows.append(
                {
                    "Model": wording.model_name(spec, name),
                    "Rows": len(own.y),
                    "Mean risk": percent(own.risk.mean()),
                    "Observed": percent(own.y.mean()),
                    "Hosmer-Lemeshow": f"{Estimate(statistic):.1f}",
                    "p": wording.p_value(p),
                }
            )
        caption = "Hosmer-Lemeshow tests, each on the model's own rows. A small p shows wrong risks"
        return [*blocks, Table("hosmer_lemeshow", caption, rows, folded=True)]


def _draw(axes: Any, colour: str, held: HeldOut, belt: Belt | None, is_hourly: bool) -> None:
    rows, observed, expected = risk_groups(held.y, held.risk)
    top = min(1, 1.3 * max((observed / rows).max(), (expected / rows).max()))
    if belt:
        for low, high in belt.bounds.values():
            axes.fill_between(belt.risk, low, high, color=colour, alpha=0.18, linewidth=0)
        if p := wording.p_value(belt.p_value):
            axes.text(0.04, 0.94, f"Belt test: p {p}", transform=axes.transAxes)
    if not is_hourly:
        bounds = [
            binomtest(int(k), int(n)).proportion_ci(method="wilson")
            for k, n in zip(observed, rows, strict=True)
        ]
        axes.vlines(expected / rows, *np.transpose(bounds), color=colour, linewidth=0.8)
    axes.plot([0, 1], [0, 1], linestyle=":", color=GREY)
    axes.plot(expected / rows, observed / rows, "o", color=colour, markersize=3.5)
    axes.set(xlabel="Predicted risk", ylabel="Observed", xlim=(0, top), ylim=(0, top))


class DecisionCurves(Analysis):
    title = "Decision curves"
    models: Texts = []

    def report(self, results: Results, found: Findings) -> list[Block]:
        final = results.held_out[FINAL]
        require_events(final.y, final.patients, MIN_EVENTS, "decision curves")
        rate = final.y.mean()
        thresholds = np.linspace(0, min(0.8, 5 * rate), 81)[1:]
        common = [n for n in results.baselines if len(results.held_out[n].y) > 0.95 * len(final.y)]
        held, where = results.on_shared_rows(
            [*(self.models or results.plotted_models), *common[:2]]
        )
        y, colours = next(iter(held.values())).y, {}
        curves = {"Treat all": net_benefit(y, np.ones(len(y)), thresholds)}
        for name, model in held.items():
            label = wording.model_name(results.spec, name)
            curves[label] = net_benefit(y, model.risk, thresholds)
            colours[label] = wording.colour(results, name)
        caption = (
            f"Net benefit of acting on each model's risk{where}: true positives per row, less "
            "false positives weighted by the odds of the threshold. Treating nobody gives 0."
        )
        with figure("decision_curves", caption, width=6, height=3.4) as result:
            for name, curve in curves.items():
                look = {
                    "color": colours.get(name, GREY),
                    "linestyle": "-" if name in colours else "--",
                }
                result.axes.plot(thresholds, curve, label=name, **look)
            result.axes.axhline(0, color=INK, linewidth=0.8)
            result.axes.set(xlabel="Risk threshold", ylabel="Net benefit")
            result.axes.set(xlim=(0, thresholds[-1]), ylim=(-0.15 * rate, 1.05 * rate))
            result.axes.legend(loc="upper right")
        rows = [
            {"Threshold": float(thresholds[i])} | {n: f"{c[i]:z.4f}" for n, c in curves.items()}
            for i in range(4, len(thresholds), 5)
        ]
        return [result, Table("decision_curves", "Net benefit as a table", rows, folded=True)]
