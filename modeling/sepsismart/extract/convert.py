"""One table's files to typed Parquet, a block at a time on every core."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial, reduce
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sepsismart.engine import file_literal
from sepsismart.errors import SepsismartError
from sepsismart.extract import cells, gather
from sepsismart.extract.columns import ARROW_TYPES, BadCell, ColumnReader
from sepsismart.extract.delimited import Block, Delimited, Report
from sepsismart.extract.files import verify_gzip
from sepsismart.extract.header import Header, is_gzip, match_columns, open_text, read_header
from sepsismart.extract.manifest import Manifest, Table
from sepsismart.registry.vocabulary import shown

# One thread unpacks and one writes, and they cannot keep more than this many busy.
_WORKERS = min(os.cpu_count() or 1, 6)
_TEXT = pa.dictionary(pa.int32(), pa.string())


@dataclass(frozen=True)
class _Scan:
    """A file as blocks of text columns c0, c1, ..."""

    file: Path
    header: Header
    blocks: Iterator[Block]
    gathered: Sequence[Path] = ()


@dataclass(frozen=True)
class Converter:
    connection: duckdb.DuckDBPyConnection
    manifest: Manifest
    table: Table

    def convert(self, files: Sequence[Path], into: Path, report: Report) -> int:
        """Writes Parquet files into the folder `into`, and returns the number of rows."""
        origins = {column.made_from for column in self.table.columns.values()}
        if origins & {"file_stem", "file_folder"}:
            joined = into / "joined.csv"
            header = gather.gather(files, self.table, self.manifest.encoding, joined, report)
            blocks = Delimited(joined, header, "utf-8", gather.PLACE).blocks(lambda done: None)
            rows = self._write(_Scan(joined, header, blocks, files), into / "0.parquet", 0)
            joined.unlink()
            return rows
        rows = 0
        for number, file in enumerate(files):

            def report_part(done: float, number: int = number) -> None:
                report((number + done) / len(files))

            try:
                rows += self._write(self._scan(file, report_part), into / f"{number}.parquet", rows)
            except SepsismartError:
                # Damage explains any other fault, so it is reported first.
                if is_gzip(file):
                    verify_gzip(file)
                raise
        return rows

    def _scan(self, file: Path, report: Report) -> _Scan:
        if file.suffix.lower() != ".parquet":
            with open_text(file, self.manifest.encoding) as text:
                header = read_header(text, file, self.table)
            blocks = Delimited(file, header, self.manifest.encoding).blocks(report)
            return _Scan(file, header, blocks)
        parquet = f"read_parquet({file_literal(file)}, hive_partitioning = false)"
        try:
            fields = self.connection.sql(f"from {parquet}").columns
        except duckdb.Error as error:
            raise _damaged_parquet(file) from error
        header = Header(0, ",", len(fields), match_columns(fields, file, self.table))
        texts = ", ".join(f"#{i + 1}::varchar as c{i}" for i in set(header.positions.values()))
        return _Scan(file, header, self._parquet_blocks(file, f"select {texts} from {parquet}"))

    def _parquet_blocks(self, file: Path, query: str) -> Iterator[Block]:
        with self.connection.cursor() as cursor:
            try:
                for batch in cursor.sql(query).to_arrow_reader(120_000):
                    yield partial(pa.table, batch)
            except (duckdb.Error, OSError) as error:
                raise _damaged_parquet(file) from error

    def _write(self, scan: _Scan, target: Path, rows_before: int) -> int:
        columns = self.table.columns
        texts = [name for name, column in columns.items() if column.type == "text"]
        schema = pa.schema(
            {name: _TEXT if name in texts else ARROW_TYPES[c.type] for name, c in columns.items()}
        )
        read = written = 0
        # Without Arrow's schema in the file, every reader takes the dictionaries for plain text.
        with pq.ParquetWriter(
            target, schema, use_dictionary=texts, write_statistics=False, store_schema=False
        ) as writer:
            try:
                for block_rows, typed in self._typed_blocks(scan):
                    first = rows_before + written + 1
                    table = self._completed(typed, first)
                    writer.write_table(table.cast(schema))
                    read, written = read + block_rows, written + table.num_rows
            except BadCell as fault:
                raise self._explain(fault, scan, read) from None
        return written

    def _typed_blocks(self, scan: _Scan) -> Iterable[tuple[int, pa.Table]]:
        """In the file's order, and never more than a few blocks ahead of the writer."""
        pending: deque[Future[tuple[int, pa.Table]]] = deque()
        with ThreadPoolExecutor(_WORKERS) as pool:
            for block in scan.blocks:
                pending.append(pool.submit(self._typed, block, scan))
                if len(pending) > _WORKERS:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    def _typed(self, block: Block, scan: _Scan) -> tuple[int, pa.Table]:
        texts, header = block(), scan.header
        reader = ColumnReader(
            self.connection, header.has_decimal_commas, self.manifest.timestamp_format
        )
        typed, faults = {}, []
        for name, position in header.positions.items():
            try:
                typed[name] = reader.read(texts, position, name, self.table.columns[name].type)
            except BadCell as fault:
                faults.append(fault)
        if faults:
            raise min(faults, key=lambda fault: fault.row)
        places = {"file_stem": gather.FILE_STEM, "file_folder": gather.FILE_FOLDER}
        for name, column in self.table.columns.items():
            if column.made_from in places:
                typed[name] = texts[f"c{places[column.made_from]}"]
        table = pa.table(typed)
        # Spreadsheets save an empty row as a line of separators.
        read = [texts[f"c{position}"] for position in header.positions.values()]
        if all(column.null_count for column in read):
            table = table.filter(reduce(pc.or_, map(pc.is_valid, read)))
        return texts.num_rows, table

    def _completed(self, typed: pa.Table, first_row: int) -> pa.Table:
        """Every column of the table: those that were read, and those that no file holds."""
        columns, rows = {}, typed.num_rows
        for name, column in self.table.columns.items():
            kind = ARROW_TYPES[column.type]
            if name in typed.column_names:
                columns[name] = typed[name]
            elif column.made_from == "row_number":
                columns[name] = pa.array(np.arange(first_row, first_row + rows)).cast(kind)
            else:
                value = self.manifest.source if column.made_from == "source" else None
                columns[name] = pa.repeat(pa.scalar(value, kind), rows)
        return pa.table(columns)

    def _explain(self, fault: BadCell, scan: _Scan, rows_before: int) -> SepsismartError:
        where = f"{scan.file}, row {rows_before + fault.row + 1} below the header"
        if scan.gathered:
            file = scan.gathered[int(fault.texts[f"c{gather.FILE_NUMBER}"])]
            where = f"{file}, line {fault.texts[f'c{gather.LINE}']}"
        return SepsismartError(
            f"{where}, column {self.table.headers[fault.column]}: {shown(fault.value)} is not "
            f"{cells.EXPECTED[self.table.columns[fault.column].type]}. "
            "Correct the cell, or empty it."
        )


def _damaged_parquet(file: Path) -> SepsismartError:
    return SepsismartError(f"{file} is not a whole Parquet file. Export or copy it again.")
