"""What a build can keep of the warehouse that it replaces. In any doubt, that is nothing."""

import hashlib
import json
import shutil
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sepsismart.warehouse.project import Project
from sepsismart.warehouse.workspace import Workspace

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Recipe:
    """All that a warehouse's tables follow from."""

    sources: dict[str, str]
    variables: dict[str, str]
    files: dict[str, str]
    tools: list[str]

    @classmethod
    def of(
        cls, sources: dict[str, str], variables: Mapping[str, Any], project: Project, engine: str
    ) -> "Recipe":
        return cls(
            sources,
            {name: json.dumps(value, default=str) for name, value in variables.items()},
            {name: hashlib.sha256(text).hexdigest() for name, text in project.files.items()},
            [engine, *map(version, ("sepsismart", "duckdb", "dbt-core", "dbt-duckdb"))],
        )


@dataclass(frozen=True)
class Plan:
    """`select` is a dbt selector, or None for everything. Rows of `kept_sources` stay in place."""

    summary: str = "Building the marts"
    select: str | None = None
    kept_sources: list[str] = field(default_factory=list)


def remember(space: Workspace, recipe: Recipe) -> None:
    """Call it once the warehouse is published."""
    record = {"format_version": FORMAT_VERSION, "file": _state(space), "recipe": asdict(recipe)}
    _record(space).write_text(json.dumps(record), encoding="utf-8")


def start_draft(space: Workspace, recipe: Recipe, project: Project) -> Plan:
    """Copies the published warehouse to the draft if part of it holds, and says what is left."""
    try:
        record = json.loads(_record(space).read_bytes())
    except (FileNotFoundError, ValueError):
        return Plan()
    # Plain dbt or an analyst may have written to the file since.
    if record["format_version"] != FORMAT_VERSION or record["file"] != _state(space):
        return Plan()
    plan = _plan(Recipe(**record["recipe"]), recipe, project)
    if plan != Plan():
        shutil.copyfile(space.warehouse, space.draft)
        if record["file"] != _state(space):
            space.draft.unlink()
            return Plan()
    return plan


def _plan(old: Recipe, new: Recipe, project: Project) -> Plan:
    # Deleted rows would linger in the file's free blocks, so a source that changes starts afresh.
    if old.tools != new.tools or not old.sources.items() <= new.sources.items():
        return Plan()
    if project.reads_environment:
        return Plan()
    files, variables = _changed(old.files, new.files), _changed(old.variables, new.variables)
    if added := sorted(new.sources.keys() - old.sources.keys()):
        if files or variables or project.own_models:
            return Plan()
        return Plan(f"Adding {', '.join(added)} to the marts", kept_sources=sorted(old.sources))
    seeds = [Path(name).stem for name in files if name.endswith(".csv") and name in new.files]
    readers = project.models_reading(variables)
    if len(seeds) < len(files) or readers is None:
        return Plan()
    # A user's own models may read anything, and a published warehouse has no views.
    roots = [f"{name}+" for name in (*seeds, *readers, *project.own_models)]
    changes = ", ".join(seeds + variables) or "nothing"
    return Plan(
        f"Keeping what is up to date. Changed: {changes}",
        # stay_spans holds the shards, whose size follows the memory limit.
        " ".join([*roots, "stay_spans", "config.materialized:view"]),
    )


def _changed(old: dict[str, str], new: dict[str, str]) -> list[str]:
    return sorted({name for name, _ in old.items() ^ new.items()})


def _record(space: Workspace) -> Path:
    return space.home / "recipe.json"


def _state(space: Workspace) -> list[int] | None:
    if not space.warehouse.exists() or Path(f"{space.warehouse}.wal").exists():
        return None
    status = space.warehouse.stat()
    return [status.st_ino, status.st_size, status.st_mtime_ns]
