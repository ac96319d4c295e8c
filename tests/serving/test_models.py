"""Several models and several feeds on one board, beds outside the ICU, drift and labels."""

import json
import random

import numpy as np
import polars as pl
import pytest
import yaml

from sepsismart.errors import SepsismartError
from sepsismart.estimators.saved import load_final
from sepsismart.estimators.spread import drifted, marks_of, spread_of
from sepsismart.ingest.folder import FolderFeed
from sepsismart.scoring.model import Model
from sepsismart.studies.cohort import Cohort
from sepsismart.studies.study import _settings
from sepsismart.tasks.spec import BUNDLED
from sepsismart.ward import journal
from sepsismart.ward.labels import label
from sepsismart.ward.state import State
from serving.wards import NOON, Files, observed, risk_is_heart_rate, stored


def test_each_model_scores_the_beds_that_it_learned_from(start, run_dir, anywhere, files, clock):
    person = {"admit_minute": NOON - 250, "age_years": 60}
    files.add("encounters", *({"encounter_id": e, "patient_id": e, **person} for e in "abc"))
    places = [
        ("a", -250, "Emergency department"),
        ("b", -250, "ED"),
        ("b", -190, "MICU"),
        ("b", -130, "Operating room"),
        ("b", -100, "SICU"),
        ("c", -250, "ED"),
        ("c", -5, "4 North"),
    ]
    columns = ("encounter_id", "start_minute", "care_unit", "bed")
    rows = ((e, NOON + minute, unit, e.upper()) for e, minute, unit in places)
    files.add("locations", *(dict(zip(columns, row, strict=True)) for row in rows))
    for name, rate in [("a", 70), ("b", 90), ("c", 120)]:
        files.chart(name, NOON - 20, heart_rate=rate)

    def risks():
        return {
            bed.bed: (bed.setting, bed.care_unit, *(each.risk or each.state for each in bed.risks))
            for bed in board.ward().beds
        }

    board = start()
    risk_is_heart_rate(board.monitor).cycle()
    assert risks()["A"] == ("ed", "Emergency department", "not_covered")
    assert board.patient("b-1").hour == 3 and board.alarms(0, 9) == []

    board = start(run_dir=[run_dir, anywhere])
    second = risk_is_heart_rate(board.monitor).models[1].model.predictor
    given, second.threshold = [], 0.08
    risk = second.risk
    second.risk = lambda rows: given.append(rows) or risk(rows)
    board.monitor.cycle()
    assert risks() == {
        "A": ("ed", "Emergency department", "not_covered", 0.07),
        "B": ("icu", "SICU", 0.09, 0.09),
        "C": ("ward", "4 North", "not_covered", 0.12),
    }
    # The second model's clock is the admission's, and it waits for no hour after a move.
    in_hospital = pl.concat(given).group_by("stay_id").agg(pl.max("hours_in_hospital"))
    assert sorted(in_hospital["hours_in_hospital"]) == pytest.approx([4, 4, 245 / 60])
    assert {(alarm.bed, alarm.model) for alarm in board.alarms(0, 9)} == {
        ("B", "kidney"),
        ("C", "kidney"),
    }
    assert [bed.state for bed in board.ward().beds] == ["alarm", "alarm", "below_threshold"]

    files.add(
        "encounters", {"encounter_id": "c", "patient_id": "c", "discharge_minute": NOON, **person}
    )
    clock.minute += 1
    board.monitor.cycle()
    assert set(risks()) == {"A", "B"} and board.ward().open_alarms_of_those_who_left == 1
    assert [(alarm.bed, alarm.has_left) for alarm in board.handover(1)] == [
        ("C", True),
        ("B", False),
    ]
    with pytest.raises(SepsismartError, match="each model once"):
        start(run_dir=[run_dir, run_dir])


