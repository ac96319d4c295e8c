import polars as pl
import pytest
import yaml
from polars.testing import assert_frame_equal

from sepsismart import Store
from sepsismart.extract import extract, manifest
from sepsismart.synthetic.sources import write_sources
from sepsismart.warehouse import build


@pytest.fixture
def only_own_manifests(monkeypatch, tmp_path):
    """Saves writing every bundled adapter's empty tables, which most of these tests never read."""
    monkeypatch.setattr(manifest, "MANIFESTS", tmp_path / "no-manifests")


@pytest.fixture
def read(tmp_path, only_own_manifests):
    """`read(files, columns, ...)` extracts the table `labs` from a folder with those files."""
    calls = iter(range(10**6))

    def extract_labs(files, columns, top=None, **table):
        base = tmp_path / str(next(calls))
        for name, content in files.items():
            path = base / "data" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        own = {"format_version": 1, "source": "ward", "adapter": "ward", **(top or {})}
        own["tables"] = {"labs": {"columns": columns, **table}}
        (base / "ward.yml").write_text(yaml.safe_dump(own, sort_keys=False))
        extract({base / "ward.yml": base / "data"}, base / "root")
        return pl.read_parquet(base / "root" / "ward" / "labs" / "*.parquet")

    return extract_labs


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
            assert one.tables == other.tables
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
