"""A feed of files in a folder, which may be added, appended to, rewritten or removed."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from sepsismart.errors import SepsismartError
from sepsismart.ingest import delimited, rows
from sepsismart.ingest.bookmark import Bookmark
from sepsismart.ingest.feed import Clock, Cursor, FeedAway, Look, Position, Row, wall_minute
from sepsismart.ingest.feed_rows import TABLES, contract, feed_options, feed_rows
from sepsismart.ingest.files import checksum, stem
from sepsismart.ingest.header import Header, find_header
from sepsismart.ingest.schema import Reading
from sepsismart.ingest.sheets import Block

LOOK_BYTES = 8_000_000
_ROW_BYTES = 80
_IGNORED = re.compile(
    r"(^|/)([.~]|outcomes|readme|synthetic\.txt)|(~|\.(tmp|part|partial|filepart))$", re.IGNORECASE
)


class FolderFeed:
    interval = 0.5

    def __init__(
        self, folder: Path, clock: Clock = wall_minute, time_zone: str | None = None
    ) -> None:
        if not folder.is_dir():
            raise SepsismartError(f"The feed {folder} is not a folder.")
        self.folder, self._clock = folder, clock
        self._options = feed_options(time_zone)

    def close(self) -> None:
        pass

    def look(self, position: Position) -> Look:
        reading = _Reading(Look(max(self._clock(), position.minute or 0)), self._options)
        files = self._files()
        for place, stat in files.items():
            if reading.bytes_read >= LOOK_BYTES:
                reading.look.is_partial = True
                break
            mark = Bookmark(**position.cursors.get(place, Cursor({})).value)
            reading.follow(self.folder / place, place, stat, mark)
        reading.look.cursors |= dict.fromkeys(position.cursors.keys() - files.keys())
        return reading.finished()

    def _files(self) -> dict[str, os.stat_result]:
        """Oldest first, so that a correction follows what it corrects."""
        if not os.access(self.folder, os.R_OK | os.X_OK):
            raise FeedAway(f"The folder {self.folder} is gone or cannot be read.")
        files = {}
        for folder, _, names in os.walk(self.folder):
            for path in (Path(folder, name) for name in names):
                place = path.relative_to(self.folder).as_posix()
                try:
                    if not _IGNORED.search(place) and path.is_file():
                        files[place] = path.stat()
                except FileNotFoundError:
                    continue
        return dict(sorted(files.items(), key=lambda file: (file[1].st_mtime_ns, file[0])))


class _Reading:
    """One look in the making. Small files of one table are typed together, which is quicker."""

    def __init__(self, look: Look, options: Reading) -> None:
        self.look, self.options, self.bytes_read = look, options, 0
        self._parts: dict[tuple, list[rows.Rows]] = defaultdict(list)

    def finished(self) -> Look:
        for (table, *_), parts in self._parts.items():
            self.look.rows.append(feed_rows(table, rows.joined(parts), self.look.minute))
        return self.look

    def follow(self, file: Path, place: str, status: os.stat_result, old: Bookmark) -> None:
        try:
            mark = old.checked(file, status)
            if mark.has_more:
                self._read(file, place, mark)
        except OSError as error:
            self.look.notices.append(f"{place} cannot be read: {error.strerror}.")
            return
        # A fault is told once the file has stopped changing: until then it is being written.
        if mark.notice and mark.stamp == old.stamp:
            self.look.notices.append(mark.notice)
        if mark != old:
            self.look.cursors[place] = Cursor(mark.model_dump())

    def _read(self, file: Path, place: str, mark: Bookmark) -> None:
        mark.has_more, mark.notice, is_at_start = False, None, not mark.line
        try:
            table = _table_of(place)
            grows = file.suffix.lower() in (".csv", ".tsv", ".psv", ".txt")
            new = self._new_lines if grows else self._new_blocks
            for block, header in new(file, place, table, mark):
                block.spans = [(Path(place), first, count) for _, first, count in block.spans]
                part = rows.parse(block, header, contract()[table], self.options)
                times = frozenset(name for name in header.positions if name.endswith("_time"))
                self._parts[table, header.style, times].append(part)
                mark.notice = " ".join(part.notices) or None
        except SepsismartError as error:
            mark.notice = str(error).replace(str(file), place)
        if mark.line and mark.is_first_pass:
            (self.look.reread if is_at_start else self.look.resumed).add(place)
            mark.is_first_pass = mark.has_more
        if mark.has_more:
            self.look.is_partial, self.bytes_read = True, LOOK_BYTES

    def _new_blocks(
        self, file: Path, place: str, table: str, mark: Bookmark
    ) -> Iterator[tuple[Block, Header]]:
        """The next block of a file that is written all at once."""
        if not mark.line:
            mark.offset = file.stat().st_size
            mark.checksum = checksum(file, mark.offset)
        for block, header in rows.blocks([file], contract()[table], self.options, table):
            [(_, first, count)] = block.spans
            if first > mark.line:
                yield block, header
                self.bytes_read += count * _ROW_BYTES
                mark.line, mark.has_more = first + count - 1, block.share_read < 1
                return

    def _new_lines(
        self, file: Path, place: str, table: str, mark: Bookmark
    ) -> Iterator[tuple[Block, Header]]:
        with file.open("rb") as data:
            # A header that is cut short could pass for one with fewer columns.
            top = _whole_lines(data.read(delimited.MAX_LINE_BYTES))
            sheets = delimited.text_sheets(file, top, self.options)
            header = find_header(sheets, contract()[table], self.options)
            data.seek(mark.offset)
            chunk = data.read(LOOK_BYTES)
        whole, layout = _whole_lines(chunk), header.layout
        lines = whole.splitlines()
        above = len(whole[: max(0, layout.offset - mark.offset)].splitlines())
        text, first = bytearray(), mark.line + above + 1
        # Each line alone, so that a quote that is never closed costs one row and not the rest.
        for number, line in enumerate(lines[above:], first):
            row, rest = bytearray(line + b"\n"), b""
            if b'"' in line:
                row, _, rest = delimited.whole_rows(row, layout.separator)
            if rest:
                cells = {"text": line[:2000].decode(errors="backslashreplace")}
                self.look.rows.append([Row(table, place, number, cells, delimited.UNCLOSED)])
            text += row or b"\n"
        if text:
            spans = [(file, first, len(lines) - above)]
            yield Block(spans, delimited.Text(text, layout, self.options), 0), header
        self.bytes_read += len(whole)
        mark.advance(whole, len(lines))
        if len(chunk) == LOOK_BYTES:
            if not whole:
                raise SepsismartError(f"{place}, line {mark.line + 1}: {delimited.TOO_LONG}.")
            mark.has_more = True
        elif chunk[len(whole) :].strip():
            raise SepsismartError(
                f"{place}, line {mark.line + 1} has no line ending, so it may be half written. "
                "It is read once it has one."
            )


def _table_of(place: str) -> str:
    parts = reversed(place.lower().split("/"))
    table = next((table for part in parts for table in TABLES if part.startswith(table)), None)
    if table is None or not stem(Path(place)):
        raise SepsismartError(
            f"{place} is not read. A feed's files are CSV, xlsx or Parquet, and their names, or "
            f"their folder's, begin with one of: {', '.join(TABLES)}."
        )
    return table


def _whole_lines(data: bytes) -> bytes:
    return data[: max(data.rfind(b"\n"), data.rfind(b"\r")) + 1]
