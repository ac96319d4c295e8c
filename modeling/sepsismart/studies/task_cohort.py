"""A study of a task: its rows, with features and baselines as they were known at each."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl
import yaml

from sepsismart.errors import SepsismartError
from sepsismart.store import Store
from sepsismart.studies.baselines import BASELINE, BEDSIDE_SCORES
from sepsismart.studies.cohort import Cohort, named_features, narrowed, rows_of, with_patients
from sepsismart.studies.columns import REQUIRED, choose_features
from sepsismart.studies.sites import of_other_sites, units_at_sites
from sepsismart.studies.spec import Spec, SpecFile
from sepsismart.tasks import TrainingSet
from sepsismart.tasks.schedule import Schedule
from sepsismart.tasks.spec import Task, load, spelled
from sepsismart.tasks.training_set import RETROSPECTIVE


def take_task(file: SpecFile, store: Store) -> list[str] | None:
    """Puts the task that is given, or that the spec names, into the spec. Returns the sources
    that have rows, or None if the study is of a mart."""
    data, given, named = file.data, file.task, file.own_task
    if isinstance(named, str) and (file.folder / named).is_file():
        named = file.folder / named
    if (source := given or named) is None:
        return None
    task = load(source, store.tables)
    if task.outcome and task.outcome.measure == "hours_until":
        raise _needs_yes_or_no(task)
    if given:
        # What the spec says of its own outcome and its own sources no longer holds.
        data |= {"title": f"{data.get('name')} on the task {task.name}", "prediction_time": ""}
        data |= {"population": "", "audit": None, "sources": []}
    if task.is_whole_mart:
        data["training_set"] = task.mart
        return None
    if given:
        file.by_source.clear()
    shared = (data.get("steps") or {}).get("features") or {}
    if given and task.features and all("*" in name for name in shared.get("only") or ["no"]):
        del shared["only"]
    data |= {"task": task.as_written(), "training_set": f"task {task.name}"}
    where = "The task" if isinstance(source, Mapping) else str(source)
    sources = Schedule(store, task, where, []).units["source"].unique().sort().to_list()
    # With no rows at all, the task's own message says why.
    return sources or store.sources[:1]


def load_task_cohort(store: Store, spec: Spec) -> Cohort:
    task = load(spec.task or {}, store.tables)
    if task.features is None:
        task.features = ["*", *named_features(spec), *spec.cohort.where]
    training = TrainingSet(store, task, spec.sources)
    if training.events is None:
        raise _needs_yes_or_no(task)
    features, key = training.features, training.schedule.key
    baselines, notes = _baselines(training, spec)
    exclusions = of_other_sites(training.schedule.chosen, spec.cohort.sites)
    chosen = units_at_sites(training.schedule, spec.cohort.sites)
    training.require_memory(size := int(chosen["rows"].sum()), 2 * len(features))
    X = np.empty((size, len(features)), dtype=np.float32)
    parts: list[pl.DataFrame] = []
    for units in training.groups(chosen):
        part, start = training.rows_of(units, baselines), sum(map(len, parts))
        values = part.select(features).cast(pl.Float32).to_numpy()
        X[start : start + part.height] = np.where(np.isfinite(values), values, np.nan)
        scores = (pl.col(name).cast(pl.Float64).alias(BASELINE + name) for name in baselines)
        # The rest of a study knows whatever is followed through time as a stay.
        part = part.with_columns(stay_id=key, onset_minute="event_minute")
        has_event = bool(task.mart or (task.outcome and task.outcome.event))
        parts.append(part.select(*REQUIRED, "minute", *["onset_minute"] * has_event, *scores))
    rows = with_patients(pl.concat(parts), _facts(store, spec, key))
    if absent := [name for name in baselines if rows[BASELINE + name].is_null().all()]:
        rows = rows.drop(BASELINE + name for name in absent)
        notes.append(f"Baselines that this data lacks: {', '.join(absent)}.")
    notes += [RETROSPECTIVE] * task.is_retrospective
    catalog = {entry["feature"]: entry for entry in training.catalog.to_dicts()}
    cohort = Cohort(rows, X, features, catalog, exclusions, notes, rising=list(BEDSIDE_SCORES))
    cohort = replace(cohort, key=key, attrition=training.attrition.rows())
    cohort = narrowed(cohort, spec, lambda part, name: part.columns([name])[:, 0])
    return cohort.keeping(choose_features(spec.features, catalog))


def _needs_yes_or_no(task: Task) -> SepsismartError:
    """Only the user can say where the line between yes and no lies, so this offers one."""
    written = {key: value for key, value in task.as_written().items() if key != "name"}
    outcome = written["outcome"] = dict(written.get("outcome") or {})
    if outcome.pop("measure", None):
        minutes = min(2880, (task.outcome and task.outcome.within) or 2880)
        is_discharge = "icu_discharge_minute" in outcome["event"]
        event = "leaving the ICU, alive or not," if is_discharge else "the event"
        written["description"], line = f"{event} within {minutes / 60:g} hours", "within"
        outcome["within"] = spelled(minutes)
    else:
        query = outcome.get("label", "QUERY").rstrip("; ")
        outcome["label"] = f"select * replace (label > 1 as label) from (\n{query}\n)"
        written["description"], line = "a value above 1", "the 1 in label > 1"
    text = yaml.safe_dump(written, sort_keys=False, allow_unicode=True, width=1000)
    return SepsismartError(
        f"The label of the task {task.name} is a number, and a study predicts 0 or 1. For a "
        f"regression, use the rows of `sepsismart task`. To study a yes-or-no form, save this as "
        f"yes_or_no.yml, set {line} and the description to suit you, and give "
        f"--task yes_or_no.yml:\n\n{text}"
    )


def _baselines(training: TrainingSet, spec: Spec) -> tuple[list[str], list[str]]:
    """A baseline is a feature at the row's own minute. One of the task's own has been proved."""
    known, others = [], []
    for name in BEDSIDE_SCORES if spec.baselines is None else spec.baselines:
        try:
            if name not in training.features:
                training.store.describe_features([name])
            known.append(name)
        except SepsismartError:
            others.append(name)
    return known, [f"Baselines that are no feature at a row: {', '.join(others)}."] * bool(others)


def _facts(store: Store, spec: Spec, key: str) -> pl.DataFrame:
    if key == "stay_id":
        return rows_of(store, "stays", spec.sources)
    encounters = rows_of(store, "encounters", spec.sources)
    return encounters.with_columns(stay_id=key, icu_hours=pl.lit(None, pl.Float64), is_timed=True)
