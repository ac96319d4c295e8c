"""DuckDB, set up the same way everywhere: offline, quiet and within a memory limit."""

import glob
import re
from collections.abc import Sequence
from pathlib import Path

import duckdb
import psutil

from sepsismart.errors import SepsismartError

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_QUOTES_A_VALUE = re.compile(
    r"(Conversion|Constraint|Invalid Input|Out of Range) Error|\[(CAST|CANNOT_PARSE)_\w+\]"
)


def default_memory_limit(databases: int = 1) -> str:
    """Each one's share of half the machine or its container. Python and dbt need the rest."""
    sizes = [psutil.virtual_memory().total]
    for file in map(Path, _CONTAINER_LIMITS):
        if file.exists() and (text := file.read_text().strip()).isdigit():
            sizes.append(int(text))
    return f"{min(sizes) // 2 // databases // 10**6}MB"


def checked_memory_limit(limit: str | None) -> str:
    if limit is None:
        return default_memory_limit()
    memory_bytes(limit)
    return limit


def memory_bytes(limit: str) -> int:
    if not (size := re.fullmatch(r"(\d+(?:\.\d+)?) ?([MGT])(I?)B", limit.upper())):
        raise SepsismartError(f"The memory limit '{limit}' is not a size such as 4GB or 800MB.")
    return int(float(size[1]) * (1024 if size[3] else 1000) ** ("MGT".index(size[2]) + 2))


def connect(
    memory_limit: str | None = None, spill: Path | None = None
) -> duckdb.DuckDBPyConnection:
    """An in-memory database that may spill into the folder `spill`, and nowhere else."""
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            # As in profiles.yml: a checkpoint would otherwise write the sharded tables again.
            "max_vacuum_tasks": 0,
            "memory_limit": checked_memory_limit(memory_limit),
            "temp_directory": str(spill or ""),
        }
    )
    connection.execute("set enable_progress_bar = false")
    # It splits a large filtered `group by` in up to 64 parts, and each then scans the whole table.
    switch_off(connection, "partitioned_execution")
    return connection


def switch_off(connection: duckdb.DuckDBPyConnection, optimizer: str) -> None:
    """One of DuckDB's optimisers, if this version has it."""
    query = """select concat_ws(',', nullif(current_setting('disabled_optimizers'), ''), name)
        from duckdb_optimizers() where name = ?"""
    for (names,) in connection.execute(query, [optimizer]).fetchall():
        connection.execute(f"set disabled_optimizers = {literal(names)}")


def insert(
    connection: duckdb.DuckDBPyConnection, table: str, rows: Sequence[Sequence[object]]
) -> None:
    """Adds the rows by one statement, since each statement waits for the disk."""
    if rows:
        columns = [list(column) for column in zip(*rows, strict=True)]
        connection.execute(
            f"insert into {table} select {', '.join(['unnest(?)'] * len(columns))}", columns
        )


def cause(error: object, lines: int = 1) -> str:
    """The start of an engine's error message, cut off where it would quote a cell's value."""
    text = " ".join(" ".join(str(error).strip().splitlines()[:lines]).split())
    if quoting := _QUOTES_A_VALUE.search(text):
        return f"{text[: quoting.end()]}: a value does not fit its type. It is not shown here."
    return f"{text[:400].rstrip('.')}."


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def file_literal(path: Path) -> str:
    """One file, for DuckDB's readers, which would take `[`, `*` and `?` in a path for a pattern."""
    return literal(glob.escape(str(path.absolute())))


def digest_of_rows(
    connection: duckdb.DuckDBPyConnection, rows: str, columns: Sequence[str] = (), by: str = "null"
) -> dict[object, object]:
    """The same for the same `rows`, in any order. By default, all of their columns count.

    There is one digest for each value of the column `by`.
    """
    row = ", ".join(map(identifier, columns)) or "*columns(*)"
    # DuckDB combines the columns' hashes so simply that two changes could cancel in a sum.
    query = f"select {by}, (count(*), sum(hash(hash({row})))) from {rows} group by 1"
    return dict(connection.sql(query).fetchall())
