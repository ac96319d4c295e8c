"""MEDS 0.4: the events of `meds.sql` in shards of whole subjects, and the files about them."""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from sepsismart.standards.queries import run_script

_EVENTS_IN_A_SHARD = 1_000_000
# Parquet alone does not tell a large_string from a string, and MEDS's schema does.
_CORE_TYPES = {"text_value": pa.large_string(), "parent_codes": pa.list_(pa.string())}
_METADATA = {
    "metadata/codes.parquet": "from code_metadata order by code",
    "metadata/subject_splits.parquet": "select subject_id, split from subjects order by 1",
    "metadata/patient_ids.parquet": "select subject_id, patient_id from subjects order by 1",
}
_COLUMNS = {
    "raw_source_id_columns": ["hadm_id", "icustay_id", "order_id"],
    "code_modifier_columns": ["unit", "route"],
    "site_id_columns": ["site"],
    "other_extension_columns": [
        *("known_time", "followed_time", "precision_minutes"),
        *("is_unverified", "is_total", "age_years", "period"),
    ],
}


def write(connection: duckdb.DuckDBPyConnection, folder: Path) -> dict[str, int]:
    connection.execute("set variable shard_size = ?", [_EVENTS_IN_A_SHARD])
    run_script(connection, "meds.sql")
    written, codes = {}, set()
    shards = _shards(connection)
    # DuckDB makes the next shard while this one is written.
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, shards, None)
        while shard := coming.result():
            coming = pool.submit(next, shards, None)
            name, events = shard
            written[name] = _write(events, folder / name)
            codes |= set(events["code"].unique().to_pylist())
    connection.execute("insert into used_codes select unnest(?)", [list(codes)])
    for name, query in _METADATA.items():
        written[name] = _write(connection.sql(query).to_arrow_table(), folder / name)
    [(source,)] = connection.sql("select source from exported").fetchall()
    about = {
        # Under MIMIC-IV's own name, readers would look for its item ids.
        "dataset_name": f"sepsismart export of {source}",
        "etl_name": "sepsismart",
        "etl_version": version("sepsismart"),
        "meds_version": "0.4.1",
        "created_at": datetime.now(UTC).isoformat(),
    }
    (folder / "metadata" / "dataset.json").write_text(json.dumps(about | _COLUMNS, indent=2))
    return written


def _shards(connection: duckdb.DuckDBPyConnection) -> Iterator[tuple[str, pa.Table]]:
    """Every view of events joins `admissions`, so it gives those of the admissions left there."""
    shards = connection.sql("select distinct split, shard from sharded_admissions order by all")
    for split, shard in shards.fetchall():
        connection.execute(
            """create or replace temp table admissions as select * exclude (split, shard)
            from sharded_admissions where split = ? and shard = ?""",
            [split, shard],
        )
        events = connection.sql("""
            from events
            order by subject_id, time nulls first, columns(* exclude (subject_id, time))""")
        yield f"data/{split}/{shard}.parquet", events.to_arrow_table()


def _write(table: pa.Table, file: Path) -> int:
    schema = pa.schema((f.name, _CORE_TYPES.get(f.name, f.type)) for f in table.schema)
    file.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(table.cast(schema), file, compression="zstd")
    return len(table)
