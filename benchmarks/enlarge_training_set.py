"""Copy a synthetic warehouse with one training set enlarged, to time a study at a paper's size.

    python benchmarks/enlarge_training_set.py DEMO.duckdb LARGE.duckdb SOURCE TRAINING_SET ROWS

New rows come from a Gaussian copula of the old ones: the same marginals, correlations and
patterns of missing values. They are good for timing and nothing else.
"""

import shutil
import sys
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
from scipy import stats

from sepsismart import Store

KEYS = ["source", "stay_id", "patient_id", "site", "period", "hour", "fold"]


def draw(old: pl.DataFrame, rows: int) -> pl.DataFrame:
    random = np.random.default_rng(0)
    values = old.drop(KEYS).cast(pl.Float64)
    known = ~np.isnan(values.to_numpy())
    ranks = stats.rankdata(values.to_numpy(), axis=0, nan_policy="omit")
    scores = np.nan_to_num(stats.norm.ppf(ranks / (known.sum(axis=0) + 1)))
    # Independent noise keeps a few hundred old rows from making the label a linear function.
    mixed = random.normal(size=(rows, old.height)) @ (scores - scores.mean(axis=0))
    mixed += random.normal(size=mixed.shape) * (0.4 * mixed.std(axis=0) + 1e-9)
    quantiles = stats.rankdata(mixed, axis=0) / (rows + 1)
    like = random.integers(old.height, size=rows)
    new = old[like].with_columns(origin=pl.col("stay_id"))
    for index, column in enumerate(values):
        if len(present := column.drop_nulls().to_numpy()):
            method = "linear" if len(np.unique(present)) > 15 else "nearest"
            drawn = np.quantile(present, quantiles[:, index], method=method)
            drawn[~known[like, index]] = np.nan
            new = new.with_columns(pl.Series(column.name, drawn, nan_to_null=True))
    number = pl.int_range(pl.len())
    return new.with_columns(stay_id=number.cast(str), patient_id=number.cast(str), fold=number % 5)


def main(small: str, large: str, source: str, training_set: str, rows: str) -> None:
    with Store(small) as store:
        if not store.is_synthetic or Path(large).exists():
            sys.exit("Give a synthetic warehouse, and a file that does not exist yet.")
        new = draw(store.training_set(training_set, source=source), int(rows))
    shutil.copy(small, large)
    with duckdb.connect(large) as connection:
        connection.register("drawn", new)
        connection.execute(f"create or replace table marts.{training_set} as from drawn")
        for table in ("stays", "baselines"):
            connection.execute(f"""
                create or replace table marts.{table} as
                select old.* replace (drawn.stay_id as stay_id) from drawn
                join marts.{table} as old
                    on old.source = drawn.source and old.stay_id = drawn.origin
            """)
        connection.execute("delete from marts.cohort_attrition")


if __name__ == "__main__":
    main(*sys.argv[1:])
