"""What a warehouse records about the build that made it."""

import json
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from sepsismart.engine import identifier, insert
from sepsismart.ingest import Extraction
from sepsismart.parquet_tables import VIEW_COMMENT
from sepsismart.warehouse.project import digest


def stamp(
    draft: duckdb.DuckDBPyConnection,
    extraction: Extraction,
    variables: Mapping[str, Any],
    project_fingerprint: str,
    memory_limit: str,
) -> None:
    """Writes the tables of `meta` that dbt does not, and drops unportable views."""
    synthetic = {source: is_synthetic for source, _, is_synthetic, _ in extraction.sources}
    inputs = sorted(
        (*table, extraction.manifests[table[0]], synthetic[table[0]]) for table in extraction.tables
    )
    settings = sorted((name, json.dumps(value, default=str)) for name, value in variables.items())
    fingerprint = digest([inputs, settings, project_fingerprint])
    # Most views name the extracts' paths or the database's file name, and both will change.
    views = r"""
        select schema_name, view_name from duckdb_views()
        where not internal and comment is distinct from ? and (
            ends_with(schema_name, 'adapters')
            or regexp_matches(sql, '\bwarehouse"?\.|read_parquet')
        )
    """
    draft.begin()
    for schema, view in draft.execute(views, [VIEW_COMMENT]).fetchall():
        draft.execute(f"drop view {identifier(schema)}.{identifier(view)}")
    draft.execute("""
        create or replace table meta.inputs (
            source varchar, table_name varchar, is_present boolean, raw_rows bigint,
            fingerprint varchar, manifest_fingerprint varchar, is_synthetic boolean
        );
        create or replace table meta.unread_files (source varchar, file varchar);
        create or replace table meta.settings (name varchar, value varchar);
        create or replace table meta.build (
            fingerprint varchar, project_fingerprint varchar, sepsismart_version varchar,
            memory_limit varchar, built_at_utc timestamp
        );
    """)
    insert(draft, "meta.inputs", inputs)
    insert(draft, "meta.unread_files", extraction.unread)
    insert(draft, "meta.settings", settings)
    draft.execute(
        "insert into meta.build values (?, ?, ?, ?, timezone('UTC', now()))",
        [fingerprint, project_fingerprint, version("sepsismart"), memory_limit],
    )
    draft.commit()


def keep_compiled_sql(draft: duckdb.DuckDBPyConnection, target: Path) -> None:
    """Writes `meta.compiled_sql`, for the dictionary. A model that was not built keeps its row.

    A user's own models are left out, since Jinja may have put a secret or a patient into them.
    """
    files = (target / "compiled" / "sepsismart").glob("**/models/**/*.sql")
    models = [file for file in files if file.parent.suffix != ".yml"]
    texts = [
        pa.array(column, pa.string())
        for column in ([f.stem for f in models], [f.read_text("utf-8") for f in models])
    ]
    draft.register("compiled", pa.table(texts, ["model", "sql"]))
    draft.execute("""
        create table if not exists meta.compiled_sql (model varchar, sql varchar);
        delete from meta.compiled_sql where model in (select model from compiled);
        insert into meta.compiled_sql from compiled order by model
    """)
    draft.unregister("compiled")
