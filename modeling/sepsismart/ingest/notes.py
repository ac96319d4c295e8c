"""Tells a table's rows from what people put among and below them: gaps, totals, notes and keys."""

import re
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

FOOT_ROWS = 60
# How a key explains a code: 1 = yes.
CODE_MEANING = r"(?<![\w.])(\d{1,3})\s*[=:]\s*([^\W\d][^,;=\n]*?)(?=\s*(?:[,;.)\n]|\s\d+\s*[=:]|$))"

_EMPTY = r"^[-=_*\s]*$"
_TOTAL = r"(?i)^\s*((grand |sub)?totals?|합계|총계|gesamt|summe)\s*(:|\(.*)?\s*$"
_SENTENCE = r"\pL.*\s\S|\d\s+\pL"
_SUMMARY = r"(?i)(sum|mean|average|median|count|평균):?"
_HEADING = r"(?i)(key|legend|notes?|codes?|coding|abbreviations|범례|비고)(:.*)?"


def sort_rows(cells: pa.Table, header: list[str], is_last: bool) -> tuple[np.ndarray, np.ndarray]:
    """Which rows hold nothing, and which are notes. `header` has a cell for each of the columns."""
    is_gap, is_note = np.zeros(len(cells), bool), np.zeros(len(cells), bool)
    first = cells.column(0)
    if not pc.all(pc.ascii_is_decimal(first), skip_nulls=False).as_py():
        # Nearly every row shows by its first cell that it is data, and is looked at no further.
        is_odd = _matches(first, f"{_EMPTY}|{_SENTENCE}|{_TOTAL}") | _equals(first, header[0])
        odd = cells.filter(is_odd).columns
        empty = [_matches(column, _EMPTY) for column in odd]
        is_header = reduce(np.logical_and, map(_equals, odd, header))
        is_gap[is_odd] = np.all(empty, axis=0) | is_header
        is_alone = np.all(empty[1:], axis=0) & (len(odd) > 1) & _matches(odd[0], _SENTENCE)
        is_note[is_odd] = is_alone | _matches(pc.coalesce(*odd), _TOTAL)
    if is_last and cells.num_columns > 1:
        foot = cells.slice(max(0, len(cells) - FOOT_ROWS))
        rows = zip(*foot.to_pydict().values(), strict=True)
        filled = [[cell.strip()[:200] for cell in row if cell and cell.strip()] for row in rows]
        is_note[len(cells) - foot_length(filled, cells.num_columns) :] = True
    return is_gap, is_note & ~is_gap


def foot_length(rows: list[list[str]], width: int) -> int:
    """How many of the last rows are summaries, a key or notes. Each row has its filled cells."""
    length, is_under_heading = 0, False
    for count, row in enumerate(reversed(rows), 1):
        if not row:
            continue
        is_key = [bool(re.search(CODE_MEANING, cell)) for cell in row]
        is_short = len(row) < min(width, 4)
        if re.fullmatch(_HEADING, row[0]) and is_short:
            length, is_under_heading = count, False
        elif (
            re.match(_TOTAL, row[0])
            or (re.fullmatch(_SUMMARY, row[0]) and all(re.match(r"[-\d]", c) for c in row[1:]))
            or (is_key[-1] and all(is_key[1:]) and (is_short or len(row) > 2))
            or (len(row) == 1 and re.search(r"[^\W\d].*[\s=:]|=", row[0]))
        ):
            length = length if is_under_heading else count
        elif is_short:
            is_under_heading = True  # Such as `1`, `yes`: a key only if a heading stands above it.
        else:
            break
    return length


def _matches(column: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(column.fill_null(""), pattern), bool)


def _equals(column: pa.ChunkedArray, text: str) -> np.ndarray:
    return np.asarray(pc.equal(column.fill_null(""), text.lstrip("\ufeff")), bool)
