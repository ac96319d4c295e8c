"""dbt, in a process of its own: run in ours, it would keep its lock on the database."""

import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from rich.console import Console

from sepsismart.bundle import BUNDLE
from sepsismart.errors import SepsismartError
from sepsismart.progress import progress_bar
from sepsismart.warehouse import spark
from sepsismart.warehouse.project import Project
from sepsismart.warehouse.workspace import DISK_FULL, Workspace

_PARSED = "partial_parse.msgpack"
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
        memory_limit: str,
        target: str = "duckdb",
    ) -> None:
        self._space, self._variables = space, dict(variables)
        encoded = json.dumps(variables, sort_keys=True, default=str)
        command = [
            *(sys.executable, "-P", str(_SCRIPT), "--project-dir", str(project.path)),
            # A user's project has a profile for DuckDB only.
            *("--profiles-dir", str(project.path if target == "duckdb" else BUNDLE)),
            *(() if target == "duckdb" else ("--profile", "sepsismart", "--target", target)),
            *("--target-path", str(space.work / "target"), "--log-path", str(space.work / "logs")),
            *("--log-format", "json", "--log-level", "info", "--log-level-file", "none"),
            *("--no-use-colors", "--no-write-json", "--no-send-anonymous-usage-stats"),
            *("--vars", encoded),
        ]
        environment = clean_environment() | {"SEPSISMART_MEMORY_LIMIT": memory_limit}
        if target == "spark":
            environment |= spark.environment(space, memory_limit)

        # A parse is reused only for the very same files and vars, never patched.
        key = hashlib.sha256(repr((project.path, project.fingerprint, encoded, target)).encode())
        self._kept = space.home / f"{key.hexdigest()[:24]}.msgpack"
        self._parsed = space.work / "target" / _PARSED
        self._parsed.parent.mkdir()
        if self._kept.exists():
            shutil.copyfile(self._kept, self._parsed)
        self._process = subprocess.Popen(
            command,
            cwd=space.work,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.kill()
        with suppress(BrokenPipeError):
            self._process.__exit__(None, None, None)

    def build(self, console: Console, options: Iterable[str] = (), **variables: Any) -> None:
        """Builds and tests the draft. No ref or config may depend on these further `variables`."""
        order = [
            *("--fail-fast", "--full-refresh"),
            # Unit tests check the SQL, which is the same on every run, and not the data.
            *("--exclude-resource-type", "unit_test"),
            *("--vars", json.dumps(variables | self._variables, default=str), *options),
        ]
        # If the parse failed, the process has ended, and its output says why.
        with suppress(BrokenPipeError):
            print(json.dumps(order), file=self._process.stdin, flush=True)
        log = self._space.home / "dbt.log"
        outcome = _follow(self._process.stdout or (), log, console)
        status = self._process.wait()
        if outcome.failed_checks:
            raise SepsismartError(_explain_check(outcome, self._space))
        if status:
            raise SepsismartError(f"{_explain_error(outcome, status)} dbt's log is {log}.")
        if self._parsed.exists():
            for old in self._space.home.glob("*.msgpack"):
                old.unlink()
            self._parsed.rename(self._kept)


def clean_environment() -> dict[str, str]:
    """The user's settings for other dbt projects must not redirect or narrow our runs."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
    return kept | {"PYTHONUTF8": "1"}


def only(select: str) -> list[str]:
    """The options that build a part of the project, with the tests that need no other part."""
    return ["--select", select, "--indirect-selection", "cautious"]


@dataclass
class _Outcome:
    failed_checks: dict[str, int] = field(default_factory=dict)
    queries: dict[str, str] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    last_plain_line: str = ""


def _follow(lines: Iterable[str], log: Path, console: Console) -> _Outcome:
    """Shows dbt's progress and writes its log, from its stream of JSON events."""
    outcome = _Outcome()
    with progress_bar(console) as progress, log.open("w", encoding="utf-8", buffering=1) as out:
        task = progress.add_task("reading the SQL", total=None)
        for line in lines:
            try:
                event = json.loads(line)
                info, data = event["info"], event["data"]
            except (ValueError, KeyError, TypeError):
                outcome.last_plain_line = line.strip() or outcome.last_plain_line
                out.write(line)
                continue
            out.write(f"{info['ts']} {info['msg']}\n")
            node = data.get("node_info", {}).get("node_name")
            match info["name"]:
                case "LogStartLine":
                    done = data["index"] - 1
                    progress.update(task, description=node, completed=done, total=data["total"])
                case "LogTestResult" if data["status"] == "fail":
                    outcome.failed_checks[node] = data["num_failures"]
                case "SQLCompiledPath":
                    outcome.queries[node] = data["path"]
                case "RunResultError" | "MainEncounteredError":
                    outcome.errors.append(data.get("msg") or data.get("exc") or info["msg"])
    return outcome


def _explain_check(outcome: _Outcome, space: Workspace) -> str:
    name, rows = next(iter(outcome.failed_checks.items()))
    message = f"The data breaks a rule that the marts rely on: {name} fails on {rows:,} row(s)."
    if name not in outcome.queries or not space.draft.exists():
        return message
    failed = space.keep_for_inspection()
    shutil.copyfile(space.work / outcome.queries[name], failed / "check.sql")
    return (
        f"{message} To see them, run\n"
        f"  cd {shlex.quote(str(failed))} && sepsismart sql - < check.sql\n"
        "That folder is kept until the next build."
    )


def _explain_error(outcome: _Outcome, status: int) -> str:
    # The first error interrupts the other thread's query, which is then reported too.
    causes = [error for error in outcome.errors if "interrupt" not in error.lower()]
    fault = next(iter(causes + outcome.errors), outcome.last_plain_line)
    if "No space left on device" in fault:
        return DISK_FULL
    if "Out of Memory" in fault:
        return "The build ran out of memory. Raise --memory-limit."
    if status < 0:
        return f"dbt was ended by signal {-status}. If memory ran out, lower --memory-limit."
    lines = [line.strip() for line in fault.splitlines() if line.strip()]
    return f"dbt failed: {' '.join(lines[:3])[:400].rstrip('.')}."
