"""The FHIR feed, against a server of our own on loopback."""

import shutil
from contextlib import closing
from datetime import UTC, datetime

import pytest
from rich.console import Console

from sepsismart.errors import SepsismartError
from sepsismart.ingest.feed import FeedAway, Position
from sepsismart.ward import fhir_client
from sepsismart.ward.features import LiveTables
from sepsismart.ward.fhir import REREAD_MINUTES, FhirFeed
from sepsismart.ward.fhir_client import FhirClient
from sepsismart.ward.fhir_records import MODELS
from sepsismart.warehouse.compiling import compile_models
from sepsismart.warehouse.project import Project
from serving.fhir_server import FhirServer
from serving.wards import NOON, Reader, risk_is_heart_rate, stored
from standards import fhir_cases as made
from standards.fhir_cases import HEART_RATE, RXNORM, coded, ref

TOKEN = "a-made-up-token"


def at(minute):
    return datetime.fromtimestamp(60 * minute, UTC).isoformat()


def admission(name, start, end=None):
    period = {"start": at(start)} | ({"end": at(end)} if end else {})
    lying = {"location": ref("Location/bed"), "period": period}
    return made.encounter(name, end=end and 0, period=period, location=[lying])


def pulse(minute, value, case="a", **more):
    given = {"effectiveDateTime": at(minute), "id": f"{case}{minute}"}
    return made.measured(case, 0, value, HEART_RATE, "/min", **given | more)


@pytest.fixture(scope="session")
def adapter(built_once):
    def make(folder):
        quiet = Console(quiet=True)
        compile_models(folder / "compiled", Project(), {}, quiet, "fhir", {"steps": MODELS})

    return built_once("serving-fhir", make) / "compiled"


@pytest.fixture
def server(clock, monkeypatch):
    monkeypatch.setenv(fhir_client.TOKEN, TOKEN)
    monkeypatch.setattr(fhir_client, "BACKOFF_SECONDS", 0)
    with closing(FhirServer(clock, TOKEN)) as server:
        server.put(
            made.location("icu", name="3 West", type=[coded("ICU")]),
            made.location("bed", name="4", physicalType=coded("bd"), partOf=ref("Location/icu")),
            made.location("bag", resourceType="Medication", code=coded("11124", RXNORM)),
            *map(made.patient, ["a", "b", "old"]),
            admission("old", NOON - 20_000, NOON - 15_000),
            pulse(NOON - 16_000, 60, "old"),
            minutes_ago=10_000,
        )
        server.put(admission("a", NOON - 70), minutes_ago=70)
        yield server


@pytest.fixture
def reader(server, clock, adapter, tmp_path):
    reader = Reader(FhirFeed(server.url, clock), tmp_path / "journal")
    reader.feed.use(
        LiveTables(next(adapter.glob("*/steps.json")).parent, tmp_path / "work", "events")
    )
    with closing(reader.feed), closing(reader.state):
        yield reader


def test_away_and_a_restart_lose_nothing(server, start, state, adapter, clock, caplog):
    shutil.copytree(adapter, state / "compiled-fhir")
    server.put(pulse(NOON - 20, 120))
    board = start(feed=server.url)
    monitor = risk_is_heart_rate(board.monitor)
    monitor.cycle()
    assert [(bed.stay_id, bed.bed, bed.state) for bed in board.ward().beds] == [
        ("a-1", "4", "alarm")
    ]

    server.token, clock.minute = "another", NOON + 60
    server.put(pulse(NOON + 40, 125))
    monitor.cycle()
    assert "answers 401" in board.status().fault

    server.token, clock.minute = TOKEN, NOON + 171
    server.put(pulse(NOON + 100, 80), pulse(NOON + 160, 130))
    board = start(feed=server.url)
    risk_is_heart_rate(board.monitor).cycle()
    risks = [(p.hour, p.probability) for p in board.patient("a-1").predictions]
    assert risks == [(1, 0.12), (2, 0.125), (3, 0.08), (4, 0.13)]
    assert board.status().is_current and TOKEN not in caplog.text
    for file in filter(lambda path: path.is_file(), state.rglob("*")):
        assert TOKEN.encode() not in file.read_bytes() and b"Nightingale" not in file.read_bytes()


def test_new_corrected_withdrawn_late_and_deleted_results(server, reader, clock):
    server.put(*(pulse(NOON - n, 70 + n) for n in range(7)), minutes_ago=5)
    assert reader.read().values() == [70, 71, 72, 73, 74, 75, 76]
    assert stored(reader.state, "select distinct encounter_id from facts") == [("a",)]
    del server.requests[:]
    assert not any(map(list, reader.read().look.rows))
    assert all("_lastUpdated=ge" in path and "patient" not in path for _, path in server.requests)

    clock.minute += 1
    server.put(pulse(NOON, 90), pulse(NOON - 1, 71, status="entered-in-error"))
    server.put(pulse(NOON - 50, 50), minutes_ago=30)
    del server.resources["Observation", f"a{NOON - 2}"]

    def usable():
        rows = reader.read().rows("observations", "value", "rejection")
        return [float(value) for value, rejection in rows if not rejection]

    assert usable() == [72, 73, 74, 75, 76, 90]
    clock.minute += REREAD_MINUTES
    assert usable() == [50, 73, 74, 75, 76, 90]


