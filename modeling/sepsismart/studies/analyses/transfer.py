"""The report's section on moving a model from each fold's training hospitals to its test ones."""

from typing import Any

import numpy as np
from pydantic import Field

from sepsismart.errors import SepsismartError
from sepsismart.estimators import extras
from sepsismart.estimators.utility import require_hours
from sepsismart.report.figures import BLUE, GREEN, PINK, RED, SKY, Figure, figure
from sepsismart.report.page import Block, Note, Table
from sepsismart.studies.burden import Ward
from sepsismart.studies.recipes import FINAL
from sepsismart.studies.results import Analysis, Findings, Results
from sepsismart.studies.statistics.metrics import Estimate, auroc
from sepsismart.studies.study import Study
from sepsismart.studies.training import Training
from sepsismart.studies.trial import OURS, TEST_OTHERS_PER_HOUR, run_trial

_METHODS = {
    "source_only": ("source only", BLUE),
    "target_only": ("target only", PINK),
    "recalibrated": ("recalibrated", SKY),
    "shared_features": ("transferred, shared features only", None),
    "transferred": ("transferred", GREEN),
}
_MODELS = {
    OURS: "Main model",
    "lightgbm": "Paper's LightGBM",
    "mlp": "Paper's MLP",
    "mean": "Paper's mean",
}


class Transfer(Analysis):
    """Adapts on `draws` samples of `patients` target patients, and on one of each `curve` size."""

    title = "Transfer"
    precedes_results = True
    patients: int = Field(default=453, ge=10)
    draws: int = Field(default=3, ge=1, le=100)
    curve: list[int] = [100, 1500, 4000]

    def check(self, study: Study) -> None:
        require_hours(study.cohort.rows, "analyses.transfer")
        final = study.recipes[FINAL]
        is_raw = final.steps.impute == final.steps.scale == "none"
        if final.learner != "utility_boosting" or not is_raw:
            raise SepsismartError(
                "analyses.transfer needs final: {learner: utility_boosting, "
                "steps: {impute: none, scale: none}}."
            )

    def in_fold(self, training: Training, position: int) -> Any:
        return run_trial(training, self.patients, self.draws, self.curve)

    def report(self, results: Results, found: Findings) -> list[Block]:
        results.metrics["transfer"] = {"directions": found.folds}
        blocks: list[Block] = [
            "A model learns in the source hospital, and is tested in the target."
        ]
        blocks += [_without_labels(results, found.folds)]
        trials = [trial for trial in found.folds if "on_target" in trial]
        if len(trials) < len(found.folds):
            blocks.append(Note("A direction has too few cases to adapt and to test.", "warning"))
        if not extras.has("torch"):
            results.left_out["the transferred MLP and the mean"] = extras.HOW_TO_GET
        if not trials:
            return blocks
        blocks.append(
            "To use target labels, the source models are fitted again without a fifth of the "
            "source's patients, who are kept for the retest. They adapt on patients drawn from two "
            "fifths of the target, and are tested on the other three: on every hour near an onset "
            f"and {TEST_OTHERS_PER_HOUR} times as many others, weighted back to all hours. Figures "
            "are means over the draws; intervals reflect the choice of test patients."
        )
        for position, trial in enumerate(trials):
            results.statements.append(_verdict(trial))
            blocks += [_verdict(trial), _table(trial, "on_target", f"transfer_{position}")]
            if names := trial["new_features"]:
                names = [results.cohort.names[name] for name in names]
                listed = "; ".join(names[:10]) + (" and others" if len(names) > 10 else "")
                blocks.append(f"Features that only {trial['target']} has: {listed}.")
        if any(len({m["patients"] for m in trial["on_target"]} - {0}) > 1 for trial in trials):
            blocks.append(_curves(trials))
        return blocks + [_table(t, "on_source", f"retest_{i}") for i, t in enumerate(trials)]


def _direction(trial: dict[str, Any]) -> str:
    return f"{trial['source']} to {trial['target']}"


def _estimate(mark: dict[str, Any], name: str) -> Estimate:
    return Estimate.from_json(mark.get(name, {"value": None}))


