"""A replay's live features and predictions equal the batch ones, hour by hour."""

from itertools import takewhile
from unittest import mock

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from sepsismart import Store
from sepsismart.scoring import score
from sepsismart.synthetic.ward import ward_messages
from sepsismart.ward import journal
from sepsismart.warehouse import build
from serving.wards import NOON, Files, observed, risk_is_heart_rate, stored


def replay(monitor):
    """Plays to the end, and returns the rows that the model was given, with every feature."""
    [served] = monitor.models
    catalog = served.catalog.filter(pl.col("mart").str.contains("static|hourly|window"))
    served.features = catalog["feature"].to_list()
    predictor = monitor.models[0].model.predictor
    with mock.patch.object(predictor, "risk", wraps=predictor.risk) as risk:
        while not monitor.health.is_finished:
            monitor.cycle()
    given = [rows for (rows, *_), _ in risk.call_args_list if isinstance(rows, pl.DataFrame)]
    return pl.concat(given).drop("source").sort("stay_id", "hour")


def assert_equals_batch(monitor, given, warehouse, tmp_path):
    source, features = monitor.feeds[1].source, monitor.models[0].features
    file = score(
        monitor.models[0].model.folder, warehouse, out=tmp_path / "b.parquet", sources=[source]
    ).file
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


def test_no_bed_shows_two_patients_in_the_middle_of_a_cycle(start, demo_warehouse):
    board = start(replay=demo_warehouse, beds=2, step=10_000)
    risk_is_heart_rate(board.monitor).cycle()
    with board.monitor.state.transaction() as db:
        journal.take(db, board.monitor.feeds[1].look(journal.position(db)))
    assert stored(board.monitor.state, "select count(*) from stays")[0][0] > 2
    assert [bed.bed for bed in board.ward().beds] == ["1"]


@pytest.mark.parametrize("source", ["mimic3", "mimic4", "eicu"])
def test_real_patients(start, real_warehouse, tmp_path, source):
    """The 25 short encounters with the most kinds of treatment, played in a few long steps."""
    monitor = start(replay=real_warehouse, source=source, beds=999, step=997).monitor
    feed = monitor.feeds[1]
    chosen = feed.store.sql("""
        select encounter_key, count(distinct (concept, reason, is_total, is_amount_only)) as kinds
        from core.intervals group by all""")
    feed.schedule = (
        feed.schedule.filter(pl.col("released") - pl.col("admitted") < 5000)
        .join(chosen, "encounter_key")
        .top_k(25, by=["kinds", "encounter_key"])
        .drop("kinds")
    )
    feed.last_minute = feed.schedule["released"].max()
    given = replay(monitor)
    points = given.select("stay_id", "hour", source=pl.lit(source))
    expected = feed.store.features_at(points, monitor.models[0].features)
    assert given.height > 500
    assert_frame_equal(given, expected.select(given.columns), check_exact=True)


