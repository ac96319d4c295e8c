"""Whole cycles, with the dbt models."""

import dataclasses
import shutil
import sqlite3
import threading
from pathlib import Path
from unittest import mock

import pytest
import yaml

from sepsismart.errors import SepsismartError
from sepsismart.ward import service
from sepsismart.ward.service import Settings, open_board
from serving.wards import NOON, observed, risk_is_heart_rate, stored

START = NOON - 190
RISKS = "select hour, round(probability * 1000) from predictions where stay_id = 'a' order by hour"


def hourly(name, *heart_rates):
    """One value 10 minutes before the end of each hour."""
    return [
        observed(name, START + 60 * hour - 10, "heart_rate", value, event_id=f"{name}{hour}")
        for hour, value in enumerate(heart_rates, 1)
    ]


def test_late_and_corrected_events_change_later_predictions_only(start, files, clock):
    files.admit("a", START)
    files.add("observations", *hourly("a", 80, 120, 130))
    board = start()
    monitor = risk_is_heart_rate(board.monitor)
    monitor.cycle()
    assert stored(monitor.state, RISKS) == [(1, 80), (2, 120), (3, 130)]
    shown = board.patient("a").predictions

    late = observed("a", START + 30, "lactate", 6, known_minute=START + 35)
    files.add("observations", *hourly("a", 80, 120, 70), late)
    clock.minute = START + 240
    monitor.cycle()
    assert board.patient("a").predictions == shown  # Hour 4 includes this minute.
    assert board.patient("a").latest.values["lactate"].value == 6
    assert board.patient("a").risk == 0.07

    given, risk = [], monitor.models[0].model.predictor.risk
    monitor.models[0].model.predictor.risk = lambda rows: given.append(rows) or risk(rows)
    clock.minute += 1
    monitor.cycle()
    assert stored(monitor.state, RISKS) == [(1, 80), (2, 120), (3, 130), (4, 70)]
    assert board.patient("a").predictions[:3] == shown
    # Both count in the hour in which they came, and the wrong value counts no more.
    columns = ["hour", "lactate_max", "heart_rate_max", "heart_rate_max_6h"]
    assert given[0].select(columns).rows() == [(4, 6, 70, 120)]
    assert stored(monitor.state, "select stay_id, hour from alarms") == [("a", 2)]
    with pytest.raises(sqlite3.IntegrityError), monitor.state.transaction() as db:
        db.execute("update predictions set probability = 0")


def test_a_result_moves_the_risk_at_once_and_its_alarm_is_not_raised_again(start, files, clock):
    def after(minutes, *rows):
        clock.minute += minutes
        if rows:
            files.add("observations", *rows)
        board.monitor.cycle()
        [bed] = board.ward().beds
        alarms = [(alarm.minute - NOON, alarm.probability) for alarm in board.alarms(0, 9)]
        return bed.state, bed.risk, bed.minute - NOON, alarms

    def reading(minute, value):
        return observed("a", NOON + minute, "heart_rate", value, is_unverified=True)

    files.admit("a", START)
    board = start()
    risk_is_heart_rate(board.monitor)
    assert after(0, *hourly("a", 80, 80, 80)) == ("below_threshold", 0.08, 0, [])
    # A device's lone artefact is the newest reading when its bed's turn comes.
    steady = [reading(5, 82), reading(10, 82), reading(15, 240)]
    assert after(15, *steady) == ("below_threshold", 0.082, 15, [])
    charted = observed("a", NOON + 16, "heart_rate", 125)
    assert after(1, charted) == ("alarm", 0.125, 16, [(16, 0.125)])
    assert board.alarms(0, 9)[0].reasons == board.patient("a").interim[-1].reasons != []

    board = start()
    risk_is_heart_rate(board.monitor)
    assert after(35) == ("alarm", 0.125, 50, [(16, 0.125)])
    assert stored(board.monitor.state, RISKS) == [(1, 80), (2, 80), (3, 80), (4, 125)]
    assert board.patient("a").interim == []


def test_stale_or_missing_data_never_shows_as_a_risk(start, files, clock):
    for name in ("well", "ill", "silent", "uncharted", "labs"):
        files.admit(name, START)
    files.admit("new", NOON - 5)
    files.admit("future", NOON + 120)
    files.add("stays", {"stay_id": "orphan", "encounter_id": "x", "start_minute": START})
    files.add("observations", *hourly("well", 70, 70, 70), *hourly("ill", 70, 70, 140))
    files.add("observations", *hourly("silent", 60))
    files.chart("labs", NOON - 30, lactate=1)
    files.chart("new", NOON - 2, heart_rate=75)
    board = start()
    assert not board.ward().status.is_current
    risk_is_heart_rate(board.monitor).cycle()

    beds = {bed.stay_id: bed for bed in board.ward().beds}
    assert (next(iter(beds)), list(beds)[-1]) == ("ill", "well")
    assert {name: b.risk for name, b in beds.items() if b.risk is not None} == {
        "ill": 0.14,
        "well": 0.07,
    }
    assert beds["new"].state == "waiting"
    for name, cause in {
        "silent": "No vital sign for 2 h 20 min",
        "uncharted": "Nothing has been charted",
        "labs": "No recent vital sign",
        "orphan": "no row in encounters",
        "future": "in the future",
    }.items():
        assert beds[name].state == "stale" and cause in beds[name].explanation

    # Neither a clock that moves on nor a stalled cycle needs a cycle in order to show.
    clock.minute += 66
    assert board.patient("well").explanation == "The last risk is over an hour old."
    clock.minute = NOON
    health = board.monitor.parts[1]
    board.monitor.parts[1] = dataclasses.replace(health, checked=health.checked - 600)
    board.monitor.score()
    assert {(bed.state, bed.risk) for bed in board.ward().beds} == {("stale", None)}


