"""HL7 over a socket on loopback, through the journal and onto the board."""

import socket
import ssl
import threading
from contextlib import closing
from types import SimpleNamespace

import httpx
import polars as pl
import pytest
import uvicorn

from hl7v2.messages import NAME, adt, reading, result
from sepsismart.errors import SepsismartError
from sepsismart.ingest.feed import Position
from sepsismart.ingest.hl7v2.address import Endpoint
from sepsismart.ward import journal, mllp, server
from sepsismart.ward.access import Access
from sepsismart.ward.grain import at_grain
from sepsismart.ward.mllp import Listeners, MllpFeed
from sepsismart.ward.service import Settings
from serving.wards import NOON, Reader, observed, risk_is_heart_rate, stored

FREE = "mllp://127.0.0.1:0"


def answers(connection, *frames):
    """Sends all before it reads any, and returns MSA's fields for each."""
    connection.sendall(
        b"".join(f if type(f) is bytes else b"\x0b%b\x1c\r" % f.encode() for f in frames)
    )
    received = b""
    while received.count(b"\x1c\r") < len(frames):
        if not (more := connection.recv(65536)):
            raise ConnectionError
        received += more
    return [line.split("|")[1:] for line in received.decode().split("\r") if line[:3] == "MSA"]


def connected(endpoint):
    return socket.create_connection((endpoint.host, endpoint.port), timeout=60)


@pytest.fixture
def listen(tmp_path, clock):
    opened = []

    def start(address=FREE, **guards):
        opened.append(listeners := Listeners([Endpoint.parse(address)], **guards))
        listeners.start(feed)
        return listeners.endpoints[0]

    with closing(feed := MllpFeed(tmp_path, clock)):
        start.feed = feed
        yield start
        for listeners in opened:
            listeners.close()


def test_a_bad_frame_gets_one_refusal_and_the_rest_go_on(listen, tmp_path):
    huge = result(0, 1) + "\rNTE|" + "x" * 3_000_000
    with connected(listen()) as connection:
        got = answers(connection, adt("A01", 0), huge, b"stray\x1c\r", result(0, 2), result(0, "x"))
    assert [answer[0] for answer in got] == ["AA", "AE", "AE", "AA", "AE"]
    assert got[1][1:] == [huge.split("|")[9], "the message is over 1,000,000 bytes"]
    reader = Reader(listen.feed, tmp_path / "journal").read()
    assert reader.rows("observations", "value", encounter="v1") == [("2",)]
    with closing(reader.state), reader.state.transaction() as db:
        assert db.execute("select count(*) from refused_rows").fetchone()[0] == 3


def test_what_was_acknowledged_outlasts_a_look_that_was_never_stored(tmp_path, clock):
    with closing(MllpFeed(tmp_path, clock)) as feed:
        reader = Reader(feed, tmp_path / "journal")
        feed.receive(result(0, 2).encode(), "lab")
        with reader.state.transaction() as db:
            feed.look(journal.position(db))
    with closing(MllpFeed(tmp_path, clock)) as reader.feed, closing(reader.state):
        assert reader.read().rows("observations", "value", encounter="v1") == [("2",)]
        assert reader.read().look.rows == [[]]


def test_a_cancellation_a_merge_and_a_discharge_reach_the_beds(tmp_path, clock):
    def beds(*texts):
        assert all(b"MSA|AA" in feed.receive(text.encode(), "adt") for text in texts)
        columns = "stay_id, json_extract(details, '$.bed'), end_minute"
        return stored(reader.read().state, f"select {columns} from stays where is_active")

    with closing(feed := MllpFeed(tmp_path, clock)):
        reader = Reader(feed, tmp_path / "journal")
        assert beds(adt("A01", -1), adt("A02", 0, "SICU^^7"), result(0, 2)) == [("v1-1", "7", None)]
        assert beds(adt("A12", 0)) == [("v1-1", "4", None)]
        assert beds(adt("A42", 0, "", "MRG|||||v1", visit="v2")) == [("v2-1", "4", None)]
        assert reader.rows("observations", "value", encounter="v2") == [("2",)]
        assert beds(adt("A03", 0, visit="v2")) == [("v2-1", "4", NOON)]
        assert beds(adt("A11", 0, visit="v2")) == []
        assert stored(reader.state, "select * from refused_rows") == []
        reader.state.close()


def test_a_look_waits_for_the_end_of_a_backlog(tmp_path, clock, monkeypatch):
    backlog = [result(-60 * hours, hours, drawn=-60 * hours) for hours in (1, 2, 3, 4)]
    with closing(feed := MllpFeed(tmp_path, clock)):
        # Each time that the look pauses, one more message comes.
        def send(_seconds=None):
            return backlog and feed.receive(backlog.pop().encode(), "lab")

        monkeypatch.setattr(mllp, "time", SimpleNamespace(sleep=send, monotonic=lambda: 0))
        send()
        assert len(feed.look(Position(NOON, [], {})).rows[0]) == 4


def test_a_web_page_cannot_post_a_message(listen):
    posted = b"POST / HTTP/1.1\r\n\r\n\x0b%b\x1c\r" % adt("A01", 0).encode()
    with connected(listen()) as browser, pytest.raises(ConnectionError):
        answers(browser, posted, adt("A01", 0))


