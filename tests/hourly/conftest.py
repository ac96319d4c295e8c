from importlib.util import find_spec
from unittest import mock

import pytest

from hourly.made_up import made_up_hours, write_warehouse
from sepsismart import Store
from sepsismart.studies import run_study
from sepsismart.studies.cohort import load_cohort
from sepsismart.studies.spec import SpecFile
from sepsismart.studies.study import resolve_spec


@pytest.fixture(autouse=True)
def unrendered_figures(monkeypatch):
    """Figures are drawn but not rendered, which would be most of a small study's cost."""
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *args, **options: None)


@pytest.fixture(scope="session")
def deep(unavailable):
    if not (find_spec("torch") and find_spec("ctgan")):
        unavailable("needs the deep extra")


@pytest.fixture
def without_deep(monkeypatch):
    monkeypatch.setattr("sepsismart.estimators.extras.find_spec", lambda name: None)


@pytest.fixture(scope="session")
def hours():
    return made_up_hours()


@pytest.fixture(scope="session")
def hourly_warehouse(tmp_path_factory, hours):
    return write_warehouse(tmp_path_factory.mktemp("hourly") / "warehouse.duckdb", hours)


@pytest.fixture(scope="session")
def cohort(hourly_warehouse):
    with Store(hourly_warehouse) as store:
        return load_cohort(store, resolve_spec(SpecFile("early-warning"), store, None))


@pytest.fixture(scope="session")
def small():
    """Settings that keep a bundled study's every step, with little of each."""
    boosting = {"members": 2, "rounds": 20, "learning_rate": 0.3, "min_leaf_hours": 20}
    return {"final": {"params": boosting | {"column_share": 1}}, "bootstrap": 40}


@pytest.fixture
def options(hourly_warehouse, tmp_path):
    return {"warehouse": hourly_warehouse, "out": tmp_path / "run", "jobs": 1, "progress": False}


@pytest.fixture(scope="session")
def model_of_a(built_once, hourly_warehouse, small):
    """The folder of an early-warning study in hospital A."""
    settings = small | {"cohort": {"sites": "A"}, "split": {"folds": 2}}

    def make(out):
        with mock.patch("matplotlib.figure.Figure.savefig"):
            arguments = {"warehouse": hourly_warehouse, "jobs": 1, "progress": False}
            run_study("early-warning", out=out, quick=True, settings=settings, **arguments)

    return built_once("model_of_a", make)
