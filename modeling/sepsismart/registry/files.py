"""Turns a CSV, xlsx or Parquet file into rows of cells, within stated limits."""

import csv
import io
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from datetime import date
from decimal import Decimal
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from sepsismart.errors import SepsismartError
from sepsismart.registry.manifest import FileOptions

Cell = str | float | int | bool | date | None
Rows = Iterator[Sequence[Cell]]

MAX_FILE_BYTES = 200_000_000
MAX_UNPACKED_WORKBOOK_BYTES = 400_000_000
MAX_LINE_CHARACTERS = 100_000
MAX_ROWS = 500_000
MAX_CELLS = 10_000_000
MAX_TITLE_ROWS = 50
SEPARATORS = (",", ";", "\t", "|")
DATA_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".parquet")


class OptionNeeded(SepsismartError):
    """A fault in a table, with the way round it that a registry's manifest offers."""

    def __init__(self, message: str, in_manifest: str) -> None:
        super().__init__(message)
        self.in_manifest = in_manifest


def find_file(path: Path) -> Path:
    """The file itself, or the one data file in a folder."""
    if path.is_file():
        return path
    if not path.is_dir():
        raise SepsismartError(f"{path} does not exist. Give the registry's file, or its folder.")
    files = sorted(
        file
        for file in path.iterdir()
        # Excel keeps a ~$ file beside a workbook that is open.
        if file.suffix.lower() in DATA_SUFFIXES and not file.name.startswith((".", "~$"))
    )
    if len(files) != 1:
        found = ", ".join(file.name for file in files[:5]) or "none"
        raise SepsismartError(
            f"{path} should hold one CSV, xlsx or Parquet file, but holds {found}. "
            "Give the path of the file itself."
        )
    return files[0]


def readings(path: Path, options: FileOptions) -> dict[str, Callable[[], Rows]]:
    """Each way to read the file: by separator, or by sheet. The header tells which is right."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise SepsismartError(f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB.")
    suffix = path.suffix.lower()
    if suffix in (".xls", ".xlsb", ".ods", ".gz", ".zip"):
        raise SepsismartError(f"{path} is a {suffix} file. Save it as CSV, xlsx or Parquet.")
    if suffix == ".parquet":
        return {"": partial(_parquet_rows, path)}
    if suffix in (".xlsx", ".xlsm"):
        return {
            name: partial(_sheet_rows, path, name) for name in _sheet_names(path, options.sheet)
        }
    text = _decode(path, options.encoding)
    return {separator: partial(_text_rows, path, text, separator) for separator in SEPARATORS}


def _decode(path: Path, encoding: str) -> str:
    try:
        return path.read_bytes().decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise OptionNeeded(
            f"{path}, line {line}: this is not {encoding} text. Save it as CSV UTF-8.",
            "name its encoding in the manifest, as in `file: {encoding: cp949}` (Korean Excel; "
            "cp1252 for Western Excel, utf-16 for Unicode text)",
        ) from None


def _text_rows(path: Path, text: str, separator: str) -> Rows:
    def lines() -> Iterator[str]:
        for number, line in enumerate(io.StringIO(text, newline=""), 1):
            if len(line) > MAX_LINE_CHARACTERS:
                raise SepsismartError(
                    f"{path}, line {number}: over the limit of {MAX_LINE_CHARACTERS:,} characters."
                )
            yield line

    # Strict, because a stray quote would otherwise swallow the patients after it.
    return csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)


def _open_workbook(path: Path, *, data_only: bool) -> Any:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_WORKBOOK_BYTES:
                raise SepsismartError(
                    f"{path} unpacks to over the limit of "
                    f"{MAX_UNPACKED_WORKBOOK_BYTES // 10**6} MB. Save the sheet as CSV."
                )
        with warnings.catch_warnings(action="ignore"):  # About styles, which are not read.
            return openpyxl.load_workbook(path, read_only=True, data_only=data_only)
    except (zipfile.BadZipFile, KeyError, ValueError, ParseError):
        raise SepsismartError(
            f"{path} is not a readable workbook: it may be cut short, or have a password. "
            "Save it again as xlsx."
        ) from None


def _sheet_names(path: Path, wanted: str | None) -> list[str]:
    with closing(_open_workbook(path, data_only=False)) as workbook:
        names = [sheet.title for sheet in workbook.worksheets]
    chosen = [name for name in names if wanted is None or name.casefold() == wanted.casefold()]
    if not chosen:
        raise SepsismartError(f"{path} has no sheet {wanted!r}, only {', '.join(names)}.")
    return chosen


def _sheet_cells(path: Path, name: str, *, data_only: bool) -> Iterator[Any]:
    with closing(_open_workbook(path, data_only=data_only)) as workbook:
        sheet = workbook[name]
        sheet.reset_dimensions()  # Some programs record a wrong size, which would cut the sheet.
        try:
            yield from sheet.iter_rows()
        except (zipfile.BadZipFile, ValueError, ParseError):
            raise SepsismartError(f"{path}: sheet {name!r} is damaged. Save it again.") from None


def _sheet_rows(path: Path, name: str) -> Rows:
    # Results are a second pass over the sheet, made only as far as there are formulas.
    results, passed = _sheet_cells(path, name, data_only=True), 0
    for number, row in enumerate(_sheet_cells(path, name, data_only=False), 1):
        if any(cell.data_type == "f" for cell in row):
            computed, passed = next(islice(results, number - passed - 1, None)), number
            # A formula that was never computed stays as its text, and is never evaluated.
            row = [
                cell if result.value is None and result.data_type == "n" else result
                for cell, result in zip(row, computed, strict=True)
            ]
        yield [_sheet_value(cell) for cell in row]


def _sheet_value(cell: Any) -> Cell:
    # A cell that shows 40% holds 0.4.
    if cell.data_type == "n" and cell.value is not None and cell.number_format.endswith("%"):
        return f"{Decimal(str(cell.value)) * 100:E}%"
    return _plain(cell.value)


def _parquet_rows(path: Path) -> Rows:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as file:
            table = pq.ParquetFile(file)
            check_size(path, table.metadata.num_rows, table.metadata.num_rows * len(table.schema))
            yield table.schema_arrow.names
            for batch in table.iter_batches(10_000):
                # Through text, so that a 32-bit 1.3 is 1.3 and not 1.2999999523.
                columns = [
                    column.cast(pa.string()).cast(pa.float64())
                    if pa.types.is_float32(column.type)
                    else column
                    for column in batch.columns
                ]
                for row in zip(*(column.to_pylist() for column in columns), strict=True):
                    yield [_plain(value) for value in row]
    except (pa.ArrowException, OSError):
        raise SepsismartError(f"{path} is not a whole Parquet file. Export it again.") from None


def _plain(value: object) -> Cell:
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    if isinstance(value, float) and value != value:
        return None
    return value if value is None or isinstance(value, str | int | float | date) else str(value)


def check_size(path: Path, rows: int, cells: int) -> None:
    if rows > MAX_ROWS or cells > MAX_CELLS:
        raise SepsismartError(
            f"{path} is over the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells."
        )
