"""Starting Spark, with settings that suit the size of the input."""

import os
import shutil
import sys
from importlib.util import find_spec

from sepsismart import engine
from sepsismart.bundle import how_to_install
from sepsismart.errors import SepsismartError
from sepsismart.warehouse.workspace import Workspace

# Extracts of this size hold about a million rows.
SMALL_BYTES = 10_000_000
_OPTIONS_FILE = "spark.options"
_QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m"
# With so few rows, to compile or plan a query again takes far longer than to run it.
_FOR_SMALL_INPUT = {
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.executor.defaultJavaOptions": _QUICK_JVM,
}


def check_installed() -> None:
    if not (find_spec("pyspark") and find_spec("dbt.adapters.spark")):
        raise SepsismartError(f"--engine spark needs the `spark` extra. {how_to_install('spark')}")
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise SepsismartError("--engine spark needs Java 17 or later, on PATH or in JAVA_HOME.")


def environment(space: Workspace, memory_limit: str) -> dict[str, str]:
    """What a Spark that starts in the work folder reads, beside the user's spark-defaults.conf."""
    (space.work / _OPTIONS_FILE).touch()
    variables = {
        "SEPSISMART_SPARK_CATALOG": "in-memory",
        "SEPSISMART_SPARK_DRIVER_MEMORY": f"{engine.memory_bytes(memory_limit) // 2**20}m",
        "SPARK_SUBMIT_OPTS": f"@{_OPTIONS_FILE} {os.environ.get('SPARK_SUBMIT_OPTS', '')}",
        "PYSPARK_PYTHON": os.environ.get("PYSPARK_PYTHON", sys.executable),
    }
    if not {"SPARK_CONF_DIR", "SPARK_HOME"} & os.environ.keys():
        # With no cluster to reach, nothing listens on the network or spills to a shared folder.
        variables |= {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_DIRS": str(space.work / "spill")}
    return variables


def suit_to_extracts(space: Workspace) -> None:
    """Java reads these options at dbt's first query. spark-defaults.conf overrides its settings."""
    if sum(file.stat().st_size for file in space.extracts.rglob("*.parquet")) < SMALL_BYTES:
        settings = [f'"-D{name}={value}"' for name, value in _FOR_SMALL_INPUT.items()]
        (space.work / _OPTIONS_FILE).write_text("\n".join([_QUICK_JVM, *settings]))
