"""`sepsismart score`."""

import pickle
import shlex
import shutil
from unittest import mock

import duckdb
import lightgbm
import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

from sepsismart.cli import main
from sepsismart.errors import SepsismartError
from sepsismart.scoring import batch, score
from sepsismart.studies import load_final
from sepsismart.ward.service import Settings, open_board

KEYS = ["source", "stay_id", "hour"]


@pytest.fixture(scope="session")
def mortality_run(train):
    only = ["age_years", "lactate_max", "heart_rate_max", "sofa"]
    final = {"learner": "logistic", "steps": {"impute": "median"}, "calibrate": False}
    spec = {"training_set": "train_mortality_hospital", "features": {"only": only}}
    return train("mortality", ["mimic3", "eicu"], **spec, final=final | {"alarm": 0.3})


def test_every_hour_gets_the_boosters_own_risk_and_reasons(
    run_dir, demo_warehouse, demo_store, tmp_path, monkeypatch
):
    monkeypatch.setattr(batch, "BATCH_ROWS", 1200)
    out = tmp_path / "scores.parquet"
    options = ["--warehouse", demo_warehouse, "--out", out, "--reasons"]
    result = CliRunner().invoke(main, list(map(str, ["score", run_dir, *options])))
    assert "Left out: The source ksa is a registry" in result.output
    assert out.stat().st_mode & 0o077 == 0
    scores = pl.read_parquet(out)
    assert scores.columns[:5] == [*KEYS, "probability", "alarm"]
    assert (
        scores.select(KEYS).sort(KEYS).equals(demo_store.table("features_hourly")[KEYS].sort(KEYS))
    )

    features = load_final(run_dir).features
    X = demo_store.features_at(scores.select(KEYS), features)[features].cast(pl.Float32).to_numpy()
    booster = lightgbm.Booster(model_file=next(run_dir.glob("final/*.lgb")))
    np.testing.assert_allclose(scores["probability"], booster.predict(X))
    assert scores["alarm"].equals(scores["probability"] >= 0.05) and scores["alarm"].any()
    effects = booster.predict(X[:50], pred_contrib=True)[:, :-1]
    strongest = np.abs(effects).argmax(axis=1)
    assert scores["reason_1"][:50].to_list() == [features[i] for i in strongest]
    np.testing.assert_allclose(scores["reason_1_shap"][:50], effects[range(50), strongest], 1e-5)
    np.testing.assert_array_equal(scores["reason_1_value"][:50], X[range(50), strongest])


def test_a_mortality_model_scores_its_cohort_or_everyone_present_at_hour_24(
    mortality_run, demo_warehouse, demo_store, tmp_path
):
    out = tmp_path / "scores.parquet"
    assert list(score(mortality_run, demo_warehouse, out=out).left_out) == ["ksa"]
    training = demo_store.training_set("mortality_hospital", "mimic3")
    scores = training.select(KEYS).join(pl.read_parquet(out), KEYS, maintain_order="left")
    np.testing.assert_allclose(
        scores["probability"], load_final(mortality_run).risk(training), 1e-5
    )
    assert set(pl.read_parquet(out)["stay_id"]) <= set(
        demo_store.table("cohort_sepsis3")["stay_id"]
    )

    score(mortality_run, demo_warehouse, out=out, all_stays=True, sources=["eicu"], reasons=1)
    present = demo_store.table("stays").filter(pl.col("icu_hours") > 24, source="eicu")
    assert sorted(pl.read_parquet(out)["stay_id"]) == sorted(present["stay_id"])
    with (
        pytest.raises(SepsismartError, match="predicts once a stay"),
        open_board(Settings(mortality_run)),
    ):
        pass


def test_a_registry_model_scores_its_registry(train, demo_warehouse, demo_store, tmp_path):
    final = {
        "learner": "logistic",
        "steps": {"impute": "median", "scale": "standard"},
        "alarm": 0.3,
    }
    run = train("registry", "ksa", training_set="train_mortality_hospital", final=final)
    scored = score(run, demo_warehouse, out=tmp_path / "scores.parquet")
    assert "lacks the features" in scored.left_out["mimic3"]
    assert scored.rows == demo_store.table("cohort_registry").height
    training = demo_store.training_set("mortality_hospital", "ksa")
    scores = training.select(KEYS).join(pl.read_parquet(scored.file), KEYS, maintain_order="left")
    np.testing.assert_allclose(scores["probability"], load_final(run).risk(training), 1e-4)


