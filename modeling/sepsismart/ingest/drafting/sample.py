"""A file whose columns are not known yet: where its header is, and what each column holds."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa

from sepsismart import strict_yaml
from sepsismart.errors import SepsismartError
from sepsismart.ingest import notes, words
from sepsismart.ingest.cells import Style, Typed, read_column
from sepsismart.ingest.header import MAX_TITLE_ROWS, is_value, joined_names
from sepsismart.ingest.schema import Column, ColumnType, Reading, Table
from sepsismart.ingest.sheets import FAULT, Layout, Sheet

_UNIT_LIKE = r"(?i)[-(\[].*|.*[/%°=].*|years?|days?|mmhg|bpm|kg|cm|ml|[cf]|min|max|mean|first|last"


@cache
def guesses() -> dict[str, Any]:
    return strict_yaml.load(Path(__file__).with_name("guesses.yml"))


def slug(text: str) -> str:
    """`Heart Rate (bpm)` and `HeartRate` as heart_rate."""
    bare = re.sub(r"[(\[].*", "", text).strip() or text
    spaced = re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z]|ID)", "_", bare)
    return "_".join(re.findall(r"[^\W_]+", words.fold(spaced)))


def free_name(wish: str, fallback: str, taken: set[str]) -> str:
    """A name that SQL can take, and that is then taken."""
    name = re.sub(r"[^a-z0-9]+", "_", wish).strip("_")[:36].rstrip("_") or fallback
    name = name if name[0].isalpha() else f"n{name}"
    numbered = (f"{name}_{number}" for number in range(2, len(taken) + 3))
    taken.add(name := next(free for free in (name, *numbered) if free not in taken))
    return name


@dataclass
class Sampled:
    """One column. `label` has all that stands above it, and `key` the meanings of its codes.

    `cells` has one entry a row, and `texts` only those that are not missing.
    """

    header: str
    label: str
    texts: pl.Series
    style: Style
    cells: pl.Series
    key: dict[str, str] = field(default_factory=dict)

    def is_named(self, pattern: str) -> bool:
        return bool(re.fullmatch(pattern, slug(self.header)))

    def read(self, kind: ColumnType, options: Reading) -> Typed:
        table = Table(columns={"cell": Column(type=kind)})
        return read_column(
            self.texts.to_arrow().cast(pa.string()), "cell", table, self.style, options
        )

    def share_of(self, kind: ColumnType, options: Reading) -> float:
        """The share of the cells that are of this type, or would be once a doubt is settled."""
        problems = self.read(kind, options).detail("problem").drop_nulls()
        return 1 - int((~problems.str.starts_with("could be")).sum()) / max(1, len(self.texts))


def fullest(sheets: list[Sheet]) -> Sheet:
    """The worksheet, or the separator, that gives the most cells in rows of one length."""

    def cells(sheet: Sheet) -> int:
        if not sheet.separator:
            return sum(bool(cell) for row in sheet.top for cell in row)
        widths = Counter(len(row) for row in sheet.top if len(row) > 1)
        # Decimal commas split the rows evenly too, but not a header above them.
        headed = {len(row) for row in sheet.top[:MAX_TITLE_ROWS] if not any(map(is_value, row))}
        return max((width * count for width, count in widths.items() if width in headed), default=0)

    return max(sheets, key=cells)


def sample(sheet: Sheet, others: list[Sheet], blocks: int) -> list[Sampled]:
    """The columns of the sheet's first `blocks`. A key may stand on one of the `others`."""
    rows, upper, lower = _header_rows(sheet)
    headers = _headers(upper, lower)
    offset = sheet.offsets[rows - 1] if sheet.separator else 0
    layout = Layout(rows, 1, len(headers), dict(enumerate(headers)), sheet.separator, offset)
    parts, remarks = [], [*sheet.top[: rows - 1], *(row for other in others for row in other.top)]
    for block in islice(sheet.blocks(layout), blocks):
        cells = block.parse()
        faults = cells[FAULT].drop_null().to_pylist() if FAULT in cells.column_names else []
        if unread := [fault for fault in faults if "cells where" not in fault]:
            raise SepsismartError(f"{sheet.file}: {unread[0]}.")
        cells = cells.select(range(len(headers)))
        is_gap, is_note = notes.sort_rows(cells, lower, block.share_read == 1)
        parts.append(cells.filter(~(is_gap | is_note)))
        remarks += [[c or "" for c in row.values()] for row in cells.filter(is_note).to_pylist()]
    if not sum(map(len, parts)):
        raise SepsismartError(f"{sheet.file} has a header but no rows.")
    frame, style = (
        pl.DataFrame(pa.concat_tables(parts)),
        Style(trusts_points=sheet.separator != ";"),
    )
    columns: dict[int, Sampled] = {}
    labels = joined_names(upper, lower)
    for at, header in enumerate(headers):
        if header and words.word_key(header) not in map(words.word_key, headers[:at]):
            every = frame[:, at].str.strip_chars()
            texts = every.drop_nulls()
            texts = texts.filter(~texts.str.to_lowercase().is_in(words.MISSING - {"none"}))
            label = labels[at].strip()
            columns[at] = Sampled(header, label, texts, style, every, _key(label))
    for row in remarks:
        _apply_key(row, columns)
    return list(columns.values())


