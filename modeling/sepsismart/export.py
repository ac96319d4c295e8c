"""A query's result, for a terminal, a pipe or a file."""

import csv
import shutil
import sys
from pathlib import Path
from typing import Any, TextIO

import duckdb

from sepsismart.errors import SepsismartError
from sepsismart.store import Store
from sepsismart.writing import inert, replacing


def show(warehouse: Path, query: str, out: Path | None) -> None:
    with Store(warehouse) as store:
        try:
            result = store.connection.sql(query)
            if result is None:
                return
            if out is not None:
                write_file(result, out)
            elif sys.stdout.isatty():
                result.show(max_rows=100, max_width=shutil.get_terminal_size().columns)
            else:
                _write_csv(result, sys.stdout)
        except duckdb.Error as error:
            raise SepsismartError(str(error)) from error


def write_file(result: duckdb.DuckDBPyRelation, out: Path) -> None:
    if out.suffix.lower() not in (".csv", ".parquet"):
        raise SepsismartError(f"{out} must end in .csv or .parquet.")
    with replacing(out) as draft:
        if out.suffix.lower() == ".parquet":
            result.write_parquet(str(draft))
        else:
            with draft.open("w", encoding="utf-8", newline="") as text:
                _write_csv(result, text)


def _write_csv(result: duckdb.DuckDBPyRelation, text: TextIO) -> None:
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(inert, result.columns))
    # As text, DuckDB spells a 32-bit 0.1 as 0.1, where Python would add eight digits of noise.
    texts: Any = result.query("result", "select columns(*)::varchar from result")
    is_text = [str(kind) == "VARCHAR" for kind in result.types]
    for row in texts.iter_rows():
        writer.writerow(inert(c) if c and t else c for c, t in zip(row, is_text, strict=True))
