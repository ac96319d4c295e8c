"""Progress on stderr: a bar in a terminal, and a line for each tenth in a log."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console

from sepsismart.progress import progress_bar


@contextmanager
def following(title: str, count: Callable[[], int], total: int, show: bool) -> Iterator[None]:
    """Ask `count` twice a second while the block runs. Workers need only leave their files."""
    console = Console(stderr=True, quiet=not show, markup=False, highlight=False)
    if done := count():
        console.print(f"Resuming: {done} of {total} steps are done.")
    bar = progress_bar(console)
    task, stopped = bar.add_task(title, total=total, completed=done), threading.Event()

    def follow() -> None:
        tenths = -1
        while not stopped.wait(0.5):
            bar.update(task, completed=(done := count()))
            if not console.is_terminal and 10 * done // total > tenths:
                tenths = 10 * done // total
                console.print(f"{title}: {done} of {total} steps")

    thread = threading.Thread(target=follow, daemon=True)
    with bar:
        thread.start()
        try:
            yield
        finally:
            stopped.set()
            thread.join()
