"""dbt, in a process of its own: run in ours, it would keep its lock on the database."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any, Self

from rich.console import Console

from sepsismart import engine
from sepsismart.bundle import BUNDLE
from sepsismart.errors import SepsismartError
from sepsismart.progress import progress_bar
from sepsismart.warehouse import parses, spark
from sepsismart.warehouse.project import Project, digest
from sepsismart.warehouse.workspace import DISK_FULL, Workspace

_SCRIPT = Path(__file__).with_name("dbt_process.py")


class Dbt:
    """Starts to parse the project at once, so that `build` need not wait for that.

    The data's paths are relative to the work folder, so none meets Jinja.
    """

    def __init__(
        self,
        space: Workspace,
        project: Project,
        variables: Mapping[str, Any],
        memory_limit: str = "1GB",
        target: str = "duckdb",
    ) -> None:
        self._space, self._variables = space, dict(variables)
        self._log = space.home / "dbt.log"
        self._errors: list[str] = []
        self._last_plain_line = ""
        project.install_package()
        profile = ["--profiles-dir", str(project.path)]
        # A user's own profile is for DuckDB only.
        if target != "duckdb" or not (project.path / "profiles.yml").exists():
            profile = ["--profiles-dir", str(BUNDLE), "--profile", "sepsismart", "--target", target]
        command = [
            *(sys.executable, "-P", str(_SCRIPT), str(os.getpid())),
            str(parses.templates_folder(space.target)),
            *("--project-dir", str(project.path), *profile),
            *("--target-path", str(space.target), "--log-path", str(space.work / "logs")),
            *("--log-format", "json", "--log-level", "info", "--log-level-file", "none"),
            *("--no-use-colors", "--no-send-anonymous-usage-stats"),
            *("--vars", json.dumps(variables, sort_keys=True, default=str)),
        ]
        # The user's settings for other dbt projects must not redirect or narrow our runs.
        environment = {k: v for k, v in os.environ.items() if not k.startswith("DBT_")}
        environment |= {"PYTHONUTF8": "1", "SEPSISMART_MEMORY_LIMIT": memory_limit}
        if target == "spark":
            environment |= spark.environment(space, memory_limit)

        # A parse is reused only for the very same files and vars, never patched.
        self._key = digest([project.path, project.fingerprint, variables, target, memory_limit])
        space.target.mkdir(exist_ok=True)
        parses.restore(self._key, space.target)
        self._log.touch(0o600)
        self._log.write_text("")
        self._process = subprocess.Popen(
            command,
            cwd=space.work,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            umask=0o077 if os.name == "posix" else -1,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.kill()
        with suppress(BrokenPipeError):
            self._process.__exit__(None, None, None)

    @property
    def has_ended(self) -> bool:
        """A process builds only once."""
        return self._process.poll() is not None

    @cached_property
    def manifest(self) -> dict[str, Any]:
        """dbt's manifest, once the project is parsed."""
        lines = iter(self._process.stdout or ())
        list(self._events(takewhile(lambda line: line != "parsed\n", lines)))
        if self._errors or not self._space.manifest.exists():
            raise self._failure()
        # No build may follow, as when the dictionary is written.
        parses.keep(self._key, self._space.target)
        return json.loads(self._space.manifest.read_bytes())

    def build(
        self,
        console: Console,
        options: Iterable[str] = (),
        *,
        is_trial: bool = False,
        **variables: Any,
    ) -> None:
        """Builds and tests the draft. No ref or config may depend on these further `variables`.

        A draft that fails a test is moved to where the user can query it, unless it `is_trial`.
        """
        order = [
            *("--fail-fast", "--full-refresh", "--no-write-json"),
            # Unit tests check the SQL, which is the same on every run, and not the data.
            *("--exclude-resource-type", "unit_test"),
            *("--vars", json.dumps(variables | self._variables, default=str), *options),
        ]
        # If the parse failed, the process has ended, and its output says why.
        with suppress(BrokenPipeError):
            print(json.dumps(order), file=self._process.stdin, flush=True)
        failed_checks, queries = {}, {}
        with progress_bar(console) as progress:
            task = progress.add_task("reading the SQL", total=None)
            for name, data in self._events(self._process.stdout or ()):
                node = data.get("node_info", {}).get("node_name")
                if name == "LogStartLine":
                    done = data["index"] - 1
                    progress.update(task, description=node, completed=done, total=data["total"])
                elif name == "LogTestResult" and data["status"] == "fail":
                    failed_checks[node] = data["num_failures"]
                elif name == "SQLCompiledPath":
                    queries[node] = data["path"]
        status = self._process.wait()
        for check, rows in failed_checks.items():
            raise self._failed_check(check, rows, None if is_trial else queries.get(check))
        if status:
            raise self._failure()
        parses.keep(self._key, self._space.target)

    def _events(self, lines: Iterable[str]) -> Iterator[tuple[str, dict[str, Any]]]:
        """dbt's JSON events, each of which also goes into the log."""
        with self._log.open("a", encoding="utf-8", buffering=1) as log:
            for line in lines:
                try:
                    event = json.loads(line)
                    info, data = event["info"], event["data"]
                except (ValueError, KeyError, TypeError):
                    self._last_plain_line = line.strip() or self._last_plain_line
                    log.write(line)
                    continue
                log.write(f"{info['ts']} {info['msg']}\n")
                if info["name"] in ("RunResultError", "MainEncounteredError"):
                    self._errors.append(data.get("msg") or data.get("exc") or info["msg"])
                yield info["name"], data

    def _failed_check(self, name: str, rows: int, query: str | None) -> SepsismartError:
        message = f"The data breaks a rule that the marts rely on: {name} fails on {rows:,} row(s)."
        if query and self._space.draft.exists():
            failed = self._space.keep_for_inspection()
            shutil.copyfile(self._space.work / query, failed / "check.sql")
            message += (
                " To see them, run\n"
                f"  cd {shlex.quote(str(failed))} && sepsismart sql - < check.sql\n"
                "That folder is kept until the next build."
            )
        return SepsismartError(message)

    def _failure(self) -> SepsismartError:
        # The first error interrupts the other thread's query, which is then reported too.
        causes = [error for error in self._errors if "interrupt" not in error.lower()]
        fault = next(iter(causes + self._errors), self._last_plain_line)
        if "No space left on device" in fault:
            message = DISK_FULL
        elif "Out of Memory" in fault:
            message = "The build ran out of memory. Raise --memory-limit."
        elif (status := self._process.wait()) < 0:
            message = f"dbt was ended by signal {-status}. If memory ran out, lower --memory-limit."
        else:
            message = f"dbt failed: {engine.cause(fault, lines=3)}"
        log = f" dbt's log is {self._log}." if self._space.home != self._space.work else ""
        return SepsismartError(message + log)


def only(select: str) -> list[str]:
    """The options that build a part of the project, with the tests that need no other part."""
    return ["--select", select, "--indirect-selection", "cautious"]
