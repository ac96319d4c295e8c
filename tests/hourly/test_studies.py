"""The three bundled studies, their audits and `adapt`, from a warehouse to a folder."""

import json
import shutil
from functools import partial

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from sklearn.metrics import roc_auc_score

from hourly.made_up import write_warehouse
from sepsismart.cli import main
from sepsismart.errors import SepsismartError
from sepsismart.estimators.ctgan_sampler import CtganSampler
from sepsismart.studies import adapt_model, audit_study, load_final, run_study

KEYS = ["source", "stay_id", "hour"]


def predictions(folder):
    return pl.read_parquet(folder / "predictions.parquet")


@pytest.fixture
def brief_ctgan(deep, monkeypatch):
    for module in ("steps", "audits.augment"):
        monkeypatch.setattr(
            f"sepsismart.studies.{module}.CtganSampler", partial(CtganSampler, epochs=1)
        )


def test_early_warning_scores_every_hour_once_and_names_what_it_left_out(
    options, small, hours, without_deep
):
    few = {"svm": None, "mlp": None, "xgboost": None, "no_treatments": small["final"]}
    run = run_study("early-warning", settings=small | {"models": few}, **options)
    final = predictions(run.folder).filter(model="final")
    assert final.select(KEYS).sort(KEYS).rows() == hours.select(KEYS).sort(KEYS).rows()
    assert final.group_by("patient_id").agg(pl.col("fold").n_unique())["fold"].max() == 1

    ward = run.metrics["ward"]
    assert ward["final"]["utility"]["low"] > ward["baseline_hours_in_icu"]["utility"]["value"]
    assert ward["no_treatments"]["folds"] == ward["final_in_1_folds"]["folds"] == 1
    assert 0 < ward["final"]["before_suspicion"]["value"] <= 1
    assert list(run.metrics["horizons"]) == ["1", "2", "3", "4", "5"]
    assert abs(run.metrics["shuffled_labels"]["final"]["auroc"]["value"] - 0.5) < 0.1
    assert "Left out: lstm." in run.summary
    page = run.report.read_text()
    assert ".[deep]" in page
    assert "Caught before suspicion</dt>" in page
    onsets = hours.filter(label=1)["stay_id"].n_unique()
    assert run.metrics["events"] == onsets < hours["label"].sum()
    assert f"{onsets / len(run.metrics['features']):.2f} events for each candidate" in page
    assert ward["plain_lightgbm"]["folds"] == 5

    # The paper's model has one fold, so the summary sets that fold of the main model beside it.
    first = final.filter(fold=0)
    summary = " ".join(run.summary.split())
    assert "Outcome: The onset of sepsis within the next 5 hours." in summary
    area = roc_auc_score(first["label"], first["score"])
    assert f"in the first fold, where the main model has {area:.3f}." in summary
    assert "STAY0" not in page
    assert "PATIENT0" not in page


def test_cutting_the_record_changes_no_earlier_prediction_or_alarm(model_of_a, hours):
    final = load_final(model_of_a)
    whole = hours.select(*KEYS, *final.features)
    risk = final.risk(whole)
    alarm = final.alarms(risk)
    assert 0 < alarm.mean() < 1
    for t in (1, 7, 20):
        kept = (whole["hour"] <= t).to_numpy()
        cut_risk = final.risk(whole.filter(kept))
        np.testing.assert_array_equal(cut_risk, risk[kept])
        np.testing.assert_array_equal(final.alarms(cut_risk), alarm[kept])


def test_no_test_label_reaches_the_model_or_its_threshold(options, small, hours, tmp_path):
    settings = small | {"split": {"test": {"site": "B"}}, "analyses": {"ward": None, "shap": None}}
    is_b = pl.col("site") == "B"
    other = hours.with_columns(
        label=pl.when(is_b).then(1 - pl.col("label")).otherwise("label"),
        onset_minute=pl.when(~is_b).then("onset_minute"),
    )
    found = []
    for warehouse in (options["warehouse"], write_warehouse(tmp_path / "other.duckdb", other)):
        arguments = options | {"warehouse": warehouse, "overwrite": True}
        run = run_study("early-warning", quick=True, settings=settings, **arguments)
        found.append(predictions(run.folder).select("model", "probability", "alarm"))
    assert found[0].equals(found[1])


