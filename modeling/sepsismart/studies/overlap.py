"""Sources that share patients cannot validate each other.

A patient's id means something only within one source, so folds by patient cannot keep them apart.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
import polars as pl

from sepsismart.errors import SepsismartError
from sepsismart.store import Store
from sepsismart.studies.cohort import Cohort, rows_of

# The intensive care patients of Beth Israel Deaconess Medical Center, with the site that holds them
# where a source has others too. hou2020 is drawn from MIMIC-III. MIMIC-IV has MIMIC-III's years
# 2008 to 2012 again under new ids (Johnson et al. 2023). The Challenge's hospital A is the same one
# (Reyna et al. 2020).
_ONE_HOSPITAL = {"mimic3": None, "mimic4": None, "hou2020": None, "challenge2019": "A"}
_PUBLISHED = {*_ONE_HOSPITAL, "eicu", "support2"}
_SAME_HOSPITAL = "both hold patients of Beth Israel Deaconess Medical Center"
# So many that no one patient can be found by guessing at a digest.
_STAYS_IN_A_DIGEST = 20
_LEAST_MATCHES = 5


@dataclass(frozen=True)
class Origin:
    """A hospital of a source, as a saved model remembers it. `digest` knows it under any name."""

    source: str
    site: str | None = None
    is_synthetic: bool = False
    digest: str | None = None


def origins_of(store: Store, rows: pl.DataFrame) -> list[Origin]:
    sources = rows["source"].unique().to_list()
    synthetic = rows_of(store, "sources", sources, "meta").filter("is_synthetic")["source"]
    stays = rows_of(store, "stays", sources).with_columns(pl.col("site").cast(pl.String))
    # The lowest ids are mostly the earliest stays, which a later extract of the same data has too.
    firsts = (
        stays.sort(pl.col("stay_id").str.len_chars(), "stay_id")
        .select("source", "site", "stay_id", "sex", pl.col("age_years").cast(pl.Float64).floor())
        .group_by("source", "site")
        .head(_STAYS_IN_A_DIGEST)
    )
    digests = {
        place: hashlib.sha256(part.drop("source", "site").write_csv().encode()).hexdigest()
        for place, part in firsts.group_by("source", "site")
        if part.drop_nulls("age_years").height == _STAYS_IN_A_DIGEST
    }
    return [
        Origin(source, site, source in synthetic, digests.get((source, site)))
        for source, site in _places(rows)
    ]


def require_unseen(
    model: str, learned: Iterable[Origin], tested: Iterable[Origin], disjoint: list[str]
) -> None:
    """Refuse to test or adapt a saved model on patients that it may have learned from."""
    for old, new in product(learned, tested):
        is_published = old.source in _PUBLISHED and not old.is_synthetic
        if old.digest and old.digest == new.digest:
            cause = "they hold the same stays"
        elif old.is_synthetic != new.is_synthetic:
            continue
        elif old.source == new.source:
            is_same_site = old.site == new.site or None in (old.site, new.site)
            cause = "they are the same data" * (is_published and is_same_site)
        else:
            cause = _known_cause((old.source, old.site), (new.source, new.site), disjoint)
        if cause:
            raise SepsismartError(
                f"The model in {model} learned from {_name(old.source, old.site)}, which shares "
                f"patients with {_name(new.source, new.site)}: {cause}. Its figures there would be "
                "too good. Choose other patients with --warehouse, --source or --site."
            )


def require_apart(cohort: Cohort, train: np.ndarray, test: np.ndarray, disjoint: list[str]) -> None:
    """Refuse a split whose two sides have sources that share patients."""
    if len(cohort.sources) < 2:
        return
    places = cohort.rows.select("source", "site")
    for one, other in product(_places(places[train]), _places(places[test])):
        cause = cohort.copies.get(frozenset([one[0], other[0]])) or _known_cause(
            one, other, disjoint
        )
        if cause:
            raise SepsismartError(
                f"{_name(*one)} and {_name(*other)} share patients: {cause}. A model of one cannot "
                "be tested on the other, and they cannot be pooled for cross-validation. "
                "Study each alone, or beside another hospital's data."
            )


def find_copies(cohort: Cohort) -> dict[frozenset[str], str]:
    """The pairs of sources whose rows show the same people, as one file under two names does."""
    if len(cohort.sources) < 2:
        return {}
    firsts = cohort.rows.select(pl.col("patient").is_first_distinct()).to_series().arg_true()
    people, X = cohort.rows[firsts], cohort.values[firsts.to_numpy()]
    found = {}
    for pair in combinations(cohort.sources, 2):
        if set(pair) <= _PUBLISHED:  # Their publishers say where they overlap.
            continue
        sides = [(people["source"] == source).to_numpy() for source in pair]
        shared = np.logical_and(*(~np.isnan(X[side]).all(axis=0) for side in sides))
        if _ids_agree(*(people.filter(side) for side in sides)):
            found[frozenset(pair)] = "stays with the same id have the same age and sex"
        elif shared.any() and _values_agree(*(X[side][:, shared] for side in sides)):
            found[frozenset(pair)] = "many stays have exactly the same values in both"
    return found


def _ids_agree(one: pl.DataFrame, other: pl.DataFrame) -> bool:
    """Two registries may both count from 1, but their patients would then seldom be alike."""
    pairs = one.join(other, on="stay_id").drop_nulls(["age_years", "age_years_right"])
    is_alike = ((pairs["age_years"] - pairs["age_years_right"]).abs() < 1) & pairs[
        "sex"
    ].eq_missing(pairs["sex_right"])
    return (
        is_alike.sum() >= max(_LEAST_MATCHES, pairs.height / 2)
        and pairs["age_years"].n_unique() > 1
    )


def _values_agree(one: np.ndarray, other: np.ndarray) -> bool:
    """Whether far more rows are equal between the sources than those within each would suggest."""
    counts = [pl.DataFrame(X).hash_rows().alias("row").value_counts() for X in (one, other)]
    both = counts[0].join(counts[1], on="row")
    between = (both["count"].cast(pl.Int64) * both["count_right"]).sum()
    within = [
        (c["count"].cast(pl.Int64) * (c["count"] - 1)).sum() / max(len(X) * (len(X) - 1), 1)
        for c, X in zip(counts, (one, other), strict=True)
    ]
    return between >= _LEAST_MATCHES + 5 * max(within) * len(one) * len(other)


Place = tuple[str, str | None]


def _places(rows: pl.DataFrame) -> list[Place]:
    return rows.select("source", "site").unique().sort("source", "site").rows()


def _known_cause(one: Place, other: Place, disjoint: list[str]) -> str:
    if one[0] == other[0] or {one[0], other[0]} <= set(disjoint):
        return ""
    return _SAME_HOSPITAL * all(
        source in _ONE_HOSPITAL
        and (site in (None, source) or _ONE_HOSPITAL[source] in (None, site))
        for source, site in (one, other)
    )


def _name(source: str, site: str | None) -> str:
    return source if site in (None, source) else f"{source} (site {site})"
