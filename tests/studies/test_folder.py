"""The study's folder: its saved model, resuming, and what is never lost."""

import json
import shutil
import zipfile
from fractions import Fraction

import numpy as np
import polars as pl
import pytest
import skops.io
import yaml
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

from sepsismart import SepsismartError
from sepsismart.estimators.explain import explain
from sepsismart.studies import load_final

SOUTH = {"split": {"test": {"source": "south"}}}


def held_out(folder, model="final"):
    return pl.read_parquet(folder / "predictions.parquet").filter(model=model)


def test_the_folder_holds_what_is_documented(whole_study):
    assert {path.name for path in whole_study.iterdir()} == {
        *("report.html", "metrics.json", "study.yml", "predictions.parquet"),
        *("final", "figures", "tables", "calculators"),
    }
    columns = "source stay_id patient_id hour fold model label probability alarm score"
    assert held_out(whole_study).columns == columns.split()
    stamp = yaml.safe_load((whole_study / "study.yml").read_text(encoding="utf-8"))["provenance"]
    assert (stamp["format_version"], stamp["is_synthetic"]) == (1, True)
    assert {"warehouse_fingerprint", "versions"} <= set(stamp)


def test_every_savable_learner_loads_as_it_was_fitted_and_holds_no_rows(run, stays):
    few = {"n_estimators": 5}
    base = [{"learner": name} for name in ("logistic", "lda", "rda", "entropy_tree")]
    base += [
        {"learner": name, "params": few}
        for name in ("xgboost", "lightgbm", "random_forest", "adaboost", "gradient_boosting")
    ]
    base += [
        {"learner": "catboost", "params": {"iterations": 5}},
        {"learner": "hist_boosting", "params": {"max_iter": 5}},
        {"learner": "mlp", "params": {"max_iter": 5}, "steps": {"scale": "quantile"}},
        {"learner": "points", "steps": {"scale": "none"}},
        {"learner": "logistic", "steps": {"impute": "mice", "resample": "subset_smote"}},
        {"learner": "extra_trees", "params": few, "steps": {"resample": "smote_tomek"}},
    ]
    folder = run(
        SOUTH
        | {
            "final": {
                "learner": None,
                "base": base,
                "meta": "logistic",
                "calibrate": False,
                "alarm": 0.3,
            }
        }
    ).folder
    final, held = load_final(folder), held_out(folder)
    risk = final.risk(stays.filter(source="south").sort("stay_id"))
    assert risk == pytest.approx(held["probability"].to_numpy(), abs=1e-7)
    assert final.alarms(risk).tolist() == held["alarm"].to_list()
    assert {path.suffix for path in (folder / "final").iterdir()} == {
        ".json",
        ".skops",
        ".ubj",
        ".lgb",
        ".cbm",
    }
    training_rows = stays.filter(source="north").height
    for path in (folder / "final").glob("*.skops"):
        with zipfile.ZipFile(path) as archive:
            arrays = [np.load(archive.open(name)) for name in archive.namelist() if ".npy" in name]
        # One value for each row, or a matrix of at least as many, as resampling would leave.
        assert training_rows not in {len(array) for array in arrays if array.ndim}, path.name
        assert all(len(array) < training_rows for array in arrays if array.ndim == 2), path.name


def edit_model(folder, **changes):
    path = folder / "final" / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: edit_model(folder, format_version=99), "its format is 99"),
        (lambda folder: edit_model(folder, slope=3), "other risks than when it was saved"),
        (lambda folder: (folder / "final" / "0.skops").unlink(), "0.skops is missing"),
        (lambda folder: (folder / "final" / "0.skops").write_bytes(b"PK"), "not a zip"),
        (lambda folder: skops.io.dump(Fraction, folder / "final" / "0.skops"), "Untrusted types"),
    ],
)
def test_a_model_that_cannot_be_loaded_faithfully_is_refused(whole_study, tmp_path, damage, cause):
    shutil.copytree(whole_study / "final", tmp_path / "final")
    damage(tmp_path)
    with pytest.raises(SepsismartError, match=rf"{cause}.*sepsismart study \S+study\.yml"):
        load_final(tmp_path)


