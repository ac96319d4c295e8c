"""Writes a registry, and its manifest, as the tables that the dbt adapter reads."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from sepsismart.errors import SepsismartError
from sepsismart.registry.cells import CellReader
from sepsismart.registry.files import OptionNeeded, find_file
from sepsismart.registry.grid import read_grid
from sepsismart.registry.manifest import MAX_COLUMNS, Manifest, load

_TEXT, _INTEGER, _NUMBER, _FLAG = pl.String(), pl.Int64(), pl.Float64(), pl.Boolean()
# 999 and -1 stand for an unknown age.
_RANGES: dict[str | None, tuple[float, float]] = {"age": (0, 125)}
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
    source: str
    file: Path
    tables: dict[str, pl.DataFrame]
    notices: list[str]

    @property
    def raw_rows(self) -> dict[str, int]:
        return {name: self.tables[name].height for name in ("patients", "cells")}


def read(manifest_path: Path, data: Path) -> Registry:
    """Reads the registry at `data`: a file, or a folder that holds one."""
    manifest = load(manifest_path)
    headers = [manifest.header(name) for name in manifest.columns]
    headers += [column.unit_header for column in manifest.columns.values() if column.unit_header]
    try:
        grid = read_grid(find_file(data), manifest.file, list(dict.fromkeys(headers)))
    except OptionNeeded as error:
        raise SepsismartError(f"{error} Or {error.in_manifest}.") from None
    except OSError as error:
        raise SepsismartError(f"{data} cannot be read: {error.strerror or error}.") from None
    reader = CellReader(grid, manifest)
    frames = _patient_frames(reader) | {
        name: pl.DataFrame(rows, schema=SCHEMAS[name])
        for name, rows in _manifest_rows(manifest).items()
    }
    tables = {
        name: frames[name].with_columns(source=pl.lit(manifest.source)).select(*schema)
        for name, schema in SCHEMAS.items()
    }
    return Registry(manifest.source, grid.path, tables, reader.notices)


def _patient_frames(reader: CellReader) -> dict[str, pl.DataFrame]:
    grid, manifest = reader.grid, reader.manifest
    patients = pl.DataFrame({"row_id": grid.row_numbers}).with_columns(
        pl.lit(None, _TEXT).alias(role) for role in _IDENTITY
    )
    schema = {"value": _NUMBER, "value_text": _TEXT, "unit": _TEXT}
    cells = {}
    for name, values in reader.columns():
        parts = zip(*(value or (None, None, None) for value in values), strict=True)
        frame = pl.DataFrame(dict(zip(schema, parts, strict=True)), schema=schema)
        if (role := manifest.columns[name].role) in _IDENTITY:
            patients = patients.with_columns(frame["value_text"].alias(role))
        else:
            cells[name] = frame
    # A cell's id shows its row, so that a rejected value can be found in the file.
    filled = [
        frame.with_columns(
            patients["stay_id"], patients["row_id"] * MAX_COLUMNS + place, column_name=pl.lit(name)
        ).filter(pl.col("value").is_not_null() | pl.col("value_text").is_not_null())
        for place, (name, frame) in enumerate(cells.items())
    ]
    long = pl.concat([SCHEMAS["cells"].to_frame(), *filled], how="diagonal")
    return {"patients": patients, "cells": long}


def _manifest_rows(manifest: Manifest) -> dict[str, list[dict[str, Any]]]:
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