def _header_rows(sheet: Sheet) -> tuple[int, list[str], list[str]]:
    """The number of the header's last row, the row above it if that belongs to it, and the row."""
    top = [[" ".join(cell.split()) for cell in row] for row in sheet.top[: MAX_TITLE_ROWS + 2]]
    filled = [sum(map(bool, row)) for row in top]
    if not any(filled):
        raise SepsismartError(f"{sheet.file} is empty: it has no header.")
    widest = filled.index(max(filled))
    is_data = [
        any(map(is_value, row)) and n > max(filled) / 3 for row, n in zip(top, filled, strict=True)
    ]
    if is_data[0]:
        raise SepsismartError(
            f"{sheet.file} has no header. Add a first row that names its columns."
        )
    first = is_data.index(True) if any(is_data) else widest + 1
    last = max((at for at in range(first) if filled[at] > min(1, max(filled) - 1)), default=0)
    is_double = last and filled[last - 1] > 1 and (len(top[last - 1]) >= filled[last] / 2)
    upper, lower = zip(
        *zip_longest(top[last - 1] if is_double else [], top[last], fillvalue=""), strict=True
    )
    return last + 1, list(upper), list(lower)


def _headers(upper: list[str], lower: list[str]) -> list[str]:
    """For each column, the shortest of the names that the reader knows it by."""
    if not any(upper):
        return lower
    counts, found = Counter(map(words.word_key, [*upper, *lower])), []
    for own, name, both in zip(upper, lower, joined_names(upper, lower), strict=True):
        is_unit = re.fullmatch(_UNIT_LIKE, name) and not re.match(r"\w{3,} ?[(\[]", name)
        is_name = name and counts[words.word_key(name)] == 1 and not is_unit
        is_statistic = name.lower() in ("min", "max", "mean", "first", "last")
        found.append(name if is_name else own if own and is_unit and not is_statistic else both)
    return found


def _key(text: str) -> dict[str, str]:
    return {code: meaning.strip() for code, meaning in re.findall(notes.CODE_MEANING, text[:2000])}


def _apply_key(row: list[str], columns: dict[int, Sampled]) -> None:
    """A key is for the columns that it names, or the one that it stands under, or all that fit."""
    keys = {at: key for at, cell in enumerate(row) if (key := _key(cell))}
    for at, key in keys.items():
        before = [cell for place, cell in enumerate(row[:at]) if place not in keys]
        subject = f"_{slug(' '.join([*before, re.split(r'[0-9]+ *[=:]', row[at])[0]]))}_"
        named = [column for column in columns.values() if f"_{slug(column.header)}_" in subject]
        is_flag = {"yes", "no"} <= set(map(words.fold, key.values()))
        if not named and at and at in columns and not (is_flag and len(keys) == 1):
            named = [columns[at]]
        for column in named:
            column.key = {c: m for c, m in column.key.items() if c not in key} | key
        for column in columns.values() if is_flag and not named else ():
            if (
                not column.key
                and set(column.texts) <= set(key)
                and not column.is_named(guesses()["roles"]["sex"])
            ):
                column.key = key
