"""Times a task: its checks and proof, its Parquet file, and one pass of its sequences.

python benchmarks/tasks.py WAREHOUSE [TASK] [--memory-limit 4GB]
"""

import argparse
import resource
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sepsismart import Store

STATISTICS = ["last", "min_90m", "max_12h", "mean_6h"]
CONCEPTS = ["heart_rate", "map", "temperature", "lactate", "creatinine"]
TASK = {
    "cohort": "select source, stay_id from stays where age_years >= 18",
    "predict": {"from": "2h", "every": "30m"},
    "outcome": {
        "event": "select source, stay_id, start_minute as minute from treatments"
        " where class = 'vasopressor'",
        "within": "12h",
    },
    "features": [f"{concept}_{statistic}" for concept in CONCEPTS for statistic in STATISTICS],
}


@contextmanager
def timed(step: str) -> Iterator[None]:
    began, cpu = time.perf_counter(), time.process_time()
    yield
    seconds, cpu = time.perf_counter() - began, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{step:<20}{seconds:7.1f} s{cpu:7.1f} CPU s{peak:6.1f} GB at the peak so far")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warehouse")
    parser.add_argument("task", nargs="?", help="by default, 20 features every 30 minutes")
    parser.add_argument("--memory-limit", default="4GB")
    given = parser.parse_args()
    with Store(given.warehouse, given.memory_limit) as store, tempfile.TemporaryDirectory() as work:
        with timed("checks and proof"):
            training = store.task(given.task or TASK)
        with timed("Parquet file"):
            training.write(Path(work, "rows.parquet"))
        with timed("sequences"):
            steps = sum(batch.lengths.sum() for batch in store.sequences(training))
        assert steps == training.rows
        print(training.summary)


if __name__ == "__main__":
    main()
