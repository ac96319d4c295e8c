"""The progress bar of a long step."""

from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

_Rows = TypeVar("_Rows", bound=Sized)


def progress_bar(console: Console) -> Progress:
    """It shows only on a terminal, and vanishes when the step ends."""
    return Progress(
        TextColumn("{task.description:<34.34}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )


def counted(parts: Iterable[_Rows], total: int | None = None) -> Iterator[_Rows]:
    """The same parts, with a bar of their rows. At a hospital's size they take minutes."""
    with progress_bar(Console(stderr=True)) as progress:
        task, rows = progress.add_task("computing features", total=total), 0
        for part in parts:
            rows += len(part)
            progress.update(task, completed=rows, description=f"computed {rows:,} rows")
            yield part
