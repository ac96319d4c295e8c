"""A child process of ours ends with its parent, even when the parent gets no chance to end it."""

import os
import threading
import time
from contextlib import AbstractContextManager


def end_with_parent(parent: int) -> None:
    """Call it first thing in the child, with the process id that the parent gave for itself."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    # On Windows a launcher stands between the two, and a parent's id outlives it.
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def worker_processes(threads: int) -> AbstractContextManager[object]:
    """Within the block, joblib's workers are processes that use `threads` and end with this one."""
    import joblib

    return joblib.parallel_config(
        "loky", inner_max_num_threads=threads, initializer=end_with_parent, initargs=(os.getpid(),)
    )
