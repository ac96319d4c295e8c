"""Who was studied, and who and what was left out."""

import textwrap
from collections import Counter
from typing import Any

import polars as pl

from sepsismart.report.figures import GREY, INK, figure
from sepsismart.report.page import Block, Section, Table
from sepsismart.studies.analyses import question, wording
from sepsismart.studies.cohort import rows_of
from sepsismart.studies.results import Results
from sepsismart.studies.training_sets import about

_FLOW = ("Step", "Excluded", "Remaining")


def section(results: Results) -> Section:
    cohort, steps = results.cohort, steps_of(results)
    caption = f"Cohort flow, in {cohort.key.removesuffix('_id')}s."
    with figure("cohort_flow", caption, height=0.3 + 0.42 * len(steps)) as flow:
        remaining = [step["Remaining"] for step in steps]
        labels = [textwrap.fill(textwrap.shorten(step["Step"], 110), 58) for step in steps]
        colours = [GREY] * (len(steps) - 1) + [INK]
        bars = flow.axes.barh(range(len(steps)), remaining, color=colours, tick_label=labels)
        counts = [
            f"{step['Remaining']:,}" + (f"\n(-{step['Excluded']:,})" if step["Excluded"] else "")
            for step in steps
        ]
        flow.axes.bar_label(bars, counts, padding=4)
        flow.axes.set(xlim=(0, max(remaining) * 1.7), xticks=[], yinverted=True)
        flow.axes.spines["bottom"].set_visible(False)
    text = (
        f"The study has {question.size(results)}, and "
        f"{wording.count(len(cohort.features), 'candidate predictor')}."
    )
    if question.is_repeated(cohort):
        text += f" Of the predictions, {cohort.y.sum():,} ({cohort.y.mean():.1%}) have the outcome."
    blocks: list[Block] = [text, flow]
    blocks.append(Table("cohort_flow", "The cohort flow as a table", steps, folded=True))
    if cohort.left_out:
        counts = [f"{n:,} as {why}" for why, n in Counter(cohort.left_out.values()).items()]
        reasons = [{"Column": name, "Left out as": why} for name, why in cohort.left_out.items()]
        blocks.append(f"Columns that were left out: {'; '.join(counts)}.")
        blocks.append(Table("columns_left_out", "Every column left out", reasons, folded=True))
    return Section("Cohort", blocks)


def steps_of(results: Results) -> list[dict[str, Any]]:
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
