"""Each kind of model that the first release could save, loaded by today's code."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from sepsismart.estimators.explain import explain
from sepsismart.studies import load_final, run_study


@pytest.fixture(scope="session")
def models(built_once, first_release):
    def write(folder):
        script = Path(__file__).with_name("write_models_as_first_release.py")
        paths = os.pathsep.join(str(first_release / part) for part in ("modeling", "tests"))
        environment = os.environ | {"PYTHONPATH": paths}
        subprocess.run([sys.executable, script], cwd=folder, env=environment, check=True)

    return built_once("first-release-models", write)


@pytest.mark.parametrize("name", ["boosters", "stack", "warning", "adapted"])
def test_it_gives_the_same_risks_alarms_and_reasons(models, name):
    final, rows = load_final(models / name), pl.read_parquet(models / f"{name}.parquet")
    risk = final.risk(rows)
    assert rows["risk"].n_unique() > 5
    np.testing.assert_allclose(risk, rows["risk"], atol=1e-6)
    assert final.alarms(risk).tolist() == rows["alarm"].to_list()
    reasons = explain(final, final.matrix(rows.head(2))).values
    np.testing.assert_allclose(reasons, rows["reasons"].head(2).to_list(), atol=1e-5)


@pytest.mark.parametrize(("name", "warehouse"), [("stack", "registry"), ("adapted", "hourly")])
def test_its_spec_fits_the_same_model_again(models, tmp_path, monkeypatch, name, warehouse):
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *args, **options: None)
    spec, rows = models / name / "study.yml", pl.read_parquet(models / f"{name}.parquet")
    # That release's made-up lactate all but gives the label away.
    settings = {"cohort": {"max_feature_auroc": 1}}
    warehouse = models / f"{warehouse}.duckdb"
    run_study(spec, warehouse=warehouse, out=tmp_path, settings=settings, jobs=1)
    np.testing.assert_allclose(load_final(tmp_path).risk(rows), rows["risk"], atol=1e-4)


def test_it_knows_whom_it_learned_from(models):
    assert [origin["source"] for origin in load_final(models / "stack").trained_on] == ["north"]
    assert [origin["site"] for origin in load_final(models / "warning").trained_on] == ["A"]
