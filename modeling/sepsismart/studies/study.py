"""From a spec's file and a warehouse to one study: its spec, models, cohort and folds."""

import hashlib
import json
import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import metadata
from typing import Any

import joblib
import polars as pl

from sepsismart.errors import SepsismartError
from sepsismart.store import Store
from sepsismart.studies.cohort import Cohort, load_cohort, rows_of
from sepsismart.studies.folder import FORMAT_VERSION
from sepsismart.studies.lone_feature import refuse_copied_labels
from sepsismart.studies.points_table import with_points_tables
from sepsismart.studies.recipes import Recipe, resolve_recipes
from sepsismart.studies.screening import screen
from sepsismart.studies.spec import Spec, SpecFile, unknown
from sepsismart.studies.splits import Split, make_splits
from sepsismart.studies.task_cohort import load_task_cohort, take_task
from sepsismart.studies.training_sets import sources_in, training_sets, why_missing

_LIBRARIES = (
    "sepsismart numpy scipy scikit-learn imbalanced-learn xgboost xgboost-cpu lightgbm catboost "
    "statsmodels shap skops"
)


@dataclass
class Study:
    """Everything that is settled before a model is fitted. `stamp` is study.yml's provenance."""

    store: Store
    spec: Spec
    recipes: dict[str, Recipe]
    # Models that need an extra that is not installed, each with how to get it.
    left_out: dict[str, str]
    cohort: Cohort
    splits: list[Split]
    stamp: dict[str, Any]


def set_up(store: Store, spec: Spec, estimators: Mapping[str, Any] | None = None) -> Study:
    recipes, left_out = resolve_recipes(spec, estimators or {})
    cohort = screen((load_task_cohort if spec.task else load_cohort)(store, spec), spec)
    refuse_copied_labels(cohort, spec)
    splits = make_splits(cohort, spec.split, spec.seed)
    stamp = _provenance(store, spec, cohort, estimators or {})
    return Study(store, spec, recipes, left_out, cohort, splits, stamp)


def resolve_spec(
    file: SpecFile,
    store: Store,
    source: str | Sequence[str] | None,
    quick: bool = False,
    settings: Mapping[str, Any] | None = None,
) -> Spec:
    of_task = take_task(file, store)
    spec = file.resolve(quick=quick, settings=settings)
    sources = ([source] if isinstance(source, str) else list(source or [])) or spec.sources
    split_sources = [
        *spec.split.train.get("source", []),
        *(spec.split.test or {}).get("source", []),
    ]
    if not sources and "source" in spec.split.train:
        sources = split_sources
    available = {"": of_task} if of_task else _sources_by_training_set(store, spec.training_set)
    choices = sorted({name for names in available.values() for name in names})
    if not sources:
        if len(choices) > 1 and not split_sources:
            raise SepsismartError(
                f"The warehouse holds several sources for {spec.name}: {', '.join(choices)}. "
                f"Choose one, as in --source {choices[0]}, or repeat --source to pool them."
            )
        sources = choices
    sources = list(dict.fromkeys([*sources, *split_sources]))
    spec = file.resolve(sources, quick=quick, settings=settings)
    if of_task:
        for name in set(sources) - set(of_task):
            store.task(spec.task or {}, name)
        return with_points_tables(spec, file.folder)
    for name, present in _sources_by_training_set(store, spec.training_set).items():
        if sources and set(sources) <= set(present):
            return with_points_tables(spec.model_copy(update={"training_set": [name]}), file.folder)
    lacking = [name for name in sources or store.sources if name not in choices] or sources
    problem = f"{' or '.join(spec.training_set)} has no rows of {', '.join(lacking)}."
    others = f" It has rows of: {', '.join(choices)}." if choices else ""
    causes = [why_missing(store, spec.training_set, n) for n in lacking if n in store.sources]
    raise SepsismartError("\n".join([problem + others, *causes]))


def _sources_by_training_set(store: Store, names: list[str]) -> dict[str, list[str]]:
    present = training_sets(store)
    if not set(names) & set(present):
        raise unknown("training set", names[0], present)
    return {name: sources_in(store, name) for name in names if name in present}


def _provenance(
    store: Store, spec: Spec, cohort: Cohort, estimators: Mapping[str, Any]
) -> dict[str, Any]:
    """`run_key` changes with anything that the results depend on."""
    versions = {"python": platform.python_version()}
    for library in _LIBRARIES.split():
        for distribution in metadata.distributions(name=library):
            versions[library] = distribution.version
    own = {name: str(estimator) for name, estimator in estimators.items()}
    made = {n: [type(e).__name__, joblib.hash(e.get_params())] for n, e in estimators.items()}
    depends_on = json.dumps([spec.model_dump(), cohort.fingerprint(), versions, made], default=str)
    sources = rows_of(store, "sources", spec.sources, "meta")
    return {
        "format_version": FORMAT_VERSION,
        "run_key": hashlib.sha256(depends_on.encode()).hexdigest(),
        "warehouse_fingerprint": store.fingerprint,
        "is_synthetic": bool(sources["is_synthetic"].any()),
        # With these, `serve` computes live features as the warehouse did.
        "variables": store.variables,
        "feeds": store.complete_feeds(spec.sources),
        "vital_sign_minutes": _vital_sign_minutes(store, spec.sources),
        **({"settings": _settings(store, cohort)} if cohort.key == "encounter_id" else {}),
        "versions": versions,
        **({"own_estimators": own} if own else {}),
    }


def _vital_sign_minutes(store: Store, sources: list[str]) -> int:
    """The usual time from one heart rate to the next, to which `serve` reduces a device's."""
    if "marts.measurements" not in store.tables:
        return 60
    query = """
        select event_minute - lag(event_minute) over (
            partition by source, encounter_id, stay_id order by event_minute
        )
        from (
            from measurements where concept = 'heart_rate' and list_contains(?, source) limit 100000
        )"""
    gaps = store.sql(query, [sources]).to_series()
    return int(min(60, gaps.filter(gaps > 0).quantile(0.5) or 60))


def _settings(store: Store, cohort: Cohort) -> list[str] | None:
    """Where at least one in a hundred of its rows lay. `serve` applies the model nowhere else."""
    if "marts.locations" not in store.tables:
        return None
    places = store.sql("""
        select source, encounter_id as stay_id, setting,
            hospital_start_minute as start_minute, hospital_end_minute as end_minute
        from locations""")
    rows = cohort.rows.select("source", "stay_id", "minute").gather_every(len(cohort) // 20_000 + 1)
    is_inside = pl.col("minute").is_between(
        "start_minute", pl.col("end_minute").fill_null(2**30), "left"
    )
    found = rows.join(places, on=["source", "stay_id"]).filter(is_inside)["setting"]
    settings = {name for name, count in found.value_counts().rows() if count >= rows.height / 100}
    # A source that records only its ICU stays leaves the rest of an admission unplaced.
    if settings <= {"icu"} and len(found) < 0.99 * rows.height:
        settings |= {"ed", "ward", "step_down"}
    return sorted(settings)