def test_the_bundled_tasks_share_a_board_with_sepsis(
    start, train, run_dir, demo_warehouse, real_warehouse, files
):
    final = {"learner": "lightgbm", "params": {"n_estimators": 5, "min_child_samples": 2}}
    final |= {"calibrate": False, "steps": {"impute": "none", "scale": "none"}, "alarm": 0.5}
    columns, folders = ["creatinine_last", "platelets_last", "heart_rate_last"], {}
    for name in ("kidney_injury", "dic", "ward_sepsis"):
        task = yaml.safe_load((BUNDLED / f"{name}.yml").read_text()) | {"features": columns}
        # No made-up patient has DIC.
        warehouse = real_warehouse if name == "dic" else demo_warehouse
        # Only the made-up eICU's patients lie in the emergency room for over four hours.
        sources = ["mimic3", "eicu"] if name == "ward_sepsis" else "mimic3"
        folders[name] = train(name, sources, warehouse, task=task, final=final)
    beds = [("icu", "MICU", 200), ("new", "MICU", 70), ("ed", "ED", 200), ("ward", "Ward", 10**6)]
    values = {"creatinine": 1.4, "platelets": 60, "heart_rate": 118}
    for name, unit, minutes in beds:
        person = {"encounter_id": name, "patient_id": name, "age_years": 60}
        files.add("encounters", person | {"admit_minute": NOON - minutes})
        place = {"start_minute": NOON - minutes, "care_unit": unit, "bed": name}
        files.add("locations", {"encounter_id": name} | place)
        results = (observed(name, NOON - 15, *v, known_minute=NOON) for v in values.items())
        files.add("observations", *results)
    board = start(run_dir=[run_dir, *folders.values()])
    board.monitor.cycle()

    row = pl.DataFrame([list(values.values())], columns, orient="row")
    kidney, dic, outside = (float(load_final(each).risk(row)[0]) for each in folders.values())
    shown = {bed.bed: [each.risk or each.state for each in bed.risks] for bed in board.ward().beds}
    assert all(isinstance(shown[bed].pop(0), float) for bed in ("icu", "new"))
    assert shown == {
        "icu": [kidney, dic, "not_covered"],
        # These two tasks predict from the second hour.
        "new": ["waiting", "waiting", "not_covered"],
        "ed": [*["not_covered"] * 3, outside],
        "ward": [*["not_covered"] * 3, outside],
    }
    [forgotten] = (bed for bed in board.ward().beds if bed.bed == "ward")
    assert len(board.patient(forgotten.stay_id).predictions) == 30 * 24
    hours = [(p.model, p.hour) for p in board.patient("icu-1").predictions]
    assert [hour for model, hour in hours if model == folders["dic"].name] == [2, 3]


def test_the_monitor_makes_of_locations_the_stays_that_a_build_makes(start, files):
    chance, rows = random.Random(0), []
    for name in map(str, range(40)):
        minute = NOON - 9000
        for _ in range(5):
            begin, minute = minute, minute + chance.choice([30, 700, 1500])
            end = chance.choice([None, minute, begin + 20])
            unit = chance.choice(["MICU", "SICU", "Theatre", "4 North"])
            rows.append(
                {"encounter_id": name, "start_minute": begin, "end_minute": end, "care_unit": unit}
            )
    files.add("encounters", *({"encounter_id": name, "patient_id": name} for name in range(40)))
    files.add("locations", *rows)
    monitor = start().monitor
    monitor.take(1)
    with monitor.state.transaction() as db:
        tables = journal.snapshot(db, [str(name) for name in range(40)], NOON)
    with (features := monitor.scorer.features).loaded(tables | {"stays": tables["stays"].clear()}):
        built = features.sql("select stay_id, start_minute, end_minute from core.stays order by 1")
    live = "select stay_id, start_minute, end_minute from stays where kind = 'derived' order by 1"
    assert stored(monitor.state, live) == built.rows() and built.height > 40


def test_two_feeds_keep_their_own_places_and_event_ids(tmp_path, clock):
    state = State(tmp_path / "state", "devices", "laboratory")
    for name, value in [("devices", 1), ("laboratory", 2)] * 2:
        feed, number = Files(tmp_path / name), state.feed_numbers[name]
        if not any(feed.folder.iterdir()):
            feed.add("observations", observed("a", NOON, "lactate", value, event_id="1"))
        with state.transaction() as db:
            journal.take(
                db, FolderFeed(feed.folder, clock).look(journal.position(db, number)), number
            )
    assert stored(state, "select count(*) from facts, cursors") == [(4,)]
    state.close()
    (again := State(tmp_path / "state", "pharmacy", "laboratory")).close()
    assert again.feed_numbers == {"devices": 1, "laboratory": 2, "pharmacy": 3}


