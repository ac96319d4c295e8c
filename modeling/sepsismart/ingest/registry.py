"""Writes a registry, and its manifest, as the tables that the dbt adapter reads."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from sepsismart.errors import SepsismartError
from sepsismart.ingest import registry_cells
from sepsismart.ingest.files import one_file
from sepsismart.ingest.manifest import load
from sepsismart.ingest.registry_schema import MAX_COLUMNS, RegistryManifest
from sepsismart.ingest.rows import PROBLEMS_SHOWN, ROW, Rows, read_small_table
from sepsismart.ingest.schema import Column, Table

_TEXT, _INTEGER, _NUMBER, _FLAG = pl.String(), pl.Int64(), pl.Float64(), pl.Boolean()
# 999 and -1 stand for an unknown age.
_RANGES: dict[str | None, tuple[float | None, float | None]] = {"age": (0, 120)}
_IDENTITY = ("stay_id", "patient_id", "site", "date")


def _schema(**columns: pl.DataType) -> pl.Schema:
    return pl.Schema({"source": _TEXT, **columns})


SCHEMAS = {
    "patients": _schema(row_id=_INTEGER, **dict.fromkeys(_IDENTITY, _TEXT)),
    # One row for each filled cell, so that one set of models serves any columns.
    "cells": _schema(
        row_id=_INTEGER,
        stay_id=_TEXT,
        column_name=_TEXT,
        value=_NUMBER,
        value_text=_TEXT,
        unit=_TEXT,
    ),
    "columns": _schema(
        column_name=_TEXT,
        role=_TEXT,
        known=_TEXT,
        concept=_TEXT,
        statistic=_TEXT,
        unit=_TEXT,
        low=_NUMBER,
        high=_NUMBER,
        score=_TEXT,
        score_is_survival=_FLAG,
        is_treatment=_FLAG,
        description=_TEXT,
    ),
    "features": _schema(feature=_TEXT, column_name=_TEXT, level=_TEXT),
    "steps": _schema(
        step=_INTEGER,
        description=_TEXT,
        column_name=_TEXT,
        rule=_TEXT,
        low=_NUMBER,
        high=_NUMBER,
        level=_TEXT,
    ),
    "settings": _schema(
        time_zero=_TEXT,
        time_zero_day=_INTEGER,
        period=_TEXT,
        all_septic=_FLAG,
        survived_after_antibiotic_days=_INTEGER,
    ),
}


@dataclass(frozen=True)
class Registry:
    manifest: RegistryManifest
    file: Path
    tables: dict[str, pl.DataFrame]
    notices: list[str]

    @property
    def raw_rows(self) -> dict[str, int]:
        return {name: self.tables[name].height for name in ("patients", "cells")}


def read(manifest_path: Path, data: Path) -> Registry:
    """Reads a registry as its manifest describes it.

    Parameters
    ----------
    manifest_path
        The registry's manifest.
    data
        Its CSV, xlsx or Parquet file, or a folder that holds one.

    Returns
    -------
    Registry
        Its `tables` are Polars frames: `patients`, their filled `cells`, and the manifest's own.

    Examples
    --------
    >>> from tempfile import mkdtemp
    >>> own, data = (Path(mkdtemp(), name) for name in ("own.yml", "own.csv"))
    >>> _ = data.write_text("Age;Sex\\n71;M\\n")
    >>> _ = own.write_text(
    ...     "{format_version: 1, source: own, adapter: registry, time_zero: {description: entry},"
    ...     " columns: {age: {role: age}, sex: {role: sex}}}"
    ... )
    >>> read(own, data).tables["cells"].select("value", "value_text").rows()
    [(71.0, None), (None, 'male')]
    """
    if not isinstance(manifest := load(manifest_path), RegistryManifest):
        raise SepsismartError(f"{manifest_path} is not a registry's manifest.")
    try:
        rows = read_small_table(file := one_file(data), _table(manifest), manifest)
    except OSError as error:
        raise SepsismartError(f"{data} cannot be read: {error.strerror or error}.") from None
    frames = _patient_frames(rows, manifest) | {
        name: pl.DataFrame(own, SCHEMAS[name]) for name, own in _manifest_rows(manifest).items()
    }
    tables = {
        name: frames[name].with_columns(source=pl.lit(manifest.source)).select(*schema)
        for name, schema in SCHEMAS.items()
    }
    return Registry(manifest, file, tables, rows.notices)


def _table(manifest: RegistryManifest) -> Table:
    columns = {}
    for name, column in manifest.columns.items():
        kind = "text" if column.kind == "flag" or column.kind == "category" else column.kind
        columns[name] = Column(type=kind, header=column.header, missing=column.missing)
        if column.unit_header:
            columns[f"_unit_of_{name}_"] = Column(type="text", header=column.unit_header)
    return Table(columns=columns)


def _patient_frames(rows: Rows, manifest: RegistryManifest) -> dict[str, pl.DataFrame]:
    typed, numbers = rows.typed(), pl.Series(rows.texts[ROW])
    # With no column of ids, a row's number is its id.
    patients = {"row_id": numbers, "stay_id": numbers.cast(str)}
    cells = {}
    for name, column in manifest.columns.items():
        if column.role == "stay_id":
            patients["stay_id"] = registry_cells.ids(typed[name], numbers)
        elif column.role in ("patient_id", "site"):
            patients[column.role] = registry_cells.names(typed[name])
        elif column.role == "date":
            days = pl.Series(typed[name].values)
            is_stray = registry_cells.strays(days)
            patients["date"] = days.cast(str).set(is_stray, None)
            rows.notices += [
                f"{rows.where(at)}, column {column.header or name}: a date in {days[at].year} "
                "lies far from all the others, so it gives no period."
                for at in is_stray.arg_true()[:PROBLEMS_SHOWN]
            ]
        elif column.kind == "number":
            units = typed.get(f"_unit_of_{name}_")
            cells[name] = registry_cells.numbers(typed[name], units, column)
        else:
            cells[name] = registry_cells.levels(typed[name], column)
    rows.refuse_problems(typed)
    # A cell's id shows its row, so that a rejected value can be found in the file.
    long = [
        pl.DataFrame(
            parts | {"stay_id": patients["stay_id"], "row_id": numbers * MAX_COLUMNS + place}
        ).with_columns(column_name=pl.lit(name))
        for place, (name, parts) in enumerate(cells.items())
    ]
    frames = {"patients": [pl.DataFrame(patients)], "cells": long}
    whole = {n: pl.concat([SCHEMAS[n].to_frame(), *frames[n]], how="diagonal") for n in frames}
    is_filled = pl.col("value").is_not_null() | pl.col("value_text").is_not_null()
    return whole | {"cells": whole["cells"].filter(is_filled)}


def _manifest_rows(manifest: RegistryManifest) -> dict[str, list[dict[str, Any]]]:
    columns = [
        column.model_dump(include=set(SCHEMAS["columns"]))
        | {"column_name": name}
        | dict(
            zip(
                ("low", "high"), column.range or _RANGES.get(column.role, (None, None)), strict=True
            )
        )
        | ({"unit": "flag", "low": 0.0, "high": 1.0} if column.kind != "number" else {})
        for name, column in manifest.columns.items()
    ]
    steps = [
        {
            "step": number,
            "description": step.description,
            "column_name": step.column,
            "rule": "is" if step.is_ else "is_not" if step.is_not else "range",
            "low": step.min,
            "high": step.max,
            "level": level,
        }
        for number, step in enumerate(manifest.eligibility, 1)
        for level in step.is_ or step.is_not or [None]  # type: ignore[list-item]
    ]
    features = [
        {"feature": feature, "column_name": name, "level": level}
        for feature, name, level in manifest.features()
    ]
    rule = manifest.early_discharge
    settings = {
        "time_zero": manifest.time_zero.description,
        "time_zero_day": manifest.time_zero.day,
        "period": manifest.period,
        "all_septic": manifest.all_septic,
        "survived_after_antibiotic_days": rule.survived_after_antibiotic_days if rule else None,
    }
    return {"columns": columns, "features": features, "steps": steps, "settings": [settings]}
