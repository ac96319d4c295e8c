"""Measures `sepsismart serve` on a full ward: memory over a replay, and how soon an event shows.

python benchmarks/serving.py RUN_DIR WAREHOUSE [--beds 100] [--days 7] [--step 60]
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import httpx
import polars as pl
import psutil

from sepsismart.ingest.feed import wall_minute
from sepsismart.ward.replay import FIRST_MINUTE, ReplayFeed

PAGE_POLL_SECONDS = 2


class Server:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process, said = psutil.Process(process.pid), ""
        for line in process.stderr or ():
            said += line
            if address := re.search(r"(http://\S+)\?token=(\w+)", line):
                self.client = httpx.Client(
                    base_url=address[1], auth=("", address[2]), timeout=600, trust_env=False
                )
                return
        sys.exit(said)

    def get(self, path: str) -> Any:
        return self.client.get(f"api/{path}").json()

    def cpu_seconds(self) -> float:
        return sum(self.process.cpu_times()[:2])

    def megabytes(self) -> float:
        return self.process.memory_info().rss / 1e6

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) * 1024 / 1e6


@contextmanager
def serving(*options: object) -> Iterator[Server]:
    command = [sys.executable, "-m", "sepsismart", "serve", "--port", "0", *map(str, options)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process)
        finally:
            process.terminate()


def replay(given: argparse.Namespace, state: Path) -> None:
    options = ["--beds", given.beds, "--step", given.step, "--interval", 0.1, "--state", state]
    print("day  beds  resident MB  CPU s for the day  state MB")
    with serving(given.run_dir, "--replay", given.warehouse, *options) as server:
        cpu = server.cpu_seconds()
        for day in range(1, given.days + 1):
            samples = []
            while (status := server.get("status"))["minute"] < FIRST_MINUTE + 1440 * day:
                if status["replay_is_finished"]:
                    sys.exit("The warehouse has too few stays for so many beds and days.")
                samples.append(server.megabytes())
                time.sleep(1)
            beds, before, cpu = len(server.get("ward")["beds"]), cpu, server.cpu_seconds()
            disk = sum(file.stat().st_size for file in state.glob("monitor.sqlite*")) / 1e6
            highest = max([*samples, server.megabytes()])
            print(
                f"{day:3}  {beds:4}  {highest:11.0f}  {cpu - before:17.1f}  {disk:8.0f}", flush=True
            )
        print(f"Peak memory: {server.peak_megabytes():.0f} MB")


def write_ward(given: argparse.Namespace, folder: Path) -> None:
    """The patients whom the replay has on its last day, with their records, moved to now."""
    then, now = FIRST_MINUTE + 1440 * given.days, wall_minute()
    with closing(ReplayFeed(given.warehouse, [], given.beds, given.step)) as feed:
        beds = feed.schedule.filter(pl.col("admitted") <= then, pl.col("released") > then)
        beds = beds.with_columns(pl.col("shift", "admitted", "released") + now - then)
        folder.mkdir()
        for table, rows in feed.arrivals(beds, 0, now).items():
            rows.drop("place", "line").write_csv(folder / f"{table}.csv")
        (folder / "observations-new.csv").write_text("encounter_id,event_minute,code,value\n")


def latency(given: argparse.Namespace, folder: Path, state: Path) -> None:
    write_ward(given, folder)
    stays = pl.read_csv(folder / "stays.csv", infer_schema=False)
    encounters = dict(stays.select("stay_id", "encounter_id").rows())
    with serving(given.run_dir, "--feed", folder, "--state", state) as server:
        while not server.get("status")["is_current"]:
            time.sleep(1)
        beds = [bed["stay_id"] for bed in server.get("ward")["beds"]]
        print("beds with an event  seconds to the page  CPU s")
        for number, charted in enumerate([beds[:1], beds] * given.repeats):
            value, began, cpu = 200 + number, time.monotonic(), server.cpu_seconds()
            with (folder / "observations-new.csv").open("a") as file:
                file.writelines(
                    f"{encounters[s]},{wall_minute()},heart_rate,{value}\n" for s in charted
                )
            while sum(_heart_rate(bed) == value for bed in server.get("ward")["beds"]) < len(
                charted
            ):
                time.sleep(0.5)
            seconds = time.monotonic() - began + PAGE_POLL_SECONDS
            print(
                f"{len(charted):18}  {seconds:19.1f}  {server.cpu_seconds() - cpu:5.1f}", flush=True
            )
        print(f"Peak memory: {server.peak_megabytes():.0f} MB")


def _heart_rate(bed: dict[str, Any]) -> float | None:
    return bed["latest"] and bed["latest"]["values"].get("heart_rate", {}).get("value")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run_dir", type=Path)
    parser.add_argument("warehouse", type=Path)
    parser.add_argument("--beds", type=int, default=100)
    parser.add_argument("--days", type=int, default=7)
    parser.add_argument("--step", type=int, default=60, help="minutes a cycle of the replay")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", choices=["replay", "latency"])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if given.only != "latency":
            replay(given, Path(scratch, "replay"))
        if given.only != "replay":
            latency(given, Path(scratch, "feed"), Path(scratch, "live"))


if __name__ == "__main__":
    main()
