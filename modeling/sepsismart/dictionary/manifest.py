"""dbt's manifest. Many a `ref` lies in a macro or a loop, so only dbt can tell the lineage."""

from typing import Any

from sepsismart.store import Store
from sepsismart.warehouse.dbt import Dbt
from sepsismart.warehouse.project import Project
from sepsismart.warehouse.workspace import scratch_workspace


def parse_project(project: Project, store: Store | None) -> dict[str, Any]:
    """Parsed with the vars and adapters that built `store`, if there is one."""
    variables = {}
    if store is not None and "meta.build" in store.tables:
        adapters = sorted(set(store.table("meta.sources")["adapter"]))
        project.check_adapters(adapters)
        variables = store.variables | {"adapters": adapters}
    with scratch_workspace() as space, Dbt(space, project, variables) as dbt:
        return dbt.manifest