def test_admissions_references_and_discharges_are_followed(server, reader, clock):
    reader.read()
    clock.minute += 5
    given = made.dose("b", 0, ref("Medication/bag"), effectiveDateTime=at(NOON))
    grown = made.measured("b", 0, None, "600-7", effectiveDateTime=at(NOON), valueString="E. coli")
    stray = pulse(NOON, 99, "b", encounter=ref("Encounter/nowhere"))
    server.put(admission("b", NOON - 10), given, grown, stray, admission("a", NOON - 70, NOON + 2))
    reader.read()
    assert reader.rows("intervals", "code", "route", encounter="b") == [("RxNorm/11124", "iv")]
    assert reader.rows("microbiology", "organism", encounter="b") == [("E. coli",)]
    assert reader.rows("encounters", "age_years", "sex", encounter="b") == [(65, "female")]
    assert reader.rows("locations", "end_minute") == [(NOON + 2,)]
    faults = stored(reader.state, "select fault from refused_rows")
    assert faults == [("refers to an Encounter that is missing",)]


def test_a_look_that_was_not_stored_is_given_again(server, reader):
    reader.read()
    server.put(pulse(NOON, 88))
    reader.feed.look(Position(NOON, [], {"receipt": reader.look.cursors["receipt"]}))
    assert reader.read().values() == [88]


def test_a_type_that_the_server_lacks_is_named(server, reader):
    server.types.remove("Procedure")
    assert reader.read().look.notices == ["The FHIR server has no Procedure."]


@pytest.fixture
def client(server):
    with closing(FhirClient(server.url)) as client:
        yield client


def patients(client):
    return [patient["id"] for patient in client.search("Patient", {"_id": "a,b,old,c"})]


def test_a_busy_server_is_asked_again_and_a_renewed_token_is_read(
    server, client, monkeypatch, tmp_path
):
    monkeypatch.setenv(fhir_client.TOKEN_FILE, str(tmp_path / "token"))
    for server.token in ("first", "second"):
        (tmp_path / "token").write_text(f"{server.token}\n")
        server.faults = [(503, ""), (429, "")]
        assert patients(client) == ["a", "b", "old"]


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ([(500, "Nightingale")] * 4, "answers 500 to a search for Patient by _id"),
        ([(302, "")], "answers 302"),
        ([(200, "<html>Nightingale")], "is no Bundle in JSON"),
        ([(200, " " * 3000)], "over the limit"),
        (
            [(200, {"resourceType": "Bundle", "link": [{"relation": "next", "url": "?p"}]})] * 2,
            "circle",
        ),
    ],
)
def test_a_bad_answer_is_explained_and_not_quoted(server, client, monkeypatch, faults, message):
    monkeypatch.setattr(fhir_client, "MAX_PAGE_BYTES", 2000)
    server.faults = list(faults)
    with pytest.raises(FeedAway, match=message) as caught:
        patients(client)
    assert "Nightingale" not in str(caught.value) and len(server.requests) == len(faults)


def test_over_https_only_a_server_that_the_hospital_vouches_for_gets_the_token(
    server, clock, certificate, monkeypatch
):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with (
        closing(FhirServer(clock, TOKEN, certificate)) as secure,
        closing(FhirClient(secure.url)) as client,
    ):
        secure.put(*map(made.patient, ["a", "b", "old", "c"]))
        with pytest.raises(FeedAway, match="REQUESTS_CA_BUNDLE"):
            patients(client)
        assert secure.requests == []
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
        assert patients(client) == ["a", "b", "old", "c"] and len(secure.requests) == 2
        secure.own_url = secure.url.replace("https", "http")
        with pytest.raises(FeedAway, match="another address"):
            patients(client)


def test_the_token_goes_to_no_other_address(server, client, clock):
    server.put(made.patient("c"))
    with closing(FhirServer(clock, TOKEN)) as other:
        server.own_url = other.url
        with pytest.raises(FeedAway, match="another address"):
            patients(client)
        assert other.requests == []


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("http://hospital.invalid/r4", "unencrypted"),
        ("https://nurse:secret@hospital.invalid/r4", "has the form"),
        ("https://hospital.invalid/r4?token=secret", "has the form"),
    ],
)
def test_an_unsafe_address_is_refused_before_any_request(address, message):
    with pytest.raises(SepsismartError, match=message) as caught:
        FhirClient(address)
    assert "secret" not in str(caught.value)
