"""The JSON API and its guards. No test here opens a socket."""

import subprocess
import sys

import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient

from sepsismart.cli import main
from sepsismart.errors import SepsismartError
from sepsismart.ward import server
from sepsismart.ward.access import Access
from sepsismart.ward.app import create_app
from serving.wards import NOON, risk_is_heart_rate

TOKEN = "made-up-token-for-tests"


def client_of(board, **access):
    app = create_app(board, Access(token=TOKEN, **access))
    return TestClient(app, "http://localhost:8000", headers={"authorization": f"Bearer {TOKEN}"})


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
    assert client.post(address, json={"name": "Ana", "note": "Seen"}).json() == first
    both = client.post(address, json={"name": "Bo", "note": "Cultures sent"}).json()
    assert both["acknowledgement"] == first["acknowledgement"]
    assert first["acknowledgement"]["name"] == "Ana"
    assert [later["note"] for later in both["later_acknowledgements"]] == ["Cultures sent"]
    before = client.get("/api/stays/2025%2Fa").json()
    assert (before["bed"], before["risk"], before["open_alarms"]) == ("7", 0.13, [])

    board = start()
    client = client_of(board)
    assert client.get("/api/status").status_code == 503
    board.monitor.cycle()
    assert client.get("/api/stays/2025%2Fa").json() == before
    assert client.get("/api/alarms").json() == [both]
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
    client = client_of(start(), names=("ward.example",))
    client.headers["host"] = "ward.example"
    for path in ("/", "/ward.js", "/openapi.json", "/api/ward"):
        for wrong in ("", "Bearer", f"Bearer {TOKEN}x", "Basic !", TOKEN):
            assert client.get(path, headers={"authorization": wrong}).status_code == 401
        assert client.get(path, headers={"authorization": f"Bearer {TOKEN}"}).status_code == 200
        assert client.get(path, auth=("anyone", TOKEN)).status_code == 200
    with pytest.raises(SepsismartError, match="at least 16"):
        Access(token="short")


def test_the_link_opens_the_page_and_its_cookie_opens_no_data(start):
    board = start()
    client = client_of(board)
    del client.headers["authorization"]
    assert client.get("/", params={"token": "é"}).status_code == 401 and not client.cookies
    assert client.get("/", params={"token": TOKEN}).status_code == 200
    assert [client.get(path).status_code for path in ("/", "/ward.js")] == [200, 200]
    for path in ("/api/ward", "/%61pi/ward", "/api/alarms", "/api/stays/a"):
        assert client.get(path).status_code == 401
    assert TOKEN not in str(client.cookies)
    with_no_token = TestClient(create_app(board, Access()), "http://localhost")
    assert with_no_token.get("/api/ward", params={"token": ""}).status_code == 401


def test_the_token_outlasts_a_restart_and_only_the_owner_can_read_the_state(start, state):
    token = start().monitor.state.token()
    assert len(token) >= 32 and start().monitor.state.token() == token
    private = [state, state / "token", *state.glob("monitor.sqlite*")]
    assert [path.name for path in private if path.stat().st_mode & 0o077] == []


@pytest.mark.parametrize(
    "option",
    ["--host=0.0.0.0", "--host=::", "--host=", "--host=192.0.2.1", "--allow-host=ward.example"],
)
def test_another_address_is_refused_without_a_token(monkeypatch, option):
    served = []
    monkeypatch.setattr(server, "serve", lambda settings, access, *rest: served.append(access))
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


def test_without_the_extra_scoring_works_and_serve_says_how_to_get_it():
    code = """
import sys
sys.modules.update(dict.fromkeys(["fastapi", "starlette", "uvicorn", "psycopg"]))
import sepsismart.scoring, sepsismart.ward.service
from sepsismart.cli import main
main(["serve", "run"])
"""
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert ended.returncode == 1 and "Traceback" not in ended.stderr
    assert "needs fastapi and uvicorn" in ended.stderr and "[ward]" in ended.stderr
