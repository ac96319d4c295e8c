"""The rows and features of a study, read from the marts."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from pydantic_core import to_json

from sepsismart.engine import identifier
from sepsismart.errors import SepsismartError
from sepsismart.estimators.matrix import Matrix, Spool, in_parts, parts_of, rows_at
from sepsismart.store import Store
from sepsismart.studies.baselines import BASELINE, load_baselines
from sepsismart.studies.columns import (
    KEYS,
    OUTCOMES,
    REQUIRED,
    Columns,
    Entry,
    catalog_of,
    choose_features,
    is_race,
    read_columns,
)
from sepsismart.studies.labels import plain_names, plain_unit
from sepsismart.studies.sites import of_other_sites
from sepsismart.studies.spec import Features, Spec, unknown

RACE = "race:"
NEVER_RECORDED = "never recorded"


@dataclass
class Cohort:
    """`values` holds the `features` as float32, NaN where missing. `rows` holds the training set's
    keys and outcomes, each stay's age, sex, race and `icu_hours`, a `patient` number that is unique
    across sources, and the baselines. Both are ordered by source, stay and hour."""

    rows: pl.DataFrame
    values: Matrix
    features: list[str]
    catalog: dict[str, Entry]
    # (a condition, how many stays failed it), and remarks for the report
    exclusions: list[tuple[str, int]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Why each column that the spec would have taken is no feature.
    left_out: dict[str, str] = field(default_factory=dict)
    # Race that one model asked for, and that the others must not take.
    only_by_name: set[str] = field(default_factory=set)
    # The baselines that rise with risk by definition.
    rising: list[str] = field(default_factory=list)
    # Pairs of sources whose rows show the same people, with the evidence.
    copies: dict[frozenset[str], str] = field(default_factory=dict)
    # Of a task: the column that `stay_id` stands for, and (a step, left out, remaining).
    key: str = "stay_id"
    attrition: list[tuple[str, int, int]] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def X(self) -> np.ndarray:
        """All of `values` in memory, which for an hourly study may be gigabytes."""
        return np.asarray(self.values)

    @cached_property
    def y(self) -> np.ndarray:
        return self.rows["label"].to_numpy().astype(int)

    @cached_property
    def patients(self) -> np.ndarray:
        return self.rows["patient"].to_numpy()

    @property
    def sources(self) -> list[str]:
        return self.rows["source"].unique().sort().to_list()

    @property
    def stays(self) -> int:
        return self.rows.select("source", "stay_id").n_unique()

    @property
    def baselines(self) -> list[str]:
        return [c.removeprefix(BASELINE) for c in self.rows.columns if c.startswith(BASELINE)]

    def take(self, index: np.ndarray) -> Self:
        """The rows at these ascending positions."""
        if len(index) == len(self):
            return self
        return replace(self, rows=self.rows[index], values=rows_at(self.values, index))

    def with_labels(self, labels: np.ndarray) -> Self:
        # A time of onset would give the true labels away.
        forgotten = pl.when(False).then(pl.col("^onset_minute$"))
        return replace(self, rows=self.rows.with_columns(forgotten, label=pl.Series(labels)))

    def columns(self, features: Sequence[str]) -> np.ndarray:
        return self.keeping(list(features)).X

    def chosen(self, choice: Features) -> list[str]:
        """The features of a model that makes this choice."""
        offered = set(self.features) - (self.only_by_name - set(choice.only or []))
        return [name for name in choose_features(choice, self.catalog) if name in offered]

    def keeping(self, features: list[str]) -> Self:
        if features == self.features:
            return self
        X, places = self.values, [self.features.index(name) for name in features]
        values = X.take(places, axis=1) if isinstance(X, np.ndarray) else X[:, places]
        return replace(self, values=values, features=features)

    def requiring(self, is_met: np.ndarray, condition: str) -> Self:
        kept = self.take(np.flatnonzero(is_met))
        return replace(kept, exclusions=[*self.exclusions, (condition, self.stays - kept.stays)])

    @cached_property
    def names(self) -> dict[str, str]:
        """Each feature in plain words."""
        return plain_names(self.catalog, self.features)

    def label_of(self, feature: str) -> str:
        unit = plain_unit(self.catalog[feature]["unit"])
        return f"{self.names[feature]} ({unit})" if unit else self.names[feature]

    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for part in in_parts(self.values):
            digest.update(np.ascontiguousarray(part).data)
        digest.update(self.rows.hash_rows().to_numpy().tobytes())
        digest.update(to_json([self.catalog[name] for name in self.features]))
        return digest.hexdigest()


def rows_of(store: Store, table: str, sources: list[str], schema: str = "marts") -> pl.DataFrame:
    query = f"select * from {schema}.{identifier(table)} where list_contains(?, source)"
    return store.sql(query, [sources])


def load_cohort(store: Store, spec: Spec) -> Cohort:
    (table,) = spec.training_set
    columns = read_columns(store, table, spec.sources)
    chosen, race = _chosen(spec, columns), [n for n, e in columns.features.items() if is_race(e)]
    kept = [name for name in columns.names if name in (*REQUIRED, *OUTCOMES)]
    unusable = [name for name in columns.names if name in columns.unusable and name not in kept]

    exclusions = []
    if spec.cohort.sites:
        stays = f"""select distinct source, stay_id as id, site from {store.marts.rows(table)}
            where list_contains(?, source)"""
        exclusions = of_other_sites(store.sql(stays, [spec.sources]), spec.cohort.sites)
    marts = store.marts.at_sites(spec.cohort.sites)

    def select(names: list[str]) -> Iterator[pl.DataFrame]:
        return marts.parts(table, list(dict.fromkeys(names)), spec.sources)

    # One pass, since reading may mean computing. Most of an hourly mart's columns are empty in any
    # one source, and would fill the memory.
    parts, spool, recorded = [], Spool(), set()
    for part in select([*kept, *chosen, *race, *unusable]):
        recorded |= {column.name for column in part if column.count()}
        parts.append(part.select(*kept, *(pl.col(name).alias(RACE + name) for name in race)))
        filled = [name for name in chosen if part[name].count()]
        for at in parts_of(part.height):
            spool.add(filled, _numbers(part[at], filled, table))
    rows = pl.concat(parts).drop(RACE + name for name in race if name not in recorded)
    _require_sound_keys(rows, table)
    race = [name for name in race if name in recorded]
    left_out = _left_out(spec, columns, chosen, recorded)
    features = [name for name in chosen if name not in left_out]
    # Folds that run side by side are in other processes, which cannot read this one's file.
    X = spool.matrix(features) if spec.parallel == "threads" else spool.matrix(features)[:]

    rows = with_patients(rows, rows_of(store, "stays", spec.sources))
    baselines = load_baselines(store, spec, rows, columns)
    rows = rows.with_columns(baselines.values)
    store.release_memory()
    cohort = Cohort(rows, X, features, columns.features, exclusions, left_out=left_out)
    cohort.notes, cohort.rising = baselines.notes, baselines.rising
    if not spec.features.race:
        cohort.only_by_name = set(race) - set(spec.features.only or [])

    def values_of(part: Cohort, name: str) -> np.ndarray:
        column = pl.concat(select([*KEYS, name]))
        return _joined(part.rows.select(KEYS), column, on=KEYS)[name].to_numpy()

    return narrowed(cohort, spec, values_of)


def with_patients(rows: pl.DataFrame, stays: pl.DataFrame) -> pl.DataFrame:
    facts = stays.select("source", "stay_id", "age_years", "sex", "icu_hours", "is_timed")
    patient = pl.struct("source", pl.coalesce("patient_id", "stay_id")).rank("dense") - 1
    return _joined(rows, facts).with_columns(pl.col("site", "period").cast(str), patient=patient)


def _chosen(spec: Spec, columns: Columns) -> list[str]:
    for name in [*named_features(spec), *spec.cohort.where]:
        if name in columns.unusable:
            raise SepsismartError(
                f"'{name}' cannot be a feature: it is {columns.unusable[name]}. A model that used "
                "it might not be usable on a patient. Remove it from the spec."
            )
    return choose_features(spec.features, columns.features)


def _left_out(
    spec: Spec, columns: Columns, chosen: list[str], recorded: set[str]
) -> dict[str, str]:
    """Why each column that the spec would have taken is no feature."""
    present = [name for name in columns.names if name in recorded and name not in OUTCOMES]
    left_out = {name: NEVER_RECORDED for name in chosen if name not in recorded}
    left_out |= {name: columns.unusable[name] for name in present if name in columns.unusable}
    if not spec.features.race:
        race = (name for name in present if name in chosen and is_race(columns.features[name]))
        left_out |= dict.fromkeys(race, "race or ethnicity")
    named = named_features(spec)
    return {name: why for name, why in left_out.items() if name not in named}


def _numbers(part: pl.DataFrame, names: list[str], table: str) -> np.ndarray:
    values = np.empty((part.height, len(names)), dtype=np.float32, order="F")
    for place, name in enumerate(names):
        try:
            values[:, place] = part[name].cast(pl.Float32).to_numpy()
        except pl.exceptions.InvalidOperationError:
            raise SepsismartError(f"The column {name} of {table} must hold numbers.") from None
    values[np.isinf(values)] = np.nan
    return values


def narrowed(cohort: Cohort, spec: Spec, values_of: Callable[[Cohort, str], np.ndarray]) -> Cohort:
    catalog = cohort.catalog
    for name, bounds in spec.cohort.where.items():
        if name not in catalog:
            raise unknown("feature", name, catalog, "cohort.where")
        is_met = bounds.contains(values_of(cohort, name))
        sides = [("at least", bounds.min), ("at most", bounds.max)]
        limits = " and ".join(f"{side} {at:g}" for side, at in sides if at is not None)
        subject = plain_names(catalog, [name])[name]
        cohort = cohort.requiring(is_met, f"{subject} {limits or 'known'}")
    return cohort


def _require_sound_keys(rows: pl.DataFrame, table: str) -> None:
    if rows["hour"].has_nulls() or rows.select("source", "stay_id", "hour").is_duplicated().any():
        raise SepsismartError(
            f"{table} must have one row for each source, stay_id and hour, and the hour says when "
            "the row is predicted. Some of its rows repeat one, or have no hour."
        )
    if not rows["label"].cast(pl.Float64, strict=False).is_in([0.0, 1.0]).fill_null(False).all():
        raise SepsismartError(f"{table} has a label that is not 0 or 1. Leave those rows out.")


def named_features(spec: Spec) -> list[str]:
    """Every feature that the spec asks for by name, anywhere."""

    def walk(node: Any) -> list[str]:
        if isinstance(node, Features):
            return [name for name in node.only or [] if "*" not in name]
        if hasattr(node, "model_fields_set"):
            node = dict(node)
        children = node.values() if isinstance(node, dict) else node if type(node) is list else []
        return [name for child in children for name in walk(child)]

    return list(dict.fromkeys(walk(spec)))


def _joined(
    rows: pl.DataFrame, other: pl.DataFrame, on: Sequence[str] = ("source", "stay_id")
) -> pl.DataFrame:
    return rows.join(other, on=on, how="left", maintain_order="left", nulls_equal=True)


def per_stay_values(store: Store, rows: pl.DataFrame, table: str, names: list[str]) -> np.ndarray:
    values = rows_of(store, table, rows["source"].unique().to_list())
    values = _joined(rows.select("source", "stay_id"), values.select("source", "stay_id", *names))
    return values.select(pl.col(names).cast(pl.Float32)).to_numpy()


def with_later_columns(store: Store, cohort: Cohort, names: list[str]) -> Cohort:
    """For audits only: add those of these columns, known only later, that the data has."""
    catalog = catalog_of(store, cohort.sources)
    # A registry's own entry comes last, and so prevails.
    catalog.sort(key=lambda entry: entry["source"] is not None)
    entries = {e["feature"]: e for e in catalog if e["known_at"] != "prediction_time"}
    for name in (name for name in names if name in entries):
        values = per_stay_values(store, cohort.rows, entries[name]["mart"], [name])
        if name not in cohort.features and not np.isnan(values).all():
            cohort = replace(
                cohort,
                values=np.hstack([cohort.X, values]),
                features=[*cohort.features, name],
                catalog={**cohort.catalog, name: entries[name]},
            )
    return cohort
