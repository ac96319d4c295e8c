"""What a warehouse records about the build that made it."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sepsismart import engine
from sepsismart.extract import Extraction


def stamp(
    draft: Path,
    extraction: Extraction,
    variables: Mapping[str, Any],
    project_fingerprint: str,
    memory_limit: str,
) -> None:
    """Writes `meta.inputs`, `meta.settings` and `meta.build`, and leaves only tables."""
    synthetic = {source: is_synthetic for source, _, is_synthetic in extraction.sources}
    inputs = sorted(
        (*table, extraction.manifests[table[0]], synthetic[table[0]]) for table in extraction.tables
    )
    settings = sorted((name, json.dumps(value, default=str)) for name, value in variables.items())
    fingerprint = hashlib.sha256(repr((inputs, settings, project_fingerprint)).encode()).hexdigest()
    with closing(engine.connect(memory_limit)) as connection:
        connection.execute(f"attach {engine.literal(draft)} as warehouse; use warehouse")
        # A view names the extracts' paths or the database's file name, and both will change.
        views = "select schema_name, view_name from duckdb_views() where not internal"
        for schema, view in connection.execute(views).fetchall():
            connection.execute(f"drop view {engine.identifier(schema)}.{engine.identifier(view)}")
        connection.execute("""
            create schema if not exists meta;
            create or replace table meta.inputs (
                source varchar, table_name varchar, is_present boolean, raw_rows bigint,
                fingerprint varchar, manifest_fingerprint varchar, is_synthetic boolean
            );
            create or replace table meta.settings (name varchar, value varchar);
            create or replace table meta.build (
                fingerprint varchar, project_fingerprint varchar, sepsismart_version varchar,
                memory_limit varchar, built_at_utc timestamp
            );
        """)
        connection.executemany("insert into meta.inputs values (?, ?, ?, ?, ?, ?, ?)", inputs)
        for setting in settings:
            connection.execute("insert into meta.settings values (?, ?)", setting)
        connection.execute(
            "insert into meta.build values (?, ?, ?, ?, timezone('UTC', now()))",
            [fingerprint, project_fingerprint, version("sepsismart"), memory_limit],
        )
        connection.execute("checkpoint")
