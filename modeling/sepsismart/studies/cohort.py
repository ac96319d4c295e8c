"""The rows and features of a study, read from the marts."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from sepsismart.engine import identifier
from sepsismart.errors import SepsismartError
from sepsismart.store import Store
from sepsismart.studies.spec import Features, Spec, unknown

KEYS = ["source", "stay_id", "patient_id", "hour"]
BASELINE = "baseline_"
_COLUMNS_PER_QUERY = 48


@dataclass
class Cohort:
    """`X` holds the `features` as float32, NaN where missing. `rows` holds every other column of
    the training set, each stay's age, sex and `icu_hours`, a `patient` number that is unique
    across sources, and the baselines. Both are ordered by source, stay and hour."""

    rows: pl.DataFrame
    X: np.ndarray
    features: list[str]
    catalog: dict[str, dict[str, Any]]
    # (a condition, how many stays failed it), and remarks for the report
    exclusions: list[tuple[str, int]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.X)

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
        return replace(self, rows=self.rows[index], X=self.X[index])

    def with_labels(self, labels: np.ndarray) -> Self:
        # A time of onset would give the true labels away.
        forgotten = pl.when(False).then(pl.col("^onset_minute$"))
        return replace(self, rows=self.rows.with_columns(forgotten, label=pl.Series(labels)))

    def columns(self, features: Sequence[str]) -> np.ndarray:
        if list(features) == self.features:
            return self.X
        return self.X.take([self.features.index(name) for name in features], axis=1)

    def keeping(self, features: list[str]) -> Self:
        return replace(self, X=self.columns(features), features=features)

    def requiring(self, is_met: np.ndarray, condition: str) -> Self:
        kept = self.take(np.flatnonzero(is_met))
        return replace(kept, exclusions=[*self.exclusions, (condition, self.stays - kept.stays)])

    def label_of(self, feature: str) -> str:
        unit = self.catalog[feature]["unit"]
        return f"{feature} ({unit})" if unit and unit != "flag" else feature

    def fingerprint(self) -> str:
        digest = hashlib.sha256(np.ascontiguousarray(self.X).data)
        digest.update(self.rows.hash_rows().to_numpy().tobytes())
        digest.update(repr([self.catalog[name] for name in self.features]).encode())
        return digest.hexdigest()


def rows_of(store: Store, table: str, sources: list[str], schema: str = "marts") -> pl.DataFrame:
    query = f"select * from {schema}.{identifier(table)} where list_contains(?, source)"
    return store.sql(query, [sources])


def sources_by_training_set(store: Store, names: list[str]) -> dict[str, list[str]]:
    present = [t.removeprefix("marts.") for t in store.tables if t.startswith("marts.train_")]
    if not set(names) & set(present):
        raise unknown("training set", names[0], present)
    query = "select distinct source from marts.{} order by source"
    return {
        n: store.sql(query.format(identifier(n)))["source"].to_list() for n in names if n in present
    }


def load_cohort(store: Store, spec: Spec) -> Cohort:
    (table,) = spec.training_set
    relation = f"marts.{identifier(table)}"
    columns = store.columns(table)
    catalog, known_later, others = _catalog(store, spec.sources, columns)
    for name in [*named_features(spec), *spec.cohort.where]:
        if name in known_later and name not in catalog:
            raise SepsismartError(
                f"'{name}' cannot be a feature: it is not known until after the prediction time, "
                "so a model that used it could not be used on a patient. Remove it from the spec."
            )
    chosen = choose_features(spec.features, catalog)
    # Most of an hourly mart's columns are empty in any one source, and would fill the memory.
    needed = {*recorded_features(store, spec, chosen), *named_features(spec)}
    features = [name for name in chosen if name in needed]

    def select(expressions: list[str]) -> pl.DataFrame:
        return store.sql(
            f"select {', '.join(expressions)} from {relation}"
            " where list_contains(?, source) order by source, stay_id, hour",
            [spec.sources],
        )

    rows = select([identifier(c) for c in columns if c not in catalog and c not in others])
    X = np.empty((rows.height, len(features)), dtype=np.float32)
    # A few columns at a time, so that an hourly training set is in memory only once.
    for start in range(0, len(features), _COLUMNS_PER_QUERY):
        batch = features[start : start + _COLUMNS_PER_QUERY]
        values = select([f"cast({identifier(name)} as float)" for name in batch]).to_numpy()
        X[:, start : start + len(batch)] = np.where(np.isfinite(values), values, np.nan)
    store.release_memory()

    stays = rows_of(store, "stays", spec.sources)
    rows = _joined(rows, stays.select("source", "stay_id", "age_years", "sex", "icu_hours"))
    patient = pl.struct("source", pl.coalesce("patient_id", "stay_id")).rank("dense") - 1
    rows = rows.with_columns(pl.col("site", "period").cast(pl.String), patient=patient)
    rows, notes = _with_baselines(store, spec, rows, columns, select)
    if empty := [name for name in chosen if name not in needed]:
        notes.append(describe_left_out("never recorded", empty))
    cohort = Cohort(rows, X, features, catalog, notes=notes)
    if sites := spec.cohort.sites:
        present = rows["site"].drop_nulls().unique().to_list()
        for site in set(sites) - set(present):
            raise unknown("site", site, present)
        is_there = rows["site"].is_in(sites).fill_null(False).to_numpy()
        cohort = cohort.requiring(is_there, f"At site {', '.join(sites)}")
    for name, bounds in spec.cohort.where.items():
        if name not in catalog:
            raise unknown("feature", name, catalog, "cohort.where")
        column = _joined(cohort.rows.select(KEYS), select([*KEYS, identifier(name)]), on=KEYS)[name]
        sides = [("at least", bounds.min), ("at most", bounds.max)]
        limits = " and ".join(f"{side} {at:g}" for side, at in sides if at is not None)
        cohort = cohort.requiring(bounds.contains(column.to_numpy()), f"{name} {limits or 'known'}")
    return cohort


def recorded_features(store: Store, spec: Spec, names: list[str]) -> list[str]:
    """Those of the training set's columns that hold any value in the spec's sources and sites."""
    if not names:
        return []
    counts = store.sql(
        f"select {', '.join(f'count({identifier(name)})' for name in names)}"
        f" from marts.{identifier(spec.training_set[0])} where list_contains(?, source)"
        + " and list_contains(?, site)"
        * bool(spec.cohort.sites),
        [spec.sources, *filter(None, [spec.cohort.sites])],
    )
    return [name for name, count in zip(names, counts.row(0), strict=True) if count]


def describe_left_out(reason: str, names: list[str]) -> str:
    return f"Columns left out as {reason}: {', '.join(names) if len(names) <= 15 else len(names)}."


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


def choose_features(choice: Features, catalog: dict[str, dict[str, Any]]) -> list[str]:
    def matching(patterns: list[str]) -> list[str]:
        for pattern in patterns:
            if "*" not in pattern and pattern not in catalog:
                raise unknown("feature", pattern, catalog)
        return [name for pattern in patterns for name in catalog if fnmatchcase(name, pattern)]

    excluded = set(matching(choice.exclude))
    return [
        name
        for name in dict.fromkeys(matching(choice.only or ["*"]))
        if name not in excluded and (choice.treatments or not catalog[name]["is_treatment"])
    ]


def _catalog(
    store: Store, sources: list[str], columns: list[str]
) -> tuple[dict[str, dict[str, Any]], dict[str, dict[str, Any]], set[str]]:
    """The training set's features, the columns known later, and other sources' features."""
    entries = store.table("feature_catalog").sort("mart", "feature", "source").to_dicts()
    hourly = "onset_minute" in columns
    foreign = (
        ("features_first_day", "features_registry")
        if hourly
        else ("features_hourly", "features_window")
    )
    is_timed = store.sql(
        "select bool_or(is_timed) from marts.stays where list_contains(?, source)", [sources]
    ).item()
    ours = [entry for entry in entries if entry["source"] in (None, *sources)]
    # Where names coincide, a registry's own entry says what its column means.
    ours.sort(key=lambda entry: (entry["source"] is None) == bool(is_timed))
    known = {
        entry["feature"]: entry
        for entry in ours
        if entry["known_at"] == "prediction_time" and entry["mart"] not in foreign
    }
    later = {entry["feature"]: entry for entry in ours if entry["known_at"] != "prediction_time"}
    own_later = {name for name, entry in later.items() if entry["source"] is not None}
    catalog = {name: known[name] for name in columns if name in known and name not in own_later}
    catalog.pop("hour", None)
    others = {entry["feature"] for entry in entries} - {*KEYS, "site", "period", "fold", "label"}
    return catalog, later, others


def _joined(
    rows: pl.DataFrame, other: pl.DataFrame, on: Sequence[str] = ("source", "stay_id")
) -> pl.DataFrame:
    return rows.join(other, on=on, how="left", maintain_order="left", nulls_equal=True)


def _with_baselines(
    store: Store, spec: Spec, rows: pl.DataFrame, columns: list[str], select: Any
) -> tuple[pl.DataFrame, list[str]]:
    """A baseline is a score in `baselines`, or else a column of the training set."""
    scores = pl.DataFrame(schema={"score": pl.String, "value": pl.Float64})
    # A stay's score covers its first day, which an hourly row may not know yet.
    if "onset_minute" not in columns and "marts.baselines" in store.tables:
        scores = rows_of(store, "baselines", spec.sources).drop_nulls("value")
    available = scores["score"].unique().sort().to_list()
    absent = []
    for name in available if spec.baselines is None else spec.baselines:
        value = pl.col("value").cast(pl.Float64).alias(BASELINE + name)
        if name in available:
            rows = _joined(rows, scores.filter(score=name).select("source", "stay_id", value))
        elif name in columns and name not in ("label", "fold"):
            rows = rows.hstack(select([f"{identifier(name)} as value"]).select(value))
        if BASELINE + name not in rows.columns or rows[BASELINE + name].is_null().all():
            rows = rows.drop(BASELINE + name, strict=False)
            absent.append(name)
    return rows, [f"Baselines that this data lacks: {', '.join(absent)}."] if absent else []


def per_stay_values(store: Store, rows: pl.DataFrame, table: str, names: list[str]) -> np.ndarray:
    values = rows_of(store, table, rows["source"].unique().to_list())
    values = _joined(rows.select("source", "stay_id"), values.select("source", "stay_id", *names))
    return values.select(pl.col(names).cast(pl.Float32)).to_numpy()


def with_later_columns(store: Store, cohort: Cohort, names: list[str]) -> Cohort:
    """For audits only: add those of these columns, known only later, that the data has."""
    _, entries, _ = _catalog(store, cohort.sources, [])
    for name in (name for name in names if name in entries):
        values = per_stay_values(store, cohort.rows, entries[name]["mart"], [name])
        if name not in cohort.features and not np.isnan(values).all():
            cohort = replace(
                cohort,
                X=np.hstack([cohort.X, values]),
                features=[*cohort.features, name],
                catalog={**cohort.catalog, name: entries[name]},
            )
    return cohort