def test_transfer_runs_in_both_directions(options, small, deep):
    transfer = {"patients": 50, "draws": 1, "curve": [25, 10_000]}
    settings = small | {"analyses": {"transfer": transfer, "ward": None}}
    run = run_study("early-warning-transfer", quick=True, settings=settings, **options)
    trials = {t["source"] + t["target"]: t for t in run.metrics["transfer"]["directions"]}
    assert trials["AB"]["new_features"] == ["lactate_last"]
    assert trials["BA"]["new_features"] == []
    marks = {(m["model"], m["method"], m["patients"]): m for m in trials["AB"]["on_target"]}
    assert {size for *_, size in marks} == {0, 25, 50}
    assert {model for model, *_ in marks} == {"boosting", "lightgbm", "mlp", "mean"}
    moved, source = marks["boosting", "transferred", 50], marks["boosting", "source_only", 0]
    gain = moved["auroc"]["value"] - source["auroc"]["value"]
    assert source["auroc_gain"]["value"] == pytest.approx(gain)
    assert marks["boosting", "shared_features", 50]["auroc"]["value"] < moved["auroc"]["value"]
    assert marks["boosting", "recalibrated", 50]["auroc"] == pytest.approx(source["auroc"])
    each = [trial["without_labels"]["utility"]["value"] for trial in trials.values()]
    mean = run.metrics["transfer"]["mean_utility_without_labels"]["value"]
    assert mean == pytest.approx(np.mean(each))


def test_transfer_in_one_hospital_says_what_to_do(options):
    with pytest.raises(SepsismartError, match=r"only one site.*--source"):
        run_study("early-warning-transfer", settings={"cohort": {"sites": "A"}}, **options)


def test_no_synthetic_row_is_scored_and_no_test_row_is_imitated(
    options, hours, brief_ctgan, monkeypatch
):
    seen, original = [], CtganSampler._generator
    monkeypatch.setattr(
        CtganSampler, "_generator", lambda self, X: seen.append(X) or original(self, X)
    )
    settings = {"steps": {"scale": "none"}, "analyses": {"subgroups": None}}
    settings["models"] = {"hist_boosting": {"params": {"max_iter": 5}}}
    run = run_study("sepsis-augment", quick=True, settings=settings, **options)
    real, scored = hours.filter(hour=9), predictions(run.folder)
    assert {"hist_boosting_ctgan", "hist_boosting_ctgan_under"} < set(scored["model"])
    for part in scored.partition_by("model"):
        assert part.select(KEYS).sort(KEYS).rows() == real.select(KEYS).sort(KEYS).rows()

    # Hours before the ICU differ in every stay, so they tell whose rows the generator saw.
    folds = real.join(scored.filter(model="final").select("stay_id", test_fold="fold"), "stay_id")
    marker = folds["hours_in_hospital_before_icu"].cast(pl.Float32).to_numpy()
    assert len(seen) == 4
    for cases in seen:
        whose = folds.filter(np.isin(marker, cases[:, -1]))
        assert whose.height == len(cases)
        assert whose["test_fold"].n_unique() == 1
        assert whose["onset_minute"].null_count() == 0
    assert "gain" in run.metrics["balancing"]["hist_boosting"]["class_weight"]


def test_augment_without_the_extra_compares_the_other_balancings(options, without_deep):
    settings = {
        "split": {"folds": 2},
        "models": {"hist_boosting": {"params": {"max_iter": 5}}},
        "analyses": {"sweep": {"grid": {"learning_rate": [0.1], "l2_regularization": [0, 9]}}},
        "bootstrap": 20,
    }
    settings["models"]["top_15"] = {"learner": "logistic", "steps": {"select": {"correlation": 2}}}
    run = run_study("sepsis-augment", settings=settings, **options)
    assert list(run.metrics["balancing"]["logistic"]) == ["none", "class_weight", "under", "smote"]
    assert "hist_boosting_ctgan" in run.summary.partition("Left out")[2]
    assert [row["l2_regularization"] for row in run.metrics["sweep"]] == [0, 9]


