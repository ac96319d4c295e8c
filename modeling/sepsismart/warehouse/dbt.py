"""dbt, in a process of its own: run in ours, it would keep its lock on the database."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from sepsismart.errors import SepsismartError
from sepsismart.warehouse.project import Project
from sepsismart.warehouse.workspace import Workspace

_PARSED = "partial_parse.msgpack"


def run_dbt(
    space: Workspace,
    project: Project,
    variables: Mapping[str, Any],
    memory_limit: str,
    select: str | None,
    console: Console,
) -> None:
    """Builds and tests `space.draft`. The data's paths are relative, so none meets Jinja."""
    encoded = json.dumps(variables, sort_keys=True, default=str)
    command = [
        *(sys.executable, "-P", "-m", "dbt.cli.main", "build", "--fail-fast"),
        *("--project-dir", str(project.path), "--profiles-dir", str(project.path)),
        *("--target-path", str(space.work / "target"), "--log-path", str(space.work / "logs")),
        *("--log-format", "json", "--log-level", "info", "--log-level-file", "none"),
        *("--no-use-colors", "--no-write-json", "--no-send-anonymous-usage-stats"),
        # Unit tests check the SQL, which is the same on every run, and not the data.
        *("--exclude-resource-type", "unit_test", "--vars", encoded),
        *(("--select", select) if select else ()),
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
            fault = _follow(process, log, console)
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        raise SepsismartError(f"{_advise(fault, process.returncode)} dbt's log is {log}.")
    if parsed.exists():
        for old in space.home.glob("*.msgpack"):
            old.unlink()
        parsed.rename(kept)


def _follow(process: subprocess.Popen[str], log: Path, console: Console) -> str:
    """Shows dbt's progress, writes its log, and returns the first fault that it reports."""
    failures, errors, last_line = [], [], ""
    columns = TextColumn("{task.description:<34.34}", markup=False), BarColumn()
    progress = Progress(
        *columns,
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    task = progress.add_task("reading the SQL", total=None)
    with progress, log.open("w", encoding="utf-8", buffering=1) as out:
        for line in process.stdout or ():
            try:
                event = json.loads(line)
                info, data = event["info"], event["data"]
            except (ValueError, KeyError, TypeError):
                last_line = line.strip() or last_line
                out.write(line)
                continue
            out.write(f"{info['ts']} {info['msg']}\n")
            node = data.get("node_info", {}).get("node_name")
            if info["name"] == "LogStartLine":
                progress.update(
                    task, description=node, completed=data["index"], total=data["total"]
                )
            elif info["name"] == "LogTestResult" and data["status"] == "fail":
                failures.append(f"The check {node} failed on {data['num_failures']:,} row(s).")
            elif info["name"] in ("RunResultError", "MainEncounteredError"):
                errors.append(data.get("msg") or data.get("exc") or info["msg"])
    causes = [error for error in errors if "interrupt" not in error.lower()]
    return next(iter(failures + causes + errors), last_line)


def _advise(fault: str, status: int) -> str:
    if "No space left on device" in fault:
        return "The disk is full. Free some space, or put --warehouse on another disk."
    if "Out of Memory" in fault:
        return "The build ran out of memory. Raise --memory-limit."
    if status < 0:
        return f"dbt was ended by signal {-status}. If memory ran out, lower --memory-limit."
    if fault.startswith("The check"):
        return f"{fault} The data breaks a rule that the marts rely on."
    lines = [line.strip() for line in fault.splitlines() if line.strip()]
    return f"dbt failed: {' '.join(lines[:3])[:400].rstrip('.')}."
