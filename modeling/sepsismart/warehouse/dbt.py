"""dbt, in a process of its own: run in ours, it would keep its lock on the database."""

import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rich.console import Console

from sepsismart.errors import SepsismartError
from sepsismart.progress import progress_bar
from sepsismart.warehouse.project import Project
from sepsismart.warehouse.workspace import DISK_FULL, Workspace

_PARSED = "partial_parse.msgpack"
# dbt keeps millions of objects alive, which the collector would otherwise walk again and again.
_START_DBT = "import gc; gc.set_threshold(200_000, 20, 20); from dbt.cli.main import cli; cli()"


def run_dbt(
    space: Workspace,
    project: Project,
    variables: Mapping[str, Any],
    memory_limit: str,
    select: str | None,
    console: Console,
    options: Iterable[str] = (),
) -> None:
    """Builds and tests `space.draft`. The data's paths are relative, so none meets Jinja."""
    encoded = json.dumps(variables, sort_keys=True, default=str)
    command = [
        *(sys.executable, "-P", "-c", _START_DBT, "build", "--fail-fast"),
        *("--project-dir", str(project.path), "--profiles-dir", str(project.path)),
        *("--target-path", str(space.work / "target"), "--log-path", str(space.work / "logs")),
        *("--log-format", "json", "--log-level", "info", "--log-level-file", "none"),
        *("--no-use-colors", "--no-write-json", "--no-send-anonymous-usage-stats"),
        # Unit tests check the SQL, which is the same on every run, and not the data.
        *("--exclude-resource-type", "unit_test", "--vars", encoded),
        *(("--select", select, "--indirect-selection", "cautious") if select else ()),
        *options,
    ]
    # The user's settings for other dbt projects must not redirect or narrow this build.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
    environment |= {"SEPSISMART_MEMORY_LIMIT": memory_limit, "PYTHONUTF8": "1"}

    # A parse is reused only for the very same files and vars, never patched.
    key = hashlib.sha256(repr((project.path, project.fingerprint, encoded)).encode()).hexdigest()
    kept, parsed = space.home / f"{key[:24]}.msgpack", space.work / "target" / _PARSED
    parsed.parent.mkdir()
    if kept.exists():
        shutil.copyfile(kept, parsed)

    log = space.home / "dbt.log"
    with subprocess.Popen(
        command,
        cwd=space.work,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            outcome = _follow(process.stdout or (), log, console)
        except BaseException:
            process.kill()
            raise
    if outcome.failed_checks:
        raise SepsismartError(_explain_check(outcome, space))
    if process.returncode:
        raise SepsismartError(f"{_explain_error(outcome, process.returncode)} dbt's log is {log}.")
    if parsed.exists():
        for old in space.home.glob("*.msgpack"):
            old.unlink()
        parsed.rename(kept)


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
    if name not in outcome.queries:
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
