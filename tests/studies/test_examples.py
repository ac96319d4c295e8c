"""The examples in the docstrings run as written, on made-up patients."""

import doctest

import polars as pl
import pytest

from hourly import made_up
from sepsismart import estimators, studies


def run_examples(*public):
    for item in public:
        (example, *_) = doctest.DocTestFinder().find(item)
        assert example.examples, item.__name__
        assert doctest.DocTestRunner().run(example).failed == 0


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *args, **options: None)


@pytest.mark.parametrize("name", sorted(set(estimators.__all__) - {"Predictor", "load_final"}))
def test_an_estimator(name):
    run_examples(getattr(estimators, name))


def test_a_study_its_audit_and_its_saved_model(stays, warehouse_of):
    warehouse_of(stays.with_columns(source=pl.lit("ksa"))).rename("warehouse.duckdb")
    run_examples(studies.run_study, studies.audit_study, studies.load_final)


def test_adapting():
    made_up.write_warehouse("warehouse.duckdb", made_up.made_up_hours())
    settings = {"cohort": {"sites": "A"}, "split": {"folds": 2}, "analyses": {"shap": None}}
    studies.run_study("early-warning", out="runs/warning", quick=True, settings=settings)
    run_examples(studies.adapt_model)
