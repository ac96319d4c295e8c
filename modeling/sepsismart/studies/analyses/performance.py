"""Every model beside the baselines: tables, curves and confusion matrices."""

from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from sklearn.metrics import confusion_matrix, precision_recall_curve, roc_curve

from sepsismart.report.figures import GREY, INK, Figure, draw_intervals, figure, label_rows
from sepsismart.report.page import Block, Note, Section, Table, percent
from sepsismart.studies.analyses import wording
from sepsismart.studies.recipes import FINAL
from sepsismart.studies.results import Group, HeldOut, Results, TooSmall, require_events
from sepsismart.studies.statistics.metrics import Estimate, discrimination

_RISK_COLUMNS = {
    "AUROC": ("auroc", ".3f"),
    "AUPRC": ("auprc", ".3f"),
    "Brier": ("brier", ".3f"),
    "Calibration slope": ("calibration_slope", ".2f"),
    "Calibration intercept": ("calibration_intercept", ".2f"),
}
_RATES = {"Precision": "precision", "Recall": "recall", "Specificity": "specificity", "F1": "f1"}


def section(results: Results) -> Section:
    negative, positive = wording.class_names(results.spec)
    text = (
        "All figures come from held-out rows at their natural prevalence, with 95% intervals from "
        f"{results.spec.bootstrap} bootstrap samples of patients."
    )
    if any(part.steps.resample != ["none"] for r in results.recipes.values() for part in r.parts()):
        text += " A model that was trained on balanced classes tends to overstate risk."
    if len(results.groups) > 1:
        text += (
            " Some models were tested on only some of the rows. Each stands under the main "
            "model's result on those same rows, and compares with that alone."
        )
    blocks: list[Block] = [text]
    try:
        final = results.held_out[FINAL]
        require_events(final.y, final.patients, 2, "curves")
        blocks += [_forest(results), *_risk_tables(results), _curves(results), _confusion(results)]
    except TooSmall as reason:
        blocks += [Note(str(reason), "warning"), *_risk_tables(results)]
    blocks += [
        _alarm_table(results, "", f"Alarms, for the class '{positive}'"),
        _alarm_table(results, "_negative", f"Alarms, for the class '{negative}'"),
        _alarm_table(results, "_weighted", "Alarms, with the two classes weighted by their size"),
        _fit_table(results),
    ]
    return Section("Performance", blocks)


def _lines(results: Results) -> list[tuple[Group, str]]:
    """Each group's models, under the main one."""
    order = dict.fromkeys([*results.headline_models, *results.recipes, *results.baselines])
    return [(group, name) for group in results.groups for name in order if name in group.scores]


def _heading(results: Results, group: Group, name: str) -> dict[str, Any]:
    heading = {"Model": wording.model_name(results.spec, name)}
    if len(results.groups) > 1:
        heading["Tested on"] = wording.capital(wording.tested_on(results, group))
    return heading


def _risk_tables(results: Results) -> list[Table]:
    ranking, risks = [], []
    for group, name in _lines(results):
        heading, scores = _heading(results, group, name), group.scores[name]
        shown = {title: f"{scores[key]:{style}}" for title, (key, style) in _RISK_COLUMNS.items()}
        risks.append(heading | {"Rows": len(group.final.y)} | shown)
        ranking.append(heading | {"AUROC": shown["AUROC"]})
        if name != FINAL:
            ranking[-1]["Main model's lead"] = f"{group.lead[name]:+.3f}"
    caption = "AUROC. A lead is beyond chance if its interval leaves out 0"
    compared = [Table("leads", caption, ranking)] if len(ranking) > 1 else []
    return [*compared, Table("models", "Discrimination and calibration", risks, bool(compared))]


def _alarm_table(results: Results, suffix: str, caption: str) -> Table:
    rows = [
        _heading(results, group, name)
        | {"Accuracy": f"{group.scores[name]['accuracy']}"}
        | {title: f"{group.scores[name][key + suffix]}" for title, key in _RATES.items()}
        for group, name in _lines(results)
    ]
    return Table(f"alarms{suffix}", caption, rows, folded=True)


def _fit_table(results: Results) -> Table:
    rows = []
    for name in results.recipes:
        fits = results.fits[name]
        tuned = {", ".join(f"{k}={v}" for k, v in fit["tuned"].items()) for fit in fits}
        rows.append(
            {
                "Model": wording.model_name(results.spec, name),
                "Folds": len(fits),
                "Alarm threshold": float(np.mean([fit["threshold"] for fit in fits])),
                "CPU seconds to fit": float(np.mean([fit["seconds"] for fit in fits])),
            }
            | ({"Tuned to": "; ".join(sorted(tuned))} if any(tuned) else {})
        )
    caption = "Mean thresholds and fit times (shared steps and inner folds aside)"
    return Table("fits", caption, rows, folded=True)


