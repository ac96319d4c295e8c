"""Building on Spark: dbt writes Parquet tables, which then become the same warehouse file."""

import os
import shutil
from importlib.util import find_spec

from sepsismart import engine
from sepsismart.engine import file_literal, identifier
from sepsismart.errors import SepsismartError
from sepsismart.warehouse.workspace import Workspace


def check_installed() -> None:
    if not (find_spec("pyspark") and find_spec("dbt.adapters.spark")):
        raise SepsismartError(
            "--engine spark needs the `spark` extra: pip install '.[spark]', in the checkout."
        )
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise SepsismartError("--engine spark needs Java 17 or later, on PATH or in JAVA_HOME.")


def environment(space: Workspace, memory_limit: str) -> dict[str, str]:
    """What the profile's `spark` target reads, beside the user's own spark-defaults.conf."""
    variables = {
        "SEPSISMART_SPARK_CATALOG": "in-memory",
        "SEPSISMART_SPARK_DRIVER_MEMORY": f"{engine.memory_bytes(memory_limit) // 2**20}m",
    }
    if not {"SPARK_CONF_DIR", "SPARK_HOME"} & os.environ.keys():
        # With no cluster to reach, nothing listens on the network or spills to a shared folder.
        variables |= {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_DIRS": str(space.work / "spill")}
    return variables


def views_of(select: str | None) -> str:
    """The selector of the views, which DuckDB makes anew since Spark's exist only in Spark."""
    views = "config.materialized:view"
    return " ".join(f"{part},{views}" for part in select.split()) if select else views


def import_tables(space: Workspace, memory_limit: str) -> None:
    """Copies every table that Spark wrote into the draft."""
    with space.open_draft(memory_limit) as connection:
        for folder in sorted((space.work / "spark-warehouse").glob("*.db/*/")):
            schema = identifier(folder.parent.stem)
            parts = ", ".join(map(file_literal, sorted(folder.glob("*.parquet"))))
            rows = f"select * from read_parquet([{parts}], hive_partitioning = false)"
            columns = connection.sql(rows).columns
            # In this order, one stay's hours or facts are read without the others.
            order = "order by encounter_key" if "encounter_key" in columns else ""
            if {"stay_id", "hour"} <= set(columns):
                order = "order by source, stay_id, hour"
            connection.execute(f"""
                create schema if not exists {schema};
                create table {schema}.{identifier(folder.name)} as {rows} {order};
            """)
