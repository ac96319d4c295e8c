"""A delimited file as blocks of text cells, which several threads can parse at once.

Arrow parses quickly, but lets an unclosed quote swallow the rows after it. So it gets only blocks
whose every quote is in its place. Python's strict reader takes the rest, and names any fault.
"""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from sepsismart.errors import SepsismartError
from sepsismart.extract.header import (
    MAX_LINE_BYTES,
    Header,
    line_too_long,
    open_bytes,
    wrong_encoding,
)

BLOCK_BYTES = 8_000_000

Block = Callable[[], pa.Table]
Report = Callable[[float], None]


class UnclosedQuote(SepsismartError):
    """The text ends inside a quoted value that began on `line`."""

    def __init__(self, file: Path, line: int) -> None:
        super().__init__(_quote_fault(file, line))
        self.line = line


@dataclass(frozen=True)
class Delimited:
    file: Path
    header: Header
    encoding: str
    further_positions: tuple[int, ...] = ()

    def blocks(self, report: Report) -> Iterator[Block]:
        """Each block, when called, gives the columns c0, c1, ... that the header found."""
        size, line, rest = self.file.stat().st_size, 1, b""
        with open_bytes(self.file, self.encoding) as (stream, position):
            while True:
                # Filled and cut in place: a copy of each block would cost a tenth of the time.
                data = bytearray(len(rest) + BLOCK_BYTES)
                data[: len(rest)] = rest
                more = stream.readinto(memoryview(data)[len(rest) :])
                del data[len(rest) + more :]
                if not data:
                    return
                self._refuse_long_lines(data, line)
                end = (data.rfind(b"\n") + 1 or data.rfind(b"\r") + 1) if more else len(data)
                rest = bytes(data[end:])
                del data[end:]
                if line == 1 and data:
                    line += self.header.lines_above + 1
                    del data[: sum(map(len, data.splitlines(True)[: line - 1]))]
                if _has_regular_quotes(data, self.header.separator):
                    yield partial(self._parse_quickly, data, line)
                else:
                    try:
                        table = self._parse_strictly(data, line)
                    except UnclosedQuote as open_row:
                        if not more:
                            raise
                        # The value may go on in the next block.
                        end = sum(map(len, data.splitlines(True)[: open_row.line - line]))
                        data, rest = data[:end], bytes(data[end:]) + rest
                        if len(rest) > MAX_LINE_BYTES:
                            raise
                        table = self._parse_strictly(data, line)
                    yield partial(pa.table, table)
                line += _count_lines(data)
                report(position() / size)

    def rows(self, text: str, line: int) -> Iterator[tuple[int, list[str]]]:
        """Each row of `text` that is not blank, with its line. The text starts on `line`."""
        separator, width, first = self.header.separator, self.header.width, line
        if '"' in text:
            padded = rf'(?<![^{re.escape(separator)}\r\n]) *("[^"]*(?:""[^"]*)*") *'
            text = re.sub(padded, r"\1", text)
        csv.field_size_limit(MAX_LINE_BYTES)
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
        try:
            for row in reader:
                if any(map(str.strip, row)):
                    # Some programs end each row with a separator.
                    if len(row) < width or any(row[width:]):
                        raise _uneven_row(self.file, line, len(row), width)
                    yield line, row
                line = first + reader.line_num
        except csv.Error as error:
            if "end of data" in str(error):
                raise UnclosedQuote(self.file, line) from error
            raise SepsismartError(_quote_fault(self.file, line)) from error

    @property
    def _wanted(self) -> dict[str, int]:
        positions = [*self.further_positions, *self.header.positions.values()]
        return {f"c{position}": position for position in positions}

    def _parse_quickly(self, data: bytearray, line: int) -> pa.Table:
        try:
            return pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(
                    column_names=[f"c{position}" for position in range(self.header.width)],
                    use_threads=False,
                    block_size=len(data) + 1,
                ),
                pyarrow.csv.ParseOptions(delimiter=self.header.separator, newlines_in_values=True),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(self._wanted, pa.string()),
                    include_columns=list(self._wanted),
                    check_utf8=not data.isascii(),
                    null_values=[""],
                    strings_can_be_null=True,
                ),
            )
        except pa.ArrowInvalid:
            return self._parse_strictly(data, line)

    def _parse_strictly(self, data: bytearray, line: int) -> pa.Table:
        # Bytes that are no UTF-8 are a fault only in a column that is read.
        rows = [row for _, row in self.rows(data.decode(errors="surrogateescape"), line)]
        try:
            return pa.table(
                {
                    name: pa.array([row[position] or None for row in rows], pa.string())
                    for name, position in self._wanted.items()
                }
            )
        except UnicodeError as error:
            raise wrong_encoding(self.file, self.encoding) from error

    def _refuse_long_lines(self, data: bytearray, line: int) -> None:
        start = 0
        while len(data) - start > MAX_LINE_BYTES:
            reach = (start, start + MAX_LINE_BYTES)
            if not (end := data.rfind(b"\n", *reach) + 1 or data.rfind(b"\r", *reach) + 1):
                raise line_too_long(self.file, line + _count_lines(data[:start]))
            start = end


def _count_lines(data: bytearray) -> int:
    feeds = np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    return int(feeds) or data.count(b"\r")


def _has_regular_quotes(data: bytearray, separator: str) -> bool:
    """Whether each quote opens a field, closes one, or is doubled."""
    if b'"' not in data:
        return True
    characters = np.frombuffer(b"\n" + data + b"\n", np.uint8)
    quotes = np.flatnonzero(characters == ord('"'))
    is_edge = np.zeros(256, bool)
    is_edge[list(f'"\r\n{separator}'.encode())] = True
    return bool(
        quotes.size % 2 == 0
        and is_edge[characters[quotes[::2] - 1]].all()
        and is_edge[characters[quotes[1::2] + 1]].all()
    )


def _quote_fault(file: Path, line: int) -> str:
    return (
        f"{file}, line {line}: a quoted value is not closed. Either the file was cut short, "
        'or a quote inside the value is not doubled ("").'
    )


def _uneven_row(file: Path, line: int, found: int, width: int) -> SepsismartError:
    if found < width:
        return SepsismartError(
            f"{file}, line {line}: {found} fields where the header has {width}. "
            "If that is the last line, the file was cut short: copy or download it again."
        )
    return SepsismartError(
        f"{file}, line {line}: more fields than the header's {width}. "
        "A value that holds the separator must be in double quotes."
    )
