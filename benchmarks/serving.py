"""Measures `sepsismart serve` on a full ward whose monitors each report every 5 seconds.

python benchmarks/serving.py RUN_DIR... [--feed mllp|folder|postgresql://...] [--minutes 60]

It asks for the board once a second, as the page does. It times each heart rate from its sending to
the first answer that shows it, and each lactate to the first that shows a risk computed from it.
Now and then it kills the monitor and starts it again. At the end it looks for every acknowledged
heart rate and lactate in the state.
In a database it makes the schema `ward_benchmark`, and drops it afterwards.
"""

import argparse
import json
import random
import re
import socket
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

import httpx
import numpy as np
import polars as pl
import psutil

from sepsismart.ingest.feed import wall_minute
from sepsismart.ingest.hl7v2.address import Endpoint
from sepsismart.synthetic.hl7_messages import DEVICES, segment, stamp
from sepsismart.synthetic.ward import Sender

PAGE_POLL_SECONDS = 1
USUAL = {"heart_rate": 85, "resp_rate": 18, "spo2": 96, "sbp": 118, "dbp": 62, "map": 80}
Sent = list[tuple[str, int, float]]
COLUMNS = "encounter_id,event_minute,code,value,is_unverified"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server:
    def __init__(self, options: list[object], state: Path) -> None:
        port, self.state = free_port(), state
        options = [*options, "--state", state, "--port", port]
        self.command = [sys.executable, "-m", "sepsismart", "serve", *map(str, options)]
        self.client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False)
        self.cpu_seconds = self.seconds = self.peak_megabytes = 0.0

    def start(self) -> None:
        """Returns once the risks are current."""
        self.process = psutil.Popen(self.command, stderr=subprocess.DEVNULL)
        while True:
            if self.process.poll() is not None:
                sys.exit(f"This failed: {' '.join(self.command)}")
            with suppress(httpx.TransportError, OSError):
                self.client.auth = ("", (self.state / "token").read_text())
                if self.client.get("/api/status").status_code == 200:
                    break
            time.sleep(0.3)

    def measure(self) -> None:
        self._began = time.time(), sum(self.process.cpu_times()[:2])

    def kill(self) -> None:
        self.seconds += time.time() - self._began[0]
        self.cpu_seconds += sum(self.process.cpu_times()[:2]) - self._began[1]
        peak = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())
        self.peak_megabytes = max(self.peak_megabytes, int(peak[0]) * 1024 / 1e6)
        self.process.kill()
        self.process.wait()


class Mllp:
    def __init__(self) -> None:
        self.address, self._ids = f"mllp://127.0.0.1:{free_port()}", count()
        self._sender = Sender(Endpoint.parse(self.address), patience=600)

    def _send(self, kind: str, bed: str, minute: float, *body: str) -> None:
        header = f"MSH|^~\\&|bench||||{stamp(minute)}||{kind}|{next(self._ids)}|P|2.6"
        visit = segment("PV1", f2="I", f3=f"ICU^^{bed}", f19=bed)
        assert self._sender.send("\r".join([header, f"PID|||{bed}||||19600101|F", visit, *body]))

    def admit(self, bed: str, minute: int) -> None:
        self._send("ADT^A01", bed, minute)

    def chart(self, bed: str, second: int, values: dict[str, int]) -> None:
        results = (
            f"OBX||NM|{DEVICES[name][0]}^MDC||{value}|{DEVICES[name][1]}^MDC|||||R"
            for name, value in values.items()
        )
        self._send("ORU^R01", bed, second / 60, segment("OBR", f7=stamp(second / 60)), *results)

    def report(self, bed: str, second: int, lactate: float) -> None:
        order = segment("OBR", f3=str(second), f7=stamp(second / 60))
        self._send(
            "ORU^R01", bed, second / 60, order, f"OBX||NM|2524-7^^LN||{lactate}|mmol/L|||||F"
        )


class Folder:
    def __init__(self, folder: Path) -> None:
        self.address = folder
        folder.mkdir()

    def _append(self, name: str, header: str, *lines: str) -> None:
        with (self.address / f"{name}.csv").open("a") as file:
            file.write("\n".join([*[header] * (not file.tell()), *lines, ""]))

    def admit(self, bed: str, minute: int) -> None:
        self._append("encounters", "encounter_id,patient_id", f"{bed},{bed}")
        self._append(
            "stays", "stay_id,encounter_id,start_minute,bed", f"{bed},{bed},{minute},{bed}"
        )

    def chart(self, bed: str, second: int, values: dict[str, int]) -> None:
        lines = (f"{bed},{second // 60},{name},{value},true" for name, value in values.items())
        self._append(f"observations-{second // 600}", COLUMNS, *lines)

    def report(self, bed: str, second: int, lactate: float) -> None:
        self._append("observations-lab", COLUMNS, f"{bed},{second // 60},lactate,{lactate},false")


