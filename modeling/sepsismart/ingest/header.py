"""Finds the sheet and the rows that are a table's header, and which cell is which column."""

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, zip_longest
from pathlib import Path

import polars as pl

from sepsismart.errors import SepsismartError
from sepsismart.ingest import delimited, numbers, times
from sepsismart.ingest.cells import Style
from sepsismart.ingest.files import WORKBOOKS
from sepsismart.ingest.schema import Reading, Table
from sepsismart.ingest.sheets import Layout, Sheet, parquet_sheet, record_sheet, workbook_sheets
from sepsismart.ingest.words import MISSING, fold, word_key

MAX_TITLE_ROWS = 50

Positions = dict[str, list[int]]


@dataclass(frozen=True)
class Header:
    """`positions` has each column's place, or its places if the header repeats it."""

    sheet: Sheet
    layout: Layout
    positions: Positions
    style: Style
    has_second_row: bool


def open_sheets(file: Path, options: Reading, prefer: Sequence[str] = ()) -> list[Sheet]:
    """Each way to see the file. In a workbook, a sheet with a name to `prefer` is the only one."""
    suffix = file.suffix.lower()
    if suffix in (".xls", ".xlsb", ".ods", ".zip"):
        raise SepsismartError(f"{file} is a {suffix} file. Save it as CSV, xlsx or Parquet.")
    if suffix == ".parquet":
        return [parquet_sheet(file)]
    if suffix == ".json":
        return [record_sheet(file)]
    if suffix not in WORKBOOKS:
        with delimited.opened(file, options) as (stream, _):
            return delimited.text_sheets(file, stream.read(delimited.MAX_LINE_BYTES), options)
    sheets = workbook_sheets(file)
    for names in (prefer, [options.sheet or ""]):
        if chosen := [sheet for sheet in sheets if word_key(sheet.name) in map(word_key, names)]:
            return chosen
    if options.sheet:
        found = ", ".join(sheet.name for sheet in sheets)
        raise SepsismartError(f"{file} has no sheet {options.sheet!r}, only {found}.")
    return sheets


def find_header(sheets: Sequence[Sheet], table: Table, options: Reading) -> Header:
    """The first of a sheet's top rows, or pairs of rows, that names the table's columns."""
    file, found, misses = sheets[0].file, [], []
    for sheet in sheets:
        for rows, spellings in _candidates(sheet.top):
            positions = _positions(spellings, table)
            if positions and not _absent(positions, table):
                found.append((sheet, rows, spellings))
                break
            misses.append((len(positions), spellings))
    if len(found) > 1 and found[0][0].name:
        raise SepsismartError(
            f"{file}: the sheets {', '.join(repr(sheet.name) for sheet, _, _ in found)} all have "
            f"the columns. Keep one{options.or_say('sheet: NAME')}."
        )
    if not found:
        count, spellings = max(misses, key=lambda miss: miss[0], default=(0, []))
        if count:
            match_columns(spellings, file, table, options)
        raise SepsismartError(
            f"{file} has no header in its first {MAX_TITLE_ROWS + 1} rows. It should name "
            f"{', '.join(_absent({}, table)[:5] or table.headers)} and the other columns."
        )
    sheet, rows, spellings = max(found, key=lambda one: len(_positions(one[2], table)))
    positions = match_columns(spellings, file, table, options)
    least = max(at for keys in spellings for at, key in enumerate(keys) if key) + 1
    cells = sheet.top[rows - 1]
    # The first cell is always read, since it shows which rows are totals or notes.
    read = sorted({0, *(at for places in positions.values() for at in places)})
    names = {at: cells[at] if at < len(cells) else "" for at in read}
    has_second_row = len(sheet.top) > rows + 1 and is_second_header(*sheet.top[rows : rows + 2])
    rows += has_second_row
    offset = sheet.offsets[rows - 1] if sheet.separator else 0
    has_quotes = not (table.unquoted_tabs and sheet.separator == "\t")
    layout = Layout(rows, least, max(least, len(cells)), names, sheet.separator, offset, has_quotes)
    return Header(sheet, layout, positions, _style(sheet, rows, positions, table), has_second_row)


def _candidates(top: list[list[str]]) -> Iterator[tuple[int, list[list[str]]]]:
    """Each row with the names that it gives the columns: alone, and under the row above it."""
    above: list[str] = []
    for rows, row in enumerate(top[: MAX_TITLE_ROWS + 1], 1):
        keys = [cell.strip() for cell in row]
        yield rows, [keys]
        if any(above) and any(keys) and not any(map(is_value, row)):
            yield rows, [keys, joined_names(above, keys), above]
        above = keys


