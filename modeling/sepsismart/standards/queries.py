"""Running this part's SQL files, and writing what they define."""

from pathlib import Path

import duckdb

from sepsismart.engine import literal

HERE = Path(__file__).parent


def run_script(connection: duckdb.DuckDBPyConnection, name: str) -> None:
    connection.execute((HERE / name).read_text("utf-8"))


def write_parquet(connection: duckdb.DuckDBPyConnection, query: str, file: Path) -> int:
    """Returns the number of rows."""
    file.parent.mkdir(parents=True, exist_ok=True)
    [(rows,)] = connection.execute(f"copy ({query}) to {literal(file)} (format parquet)").fetchall()
    return rows
