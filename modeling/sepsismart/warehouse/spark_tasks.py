"""Python calls on Spark's executors. The driver is a process of its own, so that it can end."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from sepsismart.errors import SepsismartError
from sepsismart.warehouse import spark
from sepsismart.warehouse.workspace import Workspace


class Executors:
    """Spark starts with the first calls, and ends with the `with` block."""

    def __init__(self, space: Workspace) -> None:
        self._space, self._log, self._open = space, space.home / "spark.log", ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with suppress(BrokenPipeError):
            self._open.close()

    def __call__(self, calls: Sequence[Callable[[], Any]]) -> list[Any]:
        driver: Any = self._driver
        try:
            pickle.dump([pickle.dumps(call) for call in calls], driver.stdin)
            driver.stdin.flush()
            return [pickle.loads(result) for result in pickle.load(driver.stdout)]
        except (EOFError, BrokenPipeError):
            raise SepsismartError(
                "Spark could not convert the files. Each executor needs this release of "
                f"sepsismart, in the Python that PYSPARK_PYTHON names. Spark's log is {self._log}."
            ) from None

    @cached_property
    def _driver(self) -> subprocess.Popen[bytes]:
        self._log.touch(0o600)
        script = Path(__file__).with_name("spark_process.py")
        driver = subprocess.Popen(
            [sys.executable, "-P", script, str(os.getpid())],
            cwd=self._space.work,
            env=os.environ | spark.environment(self._space, "1GB"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._open.enter_context(self._log.open("wb")),
            umask=0o077 if os.name == "posix" else -1,
        )
        self._open.enter_context(driver)
        # Java ends with its Python, and takes the executors with it.
        self._open.callback(driver.kill)
        return driver