def test_a_features_hash_covers_every_concept_that_moves_it(start, demo_warehouse, demo_store):
    """Leaves concepts out of the record, and compares what moves with what the hashes cover."""
    monitor = start(replay=demo_warehouse, beds=6, step=2500).monitor
    features = risk_is_heart_rate(monitor).scorer.features
    with mock.patch.object(features, "loaded", wraps=features.loaded) as build:
        monitor.cycle()
        monitor.cycle()
    tables, feeds = build.call_args.args
    covered = demo_store.sql("""
        select feature, mart, string_split(concepts, ' ')
        from marts.feature_catalog
        left join seeds.named_features using (mart, feature)
        inner join clinical.definition_digests on subject = coalesce(concept, inputs)
        where mart in ('features_hourly', 'features_window')""").rows()
    present = pl.col("concept").is_in(
        [*tables["observations"]["code"], *tables["intervals"]["code"]]
    )
    concepts = demo_store.table("seeds.concepts").filter(present)
    is_special = pl.col("in_scores") | pl.col("is_treatment") | (pl.col("window_level") > 1)
    groups = concepts.group_by(pl.when(is_special).then("concept").otherwise("family").alias("by"))
    omissions = [[], *(group["concept"].to_list() for _, group in groups)]

    # Each omission has its own copy of the patients, so that one query serves them all.
    def copies(name, rows):
        for number, left_out in enumerate(omissions):
            is_fact = name in ("observations", "intervals")
            kept = rows.remove(pl.col("code").is_in(left_out)) if is_fact else rows
            yield kept.with_columns(pl.col("^(encounter|stay|patient)_id$") + f"/{number}")

    tables |= {n: pl.concat(copies(n, rows)) for n, rows in tables.items() if n != "codes"}
    hours = pl.int_ranges(60, pl.col("end_minute") - pl.col("start_minute") + 1, 60)
    points = tables["stays"].select("stay_id", minute=hours).explode("minute").drop_nulls()
    with features.loaded(tables, feeds):
        found = features.at(points, [feature for feature, *_ in covered])
    parts = list(found.iter_slices(points.height // len(omissions)))
    for left_out, rest in zip(omissions[1:], parts[1:], strict=True):
        moved = [(n, inputs) for n, _, inputs in covered if not rest[n].equals(parts[0][n])]
        assert [name for name, inputs in moved if set(left_out).isdisjoint(inputs)] == [], left_out
    assert sum(not rest.equals(parts[0]) for rest in parts) > len(parts) / 2
    assert {"urine_output", "fio2", "creatinine"} <= set(concepts["concept"])


# Two beds' past, and then ten minutes of their monitors.
PLAYED = list(takewhile(lambda sent: sent[0] < NOON, ward_messages(2, 0, NOON - 10, every=20)))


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
            *[observed("a", 120, "urine_output", 30)] * 2,
            *(observed("a", 180, "urine_output", 25, item=side) for side in ("left", "right")),
            *(
                observed("a", 230 + 5 * n, "sbp", value, is_unverified=True)
                for n, value in enumerate([120, 50, 118, 70, 68])
            ),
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
            ("phenylephrine", 60, 60, {"amount": 2, "is_total": True}),
            ("made-up drug", 130, 250, {"route": "IV"}),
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
        marts = "+feature_catalog observations_by_name"
        (folder / "ward.hl7").write_text("\n".join(text for _, text in PLAYED))
        sources = {"events": files.folder, "hl7": folder / "ward.hl7"}
        build(sources, folder / "warehouse.duckdb", select=marts)

    return built_once("serving-awkward", make) / "warehouse.duckdb"


def test_late_facts_running_infusions_and_doses_that_wait_for_a_weight(
    start, awkward_warehouse, tmp_path
):
    monitor = start(replay=awkward_warehouse, source="events", step=61).monitor
    given = replay(monitor)
    assert_equals_batch(monitor, given, awkward_warehouse, tmp_path)
    first_stay = given.filter(stay_id="a1")
    assert first_stay["norepinephrine_max"].to_list()[:4] == [None] * 3 + [pytest.approx(0.1507)]
    assert first_stay["lactate_max"].to_list() == [None, 2, None, None, 5, None]
    assert first_stay["urine_output_sum"].to_list()[1:3] == [30, 50]
    # Neither 50 nor the rebound from it is held by the next reading. The fall to 70 is.
    assert first_stay["sbp_min"].to_list()[3:5] == [120, 68]


def test_a_build_of_hl7_files_gives_the_features_that_the_listener_gave(start, awkward_warehouse):
    """At each whole hour, and at the present minute, which lies between two."""
    monitor = start(feed="mllp://127.0.0.1:0").monitor
    [served], [feed], given = monitor.models, monitor.feeds.values(), []
    assert all(b"MSA|AA" in feed.receive(text.encode(), "ward") for _, text in PLAYED)
    monitor.scorer._predict, predict = (
        lambda model, due, rows, why: given.append((due, rows)) or predict(model, due, rows, why),
        monitor.scorer._predict,
    )
    with Store(awkward_warehouse) as store:
        # As a study of this source would have recorded them.
        served.feeds, served.grain = tuple(store.complete_feeds(["hl7"])), 5
        monitor.cycle()
        keys = [
            ("hl7", s.stay_id, at) for due, _ in given for s, minutes, _ in due for at in minutes
        ]
        points = pl.DataFrame(keys, ["source", "stay_id", "minute"], orient="row")
        built = store.features_at(points, served.features).select(served.features)
    live = pl.concat(rows for _, rows in given).select(served.features)
    assert_frame_equal(live, built, check_exact=True)
    assert points.height > 10 and (points["minute"] % 60 > 0).sum() == 2
    assert live["heart_rate_last"].null_count() < 3 and live["creatinine_last"].max() > 0
