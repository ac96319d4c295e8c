"""A study of a task, and the use of its model."""

import json
import shutil

import numpy as np
import polars as pl
import pytest
import yaml
from click.testing import CliRunner

from sepsismart import SepsismartError
from sepsismart.cli import main
from sepsismart.scoring import score, set_budget
from sepsismart.studies import load_final, run_study
from sepsismart.ward.service import Settings, open_board
from serving.wards import stored
from tasks.hospital import VASOPRESSOR

ADULTS = "select source, stay_id from stays where age_years >= 18"
DRAWS = """(
    select count(*) from measurements
    where source = point.source and stay_id = point.stay_id and concept = 'lactate'
        and value > 3 and known_minute <= point.minute
)"""
PRESSOR = {
    "description": "a vasopressor within 6 hours",
    "cohort": ADULTS,
    "predict": {"from": "2h", "every": "30m"},
    "outcome": {"event": VASOPRESSOR, "within": "6h"},
    "features": ["heart_rate_last", "lactate_max_150m", "high_draws"],
    "define": {"high_draws": DRAWS},
}
SPEC = {"name": "plain", "final": {"learner": "logistic"}, "analyses": {}, "bootstrap": 20}


@pytest.fixture
def study(hospital_warehouse, tmp_path):
    def run(task, **changes):
        options = {"warehouse": hospital_warehouse, "jobs": 1, "progress": False}
        return run_study(SPEC | changes, task=task, out=tmp_path / "run", overwrite=True, **options)

    return run


@pytest.fixture(scope="module")
def folder(hospital_warehouse, tmp_path_factory):
    """The bundled early-warning study of a task whose file is gone afterwards."""
    folder = tmp_path_factory.mktemp("study")
    (file := folder / "pressor.yml").write_text(yaml.safe_dump(PRESSOR))
    places = ["--task", file, "--warehouse", hospital_warehouse, "--out", folder / "run"]
    options = ["--quick", "--jobs", "1", "--set", "baselines=[hours_in_icu, lactate_last, lods]"]
    result = CliRunner().invoke(main, ["study", "early-warning", *map(str, places), *options])
    assert result.exit_code == 0, (result.output, result.exception)
    file.unlink()
    return folder / "run"


def test_a_study_has_the_tasks_rows_with_baselines_as_known_at_each(store, folder):
    rows = store.task(folder / "task.yml", features=["lactate_last"]).read()
    held = pl.read_parquet(folder / "predictions.parquet").sort("stay_id", "minute")
    columns = ["stay_id", "minute", "label"]
    assert held.filter(model="final")[columns].rows() == rows[columns].rows()
    assert held.group_by("patient_id").agg(pl.n_unique("fold"))["fold"].max() == 1
    lactates = held.filter(model="baseline_lactate_last")["score"]
    np.testing.assert_allclose(lactates, rows["lactate_last"].drop_nulls())
    report = (folder / "report.html").read_text()
    for words in ("a vasopressor within 6 hours", "The outcome can be told", "at a row: lods"):
        assert words in report
    assert "sepsis " not in report.lower()


def test_its_model_scores_every_prediction_time_even_with_no_label_yet(
    store, folder, hospital_warehouse, tmp_path
):
    scores = pl.read_parquet(score(folder, hospital_warehouse, out=tmp_path / "a.parquet").file)
    rows = store.training_set(PRESSOR)
    same = rows.join(scores, on=["stay_id", "minute"], maintain_order="left")
    np.testing.assert_allclose(same["probability"], load_final(folder).risk(rows))
    assert scores.filter(stay_id="open")["minute"].to_list() == list(range(120, 421, 30))
    assert scores.filter(stay_id="treated")["minute"].max() == 270
    assert "unrecorded" in scores["stay_id"] and "child" not in scores["stay_id"]
    everyone = score(folder, hospital_warehouse, out=tmp_path / "b.parquet", all_stays=True)
    assert "child" in pl.read_parquet(everyone.file)["stay_id"]


def test_its_model_scores_one_hospital_alone(folder, hospital_warehouse, tmp_path):
    options = {"warehouse": hospital_warehouse, "out": tmp_path / "scores.parquet"}
    scores = pl.read_parquet(score(folder, sites=["south"], **options).file)
    assert set(scores["stay_id"]) == {"unrecorded"}
    with pytest.raises(SepsismartError, match="no site 'west'"):
        score(folder, sites=["west"], **options)
    # Those of the north are enough for this budget, as the next test shows.
    with pytest.raises(SepsismartError, match="these patients have 0"):
        set_budget(folder, 60, sites=["south"], **options | {"out": tmp_path / "quiet"})


def test_a_budget_moves_only_the_threshold_and_reads_no_label(folder, hospital_warehouse, tmp_path):
    def scores(run_dir):
        file = score(run_dir, hospital_warehouse, out=tmp_path / "scores.parquet").file
        return pl.read_parquet(file)

    options = {"warehouse": hospital_warehouse, "out": tmp_path / "quiet"}
    with pytest.raises(SepsismartError, match="needs 20,000 patient-days"):
        set_budget(folder, 0.1, **options)
    run = set_budget(folder, 60, **options)
    before, after = scores(folder), scores(run.folder)
    assert after["probability"].equals(before["probability"])
    opened = after.select(
        (pl.col("alarm") & ~pl.col("alarm").shift(fill_value=False).over("stay_id")).sum()
    )
    assert 0 < 100 * opened.item() / (after.height / 48) <= 60
    assert f"Verdict: {run.metrics['verdict']}." in run.report.read_text()


