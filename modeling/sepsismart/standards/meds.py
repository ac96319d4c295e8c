"""MEDS 0.4: the events of `meds.sql` in shards of whole subjects, and the files about them."""

import json
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from sepsismart.standards.queries import run_script
from sepsismart.writing import scratch_folder

_EVENTS_IN_A_SHARD = 1_000_000
# Parquet alone does not tell a large_string from a string, and MEDS's schema does.
_CORE_TYPES = {"text_value": pa.large_string(), "parent_codes": pa.list_(pa.string())}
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
    with scratch_folder() as scratch:
        connection.execute("set variable scratch = ?", [str(scratch / "events")])
        return _write_all(connection, folder)


def _write_all(connection: duckdb.DuckDBPyConnection, folder: Path) -> dict[str, int]:
    connection.execute("set variable shard_size = ?", [_EVENTS_IN_A_SHARD])
    run_script(connection, "meds.sql")
    shards = connection.sql("select distinct split, shard from shards order by all").fetchall()
    queries = {
        f"data/{split}/{shard}.parquet": f"""
            select * exclude (split, shard) from sharded where split = '{split}' and shard = {shard}
            order by subject_id, time nulls first, columns(* exclude (subject_id, time))"""
        for split, shard in shards
    } | {
        "metadata/codes.parquet": "from code_metadata order by code",
        "metadata/subject_splits.parquet": "select subject_id, split from shards order by 1",
        "metadata/patient_ids.parquet": "select subject_id, patient_id from subjects order by 1",
    }
    written = {
        name: _write(connection.sql(query), folder / name) for name, query in queries.items()
    }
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


def _write(rows: duckdb.DuckDBPyRelation, file: Path) -> int:
    table = rows.to_arrow_table()
    schema = pa.schema((f.name, _CORE_TYPES.get(f.name, f.type)) for f in table.schema)
    file.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(table.cast(schema), file, compression="zstd")
    return len(table)
