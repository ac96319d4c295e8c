"""One table's files to typed Parquet, a block at a time on every core."""

import json
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from sepsismart.errors import SepsismartError
from sepsismart.ingest import rows as reading
from sepsismart.ingest.cells import ARROW_TYPES
from sepsismart.ingest.files import stem, verify_gzip
from sepsismart.ingest.header import Header
from sepsismart.ingest.schema import Column, TablesManifest
from sepsismart.ingest.sheets import Block
from sepsismart.ingest.words import usual_spellings

_TEXT = pa.dictionary(pa.int32(), pa.string())
REMARKS = b"sepsismart"

_Done = tuple[pa.Table, set[str], list[str]]
_STARTS = ("start_time", "start_minute", "admit_time", "admit_minute")


def arrow_schema(manifest: TablesManifest, table: str) -> pa.Schema:
    """With a `time_zone`, times are instants. Without, they are on whatever clock the files use."""
    types = ARROW_TYPES | ({"timestamp": pa.timestamp("us", "UTC")} if manifest.time_zone else {})
    return pa.schema(
        (name, (ARROW_TYPES if column.made_from else types)[column.type])
        for name, column in manifest.tables[table].written.items()
    )


def remarks(part: Path) -> dict[str, Any]:
    """The `clocks` that a converted table's times were on, and `notices` of rows left out.

    One that holds several kinds of raw row counts each in `raw_rows`.
    """
    return json.loads(pq.read_metadata(part).metadata[REMARKS])


@dataclass(frozen=True)
class Converter:
    manifest: TablesManifest
    name: str
    workers: int
    rows_before: int = 0
    row_groups: range | None = None

    @property
    def needs_all_files(self) -> bool:
        """A site's usual spelling is known only from all of the table's rows.

        A table of coded facts is too large to hold, so its sites stay as they are spelled.
        """
        site = self._columns.get("site")
        return site is not None and site.type == "text" and "code" not in self._columns

    def convert(self, files: Sequence[Path], target: Path, report: Callable[[float], None]) -> None:
        self._write(self._whole_if_site(self._tables(files, report)), target)

    def renumber(self, part: Path, target: Path) -> None:
        """Copies a part that was converted before `rows_before` was known."""
        said = remarks(part)
        with pq.ParquetFile(part) as rows:
            tables = map(rows.read_row_group, range(rows.num_row_groups))
            self._write(((t, set(said["clocks"]), said.pop("notices", [])) for t in tables), target)

    def _write(self, tables: Iterator[_Done], target: Path) -> None:
        plain = arrow_schema(self.manifest, self.name)
        texts = [field.name for field in plain if field.type == pa.string()]
        schema = pa.schema((f.name, _TEXT if f.name in texts else f.type) for f in plain)
        numbered = self.manifest.tables[self.name].row_number
        written, clocks, notices = self.rows_before, set[str](), []
        # Ids and minutes rise in small steps, which are far smaller to store than the numbers.
        steps = {field.name: "DELTA_BINARY_PACKED" for field in plain if field.type == pa.int64()}
        with pq.ParquetWriter(
            target,
            schema,
            use_dictionary=texts,
            column_encoding=steps,
            write_statistics=False,
            # Without Arrow's schema in the file, every reader takes dictionaries for plain text.
            store_schema=False,
        ) as writer:
            for table, own_clocks, own_notices in tables:
                numbers = pa.array(np.arange(len(table)) + written + 1)
                columns = [numbers if name == numbered else table[name] for name in schema.names]
                writer.write_table(pa.table(columns, schema.names).cast(schema))
                written, clocks = written + len(table), clocks | own_clocks
                notices += own_notices
            found = {"clocks": sorted(clocks), "notices": notices[: reading.PROBLEMS_SHOWN]}
            writer.add_key_value_metadata({REMARKS: json.dumps(found)})

    @property
    def _columns(self) -> dict[str, Column]:
        return self.manifest.tables[self.name].written

    def _tables(self, files: Sequence[Path], report: Callable[[float], None]) -> Iterator[_Done]:
        """In the files' order, and never more than a few blocks ahead of the writer."""
        table, pending = self.manifest.tables[self.name], deque[Future[_Done]]()
        numbers = {file: number for number, file in enumerate(files)}
        try:
            with ThreadPoolExecutor(self.workers) as pool:
                blocks = reading.blocks(files, table, self.manifest, self.name, self.row_groups)
                for block, header in blocks:
                    pending.append(pool.submit(self._typed, block, header))
                    report((numbers[block.spans[-1][0]] + block.share_read) / len(files))
                    if len(pending) > 2 * self.workers:
                        yield pending.popleft().result()
                while pending:
                    yield pending.popleft().result()
        except SepsismartError:
            # Damage explains any other fault, so it is reported first.
            for file in files:
                verify_gzip(file)
            raise

    def _whole_if_site(self, tables: Iterator[_Done]) -> Iterator[_Done]:
        if not self.needs_all_files:
            yield from tables
            return
        done = [(table, pl.Series(table["site"]).cast(str), *rest) for table, *rest in tables]
        usual = usual_spellings(name for _, sites, *_ in done for name in sites.drop_nulls())
        for table, sites, clocks, notices in done:
            spelled = sites.replace(usual).to_arrow().cast(pa.string())
            yield table.drop_columns("site").append_column("site", spelled), clocks, notices

    def _typed(self, block: Block, header: Header) -> _Done:
        rows = reading.parse(block, header, self.manifest.tables[self.name], self.manifest)
        typed = rows.typed()
        values = rows.values(typed)
        rows.refuse_problems(typed)
        files = rows.texts[reading.FILE].combine_chunks()
        paths = [file for file, _, _ in block.spans]
        starts = [typed[name] for name in _STARTS if name in typed]
        for name, column in self._columns.items():
            kind = ARROW_TYPES[column.type]
            if column.made_from == "file_stem":
                values[name] = pa.array([stem(p) or p.stem for p in paths]).take(files.indices)
            elif column.made_from == "file_folder":
                names = [path.absolute().parent.name for path in paths]
                values[name] = pa.array(names).take(files.indices)
            elif column.made_from == "local_start" and starts:
                values[name] = starts[0].detail("local").cast(pl.Datetime("us")).to_arrow()
            elif name not in values:
                is_given = column.made_from in ("source", "time_zone")
                value = getattr(self.manifest, str(column.made_from)) if is_given else None
                values[name] = pa.repeat(pa.scalar(value, kind), len(files))
        clocks = {clock for cells in typed.values() for clock in cells.clocks}
        return pa.table(values), clocks, rows.notices