def test_rows_without_one_of_the_models_features_are_refused_by_name(whole_study, stays):
    with pytest.raises(SepsismartError, match="such as lactate"):
        load_final(whole_study).risk(stays.drop("lactate"))


def test_study_yml_fits_the_same_models_again(run, tmp_path):
    settings = {"steps": {"resample": "under"}, "models": {"lda": {"steps": {"scale": "minmax"}}}}
    first = run(settings).folder
    again = run(study=first / "study.yml", source=None, out=tmp_path / "again").folder
    assert held_out(first, "lda").equals(held_out(again, "lda"))
    assert held_out(first).equals(held_out(again))


def test_shap_values_add_up_to_the_difference_from_a_typical_patient(whole_study, stays):
    final = load_final(whole_study)
    X = final.matrix(stays.head(5))
    typical = final.risk(np.array([final.typical], dtype=np.float32))
    assert explain(final, X).values.sum(axis=1) == pytest.approx(final.risk(X) - typical, abs=1e-5)


@pytest.mark.parametrize("learner", ["xgboost", "lightgbm", "catboost"])
def test_a_saved_boosters_reasons_add_up_to_its_log_odds(run, stays, learner):
    final = load_final(run(SOUTH | {"final": {"learner": learner}}).folder)
    X = final.matrix(stays.head(20))
    risk, explanation = final.risk(X), explain(final, X)
    assert explanation.scale == "log odds"
    assert np.ptp(np.log(risk / (1 - risk)) - explanation.values.sum(axis=1)) < 1e-3


class Interruptible(LogisticRegression):
    fits, limit = 0, None

    def fit(self, X, y):
        if Interruptible.fits == Interruptible.limit:
            raise KeyboardInterrupt
        Interruptible.fits += 1
        return super().fit(X, y)


def test_an_interrupted_study_resumes_and_spares_the_results_before_it(run, tmp_path, monkeypatch):
    earlier = run().report.read_bytes()
    own = {"estimators": {"mine": Interruptible()}, "overwrite": True}
    monkeypatch.setattr(Interruptible, "fits", 0)
    monkeypatch.setattr(Interruptible, "limit", 3)
    with pytest.raises(KeyboardInterrupt):
        run(**own)
    assert (tmp_path / "run" / "report.html").read_bytes() == earlier
    monkeypatch.setattr(Interruptible, "limit", None)
    resumed = run(**own).folder
    assert Interruptible.fits == 5
    assert held_out(resumed, "mine").equals(
        held_out(run(**own, out=tmp_path / "whole").folder, "mine")
    )


def test_other_results_and_other_files_are_not_replaced_unasked(run, tmp_path):
    folder = run().folder
    (folder / "notes.txt").write_text("mine")
    run()
    with pytest.raises(SepsismartError, match="--overwrite"):
        run({"seed": 1})
    run({"seed": 1}, overwrite=True)
    assert (folder / "notes.txt").read_text() == "mine"
    (tmp_path / "paper" / "figures").mkdir(parents=True)
    with pytest.raises(SepsismartError, match="already holds figures"):
        run(out=tmp_path / "paper")


def test_a_users_estimator_can_be_final_unless_loading_it_would_run_code(run):
    settings = {"final": {"learner": "mine"}}
    with pytest.raises(SepsismartError, match="would run code"):
        run(settings, estimators={"mine": Interruptible()})
    final = load_final(run(settings, estimators={"mine": GaussianNB()}).folder)
    assert isinstance(final.model["learn"].members[0], GaussianNB)


def test_a_users_points_table_ranks_patients_by_its_totals(run, stays, tmp_path):
    table = tmp_path / "points.csv"
    table.write_text("feature,from,points\ninr,,0\ninr,1.3,3\ncrrt,,0\ncrrt,1,7\n")
    folder = run(SOUTH | {"models": {"mine": {"points_table": str(table)}}}).folder
    held = held_out(folder, "mine").join(stays, on="stay_id")
    totals = 3 * (held["inr"] >= 1.3).cast(int) + 7 * held["crrt"]
    assert held["probability"].rank("dense").equals(totals.rank("dense"))
