"""Times a cold build beside `gzip -dc` of the same files, and then what follows a build.

python benchmarks/build.py mimic3=DIR [--memory-limit 4GB] [--beside "COMMAND"] [--add KIND=PATH]
    [--night "COMMAND"]
"""

import argparse
import os
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

SEPSISMART = [sys.executable, "-m", "sepsismart"]
WRITE_TRAINING_SET = """
import sys
from sepsismart import Store
for number, batch in enumerate(Store(sys.argv[1], "2GB").training_batches("train_onset")):
    batch.write_parquet(f"{sys.argv[2]}/{number}.parquet")
"""


def timed(label: str, command: list[str]) -> float:
    """Prints wall time, CPU time, and the peak sum of the resident sizes of all its processes."""
    before, start, peak = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.1)
    seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{label:<26} {seconds:8.1f} s {cpu:8.1f} CPU s {peak / 1e9:6.2f} GB", flush=True)
    if process.returncode:
        sys.exit(f"{label} failed.")
    return seconds


def milliseconds(label: str, calls: list[Callable[[], object]]) -> None:
    times = []
    for call in calls:
        start = time.perf_counter()
        call()
        times.append(1000 * (time.perf_counter() - start))
    print(f"{label:<26} {statistics.median(times):8.0f} ms median, {max(times):.0f} ms at most")


def time_reading(warehouse: Path) -> None:
    from sepsismart import Store

    # The build leaves the file in the system's cache. Only Linux can be told to forget it.
    if sys.platform == "linux":
        with warehouse.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    with Store(warehouse) as store:
        stays = store.table("stays").sample(20, seed=0).select("source", "stay_id").rows()
        for mart in ("features_hourly", "features_window"):
            query = f"select * from {mart} where source = ? and stay_id = ?"
            milliseconds(mart, [lambda s=stay, q=query: store.sql(q, s) for stay in stays])
        points = [{"source": [source], "stay_id": [stay], "hour": [6]} for source, stay in stays]
        milliseconds("features_at", [lambda p=point: store.features_at(p) for point in points])
    with tempfile.TemporaryDirectory(dir=warehouse.parent) as folder:
        arguments = [str(warehouse), folder]
        timed("train_onset to Parquet", [sys.executable, "-c", WRITE_TRAINING_SET, *arguments])
    milliseconds(
        "--help", [lambda: subprocess.run([*SEPSISMART, "--help"], capture_output=True)] * 5
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", metavar="KIND=DIR")
    parser.add_argument("--memory-limit", default="4GB")
    parser.add_argument("--beside", action="append", default=[], help="another command to time")
    parser.add_argument("--add", metavar="KIND=PATH", help="a source to add after the rebuild")
    parser.add_argument("--night", help="a command that changes some of the source's rows")
    parser.add_argument("--cold-only", action="store_true", help="skip the rebuild")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the warehouse")
    arguments = parser.parse_args()

    files = sorted(map(str, Path(arguments.source.partition("=")[2]).rglob("*.gz")))
    baseline = timed("gzip -dc", ["gzip", "-dc", "--", *files]) if files else None
    for command in arguments.beside:
        timed(command[-26:], shlex.split(command))
    with tempfile.TemporaryDirectory(dir=".") as scratch:
        if arguments.keep:
            arguments.keep.mkdir(parents=True)
        warehouse = Path(arguments.keep or scratch, "warehouse.duckdb")
        build = [*SEPSISMART, "build", "--source", arguments.source, "--warehouse", str(warehouse)]
        build += ["--memory-limit", arguments.memory_limit]
        cold = timed("cold build", build)
        if baseline:
            print(f"{'':<26} {cold / baseline:8.1f} times gzip -dc")
        print(f"{'warehouse':<26} {warehouse.stat().st_size / 1e9:8.1f} GB")
        time_reading(warehouse)
        if arguments.night:
            subprocess.run(shlex.split(arguments.night), check=True)
            print(f"{'':<26} {timed('a night of rows', build) / cold:8.0%} of the cold build")
        if not arguments.cold_only:
            build += ["--var", "onset_definition=sepsis3_antibiotics"]
            again = timed("another definition", build)
            print(f"{'':<26} {again / cold:8.0%} of the cold build")
        if arguments.add:
            timed("one more source", [*build, "--source", arguments.add])


if __name__ == "__main__":
    main()
