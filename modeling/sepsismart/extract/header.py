"""A delimited file's header: where it is, its separator, and which field is which column."""

import csv
import gzip
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from sepsismart.errors import SepsismartError
from sepsismart.extract.files import damaged_gzip
from sepsismart.extract.manifest import Table

MAX_LINE_BYTES = 2_000_000
MAX_TITLE_LINES = 20
SEPARATORS = ",|\t;"


@dataclass(frozen=True)
class Header:
    lines_above: int
    separator: str
    width: int
    positions: dict[str, int]


def is_gzip(file: Path) -> bool:
    return file.suffix.lower() == ".gz"


@contextmanager
def open_text(file: Path, encoding: str) -> Iterator[TextIO]:
    codec = "utf-8-sig" if encoding == "utf-8" else encoding
    try:
        with (gzip.open if is_gzip(file) else open)(file, "rt", encoding=codec, newline="") as text:
            yield text
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise damaged_gzip(file, error) from error
    except UnicodeError as error:
        raise wrong_encoding(file, encoding) from error
    except csv.Error as error:
        raise SepsismartError(f"{file} is not a well-formed table: {error}.") from error


def wrong_encoding(file: Path, encoding: str) -> SepsismartError:
    return SepsismartError(
        f"{file} is not {encoding.upper()} text. Save it as UTF-8, or name its `encoding` "
        "(utf-16 or latin-1) in a manifest."
    )


def read_header(text: TextIO, file: Path, table: Table) -> Header:
    """Reads up to the first line that, split at some separator, names a column of the table."""
    wanted = set(table.headers.values())
    for lines_above in range(MAX_TITLE_LINES + 1):
        line = text.readline(MAX_LINE_BYTES)
        if len(line) == MAX_LINE_BYTES:
            raise line_too_long(file, lines_above + 1)
        if not line and not lines_above:
            raise SepsismartError(f"{file} is empty: it has not even a header.")
        splits = {
            separator: next(csv.reader([line.lower()], delimiter=separator, skipinitialspace=True))
            for separator in SEPARATORS
            if separator in line
        }
        splits = splits or {",": [line.lower()]}
        separator = max(splits, key=lambda s: len(wanted.intersection(map(str.strip, splits[s]))))
        fields = splits[separator]
        if wanted.intersection(map(str.strip, fields)):
            return Header(lines_above, separator, len(fields), match_columns(fields, file, table))
    raise SepsismartError(
        f"{file} has no header in its first {MAX_TITLE_LINES + 1} lines. It should name "
        f"{', '.join(table.headers.values())}, separated by commas, semicolons, tabs or bars."
    )


def match_columns(fields: Sequence[str], file: Path, table: Table) -> dict[str, int]:
    """The position of each column of the table among a file's fields."""
    names = [field.strip().lower() for field in fields]
    positions, missing = {}, []
    for column, header in table.headers.items():
        if names.count(header) > 1:
            raise SepsismartError(f"{file} has the column {header} twice. Keep one.")
        if header in names:
            positions[column] = names.index(header)
        elif not table.columns[column].optional:
            missing.append(header)
    if missing:
        raise SepsismartError(
            f"{file} has no column {', '.join(missing)}. Export it with every column, or give "
            "the column's `header` in a manifest."
        )
    return positions


def line_too_long(file: Path, line: object) -> SepsismartError:
    return SepsismartError(
        f"{file}, line {line}: the line is over the limit of {MAX_LINE_BYTES // 10**6} MB. "
        "A quote that is never closed can cause this."
    )
