"""The JSON API and its guards. No test here opens a socket."""

import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient

from sepsismart.cli import main
from sepsismart.errors import SepsismartError
from sepsismart.serving import service
from sepsismart.serving.access import Access
from sepsismart.serving.app import create_app
from serving.wards import NOON, risk_is_heart_rate

TOKEN = "made-up-token-for-tests"


def client_of(board, **access):
    return TestClient(create_app(board, Access(**access)), base_url="http://localhost:8000")


def test_predictions_and_acknowledgements_survive_a_restart(start, files):
    files.admit("2025/a", NOON - 70, bed="7")
    files.chart("2025/a", NOON - 20, heart_rate=130)
    board = start()
    risk_is_heart_rate(board.monitor).cycle()
    client = client_of(board)
    [alarm_id] = client.get("/api/ward").json()["beds"][0]["open_alarms"]
    address = f"/api/alarms/{alarm_id}/acknowledgement"
    assert client.post(address, json={"name": " "}).status_code == 422
    assert client.post("/api/alarms/99/acknowledgement", json={"name": "A"}).status_code == 404
    first = client.post(address, json={"name": "Ana", "note": "Seen"}).json()
    assert client.post(address, json={"name": "Bo"}).json() == first
    assert first["acknowledgement"]["name"] == "Ana"
    before = client.get("/api/stays/2025%2Fa").json()
    assert (before["bed"], before["risk"], before["open_alarms"]) == ("7", 0.13, [])

    board = start()
    client = client_of(board)
    assert client.get("/api/status").status_code == 503
    board.monitor.cycle()
    assert client.get("/api/stays/2025%2Fa").json() == before
    assert client.get("/api/alarms").json() == [first]
    assert client.get("/api/alarms", params={"after": alarm_id}).json() == []


def test_the_host_header_is_checked_and_other_sites_cannot_write(start):
    client = client_of(start())
    for host, status in {
        "127.0.0.1:8000": 200,
        "[::1]:8000": 200,
        "LOCALHOST": 200,
        "ward.example": 400,
        "localhost.ward.example:8000": 400,
        "": 400,
    }.items():
        for path in ("/", "/api/ward"):
            assert client.get(path, headers={"host": host}).status_code == status
    address, body = "/api/alarms/1/acknowledgement", {"name": "A"}
    assert client.post(address, data=body).status_code == 415
    assert (
        client.post(address, json=body, headers={"sec-fetch-site": "cross-site"}).status_code == 403
    )
    assert client.post(address, json={"name": "A" * 20_000}).status_code == 413
    assert "default-src 'none'" in client.get("/").headers["content-security-policy"]
    assert "/api/ward" in client.get("/openapi.json").json()["paths"]
    assert client.get("/docs").status_code == 404


def test_with_a_token_everything_needs_it(start):
    client = client_of(start(), names=("ward.example",), token=TOKEN)
    client.headers["host"] = "ward.example"
    for path in ("/", "/ward.js", "/openapi.json", "/api/ward"):
        for wrong in ("", "Bearer", f"Bearer {TOKEN}x", "Basic !", TOKEN):
            assert client.get(path, headers={"authorization": wrong}).status_code == 401
        assert client.get(path, headers={"authorization": f"Bearer {TOKEN}"}).status_code == 200
        assert client.get(path, auth=("anyone", TOKEN)).status_code == 200
    with pytest.raises(SepsismartError, match="at least 16"):
        Access(token="short")


@pytest.mark.parametrize(
    "option",
    ["--host=0.0.0.0", "--host=::", "--host=", "--host=192.0.2.1", "--allow-host=ward.example"],
)
def test_another_address_is_refused_without_a_token(monkeypatch, option):
    served = []
    monkeypatch.setattr(service, "serve", lambda settings, access, *rest: served.append(access))
    monkeypatch.delenv("SEPSISMART_TOKEN", raising=False)
    result = CliRunner().invoke(main, ["serve", "run", option])
    assert result.exit_code == 1 and "SEPSISMART_TOKEN" in result.output and not served
    CliRunner().invoke(main, ["serve", "run"])
    CliRunner().invoke(main, ["serve", "run", option], env={"SEPSISMART_TOKEN": TOKEN})
    assert served[0].host == "127.0.0.1" and served[1].token == TOKEN
    assert TOKEN not in repr(served)


def test_a_mistyped_address_is_not_repeated(start):
    for feed in ("postgre://ward:hunter2@127.0.0.1/db", "host=127.0.0.1 password=hunter2"):
        with pytest.raises(SepsismartError, match=r"^The feed is neither a folder nor"):
            start(feed=feed)
