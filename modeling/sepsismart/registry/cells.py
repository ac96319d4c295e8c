"""Gives each cell its declared type, and collects the cells that cannot be read."""

import difflib
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import date
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

from sepsismart.errors import SepsismartError
from sepsismart.registry import dates, numbers, vocabulary
from sepsismart.registry.files import Cell
from sepsismart.registry.grid import Grid
from sepsismart.registry.manifest import Column, Manifest
from sepsismart.registry.vocabulary import fold, shown, unit_key, word_key

PROBLEMS_SHOWN = 10
_SUMMARY_ROWS = {"total", "totals", "grand total", "sum", "mean", "average", "합계", "평균"}


class Value(NamedTuple):
    number: float | None = None
    text: str | None = None
    unit: str | None = None


def _text(cell: Cell) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)  # A workbook holds the id 1001 as 1001.0.
    if isinstance(cell, date):
        return cell.isoformat()[:10]
    return "" if cell is None else unicodedata.normalize("NFC", str(cell)).strip()


class CellReader:
    def __init__(self, grid: Grid, manifest: Manifest) -> None:
        self.grid, self.manifest = grid, manifest
        self.problems: list[tuple[int, str]] = []
        self.notices: list[str] = []
        self.marks = {
            name: numbers.decimal_marks(c for c in set(self._raw(name)) if isinstance(c, str))
            for name, column in manifest.columns.items()
            if column.kind == "number"
        }

    def columns(self) -> Iterator[tuple[str, list[Value | None]]]:
        """Every declared column; after the last, raises if any cell could not be read."""
        for name, column in self.manifest.columns.items():
            values = self._read(name, column)
            if column.role == "stay_id":
                self._check_ids(name, values)
            elif column.kind == "text":
                values = _one_spelling(values)
            elif column.kind == "date":
                values = self._without_strays(name, values)
            yield name, values
        if self.problems:
            lines = [line for _, line in sorted(self.problems)[:PROBLEMS_SHOWN]]
            if len(self.problems) > PROBLEMS_SHOWN:
                lines.append(f"... and {len(self.problems) - PROBLEMS_SHOWN} more.")
            raise SepsismartError("\n".join(lines))

    def _raw(self, name: str) -> list[Cell]:
        return self.grid.columns[self.manifest.header(name)]

    def _report(self, row: int, name: str, problem: str) -> None:
        where = f"{self.grid.path}, row {row}, column {self.manifest.header(name)}"
        self.problems.append((row, f"{where}: {problem}."))

    def _read(self, name: str, column: Column) -> list[Value | None]:
        declared = {fold(text) for text in self.manifest.file.missing + column.missing}
        levels = vocabulary.level_by_spelling(
            vocabulary.levels_of(column.kind, column.role, column.levels)
        )
        # "ND" or "NA" can be a hospital's initials, or a patient's.
        usual = {""} if column.kind == "text" else vocabulary.MISSING | vocabulary.MISSING_WORDS
        convert = self._converter(name, column, levels, declared)

        @lru_cache(maxsize=None, typed=True)
        def read(cell: Cell, unit: Cell) -> Value | str | None:
            text = _text(cell)
            is_missing = fold(text) in usual and word_key(text) not in levels
            if is_missing or fold(text) in declared or word_key(text) in declared:
                return None
            try:
                return convert(cell, _text(unit))
            except ValueError as problem:
                return f"{shown(text)} {problem}"

        raw = self._raw(name)
        units = self.grid.columns[column.unit_header] if column.unit_header else [None] * len(raw)
        values: list[Value | None] = []
        seen: set[str] = set()
        for row, value in zip(self.grid.row_numbers, map(read, raw, units), strict=True):
            if isinstance(value, str) and len(seen) < 3 and value not in seen:
                seen.add(value)
                self._report(row, name, value)
            values.append(None if isinstance(value, str) else value)
        return values

    def _converter(
        self, name: str, column: Column, levels: dict[str, str], missing: set[str]
    ) -> Callable[[Cell, str], Value]:
        if column.kind == "number":
            decimal = self._decimal(name)
            return lambda cell, unit: _number(cell, unit, column, decimal)
        if column.kind == "date":
            orders = self._date_orders(name, missing)
            return lambda cell, _: _date(_text(cell), orders)
        if column.kind == "text":
            return lambda cell, _: Value(text=_text(cell))
        return lambda cell, _: _level(_text(cell), column, levels)

    def _decimal(self, name: str) -> str | None:
        """What settles 1,500: the manifest, the column's other cells, the file's, or its commas."""
        if self.manifest.file.decimal:
            return self.manifest.file.decimal
        marks = self.marks[name] or set().union(*self.marks.values())
        if not marks and self.grid.separator == ",":
            has_comma = any("," in _text(cell) for cell in set(self._raw(name)))
            return None if has_comma else "."
        return min(marks) if len(marks) == 1 else None

    def _date_orders(self, name: str, missing: set[str]) -> set[str]:
        """The orders that fit the column: one 25/03/2021 settles every 04/03/2021 beside it."""
        if self.manifest.file.date_order:
            return {self.manifest.file.date_order}
        texts = {_text(cell) for cell in self._raw(name)}
        fits = [set(dates.readings(text)) for text in texts if fold(text) not in missing]
        return set(dates.ORDERS).intersection(*filter(None, fits))

    def _without_strays(self, name: str, values: list[Value | None]) -> list[Value | None]:
        strays = dates.strays([date.fromisoformat(v.text) for v in values if v and v.text])
        is_stray = [bool(v and v.text and date.fromisoformat(v.text) in strays) for v in values]
        if rows := [str(row) for row in compress(self.grid.row_numbers, is_stray)]:
            years = ", ".join(sorted({str(day.year) for day in strays}))
            self.notices.append(
                f"{self.grid.path}, row {', '.join(rows[:10])}, column {self.manifest.header(name)}"
                f": a date in {years} lies far from all the others, so it gives no period."
            )
        return [None if stray else value for value, stray in zip(values, is_stray, strict=True)]

    def _check_ids(self, name: str, ids: list[Value | None]) -> None:
        # An id is never shown: messages end up in logs and tickets.
        first_row: dict[str, int] = {}
        for row, value in zip(self.grid.row_numbers, ids, strict=True):
            key = fold(value.text or "") if value else ""
            if key in vocabulary.MISSING:
                self._report(row, name, "there is no id. Fill it in, or delete the row")
            elif key.rstrip(":") in _SUMMARY_ROWS:
                self._report(row, name, "this is a summary, not a patient. Delete the row")
            elif first_row.setdefault(key, row) != row:
                repeat = f"the id repeats row {first_row[key]}. Keep one row, or give each an id"
                self._report(row, name, repeat)


