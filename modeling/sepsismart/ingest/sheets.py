"""A file as a sheet of text cells. Workbooks and Parquet are here, and `delimited` has the rest."""

import io
import json
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, time
from decimal import Decimal
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from sepsismart.errors import SepsismartError

TOP_ROWS = 500
BLOCK_ROWS = 100_000
MAX_UNPACKED_WORKBOOK_BYTES = 400_000_000
# A column beside a block's cells, which it has only if one of its rows cannot be split into them.
FAULT = "#fault"


@dataclass(frozen=True)
class Layout:
    """A header that ends with row `rows`, or in text with byte `offset`.

    A row has from `least` to `width` cells. Those that are read are the keys of `names`.
    """

    rows: int
    least: int
    width: int
    names: dict[int, str]
    separator: str
    offset: int
    has_quotes: bool = True
    # Of a Parquet file, the only ones to read.
    row_groups: range | None = None


@dataclass
class Block:
    """Rows that a thread can `parse` into text columns, named by their positions.

    Each of `spans` is a file, the number of a row as a spreadsheet shows it, and a count of rows.
    """

    spans: list[tuple[Path, int, int]]
    parse: Callable[[], pa.Table]
    share_read: float


@dataclass
class Sheet:
    """One way to see a file: a worksheet, or its text under one separator.

    In text, `offsets` has the byte at which each of the `top` rows ends.
    """

    file: Path
    top: list[list[str]]
    blocks: Callable[[Layout], Iterator[Block]]
    name: str = ""
    separator: str = ""
    offsets: Sequence[int] = ()


def parquet_sheet(file: Path) -> Sheet:
    damage = f"{file} is not a whole Parquet file. Export or copy it again."

    def blocks(layout: Layout) -> Iterator[Block]:
        with _refusing((pa.ArrowException, OSError), damage), file.open("rb") as data:
            parquet = pq.ParquetFile(data)
            groups = layout.row_groups or range(parquet.num_row_groups)
            done = sum(parquet.metadata.row_group(at).num_rows for at in range(groups.start))
            for batch in parquet.iter_batches(
                BLOCK_ROWS, list(groups), columns=[names[at] for at in layout.names]
            ):
                spans, done = [(file, done + 1, len(batch))], done + len(batch)
                yield Block(spans, partial(texts, batch, layout), done / parquet.metadata.num_rows)

    def texts(batch: pa.RecordBatch, layout: Layout) -> pa.Table:
        with _refusing((pl.exceptions.PolarsError,), f"{file} has a column of structs or bytes."):
            cast = {str(at): _as_text(pl.Series(batch[names[at]])) for at in layout.names}
        return pa.table({at: column.to_arrow().cast(pa.string()) for at, column in cast.items()})

    with file.open("rb") as data, _refusing((pa.ArrowException, OSError), damage):
        names = pq.read_schema(data).names
    return Sheet(file, [names], blocks)


def _as_text(column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, pl.List):
        return column.cast(pl.List(pl.String)).list.join("|")
    return column.cast(pl.String)


def record_sheet(file: Path) -> Sheet:
    """A JSON object, as a table of one row."""
    with _refusing((ValueError, AttributeError), f"{file} is not a JSON object. Copy it again."):
        record = {key: str(value or "") for key, value in json.loads(file.read_bytes()).items()}

    def blocks(layout: Layout) -> Iterator[Block]:
        yield Block([(file, 1, 1)], partial(_columns, [list(record.values())], layout), 1.0)

    return Sheet(file, [list(record)], blocks)


def workbook_sheets(file: Path) -> list[Sheet]:
    import openpyxl

    content = file.read_bytes()
    damage = partial(
        _refusing,
        (zipfile.BadZipFile, KeyError, ValueError, ParseError),
        f"{file} is not a readable workbook: it may be cut short, or have a password. "
        "Save it again as xlsx.",
    )

    @cache
    def workbook(*, results: bool) -> Any:
        with warnings.catch_warnings(action="ignore"):  # About styles, which are not read.
            return openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=results)

    def cells(name: str, *, results: bool) -> Iterator[Any]:
        sheet = workbook(results=results)[name]
        sheet.reset_dimensions()  # Some programs record a wrong size, which would cut the sheet.
        yield from sheet.iter_rows()

    def rows(name: str) -> Iterator[list[str]]:
        # Results are a second pass over the sheet, made only as far as there are formulas.
        results, passed = cells(name, results=True), 0
        with damage():
            for number, row in enumerate(cells(name, results=False), 1):
                if any(cell.data_type == "f" for cell in row):
                    computed, passed = next(islice(results, number - passed - 1, None)), number
                    # A formula that was never computed stays as its text, and is never evaluated.
                    row = [
                        cell if result.value is None and result.data_type == "n" else result
                        for cell, result in zip(row, computed, strict=True)
                    ]
                yield [_text(cell) for cell in row]

    def blocks(name: str, layout: Layout) -> Iterator[Block]:
        body, row = islice(rows(name), layout.rows, None), layout.rows + 1
        while batch := list(islice(body, BLOCK_ROWS)):
            spans, row = [(file, row, len(batch))], row + len(batch)
            yield Block(spans, partial(_columns, batch, layout), float(len(batch) < BLOCK_ROWS))

    with damage():
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if unpacked > MAX_UNPACKED_WORKBOOK_BYTES:
            limit = MAX_UNPACKED_WORKBOOK_BYTES // 10**6
            raise SepsismartError(
                f"{file} unpacks to over the limit of {limit} MB. Save it as CSV."
            )
        names = [sheet.title for sheet in workbook(results=False).worksheets]
    return [Sheet(file, list(islice(rows(n), TOP_ROWS)), partial(blocks, n), n) for n in names]


def _columns(rows: Sequence[Sequence[str]], layout: Layout) -> pa.Table:
    cells = {
        at: [row[at] or None if at < len(row) else None for row in rows] for at in layout.names
    }
    return pa.table({str(at): pa.array(column, pa.string()) for at, column in cells.items()})


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        is_day = value.time() == time() and "h" not in cell.number_format.lower()
        return str(value.date() if is_day else value)
    if cell.data_type != "n" or value is None:
        return "" if value is None else str(value)
    if cell.number_format.endswith("%"):  # A cell that shows 40% holds 0.4.
        return f"{Decimal(str(value)).scaleb(2):f}e0%"
    # The exponent tells a true number from a typed 1.200, which may mean 1200.
    return str(int(value)) if value == int(value) else f"{Decimal(str(value)):f}e0"


@contextmanager
def _refusing(errors: tuple[type[Exception], ...], message: str) -> Iterator[None]:
    try:
        yield
    except errors:
        raise SepsismartError(message) from None