def joined_names(upper: list[str], lower: list[str]) -> list[str]:
    """A merged cell is saved in its first column alone, and heads those to its right too."""
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    groups: Iterator[str] = accumulate([own for own, _ in pairs], lambda left, own: own or left)
    return [f"{g} {name}" if name else own for g, (own, name) in zip(groups, pairs, strict=True)]


def is_value(cell: str) -> bool:
    """Whether it is a number or a date, and so no name, unit (10^9/L) or key (1 = yes)."""
    return bool(re.fullmatch(r"[<>≤≥+-]?[.,]?\d[\d.,:/ TZ+-]{0,40}(e0)?%?", cell.strip()))


def is_second_header(row: list[str], below: list[str]) -> bool:
    """Whether it has only words, such as units, above the values of the next row."""
    pairs = zip(row, below, strict=False)
    labels = sum(fold(word) not in MISSING and is_value(value) for word, value in pairs)
    return bool(labels) and not any(map(is_value, row)) and (labels > 1 or not row[0].strip())


def _positions(spellings: Sequence[Sequence[str]], table: Table) -> Positions:
    positions, keyed = {}, [list(map(word_key, cells)) for cells in spellings]
    for name, header in table.headers.items():
        key = word_key(header)
        if keys := next((keys for keys in keyed if key in keys), None):
            positions[name] = [at for at, other in enumerate(keys) if other == key]
    # Where a file has both a time and its minutes, the minutes count, unless a manifest says not.
    for name, column in table.columns.items():
        if name in positions and column.fills in positions:
            del positions[column.fills if column.header else name]
    return positions


def _absent(positions: Positions, table: Table) -> list[str]:
    present = {*positions, *(table.columns[name].fills for name in positions)}
    return [n for n in table.headers if n not in present and not table.columns[n].optional]


def match_columns(
    spellings: Sequence[Sequence[str]], place: object, table: Table, options: Reading
) -> Positions:
    """Each column's positions. Each of `spellings` has a name for every cell of a header."""
    positions, headers = _positions(spellings, table), table.headers
    wanted = set(map(word_key, headers.values()))
    spare = {word_key(cell): cell for cell in spellings[0] if word_key(cell) not in wanted}
    twins = {column.fills: name for name, column in table.columns.items() if column.fills}
    absent = []
    for name in _absent(positions, table):
        close = difflib.get_close_matches(word_key(headers[name]), spare, n=1, cutoff=0.7)
        either = f"{headers[name]} or {twins[name]}" if name in twins else headers[name]
        absent.append(f"{either} (is it {spare[close[0]][:40]!r}?)" if close else either)
    if absent:
        raise SepsismartError(
            f"{place} has no column {', '.join(absent[:10])}{' and more' * (len(absent) > 10)}. "
            f"Export or rename it{options.or_say('header: ITS NAME')}."
        )
    for name in headers.keys() - positions.keys() if spare else ():
        # Ignoring a mistyped known_minute would let features see results too early.
        close = difflib.get_close_matches(word_key(headers[name]), spare, n=1, cutoff=0.88)
        if close and not {twins.get(name), table.columns[name].fills} & positions.keys():
            raise SepsismartError(
                f"{place} has a column {spare[close[0]]}, but none named {headers[name]}. "
                "If they are the same, rename it; if not, remove it."
            )
    return positions


def _style(sheet: Sheet, rows: int, positions: Positions, table: Table) -> Style:
    def cells(*kinds: str) -> list[str]:
        columns = {places[0]: table.columns[name] for name, places in positions.items()}
        wanted = [
            at for at, c in columns.items() if ("number" if c.holds_numbers else c.type) in kinds
        ]
        return [row[at].strip() for row in sheet.top[rows:] for at in wanted if at < len(row)]

    # Programs separate by semicolons where the comma is the decimal mark.
    trusts_points = sheet.separator != ";" and not sheet.name
    typed = cells("number")
    is_open = not trusts_points or any("," in cell for cell in typed)
    marks = numbers.decimal_marks(pl.Series(typed, dtype=pl.String)) if is_open else frozenset()
    orders = times.date_orders(cells("timestamp", "date"))
    return Style(marks, orders, trusts_points, sheet.separator not in ("", ","))
