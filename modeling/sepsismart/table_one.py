"""Table 1 for the rows of any query."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from sepsismart.errors import SepsismartError
from sepsismart.report import table_one as rows_of
from sepsismart.store import Store

MOST_GROUPS, MOST_LEVELS = 12, 30
CAPTION = (
    "Mean ± SD, then median [quartiles], with the rank-sum or Kruskal-Wallis test. Counts (shares "
    "of the known), with the chi-square test, or Fisher's for small counts. p-values are not "
    f"adjusted. Fewer than {rows_of.MIN_VALUES} values have no summary."
)
_IDENTIFIER = re.compile(r"(.*_)?(id|key|mrn)|fold|episode_number", re.IGNORECASE)
# For a query that has the key: marts, and what their columns are called in a paper.
_USUAL = {
    "stay_id": {
        "stays": {"age_years": "Age (years)", "sex": "Sex"},
        "comorbidities": {"charlson": "Charlson index"},
        "scores_first_day": {"sofa": "SOFA, first day", "sapsii": "SAPS II"},
        "features_first_day": {
            "lactate_max": "Highest lactate, first day (mmol/L)",
            "ventilation_max": "Ventilated, first day",
            "vasopressor_max": "Vasopressor, first day",
        },
        "retrospective": {
            "icu_los_days": "ICU stay (days)",
            "hospital_los_days": "Hospital stay (days)",
        },
        "label_mortality": {"died_icu": "Died in the ICU", "died_hospital": "Died in hospital"},
    },
    "encounter_id": {
        "encounters": {
            "age_years": "Age (years)",
            "sex": "Sex",
            "died_hospital": "Died in hospital",
        },
    },
}


class _Groups(NamedTuple):
    """Each row's place in `names`. Rows whose group is unknown have the place `untested`."""

    places: np.ndarray
    names: list[str]
    untested: int = -1

    def cells(self, values: np.ndarray, is_flag: bool) -> dict[str, Any]:
        return rows_of.characteristic(values, self.places, self.names, is_flag, self.untested)[0]


def table_one(store: Store, query: str, by: str | None = None, usual: bool = True) -> pl.DataFrame:
    """Describes a cohort, as the first table of a paper does.

    Parameters
    ----------
    store : Store
    query : str
        One row for each member of the cohort. Its numbers, flags and categories are described.
    by : str, optional
        The column whose values are the groups to compare.
    usual : bool
        Whether to add age, sex, severity and outcomes, if the query has `source` with `stay_id`
        or `encounter_id`.

    Returns
    -------
    polars.DataFrame
        A row for each characteristic, and a column for all rows and for each group.

    Examples
    --------
    >>> table_one(store, "select source, stay_id from stays", by="sex")["Characteristic"][0]
    'Age (years)'
    """
    cohort, labels = store.sql(query), dict[str, str]()
    if cohort.is_empty():
        raise SepsismartError("The query returns no rows, so there is no cohort to describe.")
    if key := _key(cohort):
        _refuse_repeats(cohort, key)
        if usual:
            cohort, labels = _with_usual(store, cohort, key)
    groups = _groups(cohort, by)
    rows = [
        row
        for column in cohort
        if column.name != by and not _IDENTIFIER.fullmatch(column.name) and column.count()
        for row in _described(column, labels.get(column.name, column.name), groups)
    ]
    if not rows:
        raise SepsismartError(
            "The query has no number, flag or category to describe. Select some, or select "
            "source and stay_id for the usual ones."
        )
    headings = rows_of.headings(groups.places, groups.names)
    columns = ["Characteristic", "Missing", *headings, *["p"] * bool(by)]
    return pl.DataFrame(rows, {name: int if name == "Missing" else str for name in columns})


def _key(cohort: pl.DataFrame) -> str | None:
    """A cohort with patients outside the ICU is one of admissions."""
    keys = [key for key in _USUAL if {"source", key} <= set(cohort.columns)]
    return min(keys, key=lambda key: cohort[key].has_nulls(), default=None)


