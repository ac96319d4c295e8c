"""A delimited file's header: where it is, its separator, and which field is which column."""

import csv
import difflib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path
from typing import TextIO

import pyarrow as pa
from isal import igzip

from sepsismart.errors import SepsismartError
from sepsismart.extract.files import GZIP_ERRORS, damaged_gzip
from sepsismart.extract.manifest import Table, plain_header

MAX_LINE_BYTES = 2_000_000
MAX_TITLE_LINES = 20
SEPARATORS = ",|\t;"


@dataclass(frozen=True)
class Header:
    lines_above: int
    separator: str
    width: int
    positions: dict[str, int]

    @property
    def has_decimal_commas(self) -> bool:
        """Programs separate by semicolons where the comma is the decimal mark."""
        return self.separator == ";"


def is_gzip(file: Path) -> bool:
    return file.suffix.lower() == ".gz"


@contextmanager
def open_text(file: Path, encoding: str) -> Iterator[TextIO]:
    codec = "utf-8-sig" if encoding == "utf-8" else encoding
    opener = igzip.open if is_gzip(file) else open
    with _plain_errors(file, encoding), opener(file, "rt", encoding=codec, newline="") as text:
        yield text


@contextmanager
def open_bytes(file: Path, encoding: str) -> Iterator[tuple[BufferedIOBase, Callable[[], int]]]:
    """The file's text as UTF-8, and a function that tells how much of the file has been read."""
    with _plain_errors(file, encoding), file.open("rb") as packed:
        stream = igzip.open(packed) if is_gzip(file) else packed
        if encoding != "utf-8":
            stream = pa.transcoding_input_stream(pa.input_stream(stream), encoding, "utf-8")
        yield stream, packed.tell


@contextmanager
def _plain_errors(file: Path, encoding: str) -> Iterator[None]:
    try:
        yield
    except GZIP_ERRORS as error:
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
    """Reads up to the first line that, split at some separator, names the table's columns."""
    wanted = set(table.headers.values())

    def matches(fields: list[str]) -> int:
        return len(wanted.intersection(map(plain_header, fields)))

    near_misses = []
    for lines_above in range(MAX_TITLE_LINES + 1):
        line = text.readline(MAX_LINE_BYTES)
        if len(line) == MAX_LINE_BYTES:
            raise line_too_long(file, lines_above + 1)
        if not line and not lines_above:
            raise SepsismartError(f"{file} is empty: it has not even a header.")
        splits = [
            (next(csv.reader([line], delimiter=separator, skipinitialspace=True), []), separator)
            for separator in [separator for separator in SEPARATORS if separator in line] or ","
        ]
        fields, separator = max(splits, key=lambda split: matches(split[0]))
        if matches(fields):
            try:
                positions = match_columns(fields, file, table)
                return Header(lines_above, separator, len(fields), positions)
            except SepsismartError as error:
                # A title may hold a column's name, so the header may yet follow.
                near_misses.append((matches(fields), error))
    if near_misses:
        raise max(near_misses, key=lambda miss: miss[0])[1]
    raise SepsismartError(
        f"{file} has no header in its first {MAX_TITLE_LINES + 1} lines. It should name "
        f"{', '.join(table.headers.values())}, separated by commas, semicolons, tabs or bars."
    )


def match_columns(fields: Sequence[str], file: Path, table: Table) -> dict[str, int]:
    """The position of each column of the table among a file's fields."""
    names = [plain_header(field) for field in fields]
    unread = set(names) - set(table.headers.values())
    positions, missing = {}, []
    for column, header in table.headers.items():
        if names.count(header) > 1:
            raise SepsismartError(f"{file} has the column {header} twice. Keep one.")
        if header in names:
            positions[column] = names.index(header)
        elif not table.columns[column].optional:
            missing.append(header)
        elif near := difflib.get_close_matches(header, unread, n=1, cutoff=0.88):
            # Ignoring a mistyped known_minute would let features see results too early.
            raise SepsismartError(
                f"{file} has a column {near[0]}, but none named {header}. If they are the same, "
                f"rename it to {header}; if not, remove it."
            )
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
