"""The examples in the docstrings of the store, the build and the generator run as written."""

import doctest
import importlib

import pytest


@pytest.mark.parametrize(
    "module",
    [
        "store",
        "surveillance",
        "standards.exporting",
        "table_one",
        "store.tables",
        "warehouse.building",
        *(f"synthetic.{n}" for n in ("cohort", "eicu", "ksa", "mimic3")),
    ],
)
def test_the_examples_run(module, demo_warehouse, demo_store, tmp_path, monkeypatch):
    (tmp_path / "warehouse.duckdb").symlink_to(demo_warehouse)
    monkeypatch.chdir(tmp_path)
    imported = importlib.import_module(f"sepsismart.{module}")
    failed, attempted = doctest.testmod(imported, extraglobs={"store": demo_store}, verbose=False)
    assert attempted > 0
    assert failed == 0