def _without_labels(results: Results, trials: list[dict[str, Any]]) -> Table:
    final, folds = results.held_out[FINAL], [split.fold for split in results.splits]
    wards = [Ward(results.cohort.rows[final.index[final.fold == fold]]) for fold in folds]
    parts = [w.statistic(final.alarm[final.fold == f]) for w, f in zip(wards, folds, strict=True)]
    ends = np.cumsum([len(ward.patients) for ward in wards])[:-1]

    def statistic(weights: np.ndarray) -> dict[str, np.ndarray]:
        each = [p(w)["utility"] for p, w in zip(parts, np.split(weights, ends, 1), strict=True)]
        return {**{str(i): value for i, value in enumerate(each)}, "mean": np.mean(each, axis=0)}

    utility = results.estimate(statistic, np.concatenate([ward.patients for ward in wards]))
    rows = []
    for position, (trial, fold) in enumerate(zip(trials, folds, strict=True)):
        held, own = final.where(final.fold == fold), utility[str(position)]
        trial["without_labels"] = {"utility": own, "auroc": auroc(held.y, held.risk)}
        rows.append(
            {"Direction": _direction(trial), "Rows": len(held.y), "Utility": f"{own}"}
            | {"AUROC": f"{Estimate(trial['without_labels']['auroc'])}"}
        )
    results.metrics["transfer"]["mean_utility_without_labels"] = mean = utility["mean"]
    detail = f"mean over directions; 95% CI {mean.interval()}"
    results.highlights.append(("Utility with no target labels", f"{mean.value:.3f}", detail))
    results.statements.append(
        f"In a hospital that it never saw, the main model's mean utility is {mean}."
    )
    caption = "The main model in hospitals that it never saw, with its own threshold, on every hour"
    return Table("transfer", caption, [*rows, {"Direction": "Mean", "Utility": f"{mean}"}])


def _verdict(trial: dict[str, Any]) -> str:
    gains = {
        mark["method"]: _estimate(mark, "utility_gain")
        for mark in trial["on_target"]
        if mark["model"] == OURS and "utility_gain" in mark
    }
    if not gains:
        return f"{_direction(trial)}: {trial['patients']:,} target patients hold too few cases."
    return (
        f"A model of {trial['source']} went on to learn from {trial['patients']:,} patients of "
        f"{trial['target']}. That changes its utility there by {gains['source_only']:+.3f}. Its "
        f"lead over a model of those patients alone is {gains['target_only']:+.3f}."
    )


def _table(trial: dict[str, Any], tested: str, name: str) -> Table:
    marks = [mark for mark in trial[tested] if mark["patients"] in (0, trial["patients"])]
    marks.sort(key=lambda m: ([*_MODELS].index(m["model"]), [*_METHODS].index(m["method"])))
    rows = [
        {"Model": _MODELS[mark["model"]], "Method": _METHODS[mark["method"]][0]}
        | {
            "AUROC": f"{_estimate(mark, 'auroc')}",
            "Transfer's gain in AUROC": f"{_estimate(mark, 'auroc_gain'):+.3f}",
            "Utility": f"{_estimate(mark, 'utility')}",
            "Transfer's gain in utility": f"{_estimate(mark, 'utility_gain'):+.3f}",
        }
        for mark in marks
    ]
    if tested == "on_source":
        return Table(name, f"{_direction(trial)}: the retest in the source", rows, folded=True)
    caption = f"{_direction(trial)}: tested on {trial['test_patients']:,} other target patients"
    return Table(name, caption, rows)


def _curves(trials: list[dict[str, Any]]) -> Figure:
    paper = "mean" if any(m["model"] == "mean" for m in trials[0]["on_target"]) else "lightgbm"
    panels = [(OURS, "utility", "Utility"), (OURS, "auroc", "AUROC"), (paper, "auroc", "AUROC")]
    caption = "Results by the number of target patients. Colours are methods, with 95% intervals."
    size: dict[str, Any] = {"width": 9, "height": 0.3 + 2.6 * len(trials), "nrows": len(trials)}
    with figure("learning_curve", caption, ncols=3, squeeze=False, **size) as result:
        for row, trial in zip(result.axes, trials, strict=True):
            for axes, (model, metric, label) in zip(row, panels, strict=True):
                marks = [mark for mark in trial["on_target"] if mark["model"] == model]
                _draw(axes, marks, metric)
                axes.set(title=f"{_direction(trial)[:34]}:\n{_MODELS[model]}", ylabel=label)
        for axes in result.axes[0, ::2]:
            axes.legend(loc="best")
    return result


def _draw(axes: Any, marks: list[dict[str, Any]], metric: str) -> None:
    sizes = sorted({mark["patients"] for mark in marks} - {0}) or [1]
    for method, (title, colour) in _METHODS.items():
        own = [mark for mark in marks if mark["method"] == method]
        # Recalibration changes no ranking.
        if colour == BLUE and own and own[0]["model"] != OURS:
            colour = RED
        if not own or colour is None or (method, metric) == ("recalibrated", "auroc"):
            continue
        at = sizes if method == "source_only" else [mark["patients"] for mark in own]
        estimates = [_estimate(mark, metric) for mark in own] * (len(at) // len(own))
        value, low, high = np.array([(e.value, e.low, e.high) for e in estimates]).T
        marker = "" if method == "source_only" else "o"
        axes.plot(at, value, color=colour, marker=marker, markersize=3.5, label=title)
        axes.fill_between(at, low, high, color=colour, alpha=0.12, linewidth=0)
    axes.set(xscale="log", xlabel="Target patients")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
