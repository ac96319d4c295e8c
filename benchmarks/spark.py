"""Builds MIMIC-III on DuckDB and on a Spark cluster of two executors, and compares every row.

python benchmarks/spark.py MIMIC3_DIR NEW_FOLDER

The cluster runs on this machine, on loopback. Both engines read CHARTEVENTS split into files, so
that the executors convert it. CPU time is the sum over all the processes of a build.
"""

import argparse
import os
import subprocess
import sys
import time
from contextlib import suppress
from importlib.util import find_spec
from itertools import count
from pathlib import Path

import polars as pl
import psutil
from build import SEPSISMART, milliseconds
from isal import igzip
from polars.testing import assert_frame_equal

from sepsismart import Store

CLUSTER = """
spark.master local-cluster[2,1,3072]
spark.executor.memory 3g
spark.cores.max 2
spark.driver.host 127.0.0.1
spark.scheduler.minRegisteredResourcesRatio 1
spark.sql.shuffle.partitions 8
spark.driver.extraJavaOptions -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xmn700m
spark.driver.defaultJavaOptions -XX:ReservedCodeCacheSize=256m
spark.executor.extraJavaOptions -XX:+UseSerialGC
"""
COMPARED = ("marts.", "quality.", "core.", "main.")


def with_split_chart(source: Path, target: Path) -> None:
    (target / "CHARTEVENTS").mkdir(parents=True)
    for file in source.glob("*.csv.gz"):
        if file.name != "CHARTEVENTS.csv.gz":
            (target / file.name).symlink_to(file.absolute())
    with igzip.open(source / "CHARTEVENTS.csv.gz") as rows:
        header = rows.readline()
        for number in count():
            if not (block := rows.read(200_000_000) + rows.readline()):
                break
            part = target / "CHARTEVENTS" / f"{number:04}.csv.gz"
            part.write_bytes(igzip.compress(header + block, 1))


def cluster_in(folder: Path) -> dict[str, str]:
    folder.mkdir()
    (folder / "spark-defaults.conf").write_text(CLUSTER)
    for part in ("bin", "jars", "python"):
        (folder / part).symlink_to(Path(find_spec("pyspark").origin).with_name(part))
    places = {"SPARK_CONF_DIR": str(folder), "SPARK_HOME": str(folder)}
    return places | {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_SCALA_VERSION": "2.13"}


def timed_build(engine: str, folder: Path, environment: dict[str, str]) -> None:
    """Nobody waits for Spark's processes, so their CPU time is sampled."""
    command = [*SEPSISMART, "build", f"--source=mimic3={folder / 'raw'}", f"--engine={engine}"]
    command += [f"--warehouse={folder / engine}.duckdb", "--memory-limit=4GB"]
    start, seconds = time.perf_counter(), {}
    process = psutil.Popen(command, env=os.environ | environment, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            for member in [process, *process.children(recursive=True)]:
                if member.status() != psutil.STATUS_ZOMBIE and (line := member.cmdline()):
                    seconds[member.pid] = (role_of(" ".join(line)), sum(member.cpu_times()[:2]))
        time.sleep(1)
    if process.returncode:
        sys.exit(f"The build on {engine} failed.")
    print(f"{engine}: {time.perf_counter() - start:.0f} s")
    used = pl.DataFrame(list(seconds.values()), ["role", "cpu"], orient="row")
    for role, cpu in used.group_by("role").sum().sort("role").rows():
        print(f"  {role:<24} {cpu:8.0f} CPU s", flush=True)


def role_of(command: str) -> str:
    roles = {"ExecutorBackend": "executors", "pyspark.daemon": "executors' Python"}
    roles |= {"SparkSubmit": "Spark's driver", "dbt_process": "dbt"}
    return next((role for word, role in roles.items() if word in command), "sepsismart")


def compare(one: Store, other: Store) -> None:
    """By a sum of the rows' hashes, or where that differs, to one part in a million."""
    tables = [name for name in other.tables if name.startswith(COMPARED)]
    assert tables == [name for name in one.tables if name.startswith(COMPARED)]
    for table in tables:
        query = f"select count(*), sum(hash(*columns(*)))::text from {table}"
        found = [store.sql(query).row(0) for store in (one, other)]
        if found[0] != found[1]:
            frames = [store.table(table) for store in (one, other)]
            order = sorted(frames[0].columns, key=lambda name: frames[0][name].dtype.is_float())
            assert_frame_equal(*(frame.sort(order) for frame in frames), rel_tol=1e-6, abs_tol=0)
        verdict = "identical" if found[0] == found[1] else "equal to 1e-6"
        print(f"{table:<40} {found[0][0]:>12,} rows {verdict}", flush=True)


def time_one_stay(store: Store) -> None:
    stays = store.table("stays").sort("stay_id").sample(10, seed=0)["stay_id"]
    for mart in ("sofa_hourly", "measurements"):
        query = f"from {mart} where source = 'mimic3' and stay_id = ?"
        milliseconds(mart, [lambda s=stay, q=query: store.sql(q, [s]) for stay in stays])
    points = [{"stay_id": [stay], "hour": [6]} for stay in stays]
    milliseconds("features_at", [lambda p=point: store.features_at(p) for point in points])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    folder = arguments.folder.absolute()
    with_split_chart(arguments.source, folder / "raw")
    timed_build("spark", folder, cluster_in(folder / "cluster"))
    timed_build("duckdb", folder, {})
    for name in ("spark.extracts/cache", "spark.tables", "spark.duckdb", "duckdb.duckdb"):
        size = sum(file.stat().st_size for file in [folder / name, *(folder / name).rglob("*.*")])
        print(f"{name:<26} {size / 1e6:8.0f} MB")
    with Store(folder / "spark.duckdb") as on_spark, Store(folder / "duckdb.duckdb") as on_duckdb:
        for store in (on_spark, on_duckdb):
            print(f"One stay from {store.path.name}:")
            time_one_stay(store)
        compare(on_spark, on_duckdb)


if __name__ == "__main__":
    main()
