"""The one runner: spec, cohort, folds, scores, report, folder."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow.parquet as pq
import yaml
from threadpoolctl import threadpool_limits

from sepsismart import strict_yaml
from sepsismart.estimators import saved
from sepsismart.estimators.alarms import budget_of
from sepsismart.estimators.matrix import parts_of
from sepsismart.processes import release_freed_memory
from sepsismart.report.page import Note, Section, render_page, write_files
from sepsismart.store import Store
from sepsismart.studies.analyses import (
    ANALYSES,
    flow,
    glossary,
    overview,
    performance,
    question,
    tripod,
)
from sepsismart.studies.columns import KEYS
from sepsismart.studies.folder import read_json, working_in, write_json
from sepsismart.studies.folds import Plan
from sepsismart.studies.overlap import Origin, origins_of, require_unseen
from sepsismart.studies.progress import following
from sepsismart.studies.recipes import FINAL
from sepsismart.studies.results import Analysis, HeldOut, Results, TooSmall
from sepsismart.studies.spec import Spec, SpecFile, unknown
from sepsismart.studies.splits import development_rows
from sepsismart.studies.study import Study, resolve_spec, set_up
from sepsismart.tasks.spec import TaskSource

PRODUCTS = [
    "figures",
    "tables",
    "calculators",
    saved.FOLDER,
    "predictions.parquet",
    "study.yml",
    "task.yml",
    "report.html",
    "metrics.json",
]


@dataclass
class StudyRun:
    """A finished study.

    Attributes
    ----------
    folder, report
        Where it was written, and its HTML page.
    summary
        The answer in a few lines, as the command prints it.
    metrics
        What the folder's metrics.json, or an audit's audit.json, holds.
    """

    folder: Path
    report: Path
    summary: str
    metrics: dict[str, Any]


def run_study(
    study: str | Path | Mapping[str, Any],
    *,
    out: str | Path,
    warehouse: str | Path = "warehouse.duckdb",
    source: str | Sequence[str] | None = None,
    task: TaskSource | None = None,
    estimators: Mapping[str, Any] | None = None,
    settings: Mapping[str, Any] | None = None,
    quick: bool = False,
    overwrite: bool = False,
    jobs: int | None = None,
    progress: bool = True,
) -> StudyRun:
    """Fit and validate a study's models, and write its report and its saved model.

    After an interruption, the same call resumes.

    Parameters
    ----------
    study
        A bundled study's name, a spec's file, or a spec as a mapping.
    out, overwrite
        The folder for the results, and whether to replace those of another study in it.
    warehouse, source
        The warehouse, and the source to study if it has several. A list of sources is pooled.
    task
        A task's file, name or mapping, to study in the place of the spec's training set.
    estimators
        Your own scikit-learn classifiers, by name. Each is compared with the spec's models, and
        the spec may use it as a learner.
    settings, quick
        Keys that are merged into the spec, and whether to apply its `quick` block.
    jobs, progress
        The cores to use, by default all, and whether to show progress on stderr.

    Returns
    -------
    StudyRun
        The folder, the report, the summary and every figure.

    Examples
    --------
    >>> spec = {"name": "first", "training_set": "train_mortality_28d", "analyses": {}}
    >>> spec |= {"features": {"only": ["age_years", "lactate"]}, "final": {"learner": "logistic"}}
    >>> run = run_study(spec, source="ksa", out="runs/first", jobs=1, progress=False)
    >>> run.metrics["models"]["final"]["auroc"]["low"] > 0.5
    True
    """
    file, out = SpecFile(study, task), Path(out)
    with Store(warehouse) as store:
        spec = resolve_spec(file, store, source, quick, settings)
        analyses = _analyses(spec, file.path)
        ready = set_up(store, spec, estimators)
        for recipe in ready.recipes[FINAL].parts():
            saved.require_savable(recipe.estimator(spec.seed, 1), recipe.learner)
        for analysis in analyses.values():
            analysis.check(ready)
        trained_on = _trained_on(ready)

        with working_in(out, "study", ready.stamp["run_key"], PRODUCTS, overwrite) as work:
            plan = Plan(spec, ready.cohort, ready.splits, ready.recipes, analyses, work, trained_on)
            plan.run(jobs, progress)
            final, (held_out, fits) = saved.load_final(work), plan.held_out()
            results = Results(**vars(ready), final=final, held_out=held_out, fits=fits)
            # The report's matrices are thin, and more threads would only spin.
            with threadpool_limits(1, "blas"):
                _write(work, results, _sections(plan, results, progress))
        summary = overview.summary_text(results)
        return StudyRun(out, out / "report.html", summary, read_json(out / "metrics.json"))


def _trained_on(study: Study) -> list[dict[str, Any]]:
    """Whom `final` learns from. A saved model that a learner starts from must not know them."""
    store, rows, rule = study.store, study.cohort.rows, study.spec.split
    origins = origins_of(store, rows[development_rows(study.cohort, rule)])
    parts = [part for recipe in study.recipes.values() for part in recipe.parts()]
    starts = {p.params.get("start", "") for p in parts if p.learner == "adapted_boosting"}
    for start in sorted(starts):
        earlier = [Origin(**origin) for origin in saved.load_final(start).trained_on]
        require_unseen(start, earlier, origins_of(store, rows), rule.disjoint)
        origins += earlier
    return [asdict(origin) for origin in origins]


def _analyses(spec: Spec, path: Path) -> dict[str, Analysis]:
    for name in spec.analyses.keys() - ANALYSES.keys():
        raise unknown("analysis", name, ANALYSES, str(path))
    # Only the ward's section says whether a budget held.
    wanted = {"ward": None} if budget_of(spec.final.alarm) is not None else {}
    return {
        name: strict_yaml.validate(ANALYSES[name], options or {}, Path(f"{path}, analyses.{name}"))
        for name, options in (wanted | spec.analyses).items()
    }


def _sections(plan: Plan, results: Results, show: bool) -> list[Section]:
    sections: dict[str, Section] = {}
    total = len(results.held_out) + len(plan.analyses)
    with following("Reporting", lambda: len(results.scores) + len(sections), total, show):
        release_freed_memory()
        results.score_models()
        for name, analysis in plan.analyses.items():
            release_freed_memory()
            try:
                blocks = analysis.report(results, plan.findings(name))
            except TooSmall as reason:
                blocks = [Note(str(reason), "warning")]
            sections[name] = Section(analysis.title, blocks)
    before = [name for name, analysis in plan.analyses.items() if analysis.precedes_results]
    shown = [
        overview.summary(results),
        flow.section(results),
        *(sections[name] for name in before),
        performance.section(results),
        *(section for name, section in sections.items() if name not in before),
    ]
    return [*shown, glossary.section(results, shown), tripod.section(results, shown)]


def _write_predictions(results: Results, path: Path) -> None:
    """A model at a time, since together they may have tens of millions of rows."""
    cohort, minute = results.cohort, ["minute"] * bool(results.spec.task)
    keys = cohort.rows.select(*KEYS, *minute).rename({"stay_id": cohort.key})

    def table_of(name: str, held: HeldOut) -> Any:
        return (
            keys[held.index]
            .with_columns(
                fold=pl.Series(held.fold, dtype=pl.Int32),
                model=pl.lit(name),
                label=pl.Series(held.y, dtype=pl.Int8),
                probability=pl.Series(held.risk, dtype=pl.Float64),
                alarm=pl.Series(held.alarm, dtype=pl.Boolean),
                score=pl.Series(held.score, dtype=pl.Float64),
            )
            .to_arrow()
        )

    schema = table_of(FINAL, results.held_out[FINAL].where(np.arange(0))).schema
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        for name, held in results.held_out.items():
            for at in parts_of(len(held.index)):
                writer.write_table(table_of(name, held.where(at)))


def _write(work: Path, results: Results, sections: list[Section]) -> None:
    folder, spec, cohort, stamp = work / "products", results.spec, results.cohort, results.stamp
    write_files(sections, folder)
    page = render_page(spec.title or spec.name, overview.SUBTITLE, sections)
    (folder / "report.html").write_text(page, encoding="utf-8")
    shutil.copytree(work / saved.FOLDER, folder / saved.FOLDER)
    # Defaults are left unset inside models, where a step that is set stops being inherited.
    resolved = spec.model_dump() | spec.model_dump(include={"models", "final"}, exclude_unset=True)
    text = yaml.safe_dump({**resolved, "provenance": stamp}, sort_keys=False, allow_unicode=True)
    (folder / "study.yml").write_text(text, encoding="utf-8")
    if spec.task:
        text = yaml.safe_dump(spec.task, sort_keys=False, allow_unicode=True)
        (folder / "task.yml").write_text(text, encoding="utf-8")

    _write_predictions(results, folder / "predictions.parquet")

    metrics = {
        "format_version": stamp["format_version"],
        "run_key": stamp["run_key"],
        "study": spec.name,
        "sources": spec.sources,
        "training_set": spec.training_set[0],
        "is_synthetic": stamp["is_synthetic"],
        **({"task": spec.task} if spec.task else {}),
        "rows": len(cohort),
        "patients": len(np.unique(cohort.patients)),
        "events": question.events(results),
        "rows_with_outcome": cohort.y.sum(),
        "features": cohort.features,
        "columns_left_out": cohort.left_out,
        "paper_model": spec.paper,
        "models": {
            name: {"rows": len(held.y), **results.scores[name], "folds": results.fits[name]}
            for name, held in results.held_out.items()
        },
        "auroc_lead_of_final": {n: lead for g in results.groups for n, lead in g.lead.items()},
        **results.metrics,
    }
    write_json(folder / "metrics.json", metrics, indent=1)
