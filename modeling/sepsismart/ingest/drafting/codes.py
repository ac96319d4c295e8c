"""Drafts a map of codes from a table of results, or from a dictionary of tests."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from sepsismart.errors import SepsismartError
from sepsismart.ingest import files, words
from sepsismart.ingest.drafting.concepts import suggest
from sepsismart.ingest.drafting.sample import Sampled, fullest, guesses, sample
from sepsismart.ingest.header import open_sheets
from sepsismart.ingest.schema import Reading

_BLOCKS = 25
_VALUES = 1000
_TEST = "(test|item|analyte|parameter|measurement|lab)"
_LABEL = rf"description|display|({_TEST}|code)?_?(name|label|text)"
_SCHEMA = dict.fromkeys(("code", "concept", "suggested", "reason", "name", "unit"), pl.String)


def draft_codes(path: Path, options: Reading, headers: dict[str, str | None]) -> pl.DataFrame:
    """One row a code that needs mapping, the most frequent first. Its `concept` is left blank.

    `headers` may name the columns of the `code`, `name`, `unit` and `value`.
    """
    columns = sample(fullest(open_sheets(files.one_file(path), options)), [], _BLOCKS)
    found = _roles(path, columns, headers)
    rows = pl.DataFrame({role: column.cells for role, column in found.items()})
    if "value" in found:
        every = replace(found["value"], texts=found["value"].cells).read("number", options)
        rows = rows.with_columns(value=pl.Series(every.values, dtype=pl.Float64))
    absent = {role: pl.lit(None, pl.String) for role in headers.keys() - found.keys()}
    rows = rows.with_columns(**absent).with_columns(pl.col("value").cast(pl.Float64))
    rows = rows.filter(~pl.col("code").str.to_lowercase().is_in([*_known_codes(), ""]))

    name, unit = (pl.col(c).replace("", None).drop_nulls().mode().min() for c in ("name", "unit"))
    codes = rows.group_by("code").agg(
        name,
        unit,
        pl.col("value").filter(pl.col("unit").eq(unit).fill_null(True)).drop_nulls().head(_VALUES),
        rows=pl.len(),
    )
    drafted = []
    for row in codes.sort("rows", "code", descending=[True, False]).to_dicts():
        if best := suggest(row["name"] or row["code"], row["unit"], row["value"]):
            row |= {"suggested": best.concept, "reason": best.reason}
        drafted.append(row)
    return pl.DataFrame(drafted, schema=_SCHEMA | {"rows": pl.Int64})


def _roles(
    path: Path, columns: list[Sampled], headers: dict[str, str | None]
) -> dict[str, Sampled]:
    known = guesses()["columns"]
    patterns = {
        "code": [rf"code|{_TEST}_?(code|id)", known["code"], _LABEL],
        "name": [_LABEL],
        "unit": [f"unit|unitname|{known['unit']}"],
        "value": [f"value|{known['value']}"],
    }
    listed = ", ".join(column.header for column in columns)
    found = {}
    for role, header in headers.items():
        fits = [c for c in columns if words.word_key(c.header) == words.word_key(header or "")]
        if header and not fits:
            raise SepsismartError(f"{path} has no column {header}. Its columns are {listed}.")
        fits += [c for pattern in patterns[role] for c in columns if c.is_named(pattern)]
        if fits:
            found[role] = fits[0]
    if "code" not in found:
        raise SepsismartError(f"{path}: say with --code which column holds the codes: {listed}.")
    if found["code"].texts.is_empty():
        raise SepsismartError(f"{path}: the column {found['code'].header} holds no codes.")
    return found


def _known_codes() -> set[str]:
    """What an `events` file needs no map for: the concepts' names and the standard codes."""
    names = {row["concept"] for row in words.seed("concepts.csv")}
    codes = {row["code"].lower() for row in words.seed("codes/standard_codes.csv")}
    return names | codes | {code[6:] for code in codes if code.startswith("loinc/")}