@pytest.mark.parametrize("study", ["early-warning", "early-warning-transfer", "sepsis-augment"])
def test_an_audit_ends_on_real_rows_and_saves_no_model(study, options, hours, without_deep):
    run = audit_study(study, quick=True, settings={"bootstrap": 20}, **options)
    first, *_, last = run.metrics["rungs"]
    natural = hours["label"] if "warning" in study else hours["onset_minute"].is_not_null()
    assert last["prevalence"] == pytest.approx(natural.mean(), abs=0.06)
    assert first["prevalence"] > 1.4 * last["prevalence"]
    assert not (run.folder / "final").exists()


def test_one_command_adapts_a_model_without_its_data(model_of_a, hours, tmp_path):
    start = shutil.copytree(model_of_a / "final", tmp_path / "received" / "final").parent
    target = hours.filter(site="B")
    warehouse, out = write_warehouse(tmp_path / "b.duckdb", target), tmp_path / "adapted"
    command = ["adapt", start, "--warehouse", warehouse, "--out", out, "--quick", "--jobs", "1"]
    result = CliRunner().invoke(main, [*map(str, command), "--set", "split.folds=2"])
    assert result.exit_code == 0, result.output

    models = json.loads((out / "metrics.json").read_text())["models"]
    assert models["final"]["auroc"]["value"] > models["source_only"]["auroc"]["value"]
    unchanged = predictions(out).filter(model="source_only").sort(KEYS)["probability"]
    np.testing.assert_allclose(unchanged, load_final(start).risk(target.sort(KEYS)))
    shutil.rmtree(start)
    adapted = load_final(out)
    assert "lactate_last" in adapted.features
    assert adapted.risk(target).mean() == pytest.approx(target["label"].mean(), abs=0.02)


def test_adapt_knows_the_models_patients_under_another_name(model_of_a, hours, options, tmp_path):
    copy = hours.filter(site="A").with_columns(source=pl.lit("copy"), site=pl.lit("Z"))
    warehouse = write_warehouse(tmp_path / "copy.duckdb", copy)
    with pytest.raises(SepsismartError, match="they hold the same stays"):
        adapt_model(model_of_a, **options | {"warehouse": warehouse})


@pytest.mark.parametrize("saved_with_its_sources", [True, False])
def test_adapt_refuses_another_source_of_the_same_hospital(
    model_of_a, hours, options, tmp_path, saved_with_its_sources
):
    start = shutil.copytree(model_of_a, tmp_path / "start")
    model = json.loads((start / "final" / "model.json").read_text().replace('"made"', '"mimic3"'))
    if not saved_with_its_sources:
        del model["trained_on"]
        spec = start / "study.yml"
        spec.write_text(spec.read_text().replace("- made", "- mimic3"))
    (start / "final" / "model.json").write_text(json.dumps(model))
    later = hours.filter(site="B").with_columns(source=pl.lit("mimic4"))
    warehouse = write_warehouse(tmp_path / "later.duckdb", later)
    with pytest.raises(SepsismartError, match=r"learned from mimic3.*Beth Israel"):
        adapt_model(start, **options | {"warehouse": warehouse})


def test_adapt_refuses_with_the_cause(model_of_a, hours, options, tmp_path):
    changed = write_warehouse(tmp_path / "changed.duckdb", hours, revision="2")
    with pytest.raises(SepsismartError, match="mean something else there: news2"):
        adapt_model(model_of_a, **options | {"warehouse": changed})
    with pytest.raises(SepsismartError, match="the model to adapt"):
        adapt_model(model_of_a, **options | {"out": model_of_a})
    with pytest.raises(SepsismartError, match=r"shares patients with made \(site A\)"):
        adapt_model(model_of_a, **options)
    with pytest.raises(SepsismartError, match="no site 'C'"):
        adapt_model(model_of_a, sites=["C"], **options)
    with pytest.raises(SepsismartError, match="holds no saved model"):
        adapt_model(tmp_path, **options)
