"""What a registry's cells mean beyond their types: levels, units, ids and periods."""

import difflib
import re
from collections.abc import Callable
from typing import Any

import polars as pl

from sepsismart.ingest import words
from sepsismart.ingest.cells import Typed
from sepsismart.ingest.registry_schema import Variable
from sepsismart.ingest.rows import add_problems, beyond_bound, refuse_other_units

SEVERAL = r"\s*[,;/+|&\n]\s*|(?<=\d)[ .]+(?=\d)"
# How a laboratory marks a result as high or low.
_LAB_FLAG = r"(^|\s+)\(?(HH?|LL?|[Hh]igh|[Ll]ow)\)?$|\s*[*↑↓]+$"


def numbers(cells: Typed, row_units: Typed | None, column: Variable) -> dict[str, pl.Series]:
    value = beyond_bound(cells) if column.role else pl.Series(cells.values)
    typed = cells.detail("unit")
    stated = pl.Series(row_units.values).cast(str) if row_units else typed.clear(len(typed))
    if not (concept := column.concept):
        refuse_other_units(cells, typed, column.unit)
        return {"value": value}

    def without_flag(unit: str) -> str | None:
        return unit if words.known_unit(concept, unit) else re.sub(_LAB_FLAG, "", unit) or None

    unit = _each(typed, without_flag).fill_null(stated).fill_null(column.unit or "")
    unit = _each(unit, lambda unit: words.known_unit(concept, unit))
    units = ", ".join(words.concept_units()[concept])
    problem = f"has no unit, or an unknown unit. The units of {concept} are {units}"
    add_problems(cells, _where(value.is_not_null() & unit.is_null(), problem))
    return {"value": value, "unit": unit}


def levels(cells: Typed, column: Variable) -> dict[str, pl.Series]:
    """Each cell's level. Several levels in a category's cell are joined by spaces."""
    known, texts = column.level_by_spelling(), pl.Series(cells.values).cast(str)

    def level(text: str) -> str | None:
        if (key := words.word_key(text)) in known or words.fold(text) in words.MISSING:
            return known.get(key, "")
        parts = [known.get(words.word_key(part)) for part in re.split(SEVERAL, text) if part]
        if column.kind == "category" and not column.role and parts and all(parts):
            return " ".join(sorted(set(map(str, parts))))
        return None if _may_be_listed(key, known) or any(parts) else column.unlisted

    found = _each(texts, level)
    example = "yes: 1, no: 2" if column.kind == "flag" else "male: 1, female: 2"
    problem = (
        f"is not one of {', '.join(dict.fromkeys(known.values()))}. Correct it, or give the coding "
        f"as the column's `levels` in a manifest, as in `levels: {{{example}}}`"
    )
    add_problems(cells, _where(texts.is_not_null() & found.is_null(), problem))
    found = found.replace("", None)
    return {"value_text": found} | (
        {"value": (found == "yes").cast(float)} if column.kind == "flag" else {}
    )


def _may_be_listed(key: str, known: dict[str, str]) -> bool:
    """A code, a slip or a longer name may mean a listed level, so is never counted as other."""
    return (
        not re.search("[a-z]", key)
        or bool(difflib.get_close_matches(key, known, n=1, cutoff=0.8))
        or any(len(spelling) > 4 and spelling in key for spelling in known)
    )


def names(cells: Typed) -> pl.Series:
    texts = pl.Series(cells.values).cast(str)
    return texts.replace(words.usual_spellings(texts.drop_nulls()))


def ids(cells: Typed, row_numbers: pl.Series) -> pl.Series:
    texts = pl.Series(cells.values).cast(str)
    rows = pl.DataFrame({"key": _each(texts, words.fold), "row": row_numbers})
    first = pl.col("row").first().over("key")
    problems = rows.select(
        pl.when(pl.col("key").is_null())
        .then(pl.lit("there is no id. Fill it in, or delete the row"))
        .when(first != pl.col("row"))
        .then(pl.format("the id repeats row {}. Keep one row, or give each an id", first))
    )
    add_problems(cells, problems.to_series())
    return texts


def strays(days: pl.Series) -> pl.Series:
    """Slips such as 2205 for 2025: a few dates that lie over five years from the main run."""
    ordered = days.drop_nulls().sort().to_frame("day")
    run = (pl.col("day").diff().dt.total_days() > 5 * 365).fill_null(False).cum_sum()
    sizes = ordered.with_columns(run=run).with_columns(size=pl.len().over("run"))
    # Dates that were shifted to de-identify them have no main run.
    has_main_run = (pl.col("size").max() >= pl.len() * 2 / 3) & (pl.len() > 2)
    few = sizes.filter(has_main_run, pl.col("size") <= max(1, len(sizes) / 20))
    return days.is_in(few["day"].implode()).fill_null(False)


def _each(texts: pl.Series, read: Callable[[str], Any]) -> pl.Series:
    found = {text: read(text) for text in texts.drop_nulls().unique()}
    return texts.replace_strict(found, default=None, return_dtype=pl.String)


def _where(is_wrong: pl.Series, problem: str) -> pl.Series:
    return pl.select(pl.when(is_wrong).then(pl.lit(problem))).to_series()
