"""A choice of hospitals. It is made first, so that no other's features are computed."""

from collections.abc import Sequence

import polars as pl

from sepsismart.studies.spec import unknown
from sepsismart.tasks.schedule import UNIT, Schedule


def require_sites(rows: pl.DataFrame, sites: Sequence[str]) -> None:
    present = rows["site"].cast(str).drop_nulls().unique().to_list()
    for site in set(sites) - set(present):
        raise unknown("site", site, present)


def of_other_sites(units: pl.DataFrame, sites: Sequence[str]) -> list[tuple[str, int]]:
    """A cohort's exclusion by site, if it has one, from each unit's `source`, `id` and `site`."""
    require_sites(units, sites)
    left_out = units.n_unique(UNIT) - _at_sites(units, sites).n_unique(UNIT)
    return [(f"At site {', '.join(sites)}", left_out)] if sites else []


def units_at_sites(schedule: Schedule, sites: Sequence[str]) -> pl.DataFrame:
    there = _at_sites(schedule.chosen, sites)
    return schedule.units.join(there, on=UNIT, how="semi", maintain_order="left")


def _at_sites(rows: pl.DataFrame, sites: Sequence[str]) -> pl.DataFrame:
    return rows.filter(pl.col("site").cast(str).is_in(sites)) if sites else rows
