import pytest
from polars.testing import assert_frame_equal

from pipeline.tiny_site import Site, stand_in_for_dbt
from sepsismart import Store
from sepsismart.synthetic.sources import write_sources
from sepsismart.warehouse import build, runs
from sepsismart.warehouse.project import Project


@pytest.fixture(scope="session")
def three_sources(built_once):
    """The demo's kinds of source, and a warehouse that DuckDB built from them in one go."""

    def make(folder):
        build(write_sources(folder, 40, 120, seed=2), folder / "warehouse.duckdb")

    folder = built_once("three_sources", make)
    sources = {"mimic3": folder / "mimic3", "eicu": folder / "eicu"}
    return sources | {"ksa": next((folder / "ksa").glob("*.csv"))}, folder / "warehouse.duckdb"


@pytest.fixture(scope="session")
def assert_same_marts():
    """Compares every mart and quality table of two warehouses, but for the keys of one build."""

    def rows(store, table):
        frame = store.table(table).drop("stay_key", "encounter_key", strict=False)
        exact_first = sorted(frame.columns, key=lambda name: frame[name].dtype.is_float())
        return frame.sort(exact_first)

    def compare(first, second, **tolerance):
        with Store(first) as one, Store(second) as other:
            assert set(one.tables) - {"meta.storage"} == set(other.tables)
            tables = [name for name in one.tables if name.startswith(("marts.", "quality."))]
            assert len(tables) > 30
            differences = {}
            for table in tables:
                try:
                    assert_frame_equal(rows(one, table), rows(other, table), **tolerance)
                except AssertionError as error:
                    differences[table] = str(error)
            assert differences == {}

    return compare


@pytest.fixture
def site(tmp_path, monkeypatch, only_own_manifests):
    """A site whose warehouse holds the stay `old`."""
    monkeypatch.setattr(Project, "install_package", lambda project: None)
    monkeypatch.setattr(runs, "Dbt", stand_in_for_dbt)
    site = Site(tmp_path / "site")
    site.build("old")
    return site
