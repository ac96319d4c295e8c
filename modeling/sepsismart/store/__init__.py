"""Reading a warehouse from Python."""

import difflib
import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import duckdb
import polars as pl

from sepsismart import engine
from sepsismart.engine import identifier
from sepsismart.errors import SepsismartError
from sepsismart.store import first_release
from sepsismart.store.definitions import Define, Definitions
from sepsismart.store.features import features_at
from sepsismart.store.marts import Marts
from sepsismart.store.points import clock_of, keys_of
from sepsismart.tasks import Batch, TrainingSet
from sepsismart.tasks.sequences import sequences
from sepsismart.tasks.spec import TaskSource, names_a_mart
from sepsismart.writing import scratch_folder

FORMAT_VERSION = 2


class Store:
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

    def __init__(self, path: str | Path = "warehouse.duckdb", memory_limit: str | None = None):
        self.path = Path(path).expanduser()
        if not self.path.is_file():
            raise SepsismartError(
                f"There is no warehouse at {self.path}. Make one with `sepsismart build`."
            )
        self._columns: dict[str, list[str]] = {}
        self._spill = ExitStack()
        # Attached under a fixed name, since a file called marts.duckdb would hide the schema.
        self.connection = engine.connect(memory_limit, self._spill.enter_context(scratch_folder()))
        try:
            self._attach()
        except SepsismartError:
            self.close()
            raise

    def _attach(self) -> None:
        try:
            file = engine.literal(self.path.absolute())
            self.connection.execute(f"attach {file} as warehouse (type duckdb, read_only)")
            query = "select max(format_version) from warehouse.meta.warehouse"
            [(version,)] = self.connection.execute(query).fetchall()
        except duckdb.Error as error:
            if "could not set lock" in str(error).lower():
                raise SepsismartError(
                    f"Another program has {self.path} open for writing. Close it, or have it "
                    "open the file read-only."
                ) from error
            raise SepsismartError(f"{self.path} is not a sepsismart warehouse.") from error
        self.format_version: int = version
        if version not in (1, FORMAT_VERSION):
            raise SepsismartError(
                f"{self.path} has format version {version}, and this sepsismart reads versions "
                f"1 and {FORMAT_VERSION}. Rebuild it with `sepsismart build`."
            )
        has_marts = any(name.startswith("marts.") for name in self.tables)
        self.connection.execute("use warehouse.marts" if has_marts else "use warehouse")

    def close(self) -> None:
        """Releases the file. A `with` block does this by itself."""
        self.connection.close()
        self._spill.close()

    def release_memory(self) -> None:
        """Frees the pages that DuckDB keeps of the tables read so far."""
        limit = self.sql("select current_setting('memory_limit')").item()
        self.connection.execute("set memory_limit = '50MB'")
        self.connection.execute(f"set memory_limit = {engine.literal(limit)}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @cached_property
    def tables(self) -> list[str]:
        """Every table, as `schema.name`."""
        return self.sql("""
            select table_schema || '.' || table_name as name from information_schema.tables
            where table_catalog = 'warehouse' order by name
        """)["name"].to_list()

    @cached_property
    def fingerprint(self) -> str:
        """The same for the same inputs, vars and SQL. After plain `dbt build`, the file's hash."""
        if "meta.build" not in self.tables:
            with self.path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        return self.sql("select fingerprint from meta.build").item()

    @property
    def marts(self) -> Marts:
        """The package's own way of reading the wide marts."""
        return Marts(self, self._views)

    @cached_property
    def _views(self) -> dict[str, str]:
        query = "select view_name, sql from duckdb_views() where database_name = 'warehouse'"
        return dict(self.sql(f"{query} and schema_name = 'marts'").rows())

    @property
    def sources(self) -> list[str]:
        """The names of the sources that have stays."""
        return self.sql("select distinct source from marts.stays order by 1")["source"].to_list()

    @property
    def is_synthetic(self) -> bool:
        """Whether any source is synthetic."""
        return bool(self.sql("select bool_or(is_synthetic) from meta.sources").item())

    @property
    def variables(self) -> dict[str, Any]:
        """The dbt vars that `sepsismart build` was given."""
        if "meta.settings" not in self.tables:
            return {}
        return {name: json.loads(value) for name, value in self.table("meta.settings").rows()}

    @property
    def dbt_variables(self) -> dict[str, Any]:
        """The vars with which dbt sees the project as the build did."""
        if "meta.build" not in self.tables:
            return {}
        return self.variables | {"adapters": sorted(set(self.table("meta.sources")["adapter"]))}

    def complete_feeds(self, sources: Sequence[str]) -> list[str]:
        """The feeds that all these sources record for everyone, so that silence means not given."""
        query = """
            select feed from meta.feeds where scope = 'all' and list_contains($sources, source)
            group by feed having count(distinct source) = len($sources) order by feed
        """
        return self.sql(query, {"sources": list(sources)})["feed"].to_list()

    def sql(self, query: str, parameters: Any = None) -> pl.DataFrame:
        """Runs a query in DuckDB's SQL. Tables in the schema `marts` need no prefix.

        Parameters
        ----------
        query : str
            The query, with `?` or `$name` in the place of each value.
        parameters : list or dict, optional
            Those values.

        Returns
        -------
        polars.DataFrame

        Examples
        --------
        >>> store.sql("select count(*) from stays where source = ?", ["mimic3"]).item()
        40
        """
        try:
            result = self.connection.sql(query, params=parameters)
            return pl.DataFrame() if result is None else result.pl()
        except duckdb.Error as error:
            raise SepsismartError(str(error)) from error

    def table(self, name: str) -> pl.DataFrame:
        """Reads a whole table.

        Parameters
        ----------
        name : str
            A mart's name, or `schema.name` for any other table.

        Returns
        -------
        polars.DataFrame

        Examples
        --------
        >>> store.table("stays").filter(source="eicu").height
        40
        """
        return self.sql(f"select * from {self._resolve(name)}")

    def columns(self, name: str) -> list[str]:
        """Lists a table's columns without reading its rows.

        Parameters
        ----------
        name : str
            As for `table`.

        Returns
        -------
        list of str

        Examples
        --------
        >>> "lactate_max" in store.columns("features_hourly")
        True
        """
        table = self._resolve(name)
        if table not in self._columns:
            try:
                self._columns[table] = self.connection.sql(f"from {table}").columns
            except duckdb.Error as error:  # An analyst's view may have outlived what it read.
                raise SepsismartError(f"Cannot read {name}: {engine.cause(error)}") from error
        return list(self._columns[table])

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
        return TrainingSet(self, task, _known(sources, self.sources, "source"), features)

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
        frame = pl.DataFrame(points, strict=False)
        if "source" not in frame.columns and len(self.sources) == 1:
            frame = frame.with_columns(source=pl.lit(self.sources[0]))
        key, clock = clock_of(frame)
        is_stored = self.format_version == 1 and (key, clock) == ("stay_id", "hour") and not define
        stored = self._stored_features() if is_stored else {}
        listed = list(stored) or [*self._definitions.catalog_names, *(define or ())]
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
                homes = {name: stored[name] for name in _known(names, listed, "feature")}
                return frame.hstack(first_release.look_up(self.sql, homes))
            return frame.hstack(
                features_at(self.connection, self._definitions, names, define, key, clock == "hour")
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
        names = columns or [*self._definitions.catalog_names, *(define or ())]
        return self._definitions.describe(list(dict.fromkeys(names)), define)

    @cached_property
    def _definitions(self) -> Definitions:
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
        [mart] = _known([f"train_{str(name).removeprefix('train_')}"], sets, "training set")
        chosen = _known(columns or self.columns(mart), self.columns(mart), "column")
        sources = _known([source], self.sources, "source") if source else []
        return self.marts.parts(mart, chosen, sources)

    def _resolve(self, name: str) -> str:
        [table] = _known([name if "." in name else f"marts.{name}"], self.tables, "table")
        return ".".join(map(identifier, ["warehouse", *table.split(".", 1)]))


def _known(names: Sequence[str], known: list[str], kind: str) -> list[str]:
    lookup = set(known)
    for name in names:
        if name not in lookup:
            close = known if len(known) <= 8 else difflib.get_close_matches(name, known)
            hint = f" Try {', '.join(close)}." if close else ""
            raise SepsismartError(f"The warehouse has no {kind} '{name}'.{hint}")
    return list(dict.fromkeys(names))
