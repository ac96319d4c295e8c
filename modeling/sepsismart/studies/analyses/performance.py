"""Every model beside the baselines: tables, curves and confusion matrices."""

from typing import Any

import numpy as np
from sklearn.metrics import confusion_matrix, precision_recall_curve, roc_curve

from sepsismart.report.figures import (
    BLUE,
    GREY,
    INK,
    RED,
    Figure,
    draw_intervals,
    figure,
    label_rows,
)
from sepsismart.report.page import Block, Note, Section, Table
from sepsismart.studies.analyses import wording
from sepsismart.studies.recipes import FINAL
from sepsismart.studies.results import Results, TooSmall, require_events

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
    blocks: list[Block] = [
        "All figures come from held-out rows at their natural prevalence, with 95% intervals from "
        f"{results.spec.bootstrap} bootstrap samples of patients. A perfect calibration slope is 1 "
        "and a perfect intercept is 0. A model trained on balanced classes overstates risk."
    ]
    try:
        require_events(results.held_out[FINAL].y, 2, "curves")
        blocks += [_forest(results), _risk_table(results), _curves(results), _confusion(results)]
    except TooSmall as reason:
        blocks += [Note(str(reason), "warning"), _risk_table(results)]
    blocks += [
        _alarm_table(results, "", f"Alarms, for the class '{positive}'"),
        _alarm_table(results, "_negative", f"Alarms, for the class '{negative}'"),
        _alarm_table(results, "_weighted", "Alarms, with the two classes weighted by their size"),
        _fit_table(results),
    ]
    return Section("Performance", blocks)


def _ordered(results: Results) -> list[str]:
    return list(dict.fromkeys([*results.headline_models, *results.recipes, *results.baselines]))


def _colour(results: Results, name: str) -> str:
    if name in results.headline_models:
        return BLUE if name == FINAL else RED
    return INK if name in results.recipes else GREY


def _risk_table(results: Results) -> Table:
    rows = [
        {"Model": wording.model_name(name), "Rows": len(results.held_out[name].y)}
        | {title: f"{results.scores[name][k]:{s}}" for title, (k, s) in _RISK_COLUMNS.items()}
        for name in _ordered(results)
    ]
    return Table("models", "Discrimination and calibration", rows)


def _alarm_table(results: Results, suffix: str, caption: str) -> Table:
    rows = [
        {"Model": wording.model_name(name), "Accuracy": f"{results.scores[name]['accuracy']}"}
        | {title: f"{results.scores[name][key + suffix]}" for title, key in _RATES.items()}
        for name in _ordered(results)
    ]
    return Table(f"alarms{suffix}", caption, rows, folded=True)


def _fit_table(results: Results) -> Table:
    rows = []
    for name, recipe in results.recipes.items():
        fits = results.fits[name]
        tuned = {", ".join(f"{k}={v}" for k, v in fit["tuned"].items()) for fit in fits}
        rows.append(
            {
                "Model": name,
                "Pipeline": recipe.describe(),
                "Folds": len(fits),
                "Alarm threshold": float(np.mean([fit["threshold"] for fit in fits])),
                "CPU seconds to fit": float(np.mean([fit["seconds"] for fit in fits])),
                "Tuned to": "; ".join(sorted(tuned)),
            }
        )
    caption = (
        "Pipelines, with their mean thresholds and fit times (shared steps and inner folds aside)"
    )
    return Table("fits", caption, rows, folded=True)


def _forest(results: Results) -> Figure:
    names = _ordered(results)
    caption = (
        "AUROC with its 95% interval. Blue: final. Orange: the paper's pipeline. Grey: baselines."
    )
    with figure("auroc", caption, height=0.7 + 0.19 * len(names)) as result:
        aurocs = [results.scores[name]["auroc"] for name in names]
        draw_intervals(result.axes, aurocs, [_colour(results, name) for name in names])
        label_rows(result.axes, [wording.model_name(name) for name in names])
        result.axes.set_xlabel("AUROC")
    return result


def _curves(results: Results) -> Figure:
    named = [*results.headline_models, *results.baselines[:1]]
    caption = "ROC and precision-recall curves. The pale lines are the other models."
    with figure("roc_precision_recall", caption, width=7.6, height=3.8, ncols=2) as result:
        roc, precision_recall = result.axes
        for name in dict.fromkeys([*named, *results.recipes]):
            held, scores = results.held_out[name], results.scores[name]
            if len(np.unique(held.y)) < 2:
                continue
            false_rate, true_rate, _ = roc_curve(held.y, held.score)
            precision, recall, _ = precision_recall_curve(
                held.y, held.score, drop_intermediate=True
            )
            for axes, x, y, metric, style in (
                (roc, false_rate, true_rate, "auroc", "default"),
                (precision_recall, recall[:-1], precision[:-1], "auprc", "steps-post"),
            ):
                look: dict[str, Any] = {"color": "#d5dae0", "linewidth": 0.6, "zorder": 1}
                if name in named:
                    label = f"{wording.model_name(name)}, {scores[metric].value:.3f}"
                    look = {"color": _colour(results, name), "label": label}
                shown = np.unique(np.linspace(0, len(x) - 1, 400).astype(int))
                axes.plot(x[shown], y[shown], linestyle="-", drawstyle=style, **look)
        roc.plot([0, 1], [0, 1], linestyle=":", color=GREY)
        precision_recall.axhline(results.held_out[FINAL].y.mean(), linestyle=":", color=GREY)
        limits = {"xlim": (0, 1), "ylim": (0, 1.01)}
        roc.set(xlabel="1 - specificity", ylabel="Sensitivity", **limits)
        precision_recall.set(xlabel="Recall", ylabel="Precision", **limits)
        roc.legend(loc="lower right", title="AUROC")
        precision_recall.legend(loc="best", title="AUPRC")
    return result


def _confusion(results: Results) -> Figure:
    names = results.headline_models
    caption = "Confusion matrices at each model's alarm threshold, with shares of each row."
    size: dict[str, Any] = {"width": 3.3 * len(names), "height": 2.3, "ncols": len(names)}
    with figure("confusion", caption, squeeze=False, **size) as result:
        for axes, name in zip(result.axes[0], names, strict=True):
            held = results.held_out[name]
            counts = confusion_matrix(held.y, held.alarm.astype(int), labels=[0, 1])
            shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
            axes.pcolormesh([0, 1], [0, 1], shares, cmap="Blues", vmin=0, vmax=1)
            for (row, column), count in np.ndenumerate(counts):
                colour = "white" if shares[row, column] > 0.6 else INK
                text = f"{count:,}\n{shares[row, column]:.0%}"
                axes.text(column, row, text, ha="center", va="center", color=colour)
            axes.set_xticks([0, 1], ["No alarm", "Alarm"])
            axes.set_yticks([0, 1], wording.class_names(results.spec))
            axes.set(title=name, yinverted=True)
    return result
