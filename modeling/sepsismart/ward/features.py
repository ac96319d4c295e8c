"""Live features, from the dbt models themselves.

Starting dbt takes longer than a whole cycle. So it runs once, on empty extracts, and leaves the
tables and the SQL that it compiled. Each cycle runs that SQL on extracts of the beds that need it.
"""

import hashlib
import json
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from sepsismart import engine
from sepsismart.ingest.manifest import EVENTS
from sepsismart.scoring.model import Model
from sepsismart.store.definitions import TIMELINES, Define, Definitions
from sepsismart.store.features import features_at
from sepsismart.tasks.cut import placed_marts
from sepsismart.tasks.guard import Guard
from sepsismart.tasks.proof import reads_of

MEMORY_LIMIT = "1GB"
_FACTS = ["encounters", "measurements", "treatments"]
# Most drugs are no concept, so only those that leave a feature in doubt are listed.
_UNUSED = """
    select encounter_id, code, reason, count(*) as rows
    from (
        select encounter_id, code, reason
        from main.stored_observations inner join core.encounters using (encounter_key)
        where status = 'rejected'
        union all
        select encounter_id, code, reason
        from core.intervals inner join core.encounters using (encounter_key)
        where status = 'rejected'
        union all
        select encounter_id, name, 'nothing recognises this intravenous drug'
        from core.unread_intervals inner join core.encounters using (encounter_key)
        where is_unrecognised and feed = 'medications'
        union all
        select encounter_id, code, 'the code names no concept'
        from adapters.all_observations anti join core.code_map using (source, code)
    )
    group by all order by rows desc, code, reason
"""


def marts_read(models: Sequence[Model], has_project: bool) -> list[str]:
    """The marts that the monitor must build for subqueries. A project's are not known yet."""
    if not (definitions := [model.task.definitions for model in models if model.task]):
        return []
    words = set(re.findall(r"\w+", str(definitions).lower()))
    return sorted(words & set(placed_marts()) | set(_FACTS if has_project else ()))


class LiveTables:
    """The compiled models, in memory. `steps` names the file that lists those to run."""

    def __init__(self, compiled: Path, work: Path, source: str, steps: str = "steps") -> None:
        self.source, self._extracts = source, work / "extracts"
        self._steps = json.loads((compiled / f"{steps}.json").read_bytes())
        shutil.rmtree(work, ignore_errors=True)
        shutil.copytree(compiled / "extracts", self._extracts)
        self._connection = engine.connect(MEMORY_LIMIT, work / "spill")
        tables = engine.literal(compiled.absolute() / "warehouse.duckdb")
        self._connection.execute(f"""
            set threads = 1;
            set preserve_insertion_order = false;
            set file_search_path = {engine.literal(work.absolute())};
            attach {tables} as compiled (read_only);
            attach ':memory:' as warehouse;
            use warehouse;
            copy from database compiled to warehouse;
            detach compiled;
            create schema if not exists marts;
            use warehouse.marts;
        """)

    def close(self) -> None:
        self._connection.close()
        shutil.rmtree(self._extracts.parent, ignore_errors=True)

    def sql(self, query: str, parameters: Any = None) -> pl.DataFrame:
        return self._connection.sql(query, params=parameters).pl()

    @contextmanager
    def loaded(
        self, tables: Mapping[str, pl.DataFrame], feeds: Sequence[str] = (), adapter: str = EVENTS
    ) -> Iterator[None]:
        """`feeds` are those that the source records for everyone, as `meta.feeds` declares them."""
        declared = pl.Series("feed", feeds, pl.String).to_frame().with_columns(scope=pl.lit("all"))
        self._write("meta", "feeds", declared)
        for table, rows in tables.items():
            self._write(adapter, table, rows)
        # Rolling back leaves the tables empty again, so that memory does not grow.
        self._connection.begin()
        try:
            for relation, query in self._steps:
                self._connection.execute(
                    f"delete from {relation}; insert into {relation} by name ({query}\n)"
                ).fetchall()
            yield
        finally:
            self._connection.rollback()

    def _write(self, adapter: str, table: str, rows: pl.DataFrame) -> None:
        [file] = (self._extracts / adapter / table).iterdir()
        with file.open("rb") as old:
            schema = pl.read_parquet_schema(old)
        numbers = pl.col("row_id") if "row_id" in rows else pl.int_range(pl.len())
        rows = rows.with_columns(source=pl.lit(self.source), row_id=numbers)
        rows = rows.with_columns(pl.lit(None).alias(name) for name in schema.keys() - rows.columns)
        rows.select(pl.col(name).cast(kind) for name, kind in schema.items()).write_parquet(file)


class LiveFeatures(LiveTables):
    """The engine of `Store.features_at`, on the rows that are loaded."""

    def __init__(self, compiled: Path, work: Path, source: str) -> None:
        super().__init__(compiled, work, source)
        self.catalog = self.sql("select * from marts.feature_catalog")
        self._library = Definitions(self.sql)
        hashes = "".join(self.catalog["definition_hash"].sort())
        self.definitions = hashlib.sha256(hashes.encode()).hexdigest()
        query = "select table_schema || '.' || table_name from information_schema.tables"
        self.tables = self.sql(query).to_series().to_list()

    def catalog_for(self, model: Model) -> pl.DataFrame:
        if not model.task:
            return self.catalog
        # A study's folder may come from anywhere.
        reads_of(Guard(self), model.task.definitions, str(model.folder))
        return pl.concat([self.catalog, model.catalog_of_task(self._library.describe)])

    def timelines(self) -> pl.DataFrame:
        """Each stay's hours, and for each encounter a row with no stay that has its start."""
        return self.sql(f"""
            select encounter_id, stay_id, start_minute, first_hour, last_hour from {TIMELINES}""")

    def at(
        self, points: pl.DataFrame, names: Sequence[str], define: Define | None = None
    ) -> pl.DataFrame:
        """`points` has `minute`, and `stay_id` or `encounter_id`."""
        key = "stay_id" if "stay_id" in points else "encounter_id"
        given = points.with_columns(source=pl.lit(self.source)).with_row_index("position")
        self._connection.register("given_points", given)
        try:
            return features_at(self._connection, self._library, names, define, key, False)
        finally:
            self._connection.unregister("given_points")

    def unused(self) -> pl.DataFrame:
        """A count of the rows that the models could not use."""
        return self.sql(_UNUSED)
