"""The examples in the docstrings of scoring and the monitor run as written."""

import doctest
from unittest import mock

import pytest

from sepsismart.scoring import batch, budget
from sepsismart.ward import service


@pytest.mark.parametrize("module", [batch, budget, service])
def test_the_examples_run(module, run_dir, demo_warehouse, compiled, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "warehouse.duckdb").symlink_to(demo_warehouse)
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs" / "early").symlink_to(run_dir)
    [steps] = compiled.glob("*/steps.json")
    with mock.patch.object(service, "compile_features", return_value=steps.parent):
        failed, attempted = doctest.testmod(module, verbose=False)
    assert attempted > 0 and failed == 0
