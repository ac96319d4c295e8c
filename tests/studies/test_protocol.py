"""The honest protocol: who trains, who is tested, and what may be a feature."""

import json

import numpy as np
import polars as pl
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

from sepsismart import SepsismartError
from sepsismart.studies import load_final

EVERY_STEP = {
    "split": {"inner_folds": 2},
    "final": {"calibrate": True, "alarm": "youden"},
    "steps": {"impute": "mice", "select": {"backward": {}}, "resample": "smote_tomek"},
    "models": {"stack": {"base": ["logistic", "lda"], "meta": "logistic"}},
}


def predictions(folder, model="final"):
    return pl.read_parquet(folder / "predictions.parquet").filter(model=model)


def test_each_real_row_is_predicted_once_and_no_patient_spans_folds(whole_study, stays):
    real = stays.filter(source="north").select("stay_id", "label").sort("stay_id")
    for model in ("final", "stack", "svc"):
        held = predictions(whole_study, model)
        assert held.select("stay_id", "label").rows() == real.rows()
        assert held.group_by("patient_id").agg(pl.n_unique("fold"))["fold"].max() == 1


def test_metrics_come_from_the_held_out_predictions(whole_study):
    models = json.loads((whole_study / "metrics.json").read_text())["models"]
    assert "baseline_sofa" in models
    for name, found in models.items():
        held = predictions(whole_study, name)
        assert found["auroc"]["value"] == pytest.approx(roc_auc_score(held["label"], held["score"]))
        assert found["recall"]["value"] == pytest.approx(held.filter(label=1)["alarm"].mean())


def test_shuffled_labels_give_chance_and_real_ones_do_not(whole_study):
    metrics = json.loads((whole_study / "metrics.json").read_text())
    assert metrics["shuffled_labels"]["final"]["auroc"]["value"] == pytest.approx(0.5, abs=0.07)
    assert metrics["models"]["final"]["auroc"]["low"] > 0.65
    final = metrics["models"]["final"]
    assert final["mean_risk"]["value"] == pytest.approx(final["observed_rate"]["value"], abs=0.02)


def test_nothing_of_a_test_row_reaches_its_folds_models(run, stays, warehouse_of, tmp_path):
    """Flip fold 0's labels and distort its other patients: the first ones' risks stay the same."""
    in_fold, is_watched = pl.col("fold") == 0, pl.col("stay_id") < "STAY00200"
    changed = stays.with_columns(
        label=pl.when(in_fold).then(1 - pl.col("label")).otherwise("label"),
        lactate=pl.when(in_fold & ~is_watched).then(pl.col("lactate") * 50).otherwise("lactate"),
    )
    before = run(EVERY_STEP).folder
    after = run(EVERY_STEP, warehouse=warehouse_of(changed), out=tmp_path / "after").folder
    for model in ("final", "stack", "baseline_sofa"):
        old, new = (predictions(f, model).drop("label") for f in (before, after))
        assert old.filter(in_fold & is_watched).height > 20
        assert old.filter(in_fold & is_watched).equals(new.filter(in_fold & is_watched))
        assert not old.filter(~in_fold).equals(new.filter(~in_fold))


def test_a_stack_learns_from_out_of_fold_predictions(run):
    # One neighbour is perfect on its own training rows, so an in-sample stack would trust only it.
    models = {"stack": {"base": ["logistic", "memory"], "meta": "logistic"}, "logistic": {}}
    found = run({"models": models}, estimators={"memory": KNeighborsClassifier(1)}).metrics[
        "models"
    ]
    assert found["memory"]["auroc"]["value"] < found["logistic"]["auroc"]["value"] - 0.08
    assert found["stack"]["brier"]["value"] < found["logistic"]["brier"]["value"] + 0.01


def test_the_same_seed_gives_the_same_predictions_on_one_core_or_two(run, tmp_path):
    settings = {
        "steps": {"resample": "smote"},
        "models": {"extra_trees": {"params": {"n_estimators": 5}}},
    }
    first, again, other = (
        pl.read_parquet(
            run(settings | {"seed": seed}, jobs=jobs, out=tmp_path / f"{seed}{jobs}").folder
            / "predictions.parquet"
        )
        for seed, jobs in ((1, 1), (1, 2), (2, 1))
    )
    assert first.equals(again)
    assert not first.equals(other)


class Spy(ClassifierMixin, BaseEstimator):
    """Gives a risk of 1 to any patient that it was trained on."""

    def fit(self, X, y, rows):
        self.seen_ = rows["patient_id"].to_list()
        return self

    def predict_proba(self, X, rows):
        seen = rows["patient_id"].is_in(self.seen_).to_numpy().astype(float)
        return np.column_stack([1 - seen, seen])


@pytest.mark.parametrize(
    ("split", "tested"),
    [
        ({"by": "site"}, pl.col("source") == "north"),
        ({"test": {"site": "B"}}, (pl.col("source") == "north") & (pl.col("site") == "B")),
        (
            {"test": {"period": "latest"}},
            (pl.col("source") == "north") & (pl.col("period") == "2022"),
        ),
        ({"test": {"source": "south"}}, pl.col("source") == "south"),
    ],
)
def test_held_out_groups_share_no_patient_with_training(run, stays, split, tested):
    folder = run({"split": split}, estimators={"spy": Spy()}).folder
    held = predictions(folder, "spy")
    assert sorted(held["stay_id"]) == sorted(stays.filter(tested)["stay_id"])
    assert held["probability"].max() == 0
    if "test" in split:
        risk = load_final(folder).risk(stays.filter(tested).sort("stay_id"))
        assert risk == pytest.approx(predictions(folder)["probability"].to_numpy())


@pytest.mark.parametrize(
    "settings",
    [
        {"features": {"only": ["age_years", "icu_los_days"]}},
        {"final": {"steps": {"features": {"only": "icu_los_days"}}}},
        {"cohort": {"where": {"icu_los_days": {"min": 1}}}},
    ],
)
def test_a_feature_known_later_is_refused(run, settings):
    with pytest.raises(SepsismartError, match=r"'icu_los_days'.*not known until after"):
        run(settings)


def test_external_validation_uses_only_features_that_both_sides_record(run, stays, warehouse_of):
    warehouse = warehouse_of(stays.with_columns(inr=pl.when(source="north").then("inr")))
    metrics = run({"split": {"test": {"source": "south"}}}, warehouse=warehouse).metrics
    assert metrics["features"] == ["age_years", "lactate", "crrt", "noise"]


def test_patterns_match_only_features_known_in_time(run):
    metrics = run({"features": {"only": ["i*", "c*"], "treatments": False}}).metrics
    assert metrics["features"] == ["inr"]


def test_unknown_outcomes_are_bounded(run, stays, warehouse_of):
    north = stays.filter(source="north")
    lost = north.with_columns(label=pl.when(pl.int_range(pl.len()) >= 50).then("label"))
    found = run({"analyses": {"unknown_outcomes": {}}}, warehouse=warehouse_of(lost)).metrics
    deaths, bounds = lost["label"].sum(), found["unknown_outcomes"]
    assert found["rows"] == north.height - 50
    assert bounds["Best case: all survived"]["rate"] == pytest.approx(deaths / north.height)
    assert bounds["Worst case: all died"]["rate"] == pytest.approx((deaths + 50) / north.height)