class Postgres:
    def __init__(self, address: str) -> None:
        import psycopg

        self.address = (
            f"{address}{'&' if '?' in address else '?'}options=-csearch_path%3Dward_benchmark"
        )
        self._database = psycopg.connect(self.address, autocommit=True)
        self._database.execute("""
            create schema ward_benchmark;
            create table encounters (encounter_id text, patient_id text);
            create table stays (stay_id text, encounter_id text, start_minute int, bed text);
            create table observations (
                encounter_id text, event_minute int, code text, value real, is_unverified boolean
            );
            create index on observations (encounter_id, is_unverified, event_minute)""")

    def admit(self, bed: str, minute: int) -> None:
        self._database.execute("insert into encounters values (%s, %s)", [bed, bed])
        self._database.execute("insert into stays values (%s, %s, %s, %s)", [bed, bed, minute, bed])

    def chart(self, bed: str, second: int, values: dict[str, int]) -> None:
        rows = [(bed, second // 60, *item) for item in values.items()]
        insert = "insert into observations values (%s, %s, %s, %s, true)"
        self._database.cursor().executemany(insert, rows)

    def report(self, bed: str, second: int, lactate: float) -> None:
        insert = "insert into observations values (%s, %s, 'lactate', %s, false)"
        self._database.execute(insert, [bed, second // 60, lactate])

    def drop(self) -> None:
        self._database.execute("drop schema ward_benchmark cascade")


def write_past(folder: Path, admitted: dict[str, int]) -> None:
    """Each bed's vital signs so far, one every 5 minutes, as a second feed."""
    folder.mkdir()
    rng = np.random.default_rng(0)
    for bed, first in admitted.items():
        minutes = np.arange(first + 1, wall_minute() - 5, 5)
        parts = []
        for name, usual in USUAL.items():
            values = usual + rng.integers(-3, 4, len(minutes))
            columns = bed, minutes, name, values, True
            parts.append(pl.DataFrame(dict(zip(COLUMNS.split(","), columns, strict=True))))
        pl.concat(parts).write_parquet(folder / f"observations-{bed}.parquet")


def lost(state: Path, sent: Sent, reported: Sent, is_hl7: bool) -> int:
    """An HL7 reading must be in its span, and that span in the journal or due to go there."""
    with closing(sqlite3.connect(state / "monitor.sqlite")) as db:
        query = "select body from facts where table_name = 'observations' and due_minute >= ?"
        rows = [json.loads(body) for (body,) in db.execute(query, [sent[0][1] // 60])]
    facts = {(r["encounter_id"], r["event_minute"], r["code"], float(r["value"])) for r in rows}
    code = "2524-7" if is_hl7 else "lactate"
    codes = {name: code for _, _, name, _ in facts if name.endswith(code)}
    facts = {(bed, at, codes.get(name, name), value) for bed, at, name, value in facts}
    results = sum((bed, at // 60, code, value) not in facts for bed, at, value in reported)
    if not is_hl7:
        return results + sum((b, at // 60, "heart_rate", rate) not in facts for b, at, rate in sent)
    journal = {row["event_id"] for row in rows if "event_id" in row}
    with closing(sqlite3.connect(state / "hl7.sqlite")) as db:
        query = "select row_id, batch, encounter_id, minute, readings from rows where subject = ?"
        stored = {
            (bed, 60 * (minute - 4) + int(offset), int(rate))
            for row_id, batch, bed, minute, readings in db.execute(query, ["MDC/147842"])
            for offset, rate in json.loads(readings).items()
            if batch is None or str(row_id) in journal
        }
    return results + len(set(sent) - stored)


def run(given: argparse.Namespace, feed: Mllp | Folder | Postgres, scratch: Path) -> None:
    beds = [str(bed) for bed in range(1, given.beds + 1)]
    old = set(random.Random(0).sample(beds, given.old_beds))
    # Admissions are spread over the hour, so that some bed's hour ends in every minute.
    hours = {bed: 24 * (given.days - 1) * (bed in old) + 6 for bed in beds}
    admitted = {bed: wall_minute() - 60 * hours[bed] - int(bed) * 7 % 60 for bed in beds}
    write_past(scratch / "past", admitted)
    feeds = ["--feed", feed.address, "--feed", scratch / "past"]
    server = Server([*given.run_dir, *feeds], scratch / "state")
    sent: Sent = []
    reported: Sent = []
    awaited: dict[str, tuple[float, float]] = {}
    risk_delays: dict[str, list[float]] = {bed: [] for bed in beds}
    waiting: dict[str, list[tuple[int, float]]] = {bed: [] for bed in beds}
    delays: dict[str, list[float]] = {bed: [] for bed in beds}
    restarts, loads, stop = [], [], threading.Event()

    def send() -> None:
        began, rng = time.time(), np.random.default_rng(1)
        for number in count():
            due = began + number * given.every / len(beds)
            if stop.wait(due - time.time()):
                return
            bed, rate = beds[number % len(beds)], 70 + number // len(beds) % 40
            values = {name: usual + int(rng.integers(-3, 4)) for name, usual in USUAL.items()}
            waiting[bed].append((rate, due))
            feed.chart(bed, int(due), values | {"heart_rate": rate})
            sent.append((bed, int(due), rate))
            if rng.random() < given.every / len(beds) / given.results_every:
                # Half go to the old beds, so that the two kinds can be compared.
                kind = old if old and len(reported) % 2 else set(beds) - old
                # Of two results in one minute, a feature takes the higher for the last.
                busy = awaited.keys() | {to for to, at, _ in reported if at // 60 == due // 60}
                bed = str(rng.choice(sorted(kind - busy or kind)))
                earlier = sum(bed == to for to, *_ in reported)
                value = round(1 + earlier % 2 * 4 + earlier / 100, 2)
                awaited[bed] = value, due
                feed.report(bed, int(due), value)
                reported.append((bed, int(due), value))

    def rests_on(bed: dict, lactate: float) -> bool:
        patient = server.client.get(f"/api/stays/{bed['stay_id']}").json()
        made = [
            p for p in patient["predictions"] + patient["interim"] if p["model"] == bed["model"]
        ]
        used = made[-1]["measures"]["values"].get("lactate", {}).get("value")
        return (made[-1]["probability"], used) == (bed["risk"], lactate)

    def watch(seconds: float) -> None:
        began = time.time()
        while (asked := time.time()) < began + seconds:
            board, answered = server.client.get("/api/ward").json()["beds"], time.time()
            loads.append(psutil.getloadavg()[0])
            for bed in board:
                lactate, due = awaited.get(bed["bed"], (None, 0))
                if lactate and (bed["minute"] or 0) >= due // 60 and rests_on(bed, lactate):
                    del awaited[bed["bed"]]
                    risk_delays[bed["bed"]] += [answered - due] * (due >= began)
                shown = (bed["latest"] or {"values": {}})["values"].get("heart_rate", {})
                rates = [rate for rate, _ in waiting[bed["bed"]]]
                # A value that a newer one has overtaken counts as shown only with that one.
                for _ in range(
                    rates.index(shown["value"]) + 1 if shown.get("value") in rates else 0
                ):
                    if (due := waiting[bed["bed"]].pop(0)[1]) >= began:
                        delays[bed["bed"]].append(answered - due)
            # Without the jitter, each bed would keep one place in the page's rhythm.
            time.sleep(max(0, asked + PAGE_POLL_SECONDS * random.uniform(0.9, 1.1) - time.time()))

    server.start()
    try:
        for bed in beds:
            feed.admit(bed, admitted[bed])
        patience, admitting = time.time() + 300, wall_minute()
        while sum(
            (b["minute"] or 0) >= admitting - 1
            for b in server.client.get("/api/ward").json()["beds"]
        ) < len(beds):
            if time.time() > patience:
                sys.exit(f"Not every bed was scored: {server.client.get('/api/status').text}")
            time.sleep(2)
        (sending := threading.Thread(target=send, daemon=True)).start()
        for turn in range(given.kills + 1):
            server.measure()
            watch(60 * given.minutes / (given.kills + 1))
            if turn == given.kills:
                ended = time.time()
                stop.set()
                sending.join()
                time.sleep(10)
            server.kill()
            if turn < given.kills:
                killed = time.time()
                server.start()
                restarts.append(time.time() - killed)
    finally:
        with suppress(psutil.NoSuchProcess):
            server.process.kill()
    for day, chosen in [(1, set(beds) - old), (given.days, old)]:
        for what, found in [
            ("vital signs to the page", delays),
            ("results to a risk", risk_delays),
        ]:
            if times := [delay for bed in chosen for delay in found[bed]]:
                middle, high, worst = np.quantile(times, [0.5, 0.95, 1])
                print(f"Day {day}, {len(chosen)} beds, {len(times):,} {what}: ", end="")
                print(f"median {middle:.2f} s, 95th percentile {high:.2f} s, worst {worst:.2f} s")
    late = sum(due < ended - 30 for _, due in awaited.values())
    print(f"{late} results of over 30 s ago were in no risk at the end")
    print(f"{server.cpu_seconds / server.seconds:.0%} of one core, {server.peak_megabytes:.0f} MB")
    print(f"Load average {np.mean(loads):.1f}, on {psutil.cpu_count()} cores")
    print(f"Current again after each kill in {', '.join(f'{s:.0f}' for s in restarts) or '-'} s")
    missing = lost(server.state, sent, reported, isinstance(feed, Mllp))
    print(f"{missing} of {len(sent) + len(reported):,} acknowledged messages were lost")
    sys.exit(missing > 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run_dir", type=Path, nargs="+")
    parser.add_argument("--feed", default="mllp")
    parser.add_argument("--beds", type=int, default=100)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--every", type=int, default=5, help="seconds between a bed's reports")
    parser.add_argument("--results-every", type=int, default=15, help="mean seconds, for the ward")
    parser.add_argument("--kills", type=int, default=5)
    parser.add_argument("--days", type=int, default=30, help="the day of the old beds' stays")
    parser.add_argument("--old-beds", type=int, default=10, help="the others are on day 1")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if given.feed in ("mllp", "folder"):
            run(given, Mllp() if given.feed == "mllp" else Folder(Path(name, "feed")), Path(name))
            return
        database = Postgres(given.feed)
        try:
            run(given, database, Path(name))
        finally:
            database.drop()


if __name__ == "__main__":
    main()