def _number(cell: Cell, row_unit: str, column: Column, decimal: str | None) -> Value:
    if isinstance(cell, int | float) and not isinstance(cell, bool) and math.isfinite(cell):
        typed = numbers.Number(float(cell))
    elif isinstance(cell, date):
        raise ValueError("is a date: a spreadsheet may have changed the number. Type it again")
    else:
        typed = numbers.read_number(_text(cell), decimal)
    value = typed.value
    # Ages and days are counted in wholes and meet thresholds, so "> 89" must not be 89.
    if column.role and typed.bound in ("<", ">"):
        value += 1 if typed.bound == ">" else -1
    unit = typed.unit or row_unit or column.unit
    if column.concept:
        if known := vocabulary.known_unit(column.concept, unit or ""):
            return Value(value, unit=known)
        units = ", ".join(vocabulary.concept_units()[column.concept])
        cause = "an unknown unit" if unit else "no unit"
        raise ValueError(f"has {cause}. The units of {column.concept} are {units}")
    if unit and unit_key(unit) != unit_key(column.unit or ""):
        raise ValueError(f"is not a number{f' in {column.unit}' if column.unit else ''}")
    return Value(value)


def _date(text: str, orders: set[str]) -> Value:
    readings = dates.readings(text)
    if not readings:
        raise ValueError("is not a date. Write it as 2021-03-25")
    found = sorted({day.isoformat() for order, day in readings.items() if order in orders})
    if len(found) == 1:
        return Value(text=found[0])
    if found:
        raise ValueError(
            f"could be {' or '.join(found)}. Name the order in the manifest, "
            "as in `file: {date_order: dmy}`"
        )
    if orders:
        raise ValueError(f"is not a date in the order {min(orders)}")
    if len(set(readings.values())) > 1 or len(readings) < len(dates.ORDERS):
        raise ValueError("is in a column that mixes day-first and month-first dates")
    return Value(text=min(readings.values()).isoformat())


def _level(text: str, column: Column, levels: dict[str, str]) -> Value:
    key = word_key(text)
    level = levels.get(key)
    if level is None and not _may_be_listed(key, levels):
        level = column.unlisted
    if level is None:
        raise ValueError(
            f"is not one of {', '.join(dict.fromkeys(levels.values()))}. Correct it, or give the "
            "coding as the column's `levels` in a manifest, as in `levels: {male: 1, female: 2}`"
        )
    return Value(float(level == "yes") if column.kind == "flag" else None, level)


def _may_be_listed(key: str, levels: dict[str, str]) -> bool:
    """A code, a slip or a longer name may mean a listed level, so is never counted as other."""
    return (
        not re.search("[a-z]", key)
        or bool(difflib.get_close_matches(key, levels, n=1, cutoff=0.8))
        or any(len(spelling) > 4 and spelling in key for spelling in levels)
    )


def _one_spelling(values: list[Value | None]) -> list[Value | None]:
    """Makes `St Mary` and `ST MARY` one name, spelled as it most often is."""
    counts = Counter(value.text or "" for value in values if value)
    usual: dict[str, Value] = {}
    for text in sorted(counts, key=lambda text: (-counts[text], text)):
        usual.setdefault(fold(text), Value(text=text))
    spelled = {text: usual[fold(text)] for text in counts}
    return [spelled[value.text or ""] if value else None for value in values]
