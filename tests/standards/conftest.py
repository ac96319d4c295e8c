"""One build holds every source that these tests read, since a build costs more than its rows."""

import pytest

from sepsismart import Store
from sepsismart.warehouse import build
from standards import exports, formats


@pytest.fixture(scope="session")
def standards_store(built_once, shared_folder, demo_warehouse):
    def make(folder):
        sources = [*exports.sources(demo_warehouse, folder), *formats.made_up(folder).items()]
        if (shared_folder / "data").is_dir():
            sources.append(("meds", shared_folder / "data" / "mimic-iv-demo-meds"))
            sources += formats.samples(shared_folder / "data", folder).items()
        build(sources, folder / "warehouse.duckdb")

    with Store(built_once("standards", make) / "warehouse.duckdb") as store:
        yield store
