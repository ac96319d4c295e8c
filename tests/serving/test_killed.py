"""A monitor that is killed in the middle of a cycle, and then started as a user starts it."""

import json
import re
import shutil
import signal
import subprocess
import sys
import time

import httpx

from sepsismart.ingest.feed import wall_minute
from serving.wards import observed

# Dies inside the transaction that stores the predictions, once the first stay's are written.
KILLED_WHILE_SAVING = """
import os, signal
from sepsismart.cli import main
from sepsismart.ward.stay import Stay

def save_and_die(*given, save=Stay.save):
    save(*given)
    os.kill(os.getpid(), signal.SIGKILL)

Stay.save = save_and_die
main()
"""


def test_a_kill_loses_nothing_and_doubles_no_alarm(run_dir, state, files, tmp_path):
    model = tmp_path / "model"
    shutil.copytree(run_dir, model)
    saved = model / "final" / "model.json"
    saved.write_text(json.dumps(json.loads(saved.read_text()) | {"threshold": 0}))
    admitted = wall_minute() - 190
    for name in "ab":
        files.admit(name, admitted)
        files.add("observations", *(observed(name, admitted + m, "map", 60) for m in (30, 90, 170)))
    options = ["serve", model, "--feed", files.folder, "--state", state, "--port", "0"]

    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING, *options], timeout=600)
    assert killed.returncode == -signal.SIGKILL
    for file in files.folder.iterdir():  # What was read before the kill must not be needed again.
        file.unlink()

    command = [sys.executable, "-m", "sepsismart", *options, "--interval", "0.5"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            link = r"(http://127\.0\.0\.1:\d+)/\?token=(\w+)"
            address, token = re.search(link, server.stderr.readline()).groups()
            with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
                assert client.get("/api/alarms").status_code == 401
                client.headers["authorization"] = f"Bearer {token}"
                for _ in range(600):
                    if client.get("/api/status").status_code == 200:
                        break
                    time.sleep(0.3)
                alarms = client.get("/api/alarms").json()
                stays = [client.get(f"/api/stays/{name}").json() for name in "ab"]
        finally:
            server.send_signal(signal.SIGINT)
        assert "/api/stays" not in server.stderr.read()
    assert server.returncode == 0
    assert sorted((alarm["stay_id"], alarm["hour"]) for alarm in alarms) == [("a", 1), ("b", 1)]
    assert [[p["hour"] for p in stay["predictions"]] for stay in stays] == [[1, 2, 3]] * 2
