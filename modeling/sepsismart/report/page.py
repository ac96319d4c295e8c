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

from sepsismart.report.figures import Figure
from sepsismart.writing import inert

_ESTIMATE = re.compile(r"[-+]\d[\d.,%()\s±-]*(to [-+\d.%)]+)?")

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


@dataclass
class Attachment:
    """A file that is written beside the page, and that the page offers for download."""

    filename: str
    caption: str
    text: str
    folder: str = ""


Block = str | Note | Highlights | Table | Figure | Attachment


@dataclass
class Section:
    title: str
    blocks: list[Block] = field(default_factory=list)


def cell(value: Any) -> str:
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return "\N{EN DASH}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return str(value)


def render_page(title: str, subtitle: str, sections: Sequence[Section]) -> str:
    """One HTML document that loads nothing and runs no script."""
    return TEMPLATES.get_template("page.html").render(
        title=title,
        subtitle=subtitle,
        sections=[section for section in sections if section.blocks],
        kind=lambda block: type(block).__name__,
        cell=cell,
        base64=lambda data: base64.b64encode(data).decode(),
    )


def write_files(sections: Sequence[Section], folder: Path) -> None:
    """Write figures/*.svg and *.png, tables/*.csv and the attachments, for a manuscript."""
    for block in (block for section in sections for block in section.blocks):
        if isinstance(block, Figure):
            _path(folder / "figures", f"{block.name}.svg").write_bytes(block.svg)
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
