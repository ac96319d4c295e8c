"""The head of a report: what is wrong with the data, the answer, and who was studied."""

import textwrap
from typing import Any

import numpy as np
import polars as pl

from sepsismart.report.figures import BLUE, GREY, figure
from sepsismart.report.page import Block, Highlights, Note, Section, Table
from sepsismart.studies.analyses import wording
from sepsismart.studies.cohort import rows_of
from sepsismart.studies.recipes import FINAL
from sepsismart.studies.results import Results
from sepsismart.studies.splits import ENOUGH_EVENTS, LATEST
from sepsismart.studies.statistics.metrics import auroc, patients_by_class
from sepsismart.studies.study import Study
from sepsismart.studies.training_sets import about, follow_up

_NAMES_SHOWN = 4
_FLOW = ("Step", "Excluded", "Remaining")
SYNTHETIC = (
    "The data is synthetic. These figures show that the software runs, and nothing clinical."
)


def subtitle(study: Study) -> str:
    data = ", ".join(study.spec.sources) + " (synthetic)" * study.stamp["is_synthetic"]
    return f"{study.spec.name} on {data}. For research only; not a medical device."


def data_warnings(study: Study) -> Section:
    store, spec = study.store, study.spec
    blocks: list[Block] = [Note(SYNTHETIC, "warning")] if study.stamp["is_synthetic"] else []
    if "quality.findings" not in store.tables:
        blocks.append(Note("The warehouse's quality was not checked. Run sepsismart check."))
        return Section("The data", blocks)
    findings = store.sql(
        "select source, severity, message from quality.findings"
        " where source is null or list_contains(?, source) order by all",
        [spec.sources],
    )
    for source, severity, message in findings.iter_rows():
        text = f"Quality {severity}{f' in {source}' if source else ''}: {message}"
        blocks.append(Note(text, "bad" if severity == "failure" else "warning"))
    if findings.is_empty():
        blocks.append("The warehouse's quality checks found nothing wrong with this data.")
    return Section("The data", blocks)


def summary(results: Results) -> Section:
    spec, final = results.spec, results.scores[FINAL]
    items = []
    for name in [*results.headline_models, *results.baselines[:1]]:
        area = results.scores[name]["auroc"]
        label = "the paper's pipeline" if name == spec.paper != FINAL else wording.model_name(name)
        if np.isfinite(area.value):
            items.append((f"AUROC, {label}", f"{area.value:.3f}", f"95% CI {area.interval()}"))
    observed = f"{final['observed_rate'].value:.1%} observed"
    items.append(("Mean risk, final", f"{final['mean_risk'].value:.1%}", observed))
    blocks: list[Block] = [Highlights([*items, *results.highlights]), _answer(results)]
    if warning := caution(results.held_out[FINAL].y, results.held_out[FINAL].patients):
        blocks.insert(0, Note(warning, "warning"))
    blocks += [Note(" ".join(lines))] if (lines := _left_out(results)) else []
    if about(spec.training_set[0]).cohort == "cohort_sepsis_coded":
        text = "This study is retrospective: diagnosis codes choose the cohort after discharge."
        blocks.append(Note(text))
    return Section("Summary", blocks)


def summary_text(results: Results) -> str:
    held = results.held_out[FINAL]
    warnings = [SYNTHETIC * results.stamp["is_synthetic"], caution(held.y, held.patients)]
    lines = [*warnings, _answer(results), *_left_out(results)]
    return "\n".join(textwrap.fill(line, 100) for line in lines if line)


def _answer(results: Results) -> str:
    spec, held, final = results.spec, results.held_out[FINAL], results.scores[FINAL]
    text = (
        f"Predicting {wording.outcome(spec)} in {len(np.unique(held.patients)):,} held-out "
        f"patients ({len(held.y):,} rows, {held.y.sum():,} with the outcome), final has an AUROC "
        f"of {final['auroc']}, by {wording.validation(spec)}. Its alarms have a sensitivity of "
        f"{final['recall'].value:.0%} and a specificity of {final['specificity'].value:.0%}."
    )
    for name in results.headline_models[1:]:
        text += f" The paper's pipeline, {name}, has {results.scores[name]['auroc']}."
    for name in results.baselines[:1]:
        text += (
            f" The best baseline, {wording.model_name(name)}, has {results.scores[name]['auroc']}"
        )
        same = held.shared_with(results.held_out[name])
        if len(same.y) < len(held.y):
            text += f" in the {len(same.y):,} rows that have it, where final has"
            text += f" {auroc(same.y, same.score):.3f}"
        text += "."
    periods = results.cohort.rows["period"].gather(held.index).unique().sort()
    if (spec.split.test or {}).get("period") == [LATEST] and len(periods) > 1:
        text += (
            f" The latest period alone is too small to judge, so {', '.join(periods)} are tested "
            "together."
        )
    return " ".join([text, *results.statements])


