"""A feed of files in a folder, which may be added, appended to, rewritten or removed."""

import csv
import io
import os
import re
from collections import defaultdict
from pathlib import Path
from typing import BinaryIO

import polars as pl

from sepsismart.errors import SepsismartError
from sepsismart.extract.header import MAX_LINE_BYTES, line_too_long, match_columns, read_header
from sepsismart.ward.bookmark import Bookmark, checksum
from sepsismart.ward.feed import Clock, Cursor, FeedAway, Look, Position, Row, wall_minute
from sepsismart.ward.rows import TABLES, contract, typed_rows

LOOK_BYTES = 8_000_000
_PARQUET_ROWS = 200_000
_TEXT_SUFFIXES = (".csv", ".tsv", ".psv", ".txt")
_IGNORED = re.compile(
    r"(^|/)([.~]|outcomes|readme|synthetic\.txt)|(~|\.(tmp|part|partial|filepart))$", re.IGNORECASE
)


class FolderFeed:
    def __init__(self, folder: Path, clock: Clock = wall_minute) -> None:
        if not folder.is_dir():
            raise SepsismartError(f"The feed {folder} is not a folder.")
        self.folder, self._clock = folder, clock

    def close(self) -> None:
        pass

    def look(self, position: Position) -> Look:
        reading = _Reading(Look(max(self._clock(), position.minute or 0)))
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

    def __init__(self, look: Look) -> None:
        self.look, self.bytes_read = look, 0
        self._texts: dict[tuple[str, bool], list[pl.DataFrame]] = defaultdict(list)

    def finished(self) -> Look:
        for (table, decimal_comma), frames in self._texts.items():
            texts = pl.concat(frames, how="diagonal")
            self.look.rows.append(typed_rows(table, texts, self.look.minute, decimal_comma))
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
            if file.suffix.lower() == ".parquet":
                self._read_parquet(file, place, table, mark)
            else:
                with file.open("rb") as data:
                    self._read_text(data, place, table, mark)
        except SepsismartError as error:
            mark.notice = str(error)
        if mark.line and mark.is_first_pass:
            (self.look.reread if is_at_start else self.look.resumed).add(place)
            mark.is_first_pass = mark.has_more
        if mark.has_more:
            self.look.is_partial, self.bytes_read = True, LOOK_BYTES

    def _read_parquet(self, file: Path, place: str, table: str, mark: Bookmark) -> None:
        if not mark.line:
            mark.offset = file.stat().st_size
            mark.checksum = checksum(file, mark.offset)
        try:
            scan = pl.scan_parquet(file, glob=False, hive_partitioning=False)
            schema = scan.collect_schema()
            positions = match_columns(schema.names(), Path(place), contract()[table])
            columns = [pl.nth(at).cast(pl.String).alias(name) for name, at in positions.items()]
            texts = scan.slice(mark.line, _PARQUET_ROWS).select(columns).collect()
        except pl.exceptions.PolarsError as error:
            raise SepsismartError(f"{place} is not a whole Parquet file.") from error
        lines = pl.int_range(mark.line + 1, mark.line + 1 + texts.height, dtype=pl.Int64)
        self._texts[table, False].append(texts.with_columns(line=lines, place=pl.lit(place)))
        self.bytes_read += texts.height * LOOK_BYTES // _PARQUET_ROWS
        mark.line += texts.height
        mark.has_more = texts.height == _PARQUET_ROWS

    def _read_text(self, data: BinaryIO, place: str, table: str, mark: Bookmark) -> None:
        top = data.read(MAX_LINE_BYTES)
        # A header that is cut short could pass for one with fewer columns.
        text = top[: _after_last_line(top)].decode("utf-8-sig", errors="replace")
        if "\0" in text[:100]:
            raise SepsismartError(f"{place} is not UTF-8 text. Save it as UTF-8.")
        header = read_header(io.StringIO(text, newline=None), Path(place), contract()[table])
        data.seek(mark.offset)
        chunk = data.read(LOOK_BYTES)
        whole = chunk[: _after_last_line(chunk)]
        lines = whole.splitlines()
        records, faults = [], []
        for number, raw in enumerate(lines, mark.line + 1):
            if number > header.lines_above + 1:
                fields, fault = _split(raw, header.separator, header.width)
                if fault:
                    faults.append(Row(table, place, number, {"text": _shown(raw)}, fault))
                elif fields:
                    records.append([number, *(fields[at] for at in header.positions.values())])
        schema = {"line": pl.Int64} | dict.fromkeys(header.positions, pl.String)
        texts = pl.DataFrame(records, schema, orient="row").with_columns(place=pl.lit(place))
        self._texts[table, header.has_decimal_commas].append(texts)
        self.look.rows.append(faults)
        self.bytes_read += len(whole)
        mark.advance(whole, len(lines))
        if len(chunk) == LOOK_BYTES:
            if not whole:
                raise line_too_long(Path(place), mark.line + 1)
            mark.has_more = True
        elif chunk[len(whole) :].strip():
            raise SepsismartError(
                f"{place}, line {mark.line + 1} has no line ending, so it may be half written. "
                "It is read once it has one."
            )


def _table_of(place: str) -> str:
    parts = reversed(place.lower().split("/"))
    table = next((table for part in parts for table in TABLES if part.startswith(table)), None)
    if table is None or not place.lower().endswith((*_TEXT_SUFFIXES, ".parquet")):
        raise SepsismartError(
            f"{place} is not read. A feed's files are CSV or Parquet, and their names, or their "
            f"folder's, begin with one of: {', '.join(TABLES)}."
        )
    return table


def _after_last_line(data: bytes) -> int:
    return max(data.rfind(b"\n"), data.rfind(b"\r")) + 1


def _split(line: bytes, separator: str, width: int) -> tuple[list[str], str | None]:
    """Each line alone, so that a quote that is never closed costs one row and not the rest."""
    try:
        text = [line.decode("utf-8")]
        fields = next(csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True), [])
    except UnicodeError:
        return [], "the line is not UTF-8 text"
    except csv.Error:
        return [], "a quoted value is not closed, or is too long"
    if not any(field.strip() for field in fields):
        return [], None
    if len(fields) < width or any(fields[width:]):
        return [], f"the line has {len(fields)} values, and the header has {width}"
    return fields, None


def _shown(line: bytes) -> str:
    return line[:2000].decode("utf-8", errors="backslashreplace")
