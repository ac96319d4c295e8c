"""The features of a task's model, such as `lactate_max_12h` or its own, which no mart holds."""

import re
from typing import Any

import duckdb
import polars as pl

from sepsismart.scoring.model import Model
from sepsismart.store.definitions import Definitions
from sepsismart.store.features import features_at
from sepsismart.tasks.cut import placed_marts
from sepsismart.tasks.guard import Guard
from sepsismart.tasks.proof import reads_of

_FACTS = ["encounters", "measurements", "treatments"]


def marts_read(model: Model, has_project: bool) -> list[str]:
    """The marts that the monitor must build for subqueries. A project's are not known yet."""
    if not model.task:
        return []
    words = set(re.findall(r"\w+", str(model.task.definitions).lower()))
    return sorted(words & set(placed_marts()) | set(_FACTS if has_project else ()))


class TaskFeatures:
    """The engine of `Store.features_at`, on the monitor's own tables."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, model: Model) -> None:
        self._connection = connection
        self._define = model.task.definitions if model.task else {}
        connection.execute("use warehouse.marts")
        query = "select table_schema || '.' || table_name from information_schema.tables"
        self.tables = self.sql(query).to_series().to_list()
        # A study's folder may come from anywhere.
        reads_of(Guard(self), self._define, str(model.folder))
        self._definitions = Definitions(self.sql)
        self.catalog = model.catalog_of_task(self._definitions.describe)
        self.names = model.predictor.features

    def sql(self, query: str, parameters: Any = None) -> pl.DataFrame:
        return self._connection.sql(query, params=parameters).pl()

    def at(self, hours: pl.DataFrame) -> pl.DataFrame:
        points = hours.select("source", "stay_id", minute=60 * pl.col("hour"))
        self._connection.register("given_points", points.with_row_index("position"))
        try:
            return features_at(
                self._connection, self._definitions, self.names, self._define, "stay_id", False
            )
        finally:
            self._connection.unregister("given_points")