def test_a_change_that_comes_while_a_bed_is_computed_is_not_lost(start, files):
    files.admit("a", NOON - 70)
    files.chart("a", NOON - 20, heart_rate=80)
    board = start()
    risk_is_heart_rate(board.monitor).cycle()
    files.chart("a", NOON, lactate=2)
    features, unused = board.monitor.scorer.features, board.monitor.scorer.features.unused

    def meanwhile():
        features.unused = unused
        files.chart("a", NOON, gcs=9)
        board.monitor.take(1, shows_rows=False)
        return unused()

    features.unused = meanwhile
    board.monitor.cycle()
    assert "gcs" not in board.patient("a").latest.values
    board.monitor.score()
    assert board.patient("a").latest.values["gcs"].value == 9


def test_drift_is_a_difference_that_chance_does_not_explain():
    rng = np.random.default_rng(0)

    def patients(number):
        """Each has a level of their own, which all of their 24 hours share."""
        return rng.normal(size=(number, 1, 300)) + rng.normal(0, 0.2, (number, 24, 300))

    spread = json.loads(json.dumps(spread_of(patients(400).reshape(-1, 300))))

    def found(ward):
        drift = drifted(spread, [marks_of(spread, rows) for rows in ward], list(range(300)))
        return {each.position: each.mark for each in drift}

    assert [found(patients(size)) for size in (1, 4, 16, 16, 16, 100)] == [{}] * 6
    ward = patients(16)
    ward[:, :, 3], ward[:, :, 7] = np.nan, ward[:, :, 7] + 3
    assert found(ward) == {3: "missing", 7: "above"}


def test_the_board_names_a_feature_that_is_unlike_training_for_a_day(start, files, clock):
    names = [f"p{number}" for number in range(30)]
    files.add("encounters", *({"encounter_id": name, "patient_id": name} for name in names))
    span = {"start_minute": NOON - 70, "end_minute": NOON}
    files.add("stays", *({"stay_id": name, "encounter_id": name, **span} for name in names))
    files.add("observations", *(observed(name, NOON - 20, "heart_rate", 190) for name in names))
    board = start()
    board.monitor.cycle()
    [served], [shown] = board.monitor.models, board.status().models
    drift = {served.features[each.position]: (each.mark, each.share) for each in served.drift}
    assert drift["heart_rate_last"] == ("above", 1) and drift["map_last"] == ("missing", 1)
    assert "lactate_max" not in drift and shown.drifted_features == len(drift)
    clock.minute += 1600
    board.monitor.cycle()
    assert board.status().models[0].drift == []


def test_every_feature_has_a_short_label_of_its_own(demo_store):
    catalog = demo_store.table("feature_catalog").filter(
        pl.col("mart").str.contains("static|hourly|window")
    )
    entries = {entry["feature"]: entry for entry in catalog.to_dicts()}
    labels = {name: label(entry) for name, entry in entries.items()}
    assert len(set(labels.values())) == len(labels) > 500
    assert [text for text in labels.values() if len(text) > 60 or "_" in text] == []
    assert labels["lactate_max_24h"] == "Lactate, highest in 24 h"
    assert label(entries["culture_last"], is_so=False) == "No culture drawn"
    assert label(entries["antibiotic_max"], is_so=False) == "No antibiotic in the last hour"


def test_a_study_records_how_often_and_where_its_patients_were_charted(run_dir, demo_store):
    assert Model(run_dir).study.provenance.vital_sign_minutes == 60
    in_icu = demo_store.sql("""
        select source, encounter_id as stay_id, hospital_start_minute + 1 as minute
        from locations where setting = 'icu'""")
    assert _settings(demo_store, Cohort(in_icu, np.empty((in_icu.height, 0)), [], {})) == ["icu"]
