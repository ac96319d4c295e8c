"""Reading a warehouse from Python."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any

import polars as pl

from sepsismart.errors import SepsismartError
from sepsismart.store import first_release
from sepsismart.store.answers import as_frame
from sepsismart.store.definitions import Define, Definitions
from sepsismart.store.features import features_at
from sepsismart.store.kept_features import keeping_features
from sepsismart.store.marts import Marts
from sepsismart.store.points import clock_of, keys_of
from sepsismart.store.tables import FORMAT_VERSION, Tables, known_names
from sepsismart.tasks import Batch, TrainingSet
from sepsismart.tasks.proof import prove_features
from sepsismart.tasks.queries import Query
from sepsismart.tasks.sequences import sequences
from sepsismart.tasks.spec import TaskSource, names_a_mart

__all__ = ["FORMAT_VERSION", "Store"]


class Store(Tables):
    """A warehouse, read-only. It keeps the version that it opened, even while a build replaces it.

    Parameters
    ----------
    path : str or Path
        The file that `sepsismart build` wrote.
    memory_limit : str, optional
        A size such as "4GB", past which queries spill to disk. By default, half of the memory.

    Examples
    --------
    >>> from sepsismart import Store
    >>> store = Store("warehouse.duckdb")
    >>> store.sources
    ['eicu', 'ksa', 'mimic3']
    >>> store.close()
    """

    @property
    def marts(self) -> Marts:
        """The package's own way of reading the wide marts."""
        return Marts(self, self._views)

    def _result(self, query: str, parameters: Any) -> pl.DataFrame:
        return as_frame(self.marts, query, parameters)

    def keeping_features(self, queries: Sequence[Query]) -> AbstractContextManager[Any]:
        """For the package's own use: a twin of the store that answers these queries quickly."""
        return keeping_features(self.marts, queries)

    @cached_property
    def _views(self) -> dict[str, str]:
        query = "select view_name, sql from duckdb_views() where database_name = 'warehouse'"
        return dict(self.connection.execute(f"{query} and schema_name = 'marts'").fetchall())

    def task(
        self,
        task: TaskSource,
        source: str | Sequence[str] | None = None,
        features: Sequence[str] | None = None,
    ) -> TrainingSet:
        """Checks a task, proves that nothing in it looks ahead, and counts its rows.

        Parameters
        ----------
        task : str, Path or dict
            A task's file, its keys as a mapping, or the name of a bundled task or a `train_*` mart.
        source : str or list of str, optional
            The only sources to read.
        features : list of str, optional
            The features, in the place of the task's.

        Returns
        -------
        TrainingSet
            It can `read` and `write` the rows, and has their `provenance` and `attrition`.

        Examples
        --------
        >>> store.task("mortality_30d").provenance["warehouse_fingerprint"] == store.fingerprint
        True
        """
        sources = [source] if isinstance(source, str) else source or []
        return TrainingSet(self, task, known_names(sources, self.sources, "source"), features)

    def sequences(
        self,
        task: TaskSource | TrainingSet,
        batch_stays: int = 64,
        *,
        source: str | Sequence[str] | None = None,
        folds: Sequence[int] | None = None,
        seed: int | None = 0,
    ) -> Iterator[Batch]:
        """Reads a task's stays once each, shuffled, as NumPy arrays of [stay, step, feature].

        Parameters
        ----------
        task, source
            As for `task`. Give what `task` returned, and it is not proved again for each epoch.
        batch_stays : int
            The number of stays in each batch but the last.
        folds : list of int, optional
            The only folds to read.
        seed : int or None
            The same seed gives the same order, and None that of source and stay.

        Yields
        ------
        Batch
            With `values`, `mask`, `hours_since`, `labels` and `lengths`.

        Examples
        --------
        >>> batch = next(store.sequences({"mart": "onset", "features": ["map_last", "sofa"]}, 8))
        >>> batch.values.shape == (8, batch.lengths.max(), 2)
        True
        """
        training = task if isinstance(task, TrainingSet) else self.task(task, source)
        return sequences(training, batch_stays, seed, None if folds is None else list(folds))

    def training_set(
        self, name: TaskSource, source: str | None = None, columns: Sequence[str] | None = None
    ) -> pl.DataFrame:
        """Reads the rows of a task, or of one of the `train_*` marts.

        Parameters
        ----------
        name : str, Path or dict
            As for `task`. A mart may be named with or without `train_`.
        source : str, optional
            The only source to read.
        columns : list of str, optional
            The only columns to read.

        Returns
        -------
        polars.DataFrame
            The rows, in the order of source, stay and hour.

        Examples
        --------
        >>> store.training_set("onset", source="mimic3", columns=["label", "map_min"]).columns
        ['label', 'map_min']
        """
        if not names_a_mart(name):
            return self.task(name, source).read(columns)
        return pl.concat(self._parts_of_mart(name, source, columns))

    def training_batches(
        self,
        name: TaskSource,
        source: str | None = None,
        columns: Sequence[str] | None = None,
        batch_rows: int = 100_000,
    ) -> Iterator[pl.DataFrame]:
        """Reads a training set that is too large for memory, a batch at a time.

        Parameters
        ----------
        name, source, columns
            As for `training_set`.
        batch_rows : int
            The number of rows in each batch but the last.

        Yields
        ------
        polars.DataFrame
            The rows of `training_set`, in its order.

        Examples
        --------
        >>> next(store.training_batches("onset", columns=["label"], batch_rows=100)).shape
        (100, 1)
        """
        if batch_rows < 1:
            raise SepsismartError("batch_rows must be at least 1.")
        waiting = pl.DataFrame()
        read = self._parts_of_mart if names_a_mart(name) else self._parts_of_task
        for part in read(name, source, columns):
            waiting = pl.concat([waiting, part])
            while waiting.height >= batch_rows:
                yield waiting.head(batch_rows)
                waiting = waiting.slice(batch_rows)
        if waiting.height:
            yield waiting

    def _parts_of_task(
        self, name: TaskSource, source: str | None, columns: Sequence[str] | None
    ) -> Iterator[pl.DataFrame]:
        return self.task(name, source).parts(columns)

    def features_at(
        self, points: Any, columns: Sequence[str] | None = None, define: Define | None = None
    ) -> pl.DataFrame:
        """Adds to each of your own points the features that were known at that time.

        Parameters
        ----------
        points : data frame or dict of columns
            `stay_id` or `encounter_id`, `source` if the warehouse has several, and the time.
            That is `minute`, which counts from the ICU or hospital admission and may be negative;
            or `time`, a timestamp; or `hour`. Hour 5.9 takes the hourly row 5, and outside a
            stay's hours it has only an age and a sex.
        columns : list of str, optional
            The features to add, such as "lactate_max_12h". By default, those of the catalog.
        define : dict, optional
            Features of your own, each as an SQL expression or as `{sql, unit, description}`.
            One that looks ahead is refused.

        Returns
        -------
        polars.DataFrame
            The points, in their order and with all their columns, and then the features.

        Examples
        --------
        >>> points = {"source": ["mimic3"] * 2, "stay_id": ["200001"] * 2, "minute": [-600, 85]}
        >>> store.features_at(points, ["age_years", "heart_rate_max_45m"]).shape
        (2, 5)
        """
        found = self.unproved_features_at(points, columns, define)
        if self.format_version > 1:
            key, _ = clock_of(found)
            reaching = self.definitions.reaching_past_their_point(columns, define)
            if reaching and (proved := (key, *reaching.items())) not in self._proved:
                prove_features(self, list(reaching), define, key)
                self._proved.add(proved)
        return found

    @cached_property
    def _proved(self) -> set[tuple[object, ...]]:
        return set()

    def unproved_features_at(
        self, points: Any, columns: Sequence[str] | None = None, define: Define | None = None
    ) -> pl.DataFrame:
        """For the package's own use: the look-ahead proof itself, and tasks that have passed it."""
        frame = pl.DataFrame(points, strict=False)
        if "source" not in frame.columns and len(self.sources) == 1:
            frame = frame.with_columns(source=pl.lit(self.sources[0]))
        key, clock = clock_of(frame)
        is_stored = self.format_version == 1 and (key, clock) == ("stay_id", "hour") and not define
        stored = self._stored_features() if is_stored else {}
        listed = list(stored) or [*self.definitions.catalog_names, *(define or ())]
        names = list(dict.fromkeys(columns or listed))
        if clash := [name for name in names if name in frame.columns]:
            raise SepsismartError(f"The points already have a column {clash[0]}. Rename it.")
        self.connection.register("given_points", keys_of(frame, self.sql))
        try:
            table = "marts.stays" if key == "stay_id" else "core.encounters"
            strangers = self.sql(f"from given_points anti join {table} using (source, {key})")
            if strangers.height:
                raise SepsismartError(
                    f"{strangers.height} of the points name a source and {key[:-3]} that the "
                    "warehouse does not have, the first in row "
                    f"{strangers['position'].sort()[0] + 1}."
                )
            if is_stored:
                homes = {name: stored[name] for name in known_names(names, listed, "feature")}
                return frame.hstack(first_release.look_up(self.sql, homes))
            return frame.hstack(
                features_at(self.connection, self.definitions, names, define, key, clock == "hour")
            )
        finally:
            self.connection.unregister("given_points")

    def describe_features(
        self, columns: Sequence[str] | None = None, define: Define | None = None
    ) -> pl.DataFrame:
        """Gives each feature's unit, description and hash, whether or not the catalog lists it.

        Parameters
        ----------
        columns, define
            As for `features_at`.

        Returns
        -------
        polars.DataFrame
            One row for each feature, with the columns of `feature_catalog`.

        Examples
        --------
        >>> store.describe_features(["lactate_max_12h"])["description"].item()
        'Lactate: highest that became known in the last 12h'
        """
        names = columns or [*self.definitions.catalog_names, *(define or ())]
        return self.definitions.describe(list(dict.fromkeys(names)), define)

    @cached_property
    def definitions(self) -> Definitions:
        """The package's own way of reading the features' definitions."""
        if self.format_version == 1:
            raise SepsismartError(
                f"{self.path} has format version 1, which holds only the catalog's features of "
                "ICU stays at whole hours. For anything else, run `sepsismart build` again."
            )
        return Definitions(self.sql)

    def _stored_features(self) -> dict[str, str]:
        keys = ("source", "stay_id", "hour", "stay_key")
        marts = [mart for mart in first_release.MARTS if f"marts.{mart}" in self.tables]
        return {n: m for m in marts for n in self.columns(m) if n not in keys}

    def _parts_of_mart(
        self, name: TaskSource, source: str | None, columns: Sequence[str] | None
    ) -> Iterator[pl.DataFrame]:
        sets = [t.removeprefix("marts.") for t in self.tables if t.startswith("marts.train_")]
        [mart] = known_names([f"train_{str(name).removeprefix('train_')}"], sets, "training set")
        chosen = known_names(columns or self.columns(mart), self.columns(mart), "column")
        sources = known_names([source], self.sources, "source") if source else []
        return self.marts.parts(mart, chosen, sources)
