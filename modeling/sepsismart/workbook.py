"""A query's result as an xlsx sheet, in which no cell changes its meaning."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

import xlsxwriter

from sepsismart.errors import SepsismartError

# Excel's own limits, less the header's row.
MAX_ROWS, MAX_COLUMNS, MAX_TEXT, MAX_DIGITS = 1_048_575, 16_384, 32_767, 15
INSTEAD = "Write a .csv or .parquet file instead."
# Excel has no earlier day, and takes 1900 for a leap year.
_FIRST_DAY = datetime(1900, 3, 1)


def write_workbook(
    names: Sequence[str], types: Sequence[str], rows: Iterable[Sequence[str | None]], out: Path
) -> None:
    """`rows` has DuckDB's text of each value. Rows pass through a file in the folder of `out`."""
    options = {"constant_memory": True, "tmpdir": out.parent, "use_zip64": True}
    with xlsxwriter.Workbook(out, options) as book:
        sheet, bold = book.add_worksheet("result"), book.add_format({"bold": True})
        writers = [_writer(book, sheet, kind) for kind in types]
        as_text = _writer(book, sheet, "VARCHAR")
        widths = [len(name) for name in names]
        sheet.freeze_panes(1, 0)
        for at, name in enumerate(names):
            sheet.write_string(0, at, name, bold)
        for number, row in enumerate(rows, 1):
            for at, text in enumerate(row):
                if text is None:
                    continue
                if len(text) > MAX_TEXT:
                    raise SepsismartError(
                        f"Row {number:,} of {names[at]} is over the {MAX_TEXT:,} characters that "
                        f"Excel holds in a cell. {INSTEAD}"
                    )
                if not writers[at](number, at, text):
                    as_text(number, at, text)
                widths[at] = max(widths[at], len(text))
        for at, width in enumerate(widths):
            sheet.set_column(at, at, min(width, 50) + 2)


def _writer(book: Any, sheet: Any, kind: str) -> Callable[[int, int, str], bool]:
    """It writes a cell, or returns False if Excel's own type cannot hold the value."""

    def write(method: Any, read: Callable[[str], Any], style: Any, *cell: Any) -> bool:
        value = read(cell[2])
        return value is not None and method(*cell[:2], value, style) == 0

    if (kind.startswith("DECIMAL(") and kind.endswith(")")) or kind.endswith(("INT", "INTEGER")):
        return partial(write, sheet.write_number, _exact_number, None)
    if kind in ("FLOAT", "DOUBLE"):
        return partial(write, sheet.write_number, _finite_number, None)
    if kind == "BOOLEAN":
        return partial(write, sheet.write_boolean, "true".__eq__, None)
    if kind in ("DATE", "TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS"):
        shown = "yyyy-mm-dd" if kind == "DATE" else "yyyy-mm-dd hh:mm:ss"
        return partial(write, sheet.write_datetime, _time, book.add_format({"num_format": shown}))
    # The format keeps 007 and =1+1 as text even when someone edits the cell.
    plain, wrapped = (book.add_format({"num_format": "@", "text_wrap": w}) for w in (False, True))

    def write_text(row: int, column: int, text: str) -> bool:
        style = wrapped if "\n" in text else plain
        # xlsxwriter would take this for its own markup, and copy it into the sheet's XML.
        if text.startswith("<r>") and text.endswith("</r>"):
            return sheet.write_rich_string(row, column, text[0], text[1], text[2:], style) == 0
        return sheet.write_string(row, column, text, style) == 0

    return write_text


def _exact_number(text: str) -> Decimal | None:
    return Decimal(text) if len(text.replace(".", "").strip("-0")) <= MAX_DIGITS else None


def _finite_number(text: str) -> float | None:
    return value if math.isfinite(value := float(text)) else None


def _time(text: str) -> datetime | None:
    with suppress(ValueError):
        return time if (time := datetime.fromisoformat(text)) >= _FIRST_DAY else None
    return None