def _left_out(results: Results) -> list[str]:
    """Whatever the user might have expected in the study, and is not."""
    spec, cohort = results.spec, results.cohort
    lines = list(cohort.notes)
    known, members = follow_up(results.store, spec.training_set[0], spec.sources)
    if known < members:
        lines.append(f"Left out for an unknown outcome: {members - known:,} of {members:,} stays.")
    for reason in dict.fromkeys(cohort.left_out.values()):
        names = [name for name, why in cohort.left_out.items() if why == reason]
        shown = ", ".join(names[:_NAMES_SHOWN])
        more = f" and {len(names) - _NAMES_SHOWN:,} more" * (len(names) > _NAMES_SHOWN)
        lines.append(f"Columns left out as {reason}: {shown}{more}.")
    return lines + [
        f"Left out: {', '.join(n for n, why in results.left_out.items() if why == reason)}. "
        f"{reason}"
        for reason in dict.fromkeys(results.left_out.values())
    ]


def caution(y: np.ndarray, patients: np.ndarray) -> str:
    # In an hourly set, a patient with the outcome has rows without it too.
    with_event = patients_by_class(y, patients)[1]
    without = len(np.unique(patients)) - with_event
    if min(without, with_event) >= ENOUGH_EVENTS:
        return ""
    return (
        f"The cohort is too small to support these figures: {with_event:,} held-out patients with "
        f"the outcome and {without:,} without, where about {ENOUGH_EVENTS} of each are needed. "
        "Differences between models are mostly chance."
    )


def cohort_flow(results: Results) -> Section:
    cohort, steps = results.cohort, _flow_steps(results)
    caption = f"Cohort flow, in {cohort.key.removesuffix('_id')}s."
    with figure("cohort_flow", caption, height=0.3 + 0.42 * len(steps)) as flow:
        remaining = [step["Remaining"] for step in steps]
        labels = [textwrap.fill(textwrap.shorten(step["Step"], 110), 58) for step in steps]
        colours = [GREY] * (len(steps) - 1) + [BLUE]
        bars = flow.axes.barh(range(len(steps)), remaining, color=colours, tick_label=labels)
        counts = [
            f"{step['Remaining']:,}" + (f"  (-{step['Excluded']:,})" if step["Excluded"] else "")
            for step in steps
        ]
        flow.axes.bar_label(bars, counts, padding=4)
        flow.axes.set(xlim=(0, max(remaining) * 1.45), xticks=[], yinverted=True)
        flow.axes.spines["bottom"].set_visible(False)
    text = (
        f"The study has {len(cohort):,} rows from {len(np.unique(cohort.patients)):,} patients, "
        f"and {len(cohort.features):,} features. {cohort.y.sum():,} rows ({cohort.y.mean():.1%}) "
        f"have the outcome, {wording.outcome(results.spec)}."
    )
    table = Table("cohort_flow", "The cohort flow as a table", steps, folded=True)
    reasons = [{"Column": name, "Left out as": why} for name, why in cohort.left_out.items()]
    left_out = Table("columns_left_out", "Every column that was left out", reasons, folded=True)
    return Section("Cohort", [text, flow, table, *[left_out] * bool(reasons)])


def _flow_steps(results: Results) -> list[dict[str, Any]]:
    store, spec, cohort = results.store, results.spec, results.cohort
    parent = about(spec.training_set[0]).cohort
    attrition = rows_of(store, "cohort_attrition", spec.sources).filter(
        pl.col("cohort").eq_missing(parent if cohort.rows["is_timed"].any() else "cohort_registry")
    )
    steps = [
        {"Step": description, "Excluded": int(excluded), "Remaining": int(remaining)}
        for _, description, excluded, remaining in attrition.group_by("step", "description")
        .agg(pl.col("excluded", "remaining").sum())
        .sort("step", "description")
        .iter_rows()
    ]
    if cohort.attrition:
        steps = [dict(zip(_FLOW, step, strict=True)) for step in cohort.attrition]
    elif len(spec.sources) > 1 or parent is None:
        stays = rows_of(store, "stays", spec.sources).height
        steps = [{"Step": "All stays", "Excluded": 0, "Remaining": stays}]

    def add(step: str, remaining: int) -> None:
        excluded = steps[-1]["Remaining"] - remaining if steps else 0
        steps.append({"Step": step, "Excluded": excluded, "Remaining": remaining})

    remaining = cohort.stays + sum(count for _, count in cohort.exclusions)
    if steps and remaining > steps[-1]["Remaining"]:
        # A source that labels its own hours keeps every stay, so the cohort's steps do not apply.
        del steps[1:]
    if not cohort.attrition:
        add("Eligible at the prediction time, with a known outcome", remaining)
    for kept, count in cohort.exclusions:
        add(kept, remaining := remaining - count)
    return steps
