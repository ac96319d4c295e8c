"""The runs of dbt that make a draft: of everything, of a part, of what changed, or on Spark."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from rich.console import Console

from sepsismart.engine import memory_bytes
from sepsismart.ingest.extraction import Extraction
from sepsismart.warehouse import reuse, spark_results
from sepsismart.warehouse.dbt import Dbt, only
from sepsismart.warehouse.increments import ColdBuildNeeded, Increment
from sepsismart.warehouse.project import Project
from sepsismart.warehouse.workspace import Workspace


def part_plan(select: str | None) -> reuse.Plan:
    """Builds what a selector names, or with none everything."""
    return reuse.Plan(options=only(f"{select} warehouse meta_sources") if select else [])


@dataclass(frozen=True)
class Runs:
    space: Workspace
    project: Project
    variables: Mapping[str, Any]
    memory_limit: str
    console: Console

    def start(self, space: Workspace) -> Dbt:
        return Dbt(space, self.project, self.variables, self.memory_limit)

    def start_on_spark(self, target: str = "spark") -> Dbt:
        """For Spark's tables, or with the target `duckdb` for the views over them."""
        variables = {**self.variables, "views_in_duckdb": True}
        return Dbt(self.space, self.project, variables, self.memory_limit, target)

    def build(self, dbt: Dbt, plan: reuse.Plan, **variables: Any) -> None:
        self.console.out(plan.summary, highlight=False)
        variables |= self._shards
        dbt.build(self.console, plan.options, kept_sources=plan.kept_sources, **variables)

    def build_what_changed(self, dbt: Dbt, extraction: Extraction, recipe: reuse.Recipe) -> None:
        space, project = self.space, self.project
        if not (change := reuse.changed_rows(space, recipe, extraction, project)):
            self.build(dbt, reuse.start_draft(space, recipe, project, dbt.manifest))
            return
        increment = Increment(space, self.start, self.memory_limit, self._shards, self.console)
        try:
            increment.build(change, dbt)
            return
        except ColdBuildNeeded as reason:
            plan = reuse.Plan(f"Building all the marts, since {reason}")
        with self.start(space) if dbt.has_ended else nullcontext(dbt) as cold:
            self.build(cold, plan)

    def build_on_spark(self, dbt: Dbt, extraction: Extraction, select: str | None) -> Any:
        """Returns the manifest of the project as DuckDB sees it."""
        space, plan = self.space, part_plan(select)
        plan.options.extend(spark_results.prepare(space, dbt.manifest))
        self.build(dbt, plan, **spark_results.listed_extracts(space, extraction.adapters))
        (space.home / "dbt.log").replace(space.home / "dbt-spark.log")
        with self.start_on_spark("duckdb") as on_duckdb:
            spark_results.publish_in_draft(space, dbt.manifest, on_duckdb, select, self.console)
        return on_duckdb.manifest

    @property
    def _shards(self) -> dict[str, Any]:
        """An hour's features take some 12 kB while they are built. Larger shards are no faster."""
        return {"shard_hours": min(memory_bytes(self.memory_limit) // 12_000, 240_000)}
