"""The data dictionary: what dbt knows of each model, joined to the warehouse's own columns."""

from sepsismart.dictionary.page import dictionary_page
from sepsismart.dictionary.tables import describe_tables
from sepsismart.store import Store
from sepsismart.warehouse.dbt import Dbt
from sepsismart.warehouse.project import Project
from sepsismart.warehouse.workspace import scratch_workspace

__all__ = ["describe_project", "describe_tables", "dictionary_page"]


def describe_project(project: Project, store: Store | None) -> str:
    """The page. Many a `ref` lies in a macro or a loop, so only dbt can tell the lineage."""
    variables = store.dbt_variables if store else {}
    project.check_adapters(variables.get("adapters", ()))
    with scratch_workspace() as space, Dbt(space, project, variables) as dbt:
        return dictionary_page(describe_tables(dbt.manifest, store), store)
