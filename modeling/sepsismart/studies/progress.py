"""Work that can be resumed, and its progress: a bar in a terminal, or a line for each tenth."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import joblib
from rich.console import Console

from sepsismart.processes import worker_processes
from sepsismart.progress import progress_bar

# A function of the number of threads that it may use, and the files that it leaves.
Task = tuple[Callable[[int], None], list[Path]]


def finish(title: str, tasks: list[Task], jobs: int | None, side_by_side: bool, show: bool) -> None:
    """Run the tasks whose files are not all there yet."""
    paths = [path for _, leaves in tasks for path in leaves]
    left = [task for task, leaves in tasks if not all(path.exists() for path in leaves)]
    cores = jobs or joblib.cpu_count()
    workers = max(1, min(cores, len(left))) if side_by_side else 1
    threads = max(1, cores // workers)
    with (
        following(title, lambda: sum(path.exists() for path in paths), len(paths), show),
        worker_processes(threads),
        warnings.catch_warnings(),
    ):
        # loky replaces a worker that has grown, between two tasks. Nothing is lost.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        joblib.Parallel(workers, batch_size=1)(joblib.delayed(task)(threads) for task in left)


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
