"""One table's files to typed Parquet, streamed through DuckDB."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

import duckdb

from sepsismart.engine import file_literal, identifier, literal
from sepsismart.errors import SepsismartError
from sepsismart.extract import cells, gather
from sepsismart.extract.files import SourceFolder, verify_gzip
from sepsismart.extract.header import (
    MAX_LINE_BYTES,
    Header,
    is_gzip,
    line_too_long,
    match_columns,
    open_text,
    read_header,
    wrong_encoding,
)
from sepsismart.extract.manifest import Column, Manifest, Table

Report = Callable[[float], None]

_LARGEST_EDITED_BYTES = 50_000_000


@dataclass(frozen=True)
class _Scan:
    """A file as a relation of text columns c0, c1, ..."""

    file: Path
    sql: str
    header: Header
    gathered: Sequence[Path] = ()


@dataclass(frozen=True)
class Converter:
    connection: duckdb.DuckDBPyConnection
    manifest: Manifest
    table: Table
    folder: SourceFolder

    def convert(self, files: Sequence[Path], into: Path, report: Report) -> int:
        """Writes Parquet files into the folder `into`, and returns the number of rows."""
        origins = {column.made_from for column in self.table.columns.values()}
        if origins & {"file_stem", "file_folder"}:
            return self._gather(files, into / "0.parquet", 0, report)
        rows = 0
        for number, file in enumerate(files):

            def report_part(done: float, number: int = number) -> None:
                report((number + done) / len(files))

            part = into / f"{number}.parquet"
            try:
                rows += self._write(self._scan(file), part, rows, report_part)
            except gather.Malformed:
                # Editing by hand leaves mixed line endings and lines of blanks. DuckDB refuses
                # both, and Python's much slower reader takes them.
                if file.stat().st_size > _LARGEST_EDITED_BYTES:
                    raise
                rows += self._gather([file], part, rows, report_part)
        return rows

    def _gather(self, files: Sequence[Path], part: Path, rows_before: int, report: Report) -> int:
        joined = part.with_suffix(".csv")
        header = gather.gather(files, self.table, self.manifest.encoding, joined, report)
        scan = _Scan(joined, _read_csv(joined, header, "utf-8"), header, files)
        rows = self._write(scan, part, rows_before, lambda done: None)
        joined.unlink()
        return rows

    def _scan(self, file: Path) -> _Scan:
        if file.suffix.lower() != ".parquet":
            with open_text(file, self.manifest.encoding) as text:
                header = read_header(text, file, self.table)
            return _Scan(file, _read_csv(file, header, self.manifest.encoding), header)
        parquet = f"read_parquet({file_literal(file)}, hive_partitioning = false)"
        try:
            fields = self.connection.sql(f"from {parquet}").columns
        except duckdb.Error as error:
            raise SepsismartError(
                f"{file} is not a whole Parquet file. Export or copy it again."
            ) from error
        header = Header(0, ",", len(fields), match_columns(fields, file, self.table))
        texts = ", ".join(f"#{i + 1}::varchar as c{i}" for i in set(header.positions.values()))
        return _Scan(file, f"(select {texts} from {parquet})", header)

    def _write(self, scan: _Scan, target: Path, rows_before: int, report: Report) -> int:
        columns = ", ".join(
            f"({self._value(scan, name, column, rows_before)})::{cells.SQL_TYPES[column.type]} "
            f"as {identifier(name)}"
            for name, column in self.table.columns.items()
        )
        # Spreadsheets save an empty row as a line of separators.
        any_cell = ", ".join(f"c{position}" for position in scan.header.positions.values())
        query = f"""
            copy (select {columns} from {scan.sql} where coalesce({any_cell}) is not null)
            to {literal(target.absolute())} (format parquet, use_tmp_file false)
        """
        is_unverified = is_gzip(scan.file) and not self.folder.published_digest(scan.file)
        with ThreadPoolExecutor(2) as pool:
            whole = pool.submit(verify_gzip, scan.file) if is_unverified else None
            copy = pool.submit(lambda: self.connection.execute(query).fetchall())
            try:
                while wait([copy], timeout=0.25).not_done:
                    report(max(self.connection.query_progress(), 0) / 100)
            except BaseException:
                self.connection.interrupt()
                raise
            # Damage explains any other fault, so it is reported first.
            if whole is not None:
                whole.result()
        try:
            return copy.result()[0][0]
        except duckdb.Error as error:
            raise self._explain(error, scan) from None

    def _value(self, scan: _Scan, name: str, column: Column, rows_before: int) -> str:
        if column.made_from is not None:
            return {
                "row_number": f"row_number() over () + {rows_before}",
                "source": literal(self.manifest.source),
                "file_stem": f"c{gather.FILE_STEM}",
                "file_folder": f"c{gather.FILE_FOLDER}",
            }[column.made_from]
        if name not in scan.header.positions:
            return "null"
        cell = f"c{scan.header.positions[name]}"
        if column.type == "text":
            return cells.text(cell, name, scan.header.has_decimal_commas)
        return cells.parsed_or_stop(cell, self._parsed(scan, cell, column))

    def _parsed(self, scan: _Scan, cell: str, column: Column) -> str:
        decimal_comma = scan.header.has_decimal_commas
        return cells.parsed(cell, column.type, decimal_comma, self.manifest.timestamp_format)

    def _explain(self, error: duckdb.Error, scan: _Scan) -> SepsismartError:
        """DuckDB's own messages quote whole rows of patient data, and suggest ignoring them."""
        message, file = str(error), scan.file
        if cells.BAD_CELL in message:
            try:
                return self._first_bad_cell(scan)
            except duckdb.Error as other:
                message = str(other)
        line = found[1] if (found := re.search(r"Error on Line: (\d+)", message)) else "unknown"
        if found := re.search(r"Expected Number of Columns: \d+ Found: (\d+)", message):
            return gather.uneven_row(file, line, int(found[1]), scan.header.width)
        if "Maximum line size" in message:
            return line_too_long(file, line)
        if "Invalid unicode" in message:
            return wrong_encoding(file, self.manifest.encoding)
        if "unterminated quote" in message:
            return gather.unclosed_quote(file, line)
        if "reached an invalid state" in message:
            return gather.Malformed(f"{file} mixes kinds of line ending. Export it again.")
        return SepsismartError(f"Cannot extract {file}: {message.splitlines()[0]}")

    def _first_bad_cell(self, scan: _Scan) -> SepsismartError:
        branches = []
        for name, position in scan.header.positions.items():
            column, cell = self.table.columns[name], f"c{position}"
            if column.type != "text":
                is_bad = f"{self._parsed(scan, cell, column)} is null and {cells.is_filled(cell)}"
                branches.append(f"when {is_bad} then [{literal(name)}, left({cell}, 40)]")
        place = f"c{gather.FILE_NUMBER}, c{gather.LINE}" if scan.gathered else "0, row_number"
        [((name, value), file_number, row)] = self.connection.execute(f"""
            select case {" ".join(branches)} end as fault, {place}
            from (select *, row_number() over () as row_number from {scan.sql})
            where fault is not null limit 1
        """).fetchall()
        where = (
            f"{scan.gathered[int(file_number)]}, line {row}"
            if scan.gathered
            else f"{scan.file}, row {row} below the header"
        )
        return SepsismartError(
            f"{where}, column {self.table.headers[name]}: {value!r} is not "
            f"{cells.EXPECTED[self.table.columns[name].type]}. Correct the cell, or empty it."
        )


def _read_csv(file: Path, header: Header, encoding: str) -> str:
    columns = ", ".join(f"c{position}: 'varchar'" for position in range(header.width))
    return f"""read_csv(
        {file_literal(file)}, columns = {{{columns}}}, auto_detect = false, header = true,
        skip = {header.lines_above}, delim = {literal(header.separator)}, quote = '"', escape = '"',
        encoding = '{encoding}', compression = '{"gzip" if is_gzip(file) else "none"}',
        max_line_size = {MAX_LINE_BYTES}, hive_partitioning = false
    )"""