def test_a_landmark_model_scores_the_hour_that_it_learned_from(train, demo_warehouse, tmp_path):
    """The training set is made to look as `--var landmark_hour=9` leaves it."""
    changed = shutil.copy(demo_warehouse, tmp_path)
    with duckdb.connect(changed) as connection:
        connection.execute("update main.stored_later_sepsis_rows set hour = 9, label = fold % 2")
    final = {"learner": "logistic", "calibrate": False, "alarm": 0.3}
    spec = {"training_set": "train_later_sepsis", "features": {"only": ["age_years"]}}
    run = train("landmark", "mimic3", changed, **spec, final=final)
    scored = score(run, demo_warehouse, out=tmp_path / "scores.parquet")
    assert set(pl.read_parquet(scored.file)["hour"]) == {9}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("delete from marts.feature_catalog", "lacks the feature lactate_last"),
        ("update marts.feature_catalog set definition_hash = ''", "feature lactate_last otherwise"),
    ],
)
def test_a_missing_or_changed_feature_is_refused(run_dir, demo_warehouse, tmp_path, change, cause):
    changed, out = shutil.copy(demo_warehouse, tmp_path), tmp_path / "scores.parquet"
    with duckdb.connect(changed) as connection:
        connection.execute(f"{change} where feature = 'lactate_last'")
    out.write_text("earlier scores")
    with pytest.raises(SepsismartError, match=cause):
        score(run_dir, changed, out=out)
    assert out.read_text() == "earlier scores"
    with pytest.raises(SepsismartError, match=cause), open_board(Settings(run_dir, replay=changed)):
        pass


def test_a_studys_folder_runs_no_code_and_keeps_its_predictions(run_dir, demo_warehouse, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    folder = shutil.copytree(run_dir, tmp_path / "run")
    with pytest.raises(SepsismartError, match="held-out predictions"):
        score(folder, demo_warehouse, out=folder / "predictions.parquet")
    next(folder.glob("final/*.lgb")).write_bytes(pickle.dumps(Trap()))
    with pytest.raises(SepsismartError, match="cannot be loaded"):
        score(folder, demo_warehouse, out=tmp_path / "scores.parquet")
    assert not (tmp_path / "ran").exists()


def test_a_source_that_is_read_otherwise_is_refused_and_the_refit_scores_it(
    mortality_run, demo_warehouse, tmp_path
):
    run = shutil.copytree(mortality_run, tmp_path / "my run")
    changed, out = shutil.copy(demo_warehouse, tmp_path), tmp_path / "scores.parquet"
    with duckdb.connect(changed) as connection:
        connection.execute("""
            update marts.feature_catalog
            set source_hashes = replace(source_hashes, '"eicu": "', '"eicu": "0')
            where feature = 'lactate_max'""")
    left_out = score(run, changed, out=out).left_out
    assert "reads the feature lactate_max otherwise" in left_out["eicu"]
    assert "mimic3" not in left_out
    with mock.patch("sepsismart.studies.splits._require_both_classes"):
        refit = CliRunner().invoke(main, shlex.split(left_out["eicu"].splitlines()[-1])[1:])
    assert refit.exit_code == 0, refit.output
    assert score(tmp_path / "my run-refit", changed, out=out, sources=["eicu"]).rows


def test_a_hospital_alone_gets_the_risks_that_it_gets_among_all(run_dir, demo_store, tmp_path):
    options = {"warehouse": demo_store.path, "out": tmp_path / "a.parquet", "sources": ["eicu"]}
    stays = demo_store.sql("select stay_id, site from stays where source = 'eicu' order by site")
    site = stays["site"][0]
    everyone = pl.read_parquet(score(run_dir, **options).file)
    expected = everyone.join(stays.filter(site=site), "stay_id", "semi", maintain_order="left")
    assert 0 < expected.height < everyone.height
    assert pl.read_parquet(score(run_dir, sites=[site], **options).file).equals(expected)
    with pytest.raises(SepsismartError, match="no site 'nowhere'"):
        score(run_dir, sites=["nowhere"], **options)
