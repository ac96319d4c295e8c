"""Times the ways of reading features from a warehouse that is already built.

python benchmarks/features.py warehouse.duckdb [--points 1000000] [--export DIR]

`--export` writes the points and each concept's facts as Parquet, for timing another tool on them.
"""

import argparse
import resource
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from sepsismart import Store

VITALS = ["heart_rate", "map", "sbp", "dbp", "resp_rate", "temperature", "spo2", "gcs", "fio2"]
TESTS = ["lactate", "creatinine", "platelets", "wbc", "bilirubin", "bun", "sodium", "potassium"]
LATEST = [f"{concept}_last" for concept in [*VITALS, *TESTS, "glucose", "hemoglobin", "ph"]]
MIXED = [
    *LATEST[:10],
    *("age_years", "shock_index", "news2", "map_min_90m", "heart_rate_max_6h"),
    *("heart_rate_mean_3h", "lactate_max_12h", "creatinine_change_2d", "urine_output_sum_12h"),
    "norepinephrine_max_4h",
]
OF_ALL_STAYS = {
    "one measured column": "select heart_rate_last from features_hourly",
    "sofa": "select sofa from features_window",
    "one column's mean by hour": "select hour, avg(lactate_max) from features_hourly group by hour",
    "20 columns at hour 24": f"select {', '.join(LATEST)} from features_hourly where hour = 24",
    "every column of one fold": "select * from train_onset where fold = 0",
}


def timed(label: str, *calls: Callable[[], object]) -> None:
    times = []
    for call in calls:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    median = statistics.median(times)
    print(f"{label:<48} {median:8.3f} s, at most {max(times):8.3f} {peak:6.2f} GB", flush=True)


def random_points(stays: pl.DataFrame, count: int) -> pl.DataFrame:
    """Spread evenly over all ICU minutes."""
    draw, hours = np.random.default_rng(0), stays["icu_hours"].to_numpy()
    chosen = stays[draw.choice(stays.height, count, p=hours / hours.sum())]
    minutes = (draw.random(count) * 60 * chosen["icu_hours"].to_numpy()).astype(int)
    return chosen.select("source", "stay_id", minute=minutes)


def export(store: Store, points: pl.DataFrame, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    points.write_parquet(folder / "points.parquet")
    for name in LATEST:
        store.sql(
            # `measurements` lacks what is computed from other facts, such as the GCS.
            """select stay_id, known_minute - start_minute as known_minute, value::double as value
            from main.stored_facts join main.stored_feature_timelines using (encounter_key)
            where concept = ? and stay_id is not null and only_clock is distinct from 'event'""",
            [name.removesuffix("_last")],
        ).write_parquet(folder / f"{name}.parquet")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warehouse", type=Path)
    parser.add_argument("--points", type=int, default=1_000_000)
    parser.add_argument("--memory-limit", default="2GB")
    parser.add_argument("--export", type=Path)
    arguments = parser.parse_args()
    print(f"{'warehouse':<48} {arguments.warehouse.stat().st_size / 1e9:8.3f} GB")

    with Store(arguments.warehouse, arguments.memory_limit) as store:
        stays = store.sql("from stays where icu_hours > 0 order by stay_key")
        some = stays.sample(20, seed=0).select("source", "stay_id")
        for mart in ("features_hourly", "features_window"):
            query = f"from {mart} where source = ? and stay_id = ?"
            timed(
                f"one stay of {mart}", *(lambda s=s, q=query: store.sql(q, s) for s in some.rows())
            )
            run = store.connection.execute
            timed(
                "the same, by a plain client's execute",
                *(lambda s=s, q=query, run=run: run(q, s).fetchall() for s in some.rows()),
            )
        for label, query in OF_ALL_STAYS.items():
            timed(label, lambda q=query: store.sql(q))
            timed("the same, by a plain client", lambda q=query: store.connection.sql(q).pl())
        joined = "features_hourly join features_window using (source, stay_id, hour)"
        query = f"from {joined} where source = ? and stay_id = ?"
        timed("one stay of both, joined", *(lambda s=s: store.sql(query, s) for s in some.rows()))
        singles = some.with_columns(minute=85).iter_slices(1)
        timed(
            "20 features at one point", *(lambda p=p: store.features_at(p, MIXED) for p in singles)
        )
        singles = some.with_columns(hour=6).iter_slices(1)
        timed("every feature at one point", *(lambda p=p: store.features_at(p) for p in singles))

        points = random_points(stays, arguments.points)
        for label, names in [
            ("2 latest values", LATEST[:2]),
            ("20 latest values", LATEST),
            ("20 mixed features", MIXED),
        ]:
            timed(
                f"{label} at {points.height:,} minutes",
                lambda n=names: store.features_at(points, n),
            )
        if arguments.export:
            export(store, points, arguments.export)


if __name__ == "__main__":
    main()
