"""The one runner: spec, cohort, folds, scores, report, folder."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import yaml
from threadpoolctl import threadpool_limits

from sepsismart import strict_yaml
from sepsismart.estimators import saved
from sepsismart.report.page import Note, Section, render_page, write_files
from sepsismart.store import Store
from sepsismart.studies.analyses import ANALYSES, overview, performance, tripod
from sepsismart.studies.cohort import Cohort, load_cohort
from sepsismart.studies.columns import KEYS
from sepsismart.studies.folder import plain, working_in, write_json
from sepsismart.studies.folds import Plan
from sepsismart.studies.overlap import Origin, origins_of, require_unseen
from sepsismart.studies.progress import following
from sepsismart.studies.recipes import FINAL, Recipe, resolve_recipes
from sepsismart.studies.resolving import provenance, resolve_spec
from sepsismart.studies.results import Analysis, Results, TooSmall
from sepsismart.studies.screening import screen
from sepsismart.studies.spec import Spec, SpecFile, unknown
from sepsismart.studies.splits import development_rows, make_splits
from sepsismart.studies.statistics.metrics import all_metrics

PRODUCTS = [
    "figures",
    "tables",
    "calculators",
    saved.FOLDER,
    "predictions.parquet",
    "study.yml",
    "report.html",
    "metrics.json",
]


@dataclass
class StudyRun:
    """`summary` is the answer in a few lines; `metrics` is what metrics.json holds."""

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
    estimators: Mapping[str, Any] | None = None,
    settings: Mapping[str, Any] | None = None,
    quick: bool = False,
    overwrite: bool = False,
    jobs: int | None = None,
    progress: bool = True,
) -> StudyRun:
    """Run a bundled study, a spec's file or a spec as a mapping, and write its folder.

    `estimators` are scikit-learn classifiers of your own, by name: each is compared with the rest,
    and the spec may use it as a learner. `settings` are merged into the spec. `quick` applies the
    spec's `quick` block. After an interruption, the same call resumes.
    """
    file, out, estimators = SpecFile(study), Path(out), dict(estimators or {})
    with Store(warehouse) as store:
        spec = resolve_spec(file, store, source, quick, settings)
        recipes, left_out = resolve_recipes(spec, estimators)
        analyses = _analyses(spec, file.path)
        for recipe in recipes[FINAL].parts():
            saved.require_savable(recipe.estimator(spec.seed, 1), recipe.learner)
        cohort = screen(load_cohort(store, spec), spec)
        splits = make_splits(cohort, spec.split, spec.seed)
        for analysis in analyses.values():
            analysis.check(spec, recipes, cohort)
            analysis.check_warehouse(store, cohort)
        trained_on = _trained_on(store, spec, cohort, recipes)
        stamp = provenance(store, spec, cohort, estimators)

        with working_in(out, "study", stamp["run_key"], PRODUCTS, overwrite) as work:
            plan = Plan(spec, cohort, splits, recipes, analyses, work, trained_on)
            plan.run(jobs, progress)
            held_out = plan.held_out()
            final = saved.load_final(work)
            results = Results(store, spec, cohort, splits, recipes, held_out, final, left_out)
            # The report's matrices are thin, and more threads would only spin.
            with threadpool_limits(1, "blas"):
                sections = _sections(plan, results, stamp, progress)
            metrics = _write(work, results, sections, stamp)
        return StudyRun(out, out / "report.html", overview.summary_text(results, stamp), metrics)


def _trained_on(
    store: Store, spec: Spec, cohort: Cohort, recipes: dict[str, Recipe]
) -> list[dict[str, Any]]:
    """Whom `final` learns from. A saved model that a learner starts from must not know them."""
    development = replace(cohort, rows=cohort.rows[development_rows(cohort, spec.split)])
    origins = origins_of(store, development)
    parts = [part for recipe in recipes.values() for part in recipe.parts()]
    starts = {p.params.get("start", "") for p in parts if p.learner == "adapted_boosting"}
    for start in sorted(starts):
        earlier = [Origin(**origin) for origin in saved.load_final(start).trained_on]
        require_unseen(start, earlier, origins_of(store, cohort), spec.split.disjoint)
        origins += earlier
    return [asdict(origin) for origin in origins]


def _analyses(spec: Spec, path: Path) -> dict[str, Analysis]:
    for name in spec.analyses.keys() - ANALYSES.keys():
        raise unknown("analysis", name, ANALYSES, str(path))
    return {
        name: strict_yaml.validate(ANALYSES[name], options or {}, Path(f"{path}, analyses.{name}"))
        for name, options in spec.analyses.items()
    }


def _sections(plan: Plan, results: Results, stamp: dict[str, Any], show: bool) -> list[Section]:
    sections: dict[str, Section] = {}
    total = len(results.held_out) + len(plan.analyses)
    with following("Reporting", lambda: len(results.scores) + len(sections), total, show):
        for name, held in results.held_out.items():
            statistic = all_metrics(held.y, held.score, held.risk, held.alarm)
            results.scores[name] = results.estimate(statistic, held.patients)
        for name, analysis in plan.analyses.items():
            try:
                blocks = analysis.report(results, plan.findings(name))
            except TooSmall as reason:
                blocks = [Note(str(reason), "warning")]
            sections[name] = Section(analysis.title, blocks)
    before = [name for name, analysis in plan.analyses.items() if analysis.precedes_results]
    return [
        overview.data_warnings(results.store, results.spec, stamp),
        overview.summary(results),
        overview.cohort_flow(results),
        *(sections[name] for name in before),
        performance.section(results),
        *(section for name, section in sections.items() if name not in before),
        tripod.section(results, stamp),
    ]


def _write(
    work: Path, results: Results, sections: list[Section], stamp: dict[str, Any]
) -> dict[str, Any]:
    folder, spec, cohort = work / "products", results.spec, results.cohort
    write_files(sections, folder)
    page = render_page(spec.title or spec.name, overview.subtitle(spec, stamp), sections)
    (folder / "report.html").write_text(page, encoding="utf-8")
    shutil.copytree(work / saved.FOLDER, folder / saved.FOLDER)
    # Defaults are left unset inside models, where a step that is set stops being inherited.
    resolved = spec.model_dump() | spec.model_dump(include={"models", "final"}, exclude_unset=True)
    text = yaml.safe_dump({**resolved, "provenance": stamp}, sort_keys=False, allow_unicode=True)
    (folder / "study.yml").write_text(text, encoding="utf-8")

    keys = cohort.rows.select(KEYS)
    pl.concat(
        keys[held.index].with_columns(
            fold=pl.Series(held.fold, dtype=pl.Int32),
            model=pl.lit(name),
            label=pl.Series(held.y, dtype=pl.Int8),
            probability=pl.Series(held.risk, dtype=pl.Float64),
            alarm=pl.Series(held.alarm, dtype=pl.Boolean),
            score=pl.Series(held.score, dtype=pl.Float64),
        )
        for name, held in results.held_out.items()
    ).write_parquet(folder / "predictions.parquet")

    metrics = {
        "format_version": stamp["format_version"],
        "run_key": stamp["run_key"],
        "study": spec.name,
        "sources": spec.sources,
        "training_set": spec.training_set[0],
        "is_synthetic": stamp["is_synthetic"],
        "rows": len(cohort),
        "patients": len(np.unique(cohort.patients)),
        "events": cohort.y.sum(),
        "features": cohort.features,
        "columns_left_out": cohort.left_out,
        "paper_model": spec.paper,
        "models": {
            name: {"rows": len(held.y), **results.scores[name], "folds": held.fits}
            for name, held in results.held_out.items()
        },
        **results.metrics,
    }
    write_json(folder / "metrics.json", metrics, indent=1)
    return plain(metrics)
