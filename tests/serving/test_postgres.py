"""The PostgreSQL feed, against a throwaway server on loopback."""

import random
from contextlib import closing
from itertools import chain

import psycopg
import pytest

from postgres_server import PASSWORD
from sepsismart.errors import SepsismartError
from sepsismart.ingest.feed import FeedAway
from sepsismart.ward import journal
from sepsismart.ward.postgres import PostgresFeed
from serving.wards import NOON, Reader, risk_is_heart_rate, stored

TABLES = f"""
    drop schema public cascade;
    create schema public;
    create table encounters (encounter_id text, patient_id bigint);
    create table stays (stay_id text, encounter_id text, start_minute int, end_minute timestamptz);
    create table observations (
        encounter_id text, event_minute timestamptz, code text, "Value" real
    );
    insert into encounters values ('a', 1), ('old', 2);
    insert into stays values ('a', 'a', {NOON - 70}, null);
    insert into stays values ('old', 'old', {NOON - 9000}, '2025-12-28');
"""


def charting(minute, value, encounter="a"):
    values = f"'{encounter}', to_timestamp({60 * minute}), 'heart_rate', {value}"
    return f"insert into observations values ({values})"


@pytest.fixture
def database(server):
    server.sql(TABLES)
    return server


@pytest.fixture
def reader(database, clock, tmp_path):
    reader = Reader(PostgresFeed(database.url, clock), tmp_path / "journal")
    with closing(reader.feed), closing(reader.state):
        yield reader


def test_away_and_back_loses_nothing_and_doubles_no_alarm(database, start, clock, caplog):
    database.sql(charting(NOON - 20, 120))
    board = start(feed=database.url)
    monitor = risk_is_heart_rate(board.monitor)
    monitor.cycle()
    assert [(bed.stay_id, bed.state) for bed in board.ward().beds] == [("a", "alarm")]

    database.sql(charting(NOON + 40, 125))
    database.stop()
    try:
        for clock.minute in (NOON + 60, NOON + 170):
            monitor.cycle()
            assert [(bed.state, bed.risk) for bed in board.ward().beds] == [("stale", None)]
        assert "PostgreSQL cannot be read" in board.status().fault
    finally:
        database.start()
    database.sql(f"{charting(NOON + 100, 80)}; {charting(NOON + 160, 130)}")
    clock.minute += 1
    monitor.cycle()

    risks = [(p.hour, p.probability) for p in board.patient("a").predictions]
    assert risks == [(1, 0.12), (2, 0.125), (3, 0.08), (4, 0.13)]
    assert [alarm.hour for alarm in board.alarms(0, 10)] == [1, 4]
    assert board.status().is_current and PASSWORD not in caplog.text
    for file in monitor.state.folder.glob("monitor.sqlite*"):
        assert PASSWORD.encode() not in file.read_bytes()


def test_late_commits_updates_and_deletions_are_followed(database, reader):
    with psycopg.connect(database.url) as slow:
        slow.execute(charting(NOON - 500, 71))
        database.sql(charting(NOON - 1, 72))
        assert reader.read().values() == [72]
    assert reader.read().values() == [71, 72]
    assert reader.read().look.rows == []
    for change, expected in [
        ('update observations set "Value" = 90 where "Value" = 72', [71, 90]),
        ('update observations set "Value" = 72 where "Value" = 90', [71, 72]),
        ('delete from observations where "Value" = 71', [72]),
    ]:
        database.sql(change)
        assert reader.read().values() == expected


def test_a_devices_new_readings_are_read_alone_and_no_other_change_is_missed(
    database, reader, clock
):
    database.sql("alter table observations add is_unverified boolean default true")
    database.sql(f"{charting(NOON - 30, 1)}; {charting(NOON - 1, 2)}")
    reader.read()
    database.sql(charting(NOON, 3))
    with reader.state.transaction() as db:
        look = reader.feed.look(journal.position(db))
    assert ([row.values["value"] for row in chain(*look.rows)], look.reread) == (["3"], set())
    # That look was never stored.
    assert reader.read().values() == [1, 2, 3]

    chance = random.Random(0)
    with psycopg.connect(database.url, autocommit=True) as connection:
        for value in range(4, 44):
            old = f'where "Value" = {chance.randrange(max(1, value - 6), value)}'
            changes = [
                *(charting(clock.minute - late, value) for late in (0, 0, 0, 2, 5, 300)),
                f"insert into observations select * from observations {old}",
                f"delete from observations {old}",
                f'update observations set "Value" = {value} {old}',
                f"update observations set is_unverified = null {old}",
            ]
            for change in chance.sample(changes, 2):
                connection.execute(change)
            clock.minute += chance.randrange(2)
            query = 'select distinct "Value", event_minute, is_unverified from observations'
            assert reader.read().values() == sorted(row[0] for row in connection.execute(query))


def test_only_open_encounters_are_read_and_a_malformed_row_costs_no_other(database, reader):
    database.sql(f"""
        {charting(NOON - 8000, 60, "old")}; {charting(NOON, 72)};
        insert into observations values ('a', null, 'map', 1), ('a', 'infinity', 'map', 1)
    """)
    assert reader.read().values() == [72]
    assert stored(reader.state, "select distinct encounter_id from facts") == [("a",)]
    assert stored(reader.state, "select count(*) from refused_rows") == [(2,)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("drop table stays", "no table or view stays"),
        ("alter table observations drop code", "observations has no column code"),
        ("alter table observations alter event_minute type timestamp", "must be a timestamptz"),
    ],
)
def test_tables_of_another_shape_are_explained(database, reader, change, cause):
    database.sql(change)
    with pytest.raises(FeedAway, match=cause):
        reader.read()


def test_time_columns_take_a_zone_of_their_own_or_the_monitor_s(database, reader, clock):
    database.sql("""
        alter table stays rename end_minute to end_time;
        alter table observations drop event_minute, add event_time timestamp;
        insert into observations values
            ('a', 'heart_rate', 80, '2025-12-31 13:00'),
            ('a', 'heart_rate', 90, '2025-10-26 02:30');
    """)
    reader.feed = PostgresFeed(database.url, clock, "Europe/Berlin")
    assert reader.read().rows("observations", "event_minute", "value") == [(NOON, "80")]
    [(fault,)] = stored(reader.state, "select fault from refused_rows")
    assert "Europe/Berlin repeats" in fault


def test_no_message_repeats_a_password(database, reader):
    reader.feed = PostgresFeed(database.url.replace(PASSWORD, "hunter2"))
    with pytest.raises(FeedAway, match=r"^PostgreSQL cannot be read: it refuses the user name or"):
        reader.read()
    with pytest.raises(SepsismartError) as refusal:
        PostgresFeed(database.url.replace(PASSWORD, "hunter2%zz"))
    assert "hunter2" not in str(refusal.value) and refusal.value.__suppress_context__
