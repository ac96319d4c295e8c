"""A study's choice of hospitals. It is made first, so that no other's features are computed."""

import polars as pl

from sepsismart.store import Store
from sepsismart.studies.spec import Spec, unknown
from sepsismart.tasks.schedule import UNIT, Schedule


def sites_of_stays(store: Store, spec: Spec) -> pl.DataFrame:
    """The `source`, `id` and `site` of each stay of the spec's training set."""
    return store.sql(
        f"""select distinct source, stay_id as id, site
        from {store.marts.rows(spec.training_set[0])} where list_contains(?, source)""",
        [spec.sources],
    )


def of_other_sites(stays: pl.DataFrame, spec: Spec) -> list[tuple[str, int]]:
    """The cohort's exclusion by site, if it has one. A site that no stay has is refused."""
    if not (sites := spec.cohort.sites):
        return []
    present = stays["site"].cast(str).drop_nulls().unique().to_list()
    for site in set(sites) - set(present):
        raise unknown("site", site, present)
    left_out = stays.n_unique(UNIT) - _at_sites(stays, spec).n_unique(UNIT)
    return [(f"At site {', '.join(sites)}", left_out)]


def units_at_sites(schedule: Schedule, spec: Spec) -> pl.DataFrame:
    there = _at_sites(schedule.chosen, spec)
    return schedule.units.join(there, on=UNIT, how="semi", maintain_order="left")


def _at_sites(stays: pl.DataFrame, spec: Spec) -> pl.DataFrame:
    sites = spec.cohort.sites
    return stays.filter(pl.col("site").cast(str).is_in(sites)) if sites else stays