def _refuse_repeats(cohort: pl.DataFrame, key: str) -> None:
    member = cohort.select("source", key, pl.col("^episode_number$")).drop_nulls()
    if repeats := member.height - member.n_unique():
        example = " Keep one definition." * ("definition" in cohort.columns)
        raise SepsismartError(
            f"{repeats:,} of the query's rows repeat the {key} of another, and would be counted "
            f"twice. Select one row for each.{example}"
        )


def _with_usual(
    store: Store, cohort: pl.DataFrame, key: str
) -> tuple[pl.DataFrame, dict[str, str]]:
    """The usual columns come first. One that the query has too is the query's own."""
    keys, own, labels = ["source", key], cohort.columns, dict[str, str]()
    cohort = cohort.with_columns(pl.col(keys).cast(str))
    for mart, columns in _USUAL[key].items():
        built = store.columns(mart) if f"marts.{mart}" in store.tables else []
        if wanted := [name for name in columns if name in built and name not in own]:
            found = store.sql(f"select {', '.join(keys + wanted)} from marts.{mart}")
            cohort = cohort.join(found, keys, "left")
        labels |= {name: label for name, label in columns.items() if name in cohort.columns}
    return cohort.select(*labels, *(name for name in own if name not in labels)), labels


def _groups(cohort: pl.DataFrame, by: str | None) -> _Groups:
    if by is None:
        return _Groups(np.zeros(cohort.height, int), [])
    if by not in cohort.columns:
        raise SepsismartError(f"The query has no column {by} to group by. Select it.")
    if cohort[by].n_unique() > MOST_GROUPS or cohort[by].dtype.is_nested():
        raise SepsismartError(
            f"{by} must have {MOST_GROUPS} plain values at most. Make bands of it in the query."
        )
    values = cohort[by].unique().sort(nulls_last=True).to_list()
    words = {True: "yes", False: "no"} if cohort[by].dtype == pl.Boolean else {}
    names = [f"{by}: {'unknown' if v is None else words.get(v, v)}" for v in values]
    if len(set(names)) < len(names):
        names[-1] = f"{by}: NULL"
    places = cohort[by].rank("dense").cast(int).fill_null(len(values)) - 1
    return _Groups(places.to_numpy(), names, values.index(None) if None in values else -1)


def _described(column: pl.Series, label: str, groups: _Groups) -> Iterator[dict[str, Any]]:
    """Times, lists and free text have no rows."""
    if column.dtype.is_numeric() or column.dtype == pl.Boolean:
        values = column.cast(pl.Float64).to_numpy()
        values = np.where(np.isfinite(values), values, np.nan)
        yield {"Characteristic": label} | groups.cells(values, rows_of.is_flag(values))
    elif column.dtype in (pl.String, pl.Categorical, pl.Enum):
        yield from _categories(column.cast(str), label, groups)


def _categories(texts: pl.Series, label: str, groups: _Groups) -> Iterator[dict[str, Any]]:
    """A rare value may be a name, so those are counted together."""
    counts = texts.drop_nulls().rename("level").value_counts()
    ranked = counts.sort("count", "level", descending=[True, False])
    levels = ranked.filter(pl.col("count") >= rows_of.MIN_VALUES)["level"][:MOST_LEVELS].to_list()
    if not levels or (len(counts) == 1 and not texts.has_nulls()):
        return
    places = texts.replace_strict({level: at for at, level in enumerate(levels)}, default=-1)
    known, codes = texts.is_not_null().to_numpy(), places.to_numpy()
    tested = known & (groups.places != groups.untested)
    p = rows_of.p_value(rows_of.chi_square_p(codes[tested], groups.places[tested]))
    yield {"Characteristic": label, "Missing": texts.null_count(), "p": p}
    for code, level in [*enumerate(levels), *[(-1, "any other")] * (len(levels) < len(counts))]:
        cells = groups.cells(np.where(known, codes == code, np.nan), is_flag=True)
        yield cells | {"Characteristic": f"{label}: {level}", "Missing": None, "p": None}
