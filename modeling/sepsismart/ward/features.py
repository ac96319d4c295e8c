"""Live features, from the dbt models themselves.

Starting dbt takes longer than a whole cycle. So it runs once, on empty extracts, and leaves the
tables and the SQL that it compiled. Each cycle runs that SQL on extracts of the active stays.
"""

import hashlib
import json
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import polars as pl

from sepsismart import engine
from sepsismart.ingest.manifest import EVENTS
from sepsismart.scoring.model import Model
from sepsismart.store.definitions import TIMELINES, Definitions, macros
from sepsismart.ward.task_features import TaskFeatures

MEMORY_LIMIT = "1GB"
_SPANS = f"""
    select timeline_key, 60 * first_hour as first_minute, 60 * last_hour as last_minute
    from {TIMELINES} where first_hour is not null
"""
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


class LiveFeatures:
    """`feeds` are those that the source records for everyone, as `meta.feeds` declares them."""

    def __init__(
        self,
        compiled: Path,
        work: Path,
        source: str,
        feeds: Sequence[str],
        model: Model | None = None,
    ) -> None:
        self.source, self._extracts = source, work / "extracts"
        self._steps = json.loads((compiled / "steps.json").read_bytes())
        shutil.rmtree(work, ignore_errors=True)
        shutil.copytree(compiled / "extracts", self._extracts)
        self._write(
            "meta", "feeds", pl.DataFrame({"feed": feeds}).with_columns(scope=pl.lit("all"))
        )
        self._connection = engine.connect(MEMORY_LIMIT, work / "spill")
        tables = engine.literal(compiled.absolute() / "warehouse.duckdb")
        self._connection.execute(f"""
            set preserve_insertion_order = false;
            set file_search_path = {engine.literal(work.absolute())};
            attach {tables} as compiled (read_only);
            attach ':memory:' as warehouse;
            use warehouse;
            copy from database compiled to warehouse;
            detach compiled;
        """)
        self.catalog = self._connection.sql("select * from marts.feature_catalog").pl()
        self._library = Definitions(lambda query: self._connection.sql(query).pl())
        self._queries: dict[tuple[str, ...], str] = {}
        hashes = "".join(self.catalog["definition_hash"].sort())
        self.definitions = hashlib.sha256(hashes.encode()).hexdigest()
        self._of_task = TaskFeatures(self._connection, model) if model and model.task else None
        if self._of_task:
            self.catalog = pl.concat([self.catalog, self._of_task.catalog])

    def close(self) -> None:
        self._connection.close()
        shutil.rmtree(self._extracts.parent, ignore_errors=True)

    def build(
        self, tables: Mapping[str, pl.DataFrame], names: Iterable[str]
    ) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Every hour of the stays in `tables`, with the features `names`, and a count
        of the rows that the models could not use."""
        for table, rows in tables.items():
            self._write(EVENTS, table, rows)
        # Rolling back leaves the tables empty again, so that memory does not grow.
        self._connection.begin()
        try:
            for relation, query in self._steps:
                self._connection.execute(
                    f"delete from {relation}; insert into {relation} by name ({query}\n)"
                ).fetchall()
            of_task = self._of_task.names if self._of_task else []
            hours = self._connection.sql(
                self._query(tuple(n for n in names if n not in of_task))
            ).pl()
            if self._of_task:
                hours = hours.hstack(self._of_task.at(hours))
            return hours, self._connection.sql(_UNUSED).pl()
        finally:
            self._connection.rollback()

    def _query(self, names: tuple[str, ...]) -> str:
        """That of the hourly marts, for these columns alone."""
        if names not in self._queries:
            plan = self._library.plan(names, on_hours=True, is_grid=True)
            query = macros().features_query(
                plan, names, _SPANS, TIMELINES, "main.stored_facts", True, True
            )
            columns = "".join(f', cast("{name}" as float) as "{name}"' for name in names)
            self._queries[names] = f"""
                select source, stay_id, cast(minute / 60 as integer) as hour{columns}
                from ({query}) order by timeline_key, minute
            """
        return self._queries[names]

    def _write(self, adapter: str, table: str, rows: pl.DataFrame) -> None:
        [file] = (self._extracts / adapter / table).iterdir()
        with file.open("rb") as old:
            schema = pl.read_parquet_schema(old)
        rows = rows.with_columns(source=pl.lit(self.source), row_id=pl.int_range(pl.len()))
        rows = rows.with_columns(pl.lit(None).alias(name) for name in schema.keys() - rows.columns)
        rows.select(pl.col(name).cast(kind) for name, kind in schema.items()).write_parquet(file)