def test_only_active_stays_with_news_are_rebuilt_and_one_bad_record_stops_no_other(start, files):
    files.admit("gone", START - 5000, end_minute=START - 1000)
    for name in ("a", "b"):
        files.admit(name, START)
    files.add("observations", *hourly("a", 70), *hourly("b", 70), *hourly("gone", 70))
    board = start()
    built, build = [], risk_is_heart_rate(board.monitor).scorer.features.loaded

    def recording(tables, feeds):
        built.append(tables["stays"]["stay_id"].sort().to_list())
        if "b" in built[-1]:  # Overflows the models' integers.
            tables["stays"] = tables["stays"].with_columns(start_minute=2**40)
        return build(tables, feeds)

    board.monitor.scorer.features.loaded = recording
    board.monitor.cycle()
    board.monitor.cycle()
    assert built == [["a", "b"], ["a"], ["b"], ["a"]]
    assert stored(board.monitor.state, "select distinct stay_id from predictions") == [("a",)]
    assert "make the feature models fail" in board.patient("b").explanation


def test_only_keep_days_deletes_and_then_no_alarm_or_recent_patient_is_lost(start, files, clock):
    def counts():
        tables = ("facts", "versions", "predictions", "alarms")
        return [stored(monitor.state, f"select count(*) from {table}")[0][0] for table in tables]

    files.admit("a", START, end_minute=NOON)
    charted = files.add("observations", *hourly("a", 80, 120, 130))
    monitor = risk_is_heart_rate(start().monitor)
    monitor.cycle()
    clock.minute = NOON + 8 * 1440
    files.admit("b", clock.minute - 70)
    files.add("observations", observed("b", NOON, "weight", 70, known_minute=NOON))
    monitor.cycle()
    # Two encounters, two stays and four observations; four hours of a, and one of b.
    assert counts() == [8, 8, 5, 1]
    start(keep_days=9).monitor.cycle()
    assert counts() == [8, 8, 5, 1]

    board = start(keep_days=7)
    monitor = risk_is_heart_rate(board.monitor)
    monitor.cycle()
    assert counts() == [5, 5, 2, 1]
    assert [(alarm.stay_id, alarm.hour) for alarm in board.alarms(0, 10)] == [("a", 2)]

    files.admit("a", START, end_minute=NOON, bed="9")
    charted.write_text(charted.read_text() + "\n")
    monitor.cycle()
    assert stored(monitor.state, RISKS) == [(2, 120)]


def test_keep_days_spares_a_patient_who_is_still_charted_before_admission(start, files, clock):
    files.chart("a", NOON, weight=70)
    files.chart("never", NOON, weight=80)
    monitor = start(keep_days=7).monitor
    monitor.cycle()
    clock.minute = NOON + 9 * 1440
    files.chart("a", clock.minute, heart_rate=80)
    monitor.cycle()
    assert stored(monitor.state, "select encounter_id from facts") == [("a",), ("a",)]


def test_a_failed_cycle_is_shown_without_its_message_and_tried_again(start, caplog):
    board, stop, faults = start(), threading.Event(), []
    look = board.monitor.feeds[1].look

    def failing_once(position):
        faults.append(board.monitor.health.fault)
        if len(faults) == 1:
            raise ValueError("patient 4711")
        stop.set()
        return look(position)

    board.monitor.feeds[1].look = failing_once
    [thread] = board.monitor.threads(stop, 0.01, in_turn=True)
    thread.run()
    assert faults == [None, "A cycle failed: ValueError."]
    assert board.status().is_current and "4711" not in caplog.text


def test_a_state_belongs_to_one_feed_and_lies_outside_it(start, tmp_path):
    start()
    (tmp_path / "other").mkdir()
    with pytest.raises(SepsismartError, match="belongs to another feed"):
        start(feed=str(tmp_path / "other"))
    with pytest.raises(SepsismartError, match="inside the feed"):
        start(feed=str(tmp_path))


def test_live_features_take_the_vars_and_feeds_of_the_training_data(
    run_dir, state, files, tmp_path
):
    spec = Path(shutil.copytree(run_dir, tmp_path / "run"), "study.yml")
    study = yaml.safe_load(spec.read_text(encoding="utf-8"))
    assert {"infusions", "medications"} <= set(study["provenance"]["feeds"])
    study["provenance"] |= {"variables": {"intubated_gcs": "omit"}, "feeds": ["infusions"]}
    spec.write_text(yaml.safe_dump(study))
    files.admit("a", START)
    files.add("observations", *hourly("a", 70))
    [compiled] = state.glob("compiled/*/steps.json")
    settings = Settings(spec.parent, str(files.folder), state=state)
    with (
        mock.patch.object(service, "compile_features", return_value=compiled.parent) as compiling,
        open_board(settings, lambda: NOON) as board,
    ):
        board.monitor.models[0].features += ["dopamine_max_2h", "steroid_max_2h"]
        with mock.patch.object(board.monitor.scorer, "_predict") as scoring:
            board.monitor.cycle()
    assert compiling.call_args.args[2] == {"intubated_gcs": "omit"}
    # Silence means "not given" for infusions, and "unknown" for medications.
    assert scoring.call_args.args[2].select("dopamine_max_2h", "steroid_max_2h").row(0) == (0, None)
