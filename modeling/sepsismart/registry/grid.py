"""Finds the header and the rows among the titles and gaps of a typed table."""

import csv
import difflib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from sepsismart.errors import SepsismartError
from sepsismart.registry import files
from sepsismart.registry.files import Cell, OptionNeeded, Rows
from sepsismart.registry.manifest import FileOptions
from sepsismart.registry.vocabulary import word_key


@dataclass
class Grid:
    """The wanted columns, by header, and each row's number as a spreadsheet shows it."""

    path: Path
    separator: str | None
    row_numbers: list[int]
    columns: dict[str, list[Cell]]


def read_grid(path: Path, options: FileOptions, headers: Sequence[str]) -> Grid:
    readings = files.readings(path, options)
    wanted = {word_key(header) for header in headers}
    found = {name: _find_header(rows, wanted) for name, rows in readings.items()}
    whole = [name for name, (_, keys) in found.items() if wanted <= set(keys)]
    is_text = tuple(readings) == files.SEPARATORS
    if len(whole) > 1 and not is_text:
        raise OptionNeeded(
            f"{path}: the sheets {', '.join(map(repr, whole))} all have the columns. Keep one.",
            "name one in the manifest, as in `file: {sheet: NAME}`",
        )
    best = max(found, key=lambda name: len(wanted.intersection(found[name][1])))
    header_row, keys = found[best]
    if not whole:
        raise _absent_columns(path, headers, header_row, keys)
    positions = {h: [at for at, key in enumerate(keys) if key == word_key(h)] for h in headers}
    grid = Grid(path, best if is_text else None, [], {header: [] for header in headers})
    _fill(grid, readings[best](), header_row, keys, positions)
    if not grid.row_numbers:
        raise SepsismartError(f"{path} has a header but no rows.")
    return grid


def _keys(row: Sequence[Cell]) -> list[str]:
    return ["" if cell is None else word_key(str(cell)) for cell in row]


def _find_header(rows: Callable[[], Rows], wanted: set[str]) -> tuple[int, list[str]]:
    """The first of the top rows that names most of the wanted columns."""
    best: tuple[int, list[str]] = (0, [])
    top = rows()
    for number in range(1, files.MAX_TITLE_ROWS + 2):
        try:
            keys = _keys(next(top, []))
        except csv.Error:  # Quotes make no sense under the wrong separator, or in a title.
            continue
        if len(wanted.intersection(keys)) > len(wanted.intersection(best[1])):
            best = (number, keys)
    return best


def _absent_columns(
    path: Path, headers: Sequence[str], row: int, keys: list[str]
) -> SepsismartError:
    if not keys:
        return SepsismartError(
            f"{path} has no header with the columns ({', '.join(headers[:3])}, ...) "
            f"in its first {files.MAX_TITLE_ROWS} rows. Check that it is the right file."
        )
    spare = set(keys) - {word_key(header) for header in headers}
    absent = []
    for header in headers:
        if word_key(header) not in keys:
            close = difflib.get_close_matches(word_key(header), spare, n=1)
            absent.append(f"{header} (is it {close[0]!r}?)" if close else header)
    return OptionNeeded(
        f"{path}, row {row}: the header lacks {', '.join(absent[:10])}"
        f"{' and more' if len(absent) > 10 else ''}. Rename the columns.",
        "give their `header` in a manifest",
    )


def _is_blank(cell: Cell) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _is_filler(row: Sequence[Cell], header_keys: list[str], probe: int) -> bool:
    """An empty row, a ruled line, or the header again."""
    if all(_is_blank(cell) or (isinstance(cell, str) and not cell.strip("-=_* ")) for cell in row):
        return True
    return _keys(row[probe : probe + 1]) == [header_keys[probe]] and _keys(row) == header_keys


def _fill(
    grid: Grid, rows: Rows, header_row: int, keys: list[str], positions: dict[str, list[int]]
) -> None:
    width = max(at for at, key in enumerate(keys) if key) + 1
    probe = min(at for places in positions.values() for at in places)
    number = cells = 0
    while True:
        number += 1
        where = f"{grid.path}, row {number}"
        try:
            row = next(rows, None)
        except csv.Error:
            if number < header_row:
                continue
            raise SepsismartError(f"{where}: a quote is misplaced or never closed.") from None
        if row is None:
            return
        cells += len(row)
        files.check_size(grid.path, len(grid.row_numbers), cells)
        if number <= header_row or _is_filler(row, keys, probe):
            continue
        if len(positions) > 1 and sum(not _is_blank(cell) for cell in row) == 1:
            raise SepsismartError(
                f"{where} has one cell only. Delete it if it is a note, or else fill it in."
            )
        # In text, a lost or a stray separator shifts every later value into the wrong column.
        if grid.separator and (len(row) < width or not all(map(_is_blank, row[len(keys) :]))):
            raise SepsismartError(
                f"{where} has {len(row)} cells where the header has {width}. The file may be cut "
                f"short, or a value may hold a {grid.separator!r} without quotes."
            )
        grid.row_numbers.append(number)
        for header, places in positions.items():
            first, *others = (row[at] if at < len(row) else None for at in places)
            if any(other != first for other in others):
                raise SepsismartError(
                    f"{where}, column {header}: two columns have this header, and they differ. "
                    "Rename one."
                )
            grid.columns[header].append(first)