def test_beyond_loopback_it_needs_tls_or_senders(listen, certificate):
    # Nothing listens until `start`, which these never reach.
    with pytest.raises(SepsismartError, match="--allow-sender"):
        Listeners([Endpoint.parse("mllp://0.0.0.0:2575")])
    with pytest.raises(SepsismartError, match="needs a --certificate"):
        Listeners([Endpoint.parse("mllps://0.0.0.0:2575")])
    assert Endpoint.parse("mllp://") == ("127.0.0.1", 2575, False)

    with connected(listen(senders=["127.0.0.2"])) as stranger, pytest.raises(ConnectionError):
        answers(stranger, adt("A01", 0))
    with connected(listen(senders=["127.0.0.0/30"])) as known:
        assert answers(known, adt("A01", 0))[0][0] == "AA"

    endpoint = listen("mllps://127.0.0.1:0", certificate=certificate, sender_authority=certificate)
    tls = ssl.create_default_context(cafile=certificate)
    with (
        pytest.raises(OSError),
        tls.wrap_socket(connected(endpoint), server_hostname=endpoint.host) as nameless,
    ):
        answers(nameless, adt("A01", 0))
    tls.load_cert_chain(certificate)
    with tls.wrap_socket(connected(endpoint), server_hostname=endpoint.host) as named:
        assert answers(named, adt("A01", 0))[0][0] == "AA"


def test_devices_and_the_laboratory_reach_one_board_and_an_artefact_raises_no_alarm(
    start, files, clock
):
    board = start(feed=[FREE, FREE, str(files.folder)])
    monitor = risk_is_heart_rate(board.monitor)
    with connected(board.endpoints[0]) as admissions, connected(board.endpoints[1]) as devices:
        # The last reading of the hour is an artefact, and alone in its five minutes.
        rates = [reading(minute, 240 if minute == -6 else 80) for minute in range(-61, -5, 5)]
        sent = answers(admissions, adt("A01", -65)) + answers(devices, *rates)
        assert {answer[0] for answer in sent} == {"AA"}
        files.chart("v1", NOON - 30, lactate=3)
        files.chart("nobody", NOON - 30, lactate=3)
        monitor.cycle()
        [bed] = board.ward().beds
        assert (bed.stay_id, bed.bed, bed.risk, bed.age_years) == ("v1-1", "4", 0.08, 71)
        assert bed.latest.values["lactate"].value == 3 and board.alarms(0, 9) == []
        assert [(stray.encounter_id, stray.rows) for stray in board.status().strays] == [
            ("nobody", 1)
        ]

        # A reading is shown without the features, and one that is impossible is not shown.
        monitor.scorer.update = None
        for value, shown in [(93, 93), (999, 93)]:
            answers(devices, reading(value / 6000, value))
            monitor.cycle()
            assert board.ward().beds[0].latest.values["heart_rate"].value == shown
        files.chart("v1", NOON, temperature=101.3)
        [folder] = (number for number, feed in monitor.feeds.items() if hasattr(feed, "folder"))
        monitor.take(folder)
        assert board.ward().beds[0].latest.values["temperature"].value == 38.5
    stored = b"".join(file.read_bytes() for file in monitor.state.folder.glob("*.sqlite*"))
    assert NAME.encode() not in stored


def test_a_model_that_learned_from_hourly_charts_gets_one_steady_value_an_hour():
    rates = [70 + minute // 10 for minute in range(5, 121, 5)]
    rates[11] = 200
    rows = [observed("a", 5 * n, "hr", str(r), is_unverified=True) for n, r in enumerate(rates, 1)]
    rows += [observed("a", minute, "hr", "60", is_unverified=False) for minute in (7, 8)]
    empty = dict.fromkeys(["item", "unit", "rejection"], pl.lit(None, pl.String))
    frame = pl.DataFrame(rows).with_columns(known_minute="event_minute", **empty)
    kept = at_grain(frame, {"a": 0}, 60).select("event_minute", pl.col("value").cast(float))
    assert kept.sort("event_minute").rows() == [(7, 60), (8, 60), (60, 75), (120, 81)]
    assert at_grain(frame, {"a": 0}, 5).equals(frame)


def test_the_page_is_served_over_https(run_dir, state, files, certificate, monkeypatch):
    token, seen, run = "made-up-token-for-tests", [], uvicorn.Server.run

    def visit_once(self, sockets):
        address = f"https://127.0.0.1:{sockets[0].getsockname()[1]}/api/ward"
        (thread := threading.Thread(target=run, args=(self, sockets))).start()
        trust = ssl.create_default_context(cafile=certificate)
        try:
            with httpx.Client(verify=trust, trust_env=False, timeout=60) as client:
                seen.extend(client.get(address, auth=("", t)).status_code for t in (token, "wrong"))
                with pytest.raises(httpx.TransportError):
                    client.get(address.replace("https", "http"))
        finally:
            self.should_exit = True
            thread.join()

    monkeypatch.setattr(uvicorn.Server, "run", visit_once)
    settings = Settings(run_dir, str(files.folder), state=state, certificate=certificate)
    server.serve(settings, Access(token=token), 0)
    assert seen == [200, 401]
