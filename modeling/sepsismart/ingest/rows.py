"""The one way from a table's files to typed rows, which builds, registries and feeds all take."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, repeat
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from sepsismart.errors import SepsismartError
from sepsismart.ingest import delimited, notes
from sepsismart.ingest.cells import Style, Typed, read_column
from sepsismart.ingest.header import Header, find_header, open_sheets
from sepsismart.ingest.schema import Reading, Table
from sepsismart.ingest.sheets import FAULT, Block
from sepsismart.ingest.words import shown, unit_key

FILE, ROW = "#file", "#row"
PROBLEMS_SHOWN = 10
MAX_FILE_BYTES, MAX_ROWS, MAX_CELLS = 200_000_000, 500_000, 10_000_000


@dataclass
class Rows:
    """`texts` has the table's columns that were found, beside each row's FILE and ROW."""

    texts: pa.Table
    table: Table
    style: Style
    options: Reading
    notices: list[str] = field(default_factory=list)

    def typed(self) -> dict[str, Typed]:
        texts = {
            name: self.texts[name] for name in self.table.headers if name in self.texts.column_names
        }
        return {
            name: read_column(_whole(column), name, self.table, self.style, self.options)
            for name, column in texts.items()
        }

    def values(self, typed: dict[str, Typed]) -> dict[str, pa.Array]:
        """The values by the columns that they are written to. It adds to the cells' problems."""
        values = {self.table.columns[name].fills or name: t.values for name, t in typed.items()}

        def given(name: str) -> pl.Series:
            return pl.Series(values.get(name, pa.nulls(len(self.texts))))

        for name, cells in typed.items():
            column = self.table.columns[name]
            if column.type == "number" and cells.details.width:
                unit = cells.detail("unit")
                if name == "age_years":
                    values[name] = beyond_bound(cells).to_arrow()
                if other := column.unit_column:
                    values[other] = unit.fill_null(given(other).cast(str)).to_arrow()
                    unit = unit.str.extract("(.* .*)")  # Several words are a remark, and no unit.
                refuse_other_units(cells, unit, column.unit)
            if column.fills and (is_day := cells.detail("is_day")).cast(pl.Boolean).any():
                day = pl.select(pl.when(is_day).then(1440)).to_series()
                if other := column.precision_column:
                    values[other] = given(other).cast(int).fill_null(day).to_arrow()
                elif column.ends_day:
                    values[column.fills] = (given(column.fills) + day.fill_null(0)).to_arrow()
        return values

    def where(self, at: int) -> str:
        return f"{self.texts[FILE][at]}, row {self.texts[ROW][at]}"

    def refuse_problems(self, typed: dict[str, Typed]) -> None:
        """Raises with the first faults of rows and of cells. It quotes no id and no free text."""
        found = []
        if FAULT in self.texts.column_names:
            faults = pl.Series(self.texts[FAULT])
            found = [(at, f": {faults[at]}") for at in faults.is_not_null().arg_true()]
        for name, cells in typed.items() if not found else ():
            if cells.details.width and (problems := cells.detail("problem")).count():
                is_id = self.table.columns[name].type == "id"
                texts = pl.Series(self.texts[name]).fill_null("")
                is_new = (texts + problems).is_first_distinct() & problems.is_not_null()
                for at in is_new.arg_true()[:3]:
                    problem = problems[at] if is_id else f"{shown(texts[at])} {problems[at]}"
                    found.append((at, f", column {self.table.headers[name]}: {problem}"))
        if found:
            lines = [f"{self.where(at)}{text}." for at, text in sorted(found)[:PROBLEMS_SHOWN]]
            more = len(found) - PROBLEMS_SHOWN
            raise SepsismartError("\n".join([*lines, *[f"... and {more} more."] * (more > 0)]))


def add_problems(cells: Typed, problems: pl.Series) -> None:
    known = cells.detail("problem").fill_null(problems)
    cells.details = pl.DataFrame(cells.details.to_dict() | {"problem": known})


def refuse_other_units(cells: Typed, units: pl.Series, unit: str | None) -> None:
    problem = f"is not a number{f' in {unit}' if unit else ''}. Correct it"
    wrong = {u: problem for u in units.drop_nulls().unique() if unit_key(u) != unit_key(unit or "")}
    add_problems(cells, units.replace_strict(wrong, default=None, return_dtype=pl.String))


