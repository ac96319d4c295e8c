"""A page is a list of sections, and a section is a list of blocks. All text is escaped."""

import base64
import csv
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import jinja2
import numpy as np

from sepsismart.report.figures import Figure
from sepsismart.writing import inert

_ESTIMATE = re.compile(r"[-+]\d([\d.,%()\s±-]|(?<=\()\+)*(to [-+\d.%)]+)?")

DASH = "\N{EN DASH}"
# A table turns into a list of cards below the first of these widths that it fits, in em.
_TABLE_WIDTHS = (20, 24, 28, 34, 42, 50, 58, 66, 76, 999)

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("sepsismart.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass
class Note:
    """A boxed remark. A plain `str` is a paragraph."""

    text: str
    tone: Literal["info", "good", "warning", "bad"] = "info"


@dataclass
class Highlights:
    """Large figures in a row, each as (label, value, detail)."""

    items: Sequence[tuple[str, str, str]]


@dataclass
class Facts:
    """Short answers under their headings, such as "Who" and "When"."""

    items: Mapping[str, str]


@dataclass
class Table:
    """Rows map headings to values, as `DataFrame.to_dicts()` does. `name` is its file's stem."""

    name: str
    caption: str
    rows: Sequence[Mapping[str, Any]]
    folded: bool = False

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row))

    def is_prose(self, column: str) -> bool:
        return any(re.match(r"[^\W\d]", cell(row.get(column))) for row in self.rows)

    @property
    def least_width(self) -> int:
        """About how many em it needs, with every cell wrapped as far as reads well."""
        total = 0.0
        for column in self.columns:
            texts = [cell(row.get(column)) for row in self.rows]
            if self.is_prose(column):
                longest_word = max(len(word) for text in texts for word in text.split() or [""])
                letters = max(min(longest_word, 24), min(max(map(len, texts)), 12))
            else:
                letters = max(len(piece) for text in texts for piece in _pieces(text))
            heading = max(map(len, column.split()), default=0)
            total += 0.8 + max(0.62 * letters, 0.7 * heading)
        return next((width for width in _TABLE_WIDTHS if width >= total), _TABLE_WIDTHS[-1])


@dataclass
class Attachment:
    """A file that is written beside the page, and that the page offers for download."""

    filename: str
    caption: str
    text: str
    folder: str = ""


Block = str | Note | Highlights | Facts | Table | Figure | Attachment


@dataclass
class Section:
    title: str
    blocks: list[Block] = field(default_factory=list)


def cell(value: Any) -> str:
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return DASH
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        if abs(value) >= 1000:
            return f"{value:,.0f}"
        # No exponent, and no rounding error that poses as a finding.
        return np.format_float_positional(float(f"{round(value, 8):z.3g}"), trim="-")
    return str(value)


def percent(share: float | None, decimals: int = 1) -> str:
    """A dash for the share of nothing."""
    return DASH if share is None or not math.isfinite(share) else f"{share:z.{decimals}%}"


def _pieces(text: str) -> list[str]:
    """A figure may be parted from its interval, but neither is broken."""
    return re.split(r"\n| (?=[(\[])", text)


def render_page(title: str, subtitle: str, sections: Sequence[Section]) -> str:
    """One HTML document that loads nothing and runs no script."""
    return TEMPLATES.get_template("page.html").render(
        title=title,
        subtitle=subtitle,
        sections=[section for section in sections if section.blocks],
        kind=lambda block: type(block).__name__,
        cell=cell,
        pieces=_pieces,
        table_widths=_TABLE_WIDTHS,
        base64=lambda data: base64.b64encode(data).decode(),
    )


def write_files(sections: Sequence[Section], folder: Path) -> None:
    """Write figures/*.svg and *.png, tables/*.csv and the attachments, for a manuscript."""
    for block in (block for section in sections for block in section.blocks):
        if isinstance(block, Figure):
            _path(folder / "figures", f"{block.name}.svg").write_bytes(block.svg)
            if block.png:
                _path(folder / "figures", f"{block.name}.png").write_bytes(block.png)
        elif isinstance(block, Table):
            _write_csv(block, _path(folder / "tables", f"{block.name}.csv"))
        elif isinstance(block, Attachment):
            _path(folder / block.folder, block.filename).write_text(block.text, encoding="utf-8")


def _path(folder: Path, filename: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return folder / re.sub(r"[^\w.-]", "_", filename)


def _write_csv(table: Table, path: Path) -> None:
    columns = table.columns
    # Excel reads UTF-8 only after a byte order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_spreadsheet_safe, columns))
        for row in table.rows:
            writer.writerow(_spreadsheet_safe(row.get(column)) for column in columns)


def _spreadsheet_safe(value: Any) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return inert(value) if isinstance(value, str) and not _ESTIMATE.fullmatch(value) else value
