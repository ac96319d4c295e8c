"""A warehouse's file, opened read-only: its tables, and what it records of its build."""

import difflib
import hashlib
import json
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import duckdb
import polars as pl

from sepsismart import engine, parquet_tables
from sepsismart.engine import identifier
from sepsismart.errors import SepsismartError
from sepsismart.writing import scratch_folder

FORMAT_VERSION = 2
_OUT_OF_MEMORY = (
    "The query ran out of memory. A view such as train_onset computes for all stays at once the "
    "features that an expression uses or a subquery selects. Use fewer, or filter on stay_id, or "
    "store the view with `sepsismart build --materialize MART`."
)


def query_fault(error: Exception) -> SepsismartError:
    """DuckDB's own advice on memory names settings, none of which helps with a view."""
    return SepsismartError(_OUT_OF_MEMORY if "Out of Memory Error" in str(error) else str(error))


class Tables:
    """The part of a `Store` that reads what is stored."""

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
        if "meta.storage" in self.tables:
            parquet_tables.check(self.connection, self.path)
            # Each query would otherwise read every file's list of row groups again.
            self.connection.execute("set global parquet_metadata_cache = true")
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
            return self._result(query, parameters)
        except duckdb.Error as error:
            raise query_fault(error) from error

    def _result(self, query: str, parameters: Any) -> pl.DataFrame:
        return self.sql_as_written(query, parameters)

    def sql_as_written(self, query: str, parameters: Any = None) -> pl.DataFrame:
        """For the package's own use: as `sql`, but a view is always read through its own SQL."""
        try:
            result = self.connection.sql(query, params=parameters)
            return pl.DataFrame() if result is None else result.pl()
        except duckdb.Error as error:
            raise query_fault(error) from error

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

    def _resolve(self, name: str) -> str:
        [table] = known_names([name if "." in name else f"marts.{name}"], self.tables, "table")
        return ".".join(map(identifier, ["warehouse", *table.split(".", 1)]))


def known_names(names: Sequence[str], known: list[str], kind: str) -> list[str]:
    lookup = set(known)
    for name in names:
        if name not in lookup:
            close = known if len(known) <= 8 else difflib.get_close_matches(name, known)
            hint = f" Try {', '.join(close)}." if close else ""
            raise SepsismartError(f"The warehouse has no {kind} '{name}'.{hint}")
    return list(dict.fromkeys(names))
