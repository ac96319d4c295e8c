"""What a build can keep of the warehouse that it replaces. In any doubt, that is nothing.

dbt's `state:modified` finds the models and seeds that changed. It does not compare vars, data,
materializations or the project's settings, so a `Recipe` holds those.
"""

import json
import shutil
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sepsismart.ingest.extraction import Extraction, Part
from sepsismart.warehouse.increments import Change
from sepsismart.warehouse.project import Project, digest, fingerprint_of
from sepsismart.warehouse.workspace import Workspace

FORMAT_VERSION = 3


@dataclass(frozen=True)
class Recipe:
    """All that a warehouse's tables follow from. If `basis` changes, no table is kept."""

    sources: dict[str, str]
    # All but the sources' rows: their manifests, and which tables and feeds they have.
    layout: str
    variables: dict[str, str]
    sql: str
    basis: str

    @classmethod
    def of(
        cls, extraction: Extraction, variables: Mapping[str, Any], project: Project, engine: str
    ) -> "Recipe":
        basis = [engine, tool_versions(), fingerprint_of(project.files_of("macro"))]
        values = {name: digest(value) for name, value in variables.items()}
        tables = [(source, table) for source, table, _, rows, _ in extraction.tables if rows]
        feeds, manifests = extraction.feeds, extraction.manifests
        layout = digest([manifests, sorted(extraction.sources), sorted(feeds), sorted(tables)])
        return cls(extraction.contents, layout, values, project.fingerprint, digest(basis))


@dataclass(frozen=True)
class Plan:
    """`options` tell dbt what to build. The rows of `kept_sources` stay in place."""

    summary: str = "Building the marts"
    options: list[str] = field(default_factory=list)
    kept_sources: list[str] = field(default_factory=list)


def tool_versions() -> list[str]:
    return [version(name) for name in ("sepsismart", "duckdb", "dbt-core", "dbt-duckdb")]


def remember(space: Workspace, recipe: Recipe, parts: list[Part]) -> None:
    """Call it once the warehouse is published."""
    record = {
        "format_version": FORMAT_VERSION,
        "file": _state(space),
        "extracts": _state_of_extracts(space),
        "parts": parts,
        "recipe": asdict(recipe),
    }
    space.manifest.replace(space.home / "manifest.json")
    (space.home / "recipe.json").write_text(json.dumps(record), encoding="utf-8")


def changed_rows(
    space: Workspace, recipe: Recipe, extraction: Extraction, project: Project
) -> Change | None:
    """What an increment starts from, if nothing has changed but rows that name their patients."""
    record = _record(space, project)
    # `sepsismart extract` may have replaced the extracts that the warehouse was built from.
    if not record or record["extracts"] != _state_of_extracts(space):
        return None
    old = Recipe(**record["recipe"])
    changed = [name for name, rows in recipe.sources.items() if old.sources.get(name) != rows]
    if not changed or changed - extraction.with_ids.keys():
        return None
    if replace(old, sources=recipe.sources) != recipe:
        return None
    before = [Part(*part) for part in record["parts"]]
    return Change(
        [extraction.with_ids[source] for source in changed],
        {space.current / part.file: part for part in before},
        {space.extracts / part.file: part for part in extraction.parts},
    )


def _record(space: Workspace, project: Project) -> Any:
    """What the published warehouse was built from, if that is known for sure."""
    try:
        record = json.loads((space.home / "recipe.json").read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    # Plain dbt or an analyst may have written to the file since.
    is_current = record["format_version"] == FORMAT_VERSION and record["file"] == _state(space)
    return record if is_current and not project.reads_environment else None


def start_draft(space: Workspace, recipe: Recipe, project: Project, manifest: Any) -> Plan:
    """Copies the published warehouse to the draft if part of it holds, and says what is left."""
    if not (record := _record(space, project)):
        return Plan()
    try:
        before = json.loads((space.home / "manifest.json").read_bytes())
    except (FileNotFoundError, ValueError):
        return Plan()
    # dbt would leave the table of a model that is gone, and the space of one that is now a view.
    if _tables(before) - _tables(manifest):
        return Plan()
    plan = _plan(Recipe(**record["recipe"]), recipe, project, manifest, space.home)
    if plan != Plan():
        shutil.copyfile(space.warehouse, space.draft)
        if record["file"] != _state(space):
            space.draft.unlink()
            return Plan()
    return plan


def _plan(old: Recipe, new: Recipe, project: Project, manifest: Any, state: Path) -> Plan:
    if old.basis != new.basis or not old.sources.items() <= new.sources.items():
        return Plan()
    nodes = [n for n in manifest["nodes"].values() if n["resource_type"] in ("model", "seed")]
    own = [n for n in nodes if n["package_name"] != "sepsismart" and n["resource_type"] == "model"]
    variables = sorted({name for name, _ in old.variables.items() ^ new.variables.items()})
    if added := sorted(new.sources.keys() - old.sources.keys()):
        if old.sql != new.sql or variables or own:
            return Plan()
        return Plan(f"Adding {', '.join(added)} to the marts", kept_sources=sorted(old.sources))
    settings = [text for name, text in project.files.items() if name.endswith((".yml", ".yaml"))]
    if any(b"var(" in text and name.encode() in text for text in settings for name in variables):
        return Plan()
    # A user's own models may read anything, and dbt does not compare a seed of over 1 MB.
    unchecked = [node for node in nodes if node["checksum"]["name"] == "path"]
    stale = [*own, *unchecked, *_readers(variables, nodes, manifest["macros"])]
    # Publishing drops most views, and the shards in stay_spans follow the memory limit.
    select = [*(f"{node['name']}+" for node in stale), "stay_spans", "config.materialized:view"]
    options, changes = ["--select", " ".join(select)], variables
    if old.sql != new.sql:
        options += ["--select", "state:modified+", "--state", str(state)]
        changes = ["the SQL or a seed", *variables]
    return Plan(f"Keeping what is up to date. Changed: {', '.join(changes) or 'nothing'}", options)


def _readers(variables: list[str], nodes: list[Any], macros: dict[str, Any]) -> list[Any]:
    """The nodes that name one of the vars, or a macro that leads to one."""
    # In quotes, since `features` and `materialize` are common words too.
    quoted = [f"{quote}{name}{quote}" for name in variables for quote in "'\""]
    found = {key for key, m in macros.items() if any(v in m["macro_sql"] for v in quoted)}
    while more := {k for k, m in macros.items() if found & set(m["depends_on"]["macros"])} - found:
        found |= more
    names = [*quoted, *(f"{macros[key]['name']}(" for key in found)]
    return [node for node in nodes if any(name in node["raw_code"] for name in names)]


def _tables(manifest: Any) -> set[tuple[str, bool]]:
    """Each relation with False, and again with True if it holds rows."""
    return {
        (node["relation_name"], holds_rows)
        for node in manifest["nodes"].values()
        for holds_rows in (False, node["config"]["materialized"] != "view")
        if node["relation_name"]
    }


def _state_of_extracts(space: Workspace) -> str:
    files = sorted(space.current.glob("*/*/*.parquet"))
    return digest([(file, file.stat().st_size, file.stat().st_mtime_ns) for file in files])


def _state(space: Workspace) -> list[int] | None:
    if not space.warehouse.exists() or Path(f"{space.warehouse}.wal").exists():
        return None
    status = space.warehouse.stat()
    return [status.st_ino, status.st_size, status.st_mtime_ns]
