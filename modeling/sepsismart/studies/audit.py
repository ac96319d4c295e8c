"""`sepsismart audit`: how far a paper's own protocol moves the figures. It saves no model."""

import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from sepsismart.errors import SepsismartError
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
from sepsismart.report.page import Block, Facts, Section, Table, render_page, write_files
from sepsismart.store import Store
from sepsismart.studies.analyses import overview, question, wording
from sepsismart.studies.audits import AUDITS
from sepsismart.studies.audits.ladder import Ladder, Rung
from sepsismart.studies.baselines import BASELINE
from sepsismart.studies.cohort import Cohort
from sepsismart.studies.folder import read_json, working_in, write_json
from sepsismart.studies.progress import Task, finish
from sepsismart.studies.runner import StudyRun
from sepsismart.studies.spec import Spec, SpecFile, unknown
from sepsismart.studies.statistics import metrics
from sepsismart.studies.statistics.metrics import Estimate
from sepsismart.studies.study import resolve_spec, set_up

# No name is also a study's, so that an audit can share a study's folder.
PRODUCTS = ["audit", "audit.html", "audit.json"]


def audit_study(
    study: str | Path | Mapping[str, Any],
    *,
    out: str | Path,
    warehouse: str | Path = "warehouse.duckdb",
    source: str | Sequence[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    quick: bool = False,
    overwrite: bool = False,
    jobs: int | None = None,
    progress: bool = True,
) -> StudyRun:
    """Go from a paper's protocol to ours, one change at a time, and measure each step.

    Parameters
    ----------
    study
        A study whose spec names an `audit`.
    out, warehouse, source, settings, quick, overwrite, jobs, progress
        As for `run_study`. The audit can share a study's folder.

    Returns
    -------
    StudyRun
        Its report is audit.html, and its metrics have a `rungs` entry for each step.

    Examples
    --------
    >>> spec = {"name": "first", "training_set": "train_mortality_28d", "audit": "points"}
    >>> spec["final"] = {"learner": "logistic"}
    >>> run = audit_study(spec, source="ksa", out="runs/first", jobs=1, progress=False)
    >>> run.metrics["rungs"][1]["title"]
    'Scored on held-out rows'
    """
    file, out = SpecFile(study), Path(out)
    with Store(warehouse) as store:
        spec = resolve_spec(file, store, source, quick, settings)
        if spec.audit is None:
            raise SepsismartError(f"{file.path} names no audit. Add one of: {', '.join(AUDITS)}.")
        if spec.audit not in AUDITS:
            raise unknown("audit", spec.audit, AUDITS, str(file.path))
        ready = set_up(store, spec)
        with warnings.catch_warnings(action="ignore"):
            ladder = AUDITS[spec.audit](ready)
        stamp, asked = ready.stamp, question.facts(ready)
        tested = ready.cohort.take(np.sort(np.concatenate([split.test for split in ready.splits])))
        caution = overview.caution(tested.y, tested.patients)
        head, notes = overview.warnings_of(ready, caution)

    with working_in(out, "audit", stamp["run_key"], PRODUCTS, overwrite) as work:
        paths = [work / f"{position}.json" for position in range(len(ladder.rungs))]
        tasks: list[Task] = [
            (partial(_climb, rung, spec, path), [path])
            for rung, path in zip(ladder.rungs, paths, strict=True)
        ]
        # The last rungs take longest.
        finish("Auditing", tasks[::-1], jobs, spec.parallel == "folds", progress)
        rungs = [*map(read_json, paths)]
        # The baselines are scored on the last rung's patients.
        *_, patients = [rung.pop("patients", tested.patients) for rung in rungs]
        index = np.flatnonzero(np.isin(ready.cohort.patients, patients))
        last = ready.cohort.take(index)
        baselines = _baselines(last)
        found = {**stamp, "study": spec.name, "sources": spec.sources}
        found |= {"published": ladder.published, "rungs": rungs, "baselines": baselines}
        asked |= {"Last tested on": f"{question.size(ready, index)}."}
        asked |= {"Result": _answer(ladder, rungs)}
        sections = [Section("Summary", [*head, Facts(asked), *notes])]
        sections.append(_section(spec, ladder, rungs, baselines, last))
        page = render_page(f"Audit: {spec.title or spec.name}", overview.SUBTITLE, sections)
        write_files(sections, work / "products" / "audit")
        (work / "products" / "audit.html").write_text(page, encoding="utf-8")
        write_json(work / "products" / "audit.json", found, indent=1)
    lines = [
        overview.SYNTHETIC * stamp["is_synthetic"],
        caution,
        f"{ladder.published:.3f}  Published",
    ]
    lines += [f"{_auc(rung).value:.3f}  {'  ' * rung['aside']}{rung['title']}" for rung in rungs]
    summary = "\n".join(filter(None, lines))
    return StudyRun(out, out / "audit.html", summary, read_json(out / "audit.json"))


def _climb(rung: Rung, spec: Spec, path: Path, threads: int) -> None:
    with warnings.catch_warnings(action="ignore"), threadpool_limits(threads):
        scored = rung.evaluate()
        alarms = metrics.classification(scored.y, scored.alarm)(np.ones((1, len(scored.y))))
    statistic = metrics.discrimination(scored.y, scored.score)
    auc = metrics.bootstrap(statistic, scored.patients, spec.bootstrap, spec.seed)["auroc"]
    found: dict[str, Any] = {
        "title": rung.title,
        "aside": rung.aside,
        "rows": len(scored.y),
        "auroc": auc,
    }
    rates = {name: alarms[name][0] for name in ("precision", "recall", "specificity", "f1")}
    found["patients"] = np.unique(scored.patients)
    write_json(path, {**found, "prevalence": scored.y.mean(), **rates})


def _auc(rung: dict[str, Any]) -> Estimate:
    return Estimate.from_json(rung["auroc"])


def _baselines(cohort: Cohort) -> dict[str, float]:
    scores = {name: cohort.rows[BASELINE + name].to_numpy() for name in cohort.baselines}
    return {n: metrics.auroc(cohort.y[~np.isnan(s)], s[~np.isnan(s)]) for n, s in scores.items()}


def _answer(ladder: Ladder, rungs: list[dict[str, Any]]) -> str:
    return (
        f"The paper reports an AUROC of {ladder.published:g} on its own data. On this data its "
        f"protocol gives {_auc(rungs[0])}, and the last step towards ours {_auc(rungs[-1])}."
    )


def _section(
    spec: Spec,
    ladder: Ladder,
    rungs: list[dict[str, Any]],
    baselines: dict[str, float],
    last: Cohort,
) -> Section:
    rows: list[dict[str, Any]] = [{"Protocol": "Published", "AUC": f"{ladder.published:.3f}"}]
    previous = None
    for rung in rungs:
        auc, is_step = _auc(rung), not rung["aside"]
        change = f"{auc.value - previous:+z.3f}" if is_step and previous is not None else None
        previous = auc.value if is_step else previous
        rows.append(
            {"Protocol": rung["title"], "AUC": f"{auc}", "Change": change, "Rows": rung["rows"]}
            | {
                name.capitalize(): None if rung[name] is None else f"{rung[name]:.1%}"
                for name in ("prevalence", "precision", "recall", "specificity", "f1")
            }
        )
    rows += [
        {"Protocol": wording.model_name(spec, BASELINE + name), "AUC": f"{Estimate(auc)}"}
        | {"Rows": last.rows[BASELINE + name].count()}
        for name, auc in baselines.items()
    ]
    text = (
        "Each rung changes the protocol of the one before, and some change the rows that are "
        "tested. The upper rungs show a protocol's effect, not how well a model would work."
    )
    caption = "The ladder, with 95% intervals"
    caption += ". A baseline is scored on the last rung's patients who have it" * bool(baselines)
    blocks: list[Block] = [text, _plot(ladder, rungs), Table("ladder", caption, rows)]
    return Section("From the paper's protocol to ours", [*blocks, *ladder.remarks])


def _plot(ladder: Ladder, rungs: list[dict[str, Any]]) -> Figure:
    caption = "AUC at each rung. The dashed line is the published figure."
    caption += " Hollow dots are side checks." * any(rung["aside"] for rung in rungs)
    with figure("ladder", caption, width=8.2, height=0.8 + 0.32 * len(rungs)) as result:
        steps = [position for position, rung in enumerate(rungs) if not rung["aside"]]
        result.axes.plot([_auc(rungs[i]).value for i in steps], steps, color=GREY, linewidth=0.8)
        colours = [*[INK] * (len(rungs) - 1), BLUE]
        faces = ["white" if rung["aside"] else c for rung, c in zip(rungs, colours, strict=True)]
        draw_intervals(result.axes, [*map(_auc, rungs)], colours, facecolors=faces, s=36)
        label_rows(result.axes, [rung["title"] for rung in rungs])
        result.axes.axvline(ladder.published, color=RED, linestyle="--", linewidth=1)
        result.axes.set_xlabel("AUC")
        values = result.axes.secondary_yaxis("right")
        values.set_yticks(range(len(rungs)), [f"{_auc(rung).value:.3f}" for rung in rungs])
    return result
