"""Merges the facts that no window of any point can tell apart.

Between whole hours, the query of features has a row for each minute at which a fact became known,
and computes every window for each. A monitor fills an hour with a dozen such rows or more.
"""

import re
from math import gcd

import polars as pl

from sepsismart.store.definitions import Plan

# Changed here and not in query.sql, since any edit there would change every `definition_hash`.
_MINUTE_OF_A_FACT = "known_minute as minute,"


def step_of(points: pl.DataFrame, plan: Plan) -> int:
    """The most minutes that divide an hour, each window, and each gap between a stay's points."""
    frames = " ".join(frame for found in plan.values() for frame in found["frames"])
    gaps = points.select((pl.col("minute").max().over("timeline_key") - pl.col("minute")) % 60)
    return gcd(60, *map(int, re.findall(r"\d+", frames)), *gaps.to_series().unique())


def in_steps(query: str, step: int) -> str:
    """The same query, with each fact at the end of its step, counted back from the last point."""
    end_of_step = f"last_minute - (last_minute - known_minute) // {step} * {step}"
    # The ICU's windows begin at a whole hour.
    end_of_hour = "cast(60 * ceil(known_minute / 60e0) as integer)"
    return query.replace(_MINUTE_OF_A_FACT, f"least({end_of_step}, {end_of_hour}) as minute,", 1)
