"""One build holds every source that these tests read, since a build costs more than its rows."""

import pytest

from sepsismart import Store
from sepsismart.warehouse import build
from standards import exports


@pytest.fixture(scope="session")
def standards_store(built_once, shared_folder, demo_warehouse):
    def make(folder):
        sources = list(exports.sources(demo_warehouse, folder))
        if (shared_folder / "data").is_dir():
            sources.append(("meds", shared_folder / "data" / "mimic-iv-demo-meds"))
        build(sources, folder / "warehouse.duckdb")

    with Store(built_once("standards", make) / "warehouse.duckdb") as store:
        yield store
