"""Delimited text, cut between rows into blocks that Arrow parses on several threads at once."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from isal import igzip

from sepsismart.errors import SepsismartError
from sepsismart.ingest.files import GZIP_ERRORS, damaged_gzip
from sepsismart.ingest.schema import Reading
from sepsismart.ingest.sheets import FAULT, TOP_ROWS, Block, Layout, Sheet

BLOCK_BYTES = 8_000_000
MAX_LINE_BYTES = 2_000_000
SEPARATORS = ",|\t;"
UNCLOSED = 'a quoted value is not closed. The file may be cut short, or a quote not doubled ("")'
TOO_LONG = f"the line is over the limit of {MAX_LINE_BYTES // 10**6} MB"

_QUOTED = rb'"(?:[^"]++|"")*+"'


@contextmanager
def opened(file: Path, options: Reading) -> Iterator[tuple[Any, Any]]:
    """The file's text as a stream of UTF-8, and the file itself."""
    try:
        with file.open("rb") as packed:
            stream = igzip.open(packed) if file.suffix.lower() == ".gz" else packed
            if options.encoding != "utf-8":
                text = pa.transcoding_input_stream(
                    pa.input_stream(stream), options.encoding, "utf-8"
                )
                stream = io.BufferedReader(text)
            yield stream, packed
    except GZIP_ERRORS as error:
        raise damaged_gzip(file, error) from error
    except UnicodeError:
        raise SepsismartError(f"{file}: {not_text(options)}.") from None


def not_text(options: Reading) -> str:
    say = options.or_say("encoding: cp949` (Korean Excel), `cp1252` (Western) or `utf-16")
    return f"this is not {options.encoding.upper()} text. Save it as CSV UTF-8{say}"


def text_sheets(file: Path, start: bytes, options: Reading) -> list[Sheet]:
    """The file that begins with `start`, under each separator that it may have."""
    lines = start.splitlines(keepends=True)[:TOP_ROWS]
    if not lines:
        raise SepsismartError(f"{file} is empty: it has no header.")
    if len(lines[0]) >= MAX_LINE_BYTES:
        raise SepsismartError(f"{file}, row 1: {TOO_LONG}.")
    if b"\0" in lines[0]:
        raise SepsismartError(f"{file}: {not_text(options)}.")
    texts = [line.decode("utf-8-sig", errors="replace") for line in lines]
    ends = [0, *accumulate(map(len, lines))]
    sheets: list[Sheet] = []
    for separator in [mark for mark in SEPARATORS if any(mark in text for text in texts)] or ",":
        reader, top, offsets = csv.reader(texts, delimiter=separator, skipinitialspace=True), [], []
        with suppress(csv.Error):  # Under the wrong separator, a quote may seem never to close.
            for row in islice(reader, TOP_ROWS):
                top.append(row)
                offsets.append(ends[reader.line_num])
        sheets.append(Sheet(file, top, partial(text_blocks, file, options), "", separator, offsets))
    return sheets


def text_blocks(file: Path, options: Reading, layout: Layout) -> Iterator[Block]:
    row, rest, size = layout.rows + 1, b"", file.stat().st_size
    # Once glibc has freed this much at once, it reuses each block's memory, which saves a tenth.
    bytes(min(4 * BLOCK_BYTES, size))
    with opened(file, options) as (stream, packed):
        stream.read(layout.offset)
        while stream.peek(1):
            # Filled and cut in place: a copy of each block would cost a tenth of the time.
            data = bytearray(len(rest) + min(BLOCK_BYTES, 20 * size))
            data[: len(rest)] = rest
            del data[len(rest) + stream.readinto(memoryview(data)[len(rest) :]) :]
            if data.endswith(b"\r") and stream.peek(1).startswith(b"\n"):
                del data[-1]
            if b"\r" in data:
                data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            if (is_last := not stream.peek(1)) and not data.endswith(b"\n"):
                data += b"\n"
            if not layout.has_quotes:
                data = data.replace(b'"', b"")
            data, lengths, rest = whole_rows(data, layout.separator)
            if (too_long := np.flatnonzero(lengths > MAX_LINE_BYTES)).size:
                raise SepsismartError(f"{file}, row {row + too_long[0]}: {TOO_LONG}.")
            if len(rest) > (0 if is_last else MAX_LINE_BYTES):
                fault = UNCLOSED if b'"' in rest else TOO_LONG
                raise SepsismartError(f"{file}, row {row + len(lengths)}: {fault}.")
            if data:
                share = 1 if is_last else min(packed.tell() / size, 0.999)
                yield Block([(file, row, len(lengths))], Text(data, layout, options), share)
            row += len(lengths)