def test_a_retrospective_study_says_so_and_its_folder_fits_it_again(study, hospital_warehouse):
    once = PRESSOR | {"cohort": f"{ADULTS} and icu_hours > 12", "predict": {"at": "4h"}}
    once["outcome"] = {"event": VASOPRESSOR}
    with pytest.raises(SepsismartError, match="chosen by the future"):
        study(once)
    run = study(once | {"retrospective": True})
    assert "is retrospective" in run.summary and "is retrospective" in run.report.read_text()
    options = {"warehouse": hospital_warehouse, "jobs": 1, "progress": False}
    again = run_study(run.folder / "study.yml", out=run.folder.parent / "again", **options)
    assert again.metrics["models"]["final"]["auroc"] == run.metrics["models"]["final"]["auroc"]


def test_a_study_of_whole_admissions(study, hospital_warehouse, tmp_path):
    task = {
        "cohort": "select source, encounter_id from encounters",
        "predict": {"every": "4h"},
        "outcome": {"event": VASOPRESSOR.replace("stay_id", "encounter_id"), "within": "6h"},
        "features": ["lactate_last"],
    }
    run = study(task, analyses={"subgroups": {}, "table_one": {}})
    assert "in_ward_only" not in pl.read_parquet(run.folder / "predictions.parquet")["encounter_id"]
    scored = score(run.folder, hospital_warehouse, out=tmp_path / "scores.parquet")
    minutes = pl.read_parquet(scored.file).filter(encounter_id="in_treated")["minute"]
    assert minutes.to_list() == [240, 480, 720]


@pytest.mark.parametrize(
    "copy",
    ["(age_years > 60) != (age_years = 61)", "case when age_years > 60 then heart_rate_last end"],
)
def test_a_study_stops_on_a_feature_that_all_but_equals_the_label(study, copy):
    """Both are known in time, so only the study can notice."""
    task = {
        "cohort": ADULTS,
        "predict": {"at": "1h"},
        "outcome": {"label": "select source, stay_id, age_years > 60 as label from stays"},
        "features": ["heart_rate_last", "lactate_last", "twin"],
        "define": {"twin": copy},
    }
    with pytest.raises(SepsismartError, match=r"equals the label by itself: twin \(AUROC"):
        study(task)
    assert "twin" not in study(task, features={"exclude": "twin"}).metrics["features"]


def yes_or_no_form(study, task):
    with pytest.raises(SepsismartError, match="is a number, and a study predicts 0 or 1") as error:
        study(task)
    return yaml.safe_load(str(error.value).partition("\n\n")[2])


def test_length_of_stay_is_refused_with_a_form_that_a_study_runs(study, store):
    task = yes_or_no_form(study, "length_of_stay") | {"features": ["heart_rate_last"]}
    hours = store.task("length_of_stay", features=["heart_rate_last"]).read()
    both = store.training_set(task).join(hours, on=["stay_id", "minute"])
    assert both.height == hours.height
    assert both["label"].to_list() == (both["label_right"] <= 48).to_list()
    # This hospital's stays are short.
    task["outcome"]["within"] = "4h"
    # A baseline may be one of the features too.
    run = study(task, baselines="heart_rate_last")
    assert "When: Every hour, from 1 hour to 7 days after ICU admission." in run.summary


def test_a_numeric_label_is_refused_with_a_form_that_gives_yes_or_no(study, store):
    label = "select source, stay_id, age_years / 60 as label from stays"
    task = PRESSOR | {"predict": {"at": "1h"}, "outcome": {"label": label}}
    expected = store.training_set(task)["label"] > 1
    assert store.training_set(yes_or_no_form(study, task))["label"].to_list() == expected.to_list()


def test_the_monitor_gives_the_risks_that_score_gives(folder, hospital_warehouse, tmp_path):
    settings = Settings(
        folder, replay=hospital_warehouse, state=tmp_path / "s", beds=300, step=1500
    )
    with open_board(settings) as board:
        feed = board.monitor.feeds[1]
        feed.schedule = feed.schedule.filter(pl.col("released") - pl.col("admitted") < 900).head(20)
        feed.last_minute = feed.schedule["released"].max()
        while not board.monitor.health.is_finished:
            board.monitor.cycle()
        live = stored(
            board.monitor.state, "select stay_id, 60 * hour, probability from predictions"
        )
        assert board.ward().status.outcome == "a vasopressor within 6 hours"
    batch = pl.read_parquet(score(folder, hospital_warehouse, out=tmp_path / "b.parquet").file)
    both = batch.join(
        pl.DataFrame(live, ["stay_id", "minute", "live"], orient="row"), ["stay_id", "minute"]
    )
    assert both.height > 50 and both["live"].n_unique() > 10
    np.testing.assert_allclose(both["live"], both["probability"])


def test_a_models_task_is_checked_again_wherever_it_is_applied(
    folder, hospital_warehouse, tmp_path
):
    copy = shutil.copytree(folder, tmp_path / "copy")
    model = json.loads((file := copy / "final" / "model.json").read_text())
    for sql, message in {
        f"(select count(*) from read_text('{file}'))": "can only read the warehouse",
        DRAWS.replace("> 3", "> 2"): "defines the feature high_draws otherwise",
    }.items():
        model["task"]["define"]["high_draws"]["sql"] = sql
        file.write_text(json.dumps(model))
        with pytest.raises(SepsismartError, match=message):
            score(copy, hospital_warehouse, out=tmp_path / "scores.parquet")
