"""The feature models as plain SQL, for a caller that cannot wait for dbt each time it runs them."""

import json
import shutil
from collections.abc import Mapping, Sequence
from graphlib import TopologicalSorter
from itertools import chain
from pathlib import Path
from typing import Any

from rich.console import Console

from sepsismart.ingest import extract
from sepsismart.ingest.manifest import EVENTS
from sepsismart.warehouse.dbt import Dbt, only
from sepsismart.warehouse.project import Project, digest
from sepsismart.warehouse.reuse import tool_versions
from sepsismart.warehouse.workspace import workspace

FORMAT_VERSION = 2
# What a query of features reads, beside the definitions.
_INPUTS = ("feature_timelines", "encounter_facts")


def compile_features(
    cache: Path,
    project: Project,
    variables: Mapping[str, Any],
    console: Console,
    more_marts: Sequence[str] = (),
) -> Path:
    """A folder with the empty extracts, dbt's tables and the steps. It holds no patient data."""
    models = [*_INPUTS, *more_marts]
    steps = {"steps": models, "observation_steps": ["core_observations"]}
    return compile_models(cache, project, variables, console, EVENTS, steps, ["feature_catalog"])


def compile_models(
    cache: Path,
    project: Project,
    variables: Mapping[str, Any],
    console: Console,
    adapter: str,
    steps: Mapping[str, list[str]],
    constants: Sequence[str] = (),
) -> Path:
    """Each of `steps` names a file, and the models that its steps make. `constants` need none."""
    made_from = [FORMAT_VERSION, project.fingerprint, variables, tool_versions(), steps]
    compiled = cache / digest(made_from)[:16]
    if compiled.is_dir():
        return compiled
    what = "feature models" if adapter == EVENTS else f"{adapter} adapter"
    console.out(f"Compiling the {what}", highlight=False)
    project.check_variables(variables)
    shutil.rmtree(cache, ignore_errors=True)
    with workspace(cache / "warehouse.duckdb") as space:
        given = {"extracts": space.extracts.name, "adapters": [adapter]}
        select = " ".join(f"+{model}" for model in chain(*steps.values(), constants))
        with Dbt(space, project, {**variables, **given}) as dbt:
            extract({}, space.extracts)
            dbt.build(console, [*only(select), "--write-json", "--exclude-resource-type", "test"])
        nodes = json.loads(space.manifest.read_bytes())["nodes"]
        draft = space.work / "compiled"
        draft.mkdir()
        for name, wanted in steps.items():
            (draft / f"{name}.json").write_text(json.dumps(_steps(nodes, wanted)), encoding="utf-8")
        for path in [space.extracts, *space.work.glob(f"{space.draft.name}*")]:
            path.rename(draft / path.name)
        return draft.rename(compiled)


def _steps(nodes: dict[str, Any], models: list[str]) -> list[tuple[str, str]]:
    """Each table that features need and that depends on the extracts, with its query."""
    parents: dict[str, list[str]] = {}
    waiting = [f"model.sepsismart.{model}" for model in models]
    while waiting:
        if (name := waiting.pop()) not in parents:
            parents[name] = sorted(nodes.keys() & nodes[name]["depends_on"].get("nodes", []))
            waiting += parents[name]
    steps = []
    live: set[str] = set()
    for name in TopologicalSorter(parents).static_order():
        query = nodes[name].get("compiled_code") or ""
        if "read_parquet(" in query or live.intersection(parents[name]):
            live.add(name)
            if nodes[name]["config"]["materialized"] not in ("view", "ephemeral"):
                steps.append((nodes[name]["relation_name"], query))
    return steps