def _forest(results: Results) -> Figure:
    lines, caption = _lines(results), "AUROC with its 95% interval."
    if len(results.groups) > 1:
        caption += " Models between two lines were tested on the same rows."
    with figure("auroc", caption, height=0.7 + 0.2 * len(lines)) as result:
        aurocs = [group.scores[name]["auroc"] for group, name in lines]
        draw_intervals(result.axes, aurocs, [wording.colour(results, name) for _, name in lines])
        labels = [wording.model_name(results.spec, name) for _, name in lines]
        for row, (_, name) in enumerate(lines):
            if row and name == FINAL:
                labels[row] += ", same rows"
                result.axes.axhline(row - 0.5, color=GREY, linewidth=0.6)
        label_rows(result.axes, labels)
        result.axes.set_xlabel("AUROC")
    return result


def _curves(results: Results) -> Figure:
    named = [*results.plotted_models, *results.baselines[:1]]
    held, where = results.on_shared_rows(named)
    shared = held[FINAL].index
    for name, other in results.held_out.items():
        if name in results.recipes and name not in held and np.isin(shared, other.index).all():
            held[name] = other.shared_with(held[FINAL])
    caption = f"ROC and precision-recall curves{where}. The dotted lines are guessing."
    if any(wording.colour(results, name) == wording.PALE for name in held):
        caption += " Thin grey lines are the other models."
    with figure("roc_precision_recall", caption, width=7.6, height=3.8, ncols=2) as result:
        roc, precision_recall = result.axes
        for name, own in held.items():
            _draw_curves(results, name, own, roc, precision_recall)
        roc.plot([0, 1], [0, 1], linestyle=":", color=GREY)
        precision_recall.axhline(held[FINAL].y.mean(), linestyle=":", color=GREY)
        limits = {"xlim": (0, 1), "ylim": (0, 1.01)}
        roc.set(xlabel="1 - specificity", ylabel="Sensitivity", **limits)
        precision_recall.set(xlabel="Recall (sensitivity)", ylabel="Precision", **limits)
        backed = {"frameon": True, "edgecolor": "none"}
        roc.legend(loc="lower right", title="AUROC", **backed)
        precision_recall.legend(loc="best", title="AUPRC", **backed)
    return result


def _draw_curves(results: Results, name: str, held: HeldOut, roc: Any, other: Any) -> None:
    if len(np.unique(held.y)) < 2:
        return
    false_rate, true_rate, _ = roc_curve(held.y, held.score)
    precision, recall, _ = precision_recall_curve(held.y, held.score, drop_intermediate=True)
    areas = discrimination(held.y, held.score)(np.ones((1, len(held.y))))
    for axes, x, y, metric, style in (
        (roc, false_rate, true_rate, "auroc", "default"),
        (other, recall[:-1], precision[:-1], "auprc", "steps-post"),
    ):
        look: dict[str, Any] = {"linewidth": 0.6, "zorder": 1}
        if (colour := wording.colour(results, name)) != wording.PALE:
            area = Estimate(areas[metric][0])
            look = {"label": f"{wording.model_name(results.spec, name)}, {area}"}
        shown = np.unique(np.linspace(0, len(x) - 1, 400).astype(int))
        axes.plot(x[shown], y[shown], linestyle="-", drawstyle=style, color=colour, **look)


def _confusion(results: Results) -> Figure:
    models, where = results.on_shared_rows(results.plotted_models)
    caption = f"Alarms against outcomes{where}. The shares add up across each outcome."
    size: dict[str, Any] = {"width": 3.3 * len(models), "height": 2.3, "ncols": len(models)}
    with figure("confusion", caption, squeeze=False, **size) as result:
        for axes, (name, held) in zip(result.axes[0], models.items(), strict=True):
            counts = confusion_matrix(held.y, held.alarm.astype(int), labels=[0, 1])
            shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
            shades = LinearSegmentedColormap.from_list("", ["white", wording.colour(results, name)])
            axes.pcolormesh([0, 1], [0, 1], shares, cmap=shades, vmin=0, vmax=1.5)
            for (row, column), count in np.ndenumerate(counts):
                text = f"{count:,}\n{percent(shares[row, column], 0)}"
                axes.text(column, row, text, ha="center", va="center", color=INK)
            axes.set_xticks([0, 1], ["No alarm", "Alarm"])
            axes.set_yticks([0, 1], wording.class_names(results.spec))
            axes.set(title=wording.model_name(results.spec, name), yinverted=True)
    return result
