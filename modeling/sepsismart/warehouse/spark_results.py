"""Spark writes the tables, and DuckDB adds the views over their files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from rich.console import Console

from sepsismart import parquet_tables
from sepsismart.errors import SepsismartError
from sepsismart.warehouse import spark
from sepsismart.warehouse.dbt import Dbt, only
from sepsismart.warehouse.graph import reach
from sepsismart.warehouse.workspace import Workspace

_UNSTORED = ("view", "ephemeral")
_Node = dict[str, Any]


def prepare(space: Workspace, manifest: Any) -> list[str]:
    """dbt's options on Spark, which needs only the views that a table or a test reads."""
    spark.suit_to_extracts(space)

    def may_read_views(node: _Node) -> bool:
        return _kind(node) not in _UNSTORED and not node["config"]["meta"].get("reads_no_view")

    return _without_idle_views(manifest, may_read_views)


def listed_extracts(space: Workspace, adapters: list[str]) -> dict[str, Any]:
    """The var that has Spark keep each extract's list of files, and its schema."""
    tables = {
        adapter: sorted(table.name for table in (space.extracts / adapter).glob("*/"))
        for adapter in [*adapters, "meta"]
    }
    return {"listed_extracts": tables}


def publish_in_draft(
    space: Workspace, on_spark: Any, dbt: Dbt, select: str | None, console: Console
) -> None:
    """`on_spark` is the manifest of the finished run, and `dbt` has the project for DuckDB."""
    tables, empty_seeds = {}, []
    for key, node in dbt.manifest["nodes"].items():
        if not node["relation_name"] or _kind(node) in _UNSTORED or key not in on_spark["nodes"]:
            continue
        folder = _folder_of(space, on_spark["nodes"][key])
        if any(folder.glob("*.parquet")):
            tables[node["schema"], node["alias"]] = folder
        elif folder.exists() and _kind(node) == "seed":
            empty_seeds.append(_selector(node))
        elif folder.exists() or (not select and node["resource_type"] == "model"):
            raise SepsismartError(
                f"Spark left no Parquet files for {node['name']} in {folder}. Every executor must "
                "share that folder, and a model cannot set `partition_by` or `location_root`."
            )
    with space.open_draft("1GB") as draft:
        parquet_tables.adopt(space.warehouse, draft, tables)
    views = "config.materialized:view"
    chosen = [f"{part},{views}" for part in select.split()] if select else [views]
    # The adapters' views read the extracts, so they are not published.
    idle = _without_idle_views(
        dbt.manifest, lambda node: _kind(node) == "view" and node["schema"] != "adapters"
    )
    options = [*only(" ".join([*chosen, *empty_seeds])), *idle, "--exclude-resource-type", "test"]
    dbt.build(console, options)


def _without_idle_views(manifest: Any, is_wanted: Callable[[_Node], bool]) -> list[str]:
    nodes = manifest["nodes"]
    unstored = {key for key, node in nodes.items() if _kind(node) in _UNSTORED}
    wanted = [key for key, node in nodes.items() if is_wanted(node)]
    needed = reach(wanted, manifest["parent_map"], unstored.__contains__)
    idle = [node for key, node in nodes.items() if key not in needed and _kind(node) == "view"]
    return ["--exclude", " ".join(map(_selector, idle))] if idle else []


def _kind(node: _Node) -> str:
    return str(node["config"]["materialized"])


def _selector(node: _Node) -> str:
    # In a selector, a space would begin another.
    return f"package:{node['package_name']},fqn:{'.'.join(node['fqn']).replace(' ', '?')}"


def _folder_of(space: Workspace, node: _Node) -> Path:
    schema = "" if node["schema"] == "default" else f"{node['schema'].lower()}.db"
    return space.work / "spark-warehouse" / schema / str(node["alias"]).lower()
