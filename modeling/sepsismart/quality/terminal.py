"""Page blocks as plain text."""

from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table as Grid

from sepsismart.report.page import Table, cell


def show(blocks: Iterable[str | Table]) -> None:
    # Users' names stay text, and a pipe gets lines that are not cut short.
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200
    for block in blocks:
        if isinstance(block, str):
            console.print(_printable(block))
        elif block.rows:
            grid = Grid(box=box.SIMPLE_HEAD, show_edge=False)
            for column in block.columns:
                grid.add_column(column, justify="left" if block.is_prose(column) else "right")
                grid.columns[-1].overflow = "fold"
            for row in block.rows:
                grid.add_row(*(_printable(cell(value)) for value in row.values()))
            console.print(f"\n{block.caption}", style="bold")
            console.print(grid)


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
