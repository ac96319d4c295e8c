"""Times an analyst's commands and the methods of `Store`, on a warehouse of a single source.

python benchmarks/commands.py WAREHOUSE [--model RUN_DIR] [--older WAREHOUSE] [--only WORD ...]

What a source cannot answer, such as hourly features of a registry, is reported as refused.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from build import SEPSISMART, timed

from sepsismart import Store
from sepsismart.errors import SepsismartError

FEATURES = ["age_years", "lactate_max_12h", "map_min_90m", "heart_rate_last", "sofa"]
COHORT = "select source, stay_id, is_septic from label_sepsis where definition = 'sepsis3'"
POINTS = "select source, stay_id, 360 as minute from stays order by stay_key limit 100000"


def commands(given: argparse.Namespace, out: Path, source: str, stay: str) -> dict[str, list[str]]:
    def to(name: str) -> list[str]:
        return ["--out", str(out / name)]

    reading = {
        "sql": ["sql", "select definition, count(*) from label_sepsis group by all"],
        "peek": ["sql", "select * from features_hourly limit 10"],
        "fold": ["sql", "select * from train_onset where fold = 0", *to("fold.parquet")],
        "csv": ["sql", "from measurements limit 1000000", *to("measurements.csv")],
        "explain": ["explain", source, stay],
        "table1": ["table1", COHORT, "--by", "is_septic"],
        "surveillance": ["surveillance", *to("surveillance.html")],
        "docs": ["docs", *to("dictionary.html")],
        "check": ["check", *to("quality.html")],
        "leakage": ["check", "--leakage", *to("quality.html")],
        "features": [
            "features",
            str(out / "points.csv"),
            "--columns",
            ",".join(FEATURES),
            *to("features.parquet"),
        ],
        "task": ["task", "vasopressor", *to("task.parquet")],
        "meds": ["export", "meds", str(out / "meds")],
        "clif": ["export", "clif", str(out / "clif")],
    }
    if given.model:
        reading |= {
            "score": ["score", given.model, *to("scores.parquet")],
            "budget": ["budget", given.model, "10", *to("budgeted")],
            "adapt": ["adapt", given.model, "--quick", *to("adapted")],
        }
    whole = {name: [*words, "--warehouse", given.warehouse] for name, words in reading.items()}
    return whole | {"diff": ["diff", given.older or given.warehouse, given.warehouse]}


def methods(store: Store) -> dict[str, Callable[[], object]]:
    points, onset = store.sql(POINTS), {"mart": "onset", "features": FEATURES}
    return {
        "Store": lambda: Store(store.path).close(),
        "Store.table": lambda: store.table("features_first_day"),
        "Store.columns": lambda: store.columns("train_onset"),
        "Store.describe_features": lambda: store.describe_features(FEATURES),
        "Store.features_at": lambda: store.features_at(points, FEATURES),
        "Store.task": lambda: store.task("vasopressor"),
        "Store.training_set": lambda: store.training_set("mortality_28d"),
        "Store.training_batches": lambda: sum(map(len, store.training_batches(onset))),
        "Store.sequences": lambda: sum(batch.lengths.sum() for batch in store.sequences(onset)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warehouse")
    parser.add_argument("--model", metavar="RUN_DIR", help="an early-warning study's folder")
    parser.add_argument("--older", metavar="WAREHOUSE", help="what `diff` compares with")
    parser.add_argument("--only", nargs="+", help="the commands and methods to time")
    given = parser.parse_args()
    with Store(given.warehouse, "4GB") as store, tempfile.TemporaryDirectory() as folder:
        store.sql(POINTS).write_csv(Path(folder, "points.csv"))
        stay = store.sql("select source, stay_id from stays order by hash(stay_id) limit 1").row(0)
        for name, words in commands(given, Path(folder), *stay).items():
            if not given.only or name in given.only:
                # A refusal has been printed, and a finding of `check` is no failure here.
                with suppress(SystemExit):
                    timed(name, [*SEPSISMART, *words])
        for name, call in methods(store).items():
            if not given.only or name in given.only:
                start = time.perf_counter()
                try:
                    call()
                    print(f"{name:<26} {time.perf_counter() - start:8.1f} s", flush=True)
                except SepsismartError as error:
                    print(f"{name:<26} refused: {error}", flush=True)


if __name__ == "__main__":
    main()
