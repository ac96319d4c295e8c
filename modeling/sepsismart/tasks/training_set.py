"""A task on a warehouse: checked, proved and counted at once, and read a few stays at a time."""

import json
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl
import psutil
import pyarrow.parquet as pq

from sepsismart.errors import SepsismartError
from sepsismart.progress import counted
from sepsismart.tasks.overlay import Warehouse
from sepsismart.tasks.proof import Proof, prove, reads_of, refuse_look_ahead
from sepsismart.tasks.queries import ENCOUNTER
from sepsismart.tasks.schedule import STEPS, Schedule
from sepsismart.tasks.spec import Task, TaskSource, load
from sepsismart.writing import replacing

FORMAT_VERSION = 1
CELLS_AT_ONCE = 20_000_000
KEYS = ["source", "stay_id", "patient_id", "site", "period", "hour", "fold", "label", "minute"]
RETROSPECTIVE = (
    "The cohort is retrospective: it is chosen by what happened after its prediction times, so a "
    "model of it says little about the patients whom a ward would score."
)


class TrainingSet:
    """What `Store.task` returns.

    Attributes
    ----------
    task : Task
        The task as it was read.
    features : list of str
        The columns that follow the keys.
    catalog : polars.DataFrame
        Each feature's row of `feature_catalog`.
    rows : int
        How many rows there are.
    events : int or None
        How many of them have the label 1, or None if the label is a number.
    attrition : polars.DataFrame
        How many of the cohort's stays or encounters each step leaves out.
    """

    def __init__(
        self,
        store: Warehouse,
        task: TaskSource | Task,
        sources: Sequence[str] = (),
        features: Sequence[str] | None = None,
        labelled: bool = True,
    ) -> None:
        self.store, self.task = store, task if isinstance(task, Task) else load(task, store.tables)
        if features is not None:
            self.task = self.task.model_copy(update={"features": list(features)})
        self.where = str(task) if isinstance(task, str | Path) else "The task"
        self.schedule = Schedule(store, self.task, self.where, list(sources), labelled)
        self.catalog = self._catalog()
        self.features: list[str] = self.catalog["feature"].to_list()
        self.rows, self.attrition = int(self.schedule.units["rows"].sum()), self.schedule.attrition
        self.events = self._count_events() if labelled else None
        # A mart's features are proved by `sepsismart check`, and a model's when it was trained.
        is_proved = self.task.is_whole_mart or not labelled
        self.proof = Proof() if is_proved else prove(self.schedule, self.features)
        refuse_look_ahead(self.proof, self.schedule)

    @property
    def keys(self) -> list[str]:
        return KEYS + [ENCOUNTER] * (self.schedule.key == ENCOUNTER)

    @cached_property
    def provenance(self) -> dict[str, Any]:
        """What the rows were made from. A Parquet file holds the same as its metadata."""
        return {
            "format_version": FORMAT_VERSION,
            "task": self.task.as_written(),
            "feature_hashes": dict(self.catalog.select("feature", "definition_hash").rows()),
            "warehouse_fingerprint": self.store.fingerprint,
            "is_synthetic": self.store.is_synthetic,
            "is_retrospective": self.task.is_retrospective,
        }

    @property
    def summary(self) -> str:
        """The counts and the proof, as the command prints them."""
        events = "" if self.events is None else f", {self.events:,} of them with the label 1"
        lines = [
            f"{self.rows:,} rows of {self.schedule.units.height:,} {self.schedule.noun}{events}. "
            f"Features: {len(self.features):,}.",
            *self._left_out(),
        ]
        if self.proof.cuts:
            what = "feature" if self.task.is_retrospective else "feature and no membership"
            lines.append(
                f"No look-ahead: the record was cut at {self.proof.cuts:,} prediction times, and "
                f"no {what} changed."
            )
        return "\n".join(lines + [RETROSPECTIVE] * self.task.is_retrospective)

    def read(self, columns: Sequence[str] | None = None) -> pl.DataFrame:
        """All the rows, in the order of source, stay and minute."""
        self.require_memory(self.rows, len(columns or self.features))
        return pl.concat(self.parts(columns))

    def require_memory(self, rows: int, columns: int) -> None:
        if (size := 4 * rows * (columns + 25)) > psutil.virtual_memory().available:
            raise SepsismartError(
                f"{self.where} needs {size / 1e9:.1f} GB, which is more than the free memory. "
                "Ask for fewer rows or features, or use training_batches or `sepsismart task`."
            )

    def parts(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        """The rows of `read`, a few whole stays at a time."""
        every = [*self.keys, *self.features]
        if lacking := [name for name in columns or () if name not in every]:
            raise SepsismartError(f"{self.where} has no column '{lacking[0]}'.")
        chosen = list(dict.fromkeys(columns or every))
        features = [name for name in chosen if name not in self.keys]
        for units in self.groups(self.schedule.units):
            yield self.rows_of(units, only=features).select(chosen)

    def groups(self, units: pl.DataFrame, by: str | None = None) -> list[pl.DataFrame]:
        """Runs of units whose rows fit in memory together. Those alike in `by` stay together."""
        group = pl.col("rows").cum_sum() * (len(self.features) + 25) // CELLS_AT_ONCE
        units = units.with_columns(group=group)
        units = units.with_columns(pl.col("group").max().over(by)) if by else units
        return units.partition_by("group", maintain_order=True)

    def rows_of(
        self, units: pl.DataFrame, extra: Sequence[str] = (), only: list[str] | None = None
    ) -> pl.DataFrame:
        """The keys, `event_minute` and the features, with any `extra` ones of the store's."""
        features = self.features if only is None else only
        is_stored = self.task.is_whole_mart and not self.store.marts.is_computed(
            str(self.task.mart)
        )
        rows = self.schedule.rows(units, features if is_stored else [])
        wanted = dict.fromkeys([*features, *extra])
        if asked := [name for name in wanted if name not in rows.columns]:
            points = rows.select("source", self.schedule.key, "minute")
            values = self.store.unproved_features_at(points, asked, self.task.definitions or None)
            rows = rows.hstack(values.select(asked))
        return rows

    def write(self, out: str | Path) -> None:
        """Writes a Parquet file that only its owner can read, with `provenance` as its metadata."""
        if (out := Path(out).expanduser()).suffix.lower() != ".parquet":
            raise SepsismartError(f"{out} must end in .parquet.")
        metadata = {k: v if type(v) is str else json.dumps(v) for k, v in self.provenance.items()}
        tables = (part.to_arrow() for part in counted(self.parts(), self.rows))
        first = next(tables)
        schema = first.schema.with_metadata(metadata)
        with replacing(out) as draft, pq.ParquetWriter(draft, schema, compression="zstd") as writer:
            writer.write_table(first)
            for table in tables:
                writer.write_table(table)

    def _catalog(self) -> pl.DataFrame:
        task, store = self.task, self.store
        if task.is_whole_mart:
            return _catalog_of_mart(store, str(task.mart))
        reads_of(self.schedule.guard, task.definitions, self.where)
        if taken := [name for name in task.define if name in (*KEYS, ENCOUNTER, "event_minute")]:
            raise SepsismartError(f"{self.where}: a feature cannot be called {taken[0]}.")
        names = []
        try:
            for wish in ["*"] if task.features is None else task.features:
                names += self._matching(wish) if "*" in wish else [wish]
            # A feature that is defined and then not listed may be a step towards another.
            names = list(dict.fromkeys([*names, *(task.define if task.features is None else ())]))
            catalog = store.describe_features(names or ["age_years"], task.definitions or None)
            return catalog if names else catalog.clear()
        except SepsismartError as error:
            raise SepsismartError(f"{self.where}: {error}") from error

    def _matching(self, pattern: str) -> list[str]:
        offered = [*self.store.describe_features()["feature"], *self.task.define]
        if not (names := [name for name in offered if fnmatchcase(name, pattern)]):
            raise SepsismartError(f"no feature of the catalog matches {pattern}.")
        return names

    def _left_out(self) -> list[str]:
        return [
            f"Left out {excluded:,} {self.schedule.noun} {STEPS[step]}."
            for step, excluded, _ in self.attrition.rows()
            if excluded
        ]

    def _count_events(self) -> int | None:
        noun, members = self.schedule.noun, self.attrition["remaining"][0]
        if not self.rows:
            causes = [f"The cohort has {members:,} of the warehouse's {noun}.", *self._left_out()]
            raise SepsismartError(f"{self.where} has no rows. {' '.join(causes)}")
        values, events, is_flag = self.schedule.label_counts()
        if values == 1 and not self.task.is_whole_mart:
            fault = "has no events" if is_flag and not events else "has the same label in every row"
            raise SepsismartError(
                f"{self.where} {fault}, among {self.rows:,} rows of {self.schedule.units.height:,} "
                f"{noun}. Check the outcome's query, and that its minutes follow a prediction time."
            )
        is_number = self.task.outcome and self.task.outcome.measure == "hours_until"
        return events if is_flag and not is_number else None


def _catalog_of_mart(store: Warehouse, mart: str) -> pl.DataFrame:
    """`sofa` and `lactate_max` are of the first day in a mortality set, and else of the hour."""
    return store.sql(
        """
        from marts.feature_catalog
        where known_at = 'prediction_time' and list_contains($columns, feature)
        qualify row_number() over (
            partition by feature
            order by source nulls first, (mart = 'features_first_day') != $is_first_day
        ) = 1
        order by list_position($columns, feature)
        """,
        {"columns": store.columns(mart), "is_first_day": mart.startswith("train_mortality")},
    )
