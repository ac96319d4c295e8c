"""A query's result, for a terminal, a pipe or a file."""

import csv
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, compress
from pathlib import Path
from typing import Any, TextIO

import duckdb
import polars as pl

from sepsismart.errors import SepsismartError
from sepsismart.store import Store
from sepsismart.store.answers import as_relation
from sepsismart.store.parts import in_parts, rows_at_once
from sepsismart.store.tables import query_fault
from sepsismart.writing import inert, replacing

_CATALOG_SIZE = 1000
_TEXTS_AT_ONCE = 1_000_000


def show(warehouse: Path, query: str, out: Path | None) -> None:
    # Before a whole view is computed, which can take minutes.
    if out is not None:
        _check_suffix(out)
    with Store(warehouse) as store, ExitStack() as scratch:
        try:
            result = scratch.enter_context(as_relation(store.marts, query))
            if result is None:
                return
            if out is not None:
                write_file(result, out)
            elif sys.stdout.isatty():
                result.show(max_rows=100, max_width=shutil.get_terminal_size().columns)
            else:
                _write_csv(result, sys.stdout)
        except duckdb.Error as error:
            raise query_fault(error) from error


def _check_suffix(out: Path) -> None:
    if out.suffix.lower() not in (".csv", ".parquet", ".xlsx"):
        raise SepsismartError(f"{out} must end in .csv, .parquet or .xlsx.")


def write_file(result: duckdb.DuckDBPyRelation, out: Path) -> None:
    _check_suffix(out)
    with replacing(out) as draft:
        if out.suffix.lower() == ".parquet":
            result.write_parquet(str(draft))
        elif out.suffix.lower() == ".xlsx":
            _write_xlsx(result, draft)
        else:
            with draft.open("w", encoding="utf-8", newline="") as text:
                _write_csv(result, text)


def write_features(
    store: Store, points: pl.DataFrame, columns: list[str] | None, out: Path
) -> None:
    _check_suffix(out)
    features = len(columns) if columns else _CATALOG_SIZE
    if points.height > rows_at_once(points, features):
        # A faulty point is named by its row in the file, and before the long work.
        store.features_at(points.drop("age_years", strict=False), ["age_years"])
    with in_parts(points, features, lambda part: store.features_at(part, columns)) as rows:
        try:
            write_file(store.connection.sql(f"from {rows}"), out)
        except duckdb.OutOfMemoryException as error:
            raise SepsismartError(
                f"Writing {out} ran out of memory. Raise --memory-limit."
            ) from error


def _write_xlsx(result: duckdb.DuckDBPyRelation, out: Path) -> None:
    from sepsismart import workbook

    [(count,)] = result.limit(workbook.MAX_ROWS + 1).count("*").fetchall()
    if count > workbook.MAX_ROWS or len(result.columns) > workbook.MAX_COLUMNS:
        raise SepsismartError(
            f"The result has more than the {workbook.MAX_ROWS:,} rows or {workbook.MAX_COLUMNS:,} "
            f"columns that Excel holds. {workbook.INSTEAD}"
        )
    rows = chain.from_iterable(batch.iter_rows() for batch in _texts(result))
    workbook.write_workbook(result.columns, list(map(str, result.types)), rows, out)


def _texts(result: duckdb.DuckDBPyRelation) -> Iterator[pl.DataFrame]:
    # As text, DuckDB spells a 32-bit 0.1 as 0.1, where Python would add eight digits of noise.
    texts: Any = result.query("result", "select columns(*)::varchar from result")
    names = [f"column_{place}" for place in range(len(result.columns))]
    try:
        for batch in texts.to_arrow_reader(_TEXTS_AT_ONCE // len(names) + 1):
            yield pl.DataFrame(batch.rename_columns(names))
    except OSError as error:  # Arrow passes on a fault in a later row as this.
        raise query_fault(error) from error


def _write_csv(result: duckdb.DuckDBPyRelation, text: TextIO) -> None:
    csv.writer(text, lineterminator="\n").writerow(map(inert, result.columns))
    is_text = [str(kind).startswith(("VARCHAR", "ENUM", "JSON")) for kind in result.types]
    # Readers skip a row that is an empty line.
    nothing = '""' if len(is_text) == 1 else ""
    for batch in _texts(result):
        cells = batch.with_columns(map(_inert_cells, compress(batch, is_text)))
        text.write(cells.write_csv(include_header=False, null_value=nothing))


def _inert_cells(cells: pl.Series) -> pl.Series:
    safe = {cell: inert(cell) or None for cell in cells.drop_nulls().unique()}
    return cells.replace({cell: new for cell, new in safe.items() if new != cell})
