"""A build as of a time equals that of the files which the hospital would have exported then."""

import random
from datetime import datetime, timedelta

import pytest
import yaml

from sepsismart import SepsismartError, Store
from sepsismart.bundle import BUNDLE
from sepsismart.warehouse import build
from sources.raw_events import Events

START, NOW, DAY = datetime(2030, 1, 1), 10 * 1440, 1440
OPEN, HOME, LATER = 101, 102, 103


def record(until):
    """The hospital's tables at a minute since START. Each rule here is that of a live system."""
    db, draw = Events(), random.Random(0)

    def at(minute):
        return START + timedelta(minutes=minute) if minute <= until else None

    def row(stay, table, known, **cells):
        if known <= until:
            db.of(stay, table, **cells)

    def lab(stay, minute, code, value, delay):
        times = {"event_time": at(minute), "known_time": at(minute + delay)}
        row(stay, "observations", minute + delay, code=code, value=value, **times)

    def admit(stay, start, end, death=None):
        times = {"admit_time": at(start), "discharge_time": at(end + DAY)}
        row(stay, "encounters", start, patient_id=stay, **times)
        row(
            stay, "stays", start, stay_id=stay, start_time=at(start), end_time=at(end), age_years=60
        )
        row(stay, "attributes", end + DAY, name="icd10", value_text="A41.9")
        later = {"death_time": death and at(death)}
        row(stay, "outcomes", end + DAY, stay_id=stay, died_hospital=False, **later)

    def culture(stay, minute, delay):
        result = {"organism": "pending", "known_time": at(minute + delay)}
        result |= {"organism": "Escherichia coli"} if result["known_time"] else {}
        row(stay, "microbiology", minute, specimen="blood", event_time=at(minute), **result)

    def give(stay, start, end, name, **cells):
        row(stay, "intervals", start, start_time=at(start), end_time=at(end), name=name, **cells)

    for stay in range(1, 21):
        start = draw.randrange(5 * DAY, 11 * DAY)
        admit(stay, start, start + 3 * DAY)
        for code, low, high in [("platelets", 20, 300), ("map", 50, 90), ("creatinine", 1, 4)] * 9:
            minute = start + draw.randrange(3 * DAY)
            lab(stay, minute, code, draw.randint(low, high), draw.randrange(600))
        suspected = start + draw.randrange(DAY)
        culture(stay, suspected, 2 * DAY)
        give(stay, suspected + 30, suspected + 2 * DAY, "Ceftriaxone", route="IV")
        dose = {"rate": 0.2, "rate_unit": "mcg/kg/min"}
        give(stay, suspected + 90, suspected + DAY, "Norepinephrine", **dose)

    admit(OPEN, NOW - 600, NOW + DAY)
    lab(OPEN, NOW - 60, "lactate", 2, delay=60)
    lab(OPEN, NOW - 30, "lactate", 9, delay=31)
    culture(OPEN, NOW - 300, DAY)
    admit(HOME, DAY, 2 * DAY, death=NOW + DAY)
    admit(LATER, NOW + 1, NOW + DAY)
    return db


@pytest.fixture(scope="module")
def store(built_once):
    def make(folder):
        manifest = yaml.safe_load((BUNDLE / "extracts" / "events.yml").read_text())
        sources = {}
        for name, until in [("today", 100 * DAY), ("then", NOW)]:
            own = manifest | {"source": name, "time_zone": "Asia/Seoul"}
            (folder / f"{name}.yml").write_text(yaml.safe_dump(own))
            sources[folder / f"{name}.yml"] = record(until).write(folder / name)
        build(sources, folder / "warehouse.duckdb", as_of=START + timedelta(minutes=NOW))

    with Store(built_once("as_of", make) / "warehouse.duckdb") as store:
        yield store


@pytest.mark.parametrize(
    "mart",
    [
        *("stays", "encounters", "measurements", "treatments", "cultures", "label_sepsis"),
        *("sepsis_episodes", "sepsis_bundle", "features_hourly", "comorbidities"),
    ],
)
def test_todays_files_give_the_marts_of_the_files_of_then(store, mart):
    rows = store.table(mart)
    own = {"source", "site", "fold", "stay_key", "row_id"} & set(rows.columns)
    today, then = (rows.filter(source=name).drop(own) for name in ("today", "then"))
    assert today.height > 5
    assert today.sort(today.columns).equals(then.sort(then.columns))


def test_nothing_later_shows(store):
    def of(stay, mart, columns):
        query = f"select {columns} from {mart} where source = 'today' and stay_id = '{stay}'"
        return store.sql(query).rows()

    assert of(OPEN, "features_hourly", "max(hour), max(lactate_max)") == [(10, 2)]
    assert of(OPEN, "cultures", "is_positive, organism") == [(None, None)]
    assert of(OPEN, "label_mortality", "died_hospital") == [(None,)]
    assert of(HOME, "label_mortality", "died_hospital, death_minute, died_28d") == [
        (False, None, None)
    ]
    assert of(LATER, "stays", "1") == []


def test_the_rows_left_out_are_counted(store):
    today, then = record(100 * DAY).rows, record(NOW).rows
    left_out = store.sql("""
        select origin, raw_rows from quality.row_accounting
        where source = 'today' and reason like 'not yet known%'""")
    assert dict(left_out.rows()) == {table: len(today[table]) - len(then[table]) for table in today}


def test_the_features_keep_their_hashes(store, demo_store):
    then, plain = (s.describe_features()["definition_hash"] for s in (store, demo_store))
    assert then.equals(plain)


def test_a_time_that_is_none_or_a_source_with_no_dates_is_refused(tmp_path):
    db = Events()
    db.stay(1)
    db.chart(1, 5, "map", 70)
    sources, warehouse = {"events": db.write(tmp_path / "raw")}, tmp_path / "warehouse.duckdb"
    with pytest.raises(SepsismartError, match="'last month' is not a time such as"):
        build(sources, warehouse, as_of="last month")
    with pytest.raises(SepsismartError, match="the times of events are not on a calendar"):
        build(sources, warehouse, as_of="2030-01-01", select="+open_records")