def joined(blocks: Iterator[Block]) -> Iterator[Block]:
    """Small files with one layout share a block, which is far quicker."""
    held: list[Block] = []
    for block in blocks:
        last = held[0].parse if held else None
        if isinstance(last, Text) and len(last.data) < BLOCK_BYTES // 4:
            assert isinstance(block.parse, Text)
            last.data += block.parse.data
            held[0].spans += block.spans
            held[0].share_read = block.share_read
        else:
            yield from held
            held = [block]
    yield from held


def whole_rows(data: bytearray, separator: str) -> tuple[bytearray, np.ndarray, bytes]:
    """The rows up to the first that is unfinished, their lengths, and the bytes after them.

    Arrow would let a quote that is never closed swallow the rows below it, so it never sees one.
    """
    characters = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(characters == ord("\n")) + 1
    if b'"' in data:
        quotes = np.flatnonzero(characters == ord('"'))
        ends = ends[np.searchsorted(quotes, ends) % 2 == 0]
        beside = characters.take(np.append(quotes[::2] - 1, quotes[1::2] + 1), mode="clip")
        if not np.isin(beside, list(f'"\n{separator}'.encode()), kind="table").all():
            # Counting quotes is not enough beside 5" or a space before a quoted value.
            rows = _split_rows(data, separator)
            lengths = np.array([len(row) for row in rows], int)
            padded = b"(?<![^%b\n]) *(%b) *" % (re.escape(separator.encode()), _QUOTED)
            bare = bytearray(re.sub(padded, rb"\1", b"".join(rows)))
            return bare, lengths, bytes(data[lengths.sum() :])
    del characters
    end = ends[-1] if ends.size else 0
    rest = bytes(data[end:])
    del data[end:]
    return data, np.diff(ends, prepend=0), rest


def _split_rows(data: bytes | bytearray, separator: str) -> list[bytes]:
    mark = re.escape(separator.encode())
    cell = b'(?: *%b *|(?! *")[^%b\n]*+)' % (_QUOTED, mark)
    return [row for row in re.findall(b"(?s)(%b(?:%b%b)*+\n)|.+" % (cell, mark, cell), data) if row]


@dataclass
class Text:
    """Whole rows of delimited text. Calling it parses them."""

    data: bytearray
    layout: Layout
    options: Reading

    def __call__(self) -> pa.Table:
        data = self.data
        try:
            data.isascii() or data.decode()
        except UnicodeError:
            # Such bytes are a fault only in a column that is read.
            data = bytearray(data.decode(errors="replace").encode())
        table, uneven = self._parse(data)
        faults: dict[int, str | None] = {}
        if uneven:
            rows = _split_rows(data, self.layout.separator)
            for row in uneven:
                rows[row.number - 1], faults[row.number - 1] = self._evened(row)
            table, _ = self._parse(b"".join(rows))
        for column in table.columns if data is not self.data else ():
            for at in pc.indices_nonzero(pc.match_substring(column, "\ufffd")).to_pylist():
                faults[at] = not_text(self.options)
        if not any(faults.values()):
            return table
        return table.append_column(FAULT, pa.array(map(faults.get, range(len(table))), pa.string()))

    def _evened(self, row: Any) -> tuple[bytes, str | None]:
        """A row of the header's width in place of this one, and its fault if it has one."""
        mark, width, found = self.layout.separator, self.layout.width, row.actual_columns
        fault = f"it has {found} cell{'s' * (found > 1)} where the header has {width}: "
        if found < width:
            fault += "the file may be cut short"
            padded = f"{row.text}{mark * (width - found)}\n".encode()
            return padded, fault if found < self.layout.least else None
        # Some programs end each row with a separator.
        if (text := row.text.rstrip(" ")).endswith(mark * (found - width)):
            return f"{text[: width - found]}\n".encode(), None
        fault += f"a value may hold a {mark!r} without quotes"
        return f"{mark.join('?' * width)}\n".encode(), fault

    def _parse(self, data: bytes | bytearray) -> tuple[pa.Table, list[Any]]:
        wanted, uneven = list(map(str, self.layout.names)), []
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                column_names=list(map(str, range(self.layout.width))),
                use_threads=False,
                block_size=len(data) + 1,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.layout.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=lambda row: uneven.append(row) or "skip",  # type: ignore[func-returns-value]
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(wanted, pa.string()),
                include_columns=wanted,
                check_utf8=False,
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
        return table, uneven
