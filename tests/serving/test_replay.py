"""A replay's live features and predictions equal the batch ones, hour by hour."""

from unittest import mock

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from sepsismart import Store
from sepsismart.scoring import score
from sepsismart.warehouse import build
from serving.wards import Files, observed, stored


def replay(monitor):
    """Plays to the end, and returns the rows that the model was given, with every feature."""
    catalog = monitor.features.catalog.filter(pl.col("mart").str.contains("static|hourly|window"))
    monitor.marts |= dict(catalog.select("feature", "mart").rows())
    predictor = monitor.model.predictor
    with mock.patch.object(predictor, "risk", wraps=predictor.risk) as risk:
        while not monitor.health.is_finished:
            monitor.cycle()
    given = [rows for (rows, *_), _ in risk.call_args_list if isinstance(rows, pl.DataFrame)]
    return pl.concat(given).drop("source").sort("stay_id", "hour")


def assert_equals_batch(monitor, given, warehouse, tmp_path):
    source, features = monitor.feed.source, list(monitor.marts)
    file = score(monitor.model.folder, warehouse, out=tmp_path / "b.parquet", sources=[source]).file
    batch = pl.read_parquet(file).sort("stay_id", "hour")
    with Store(warehouse) as store:
        expected = store.features_at(batch.select("source", "stay_id", "hour"), features)
    assert_frame_equal(given, expected.select(given.columns), check_exact=True)
    live = "select stay_id, hour, probability, alarm from predictions order by stay_id, hour"
    assert stored(monitor.state, live) == batch.drop("source").rows()
    return batch


def test_the_demo_ward(start, demo_warehouse, tmp_path):
    board = start(replay=demo_warehouse, beds=30, step=2003)
    batch = assert_equals_batch(board.monitor, replay(board.monitor), demo_warehouse, tmp_path)
    begins = pl.col("alarm") & ~pl.col("alarm").shift(fill_value=False).over("stay_id")
    alarms = sorted((alarm.stay_id, alarm.hour) for alarm in board.alarms(0, 1000))
    assert alarms == batch.filter(begins).select("stay_id", "hour").rows() != []
    assert board.ward().beds == []


@pytest.fixture(scope="session")
def awkward_warehouse(built_once):
    """Facts whose batch rows know more than was known at the time."""

    def make(folder):
        files = Files(folder / "files")
        files.add(
            "encounters",
            *({"encounter_id": e, "patient_id": e, "admit_minute": -500} for e in "ab"),
        )
        files.add(
            "stays",
            {
                "stay_id": "a1",
                "encounter_id": "a",
                "start_minute": 0,
                "end_minute": 305,
                "sex": "f",
            },
            {"stay_id": "a2", "encounter_id": "a", "start_minute": 330, "end_minute": 420},
            {
                "stay_id": "open",
                "encounter_id": "b",
                "start_minute": 0,
                "first_hour": 2,
                "age_years": 95,
            },
        )
        files.add(
            "observations",
            observed("a", -200, "creatinine", 2.1),
            observed("a", 10, "weight", 73, known_minute=190),
            observed("a", 20, "lactate", 5, known_minute=250),
            observed("a", 100, "lactate", 2),
            observed("a", 60, "map", 61),
            observed("a", 60, "map", 61),
            observed("a", 61, "temperature", 101.3),
            observed("a", 70, "heart_rate", 999),
            observed("a", 70, "fio2", 0.5, known_minute=200),
            observed("a", 80, "pao2", 70),
            observed("a", 30, "blood_culture", 1),
            observed("a", 30, "culture_positive", 1),
            observed("a", 300, "urine_output", 40, known_minute=340),
            observed("b", 230, "heart_rate", 88),
        )
        intervals = [
            ("norepinephrine", 15, 270, {"rate": 11, "rate_unit": "mcg/min"}),
            ("dopamine", 100, 180, {"rate": 20, "rate_unit": "mL/h"}),
            (
                "vasopressin",
                50,
                None,
                {"rate": 2.4, "rate_unit": "units/hour", "known_minute": 130},
            ),
            ("epinephrine", 5, 50, {"rate": 0.1, "rate_unit": "mcg/kg/min", "known_minute": 245}),
            ("crystalloid", 40, 215, {"rate": 1.5, "rate_unit": "mL/kg/hour"}),
            ("crystalloid", 90, 245, {"rate": 300, "rate_unit": "mL/h", "amount": 775}),
            ("colloid", 30, 200, {"amount": 250}),
            ("ventilation", 55, 181, {}),
            ("antibiotic", -1400, -1400, {"is_order": True, "precision_minutes": 1440}),
        ]
        files.add(
            "intervals",
            *(
                {
                    "encounter_id": "a",
                    "code": code,
                    "start_minute": begin,
                    "end_minute": end,
                    **more,
                }
                for code, begin, end, more in intervals
            ),
        )
        urgency = {"encounter_id": "a", "name": "admission_urgency", "value_text": "elective"}
        files.add("attributes", urgency | {"known_minute": 100})
        for file in list(files.folder.iterdir()):
            file.rename(file.with_name(file.name.partition("-")[0] + ".csv"))
        marts = "+features_window +features_static +feature_catalog"
        build({"events": files.folder}, folder / "warehouse.duckdb", select=marts)

    return built_once("serving-awkward", make) / "warehouse.duckdb"


def test_late_facts_running_infusions_and_doses_that_wait_for_a_weight(
    start, awkward_warehouse, tmp_path
):
    monitor = start(replay=awkward_warehouse, step=61).monitor
    given = replay(monitor)
    assert_equals_batch(monitor, given, awkward_warehouse, tmp_path)
    first_stay = given.filter(stay_id="a1")
    assert first_stay["norepinephrine_max"].to_list()[:4] == [None] * 3 + [pytest.approx(0.1507)]
    assert first_stay["lactate_max"].to_list() == [None, 2, None, None, 5, None]