def beyond_bound(cells: Typed) -> pl.Series:
    """Ages and days are counted in wholes and meet thresholds, so "> 89" must not be 89."""
    steps = cells.detail("bound").replace_strict({">": 1, "<": -1}, default=0)
    return pl.Series(cells.values) + steps


def _whole(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def parse(block: Block, header: Header, table: Table, options: Reading) -> Rows:
    """The block's rows, without the gaps and notes among them."""
    cells, read = block.parse(), list(map(str, header.layout.names))
    files, firsts, counts = zip(*block.spans, strict=True)
    starts = np.cumsum([0, *counts[:-1]])
    texts = {
        FILE: pa.DictionaryArray.from_arrays(
            np.repeat(np.arange(len(files), dtype="int32"), counts), list(map(str, files))
        ),
        ROW: np.arange(len(cells)) + np.repeat(firsts - starts, counts),
    } | {name: cells[str(places[0])] for name, places in header.positions.items()}
    faults = cells[FAULT] if FAULT in cells.column_names else None
    for name, (first, *others) in header.positions.items():
        for other in others:
            differs = pc.not_equal(*(cells[str(at)].fill_null("") for at in (first, other)))
            fault = (
                f"two columns have the header {table.headers[name]}, and they differ. Rename one"
            )
            faults = pc.if_else(
                differs, fault, pa.scalar(None, "string") if faults is None else faults
            )
    rows = Rows(pa.table(texts | ({FAULT: faults} if faults else {})), table, header.style, options)
    if not (header.sheet.separator or header.sheet.name):  # Nobody types notes into Parquet.
        return rows
    named = list(header.layout.names.values())
    is_gap, is_note = notes.sort_rows(cells.select(read), named, block.share_read == 1)
    if (at := np.flatnonzero(is_note)).size:
        more = f" and {len(at) - 1:,} more" * (len(at) > 1)
        rows.notices.append(f"{rows.where(at[0])}{more}: left out as a total, a note or a key.")
    if header.has_second_row and firsts[0] == header.layout.rows + 1:
        rows.notices.append(f"{files[0]}, row {firsts[0] - 1}: left out as a second header.")
    if is_gap.any() or at.size:
        rows.texts = rows.texts.filter(~(is_gap | is_note))
    return rows


def blocks(
    files: Sequence[Path],
    table: Table,
    options: Reading,
    name: str = "",
    row_groups: range | None = None,
) -> Iterator[tuple[Block, Header]]:
    """The files' rows in order. In a workbook, they are on the sheet with the table's `name`."""
    for start, group in groupby(files, _first_line):
        alike = deque(group)
        while alike:
            sheets = open_sheets(alike.popleft(), options, table.file or [name])
            header = find_header(sheets, table, options)
            own = header.sheet.blocks(replace(header.layout, row_groups=row_groups))
            if alike and header.layout.offset == len(start):  # They have the same header.
                others = (delimited.text_blocks(file, options, header.layout) for file in alike)
                own, alike = delimited.joined(chain(own, chain.from_iterable(others))), deque()
            yield from zip(own, repeat(header))


def _first_line(file: Path) -> bytes:
    with file.open("rb") as data:
        return data.readline(10_000)


def read_small_table(file: Path, table: Table, options: Reading) -> Rows:
    """All the rows of a file that is read into memory."""
    if file.stat().st_size > MAX_FILE_BYTES:
        raise SepsismartError(f"{file} is over the limit of {MAX_FILE_BYTES // 10**6} MB.")
    parts: list[Rows] = []
    for block, header in blocks([file], table, options):
        parts.append(parse(block, header, table, options))
        count = sum(len(part.texts) for part in parts)
        if count > MAX_ROWS or count * len(table.columns) > MAX_CELLS:
            raise SepsismartError(
                f"{file} is over the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells."
            )
    if not sum(len(part.texts) for part in parts):
        raise SepsismartError(f"{file} has a header but no rows.")
    return joined(parts)


def joined(parts: Sequence[Rows]) -> Rows:
    texts = pa.concat_tables([part.texts for part in parts], promote_options="default")
    return replace(parts[0], texts=texts, notices=[n for part in parts for n in part.notices])
