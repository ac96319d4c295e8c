"""Our processes: a child ends with its parent, and a long job gives back what it has freed."""

import ctypes
import os
import platform
import threading
import time
from contextlib import AbstractContextManager


def end_with_parent(parent: int) -> None:
    """Call it first thing in the child, with the process id that the parent gave for itself.

    It works even when the parent gets no chance to end the child.
    """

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


def release_freed_memory() -> None:
    """glibc keeps what threads have freed, so a process would grow with each step of a job."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
