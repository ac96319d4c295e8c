"""Whole stays as padded arrays, for a model that reads a sequence."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from sepsismart.errors import SepsismartError
from sepsismart.tasks.schedule import UNIT
from sepsismart.tasks.training_set import TrainingSet


@dataclass
class Batch:
    """Some stays, each padded to the length of the longest.

    Attributes
    ----------
    values : float32 [stay, step, feature]
        NaN where the value is not known, and past the stay's end.
    mask : bool [stay, step, feature]
        True where `values` holds a value.
    hours_since : float32 [stay, step, feature]
        The hours since the feature's concept was last measured. For a feature of no one concept,
        such as a score, since the last step at which it had a value. NaN before the first.
    labels, minutes : float32 [stay, step]
        Each step's label and time, and NaN past the stay's end.
    lengths : int64 [stay]
        The number of steps of each stay.
    features : list of str
        The names along the last axis.
    stays : polars.DataFrame
        Each stay's `source`, `stay_id` or `encounter_id`, `patient_id` and `fold`.
    """

    values: np.ndarray
    mask: np.ndarray
    hours_since: np.ndarray
    labels: np.ndarray
    minutes: np.ndarray
    lengths: np.ndarray
    features: list[str]
    stays: pl.DataFrame

    @property
    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """`values`, `mask`, `hours_since` and `labels`."""
        return self.values, self.mask, self.hours_since, self.labels


def sequences(
    training: TrainingSet, batch_stays: int, seed: int | None, folds: list[int] | None
) -> Iterator[Batch]:
    if batch_stays < 1:
        raise SepsismartError("batch_stays must be at least 1.")
    units = training.schedule.units
    if folds is not None:
        units = units.filter(pl.col("fold").is_in(folds))
        if units.is_empty():
            raise SepsismartError(f"No stay is in the folds {folds}. The folds are 0 to 4.")
    if seed is not None:
        units = units[np.random.default_rng(seed).permutation(units.height)]
    return _batches(training, units.with_columns(batch=pl.int_range(pl.len()) // batch_stays))


def _batches(training: TrainingSet, units: pl.DataFrame) -> Iterator[Batch]:
    key, ages = training.schedule.key, _ages(training)
    extra = [name for name in dict.fromkeys(ages.values()) if name not in training.features]
    # Features cost less for many stays at once, so several batches are read together.
    for group in training.groups(units, by="batch"):
        rows = training.rows_of(group, extra).with_columns(id=key)
        rows = group.select(*UNIT, "batch").join(rows, on=UNIT, maintain_order="left_right")
        for batch in rows.partition_by("batch", maintain_order=True):
            yield _padded(batch, key, training.features, ages)


def _ages(training: TrainingSet) -> dict[str, str]:
    """For each statistic of a measured concept, the feature that holds its latest value's age."""
    query = "select concept from seeds.concepts where kind = 'measurement'"
    measured = set(training.store.sql(query)["concept"])
    concepts = training.catalog.select("feature", "concept").rows()
    return {name: f"{concept}_hours_since" for name, concept in concepts if concept in measured}


def _padded(rows: pl.DataFrame, key: str, features: list[str], ages: dict[str, str]) -> Batch:
    stays = rows.group_by("source", key, "patient_id", "fold", maintain_order=True).len()
    lengths = stays["len"].to_numpy().astype(np.int64)
    is_step = np.arange(lengths.max()) < lengths[:, None]

    def padded(*columns: pl.Expr) -> np.ndarray:
        array = np.full((*is_step.shape, len(columns)), np.nan, dtype=np.float32)
        named = (column.cast(pl.Float32).alias(str(at)) for at, column in enumerate(columns))
        array[is_step] = rows.select(named).to_numpy()
        return array

    values, minutes = padded(*map(pl.col, features)), padded(pl.col("minute"))
    mask = ~np.isnan(values)
    age = padded(*(pl.col(ages[n]) if n in ages else pl.col(n) * 0 for n in features))
    # A value's age is given only while it is carried forward, and it goes on growing afterwards.
    hours = minutes.astype(np.float64) / 60
    measured_at = np.fmax.accumulate(hours - age, axis=1)
    labels = padded(pl.col("label"))[..., 0]
    hours_since = (hours - measured_at).astype(np.float32)
    return Batch(
        values, mask, hours_since, labels, minutes[..., 0], lengths, features, stays.drop("len")
    )
