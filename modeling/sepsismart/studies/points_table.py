"""A points table of the user's own, read from a spreadsheet into the spec."""

from itertools import pairwise
from pathlib import Path

from sepsismart.errors import SepsismartError
from sepsismart.registry.files import Cell
from sepsismart.registry.grid import read_grid
from sepsismart.registry.manifest import FileOptions
from sepsismart.registry.numbers import decimal_marks, read_number
from sepsismart.registry.vocabulary import fold
from sepsismart.studies.spec import Features, Model, Select, Spec

HEADERS = ("Feature", "From", "Points")
_LOWEST = float("-inf")


def with_points_tables(spec: Spec, folder: Path) -> Spec:
    """Each table becomes its model's parameters, so that study.yml needs no other file."""

    def inlined(model: Model) -> Model:
        if model.points_table is None:
            return model
        cuts, points = read_points_table(folder / Path(model.points_table).expanduser())
        steps = {"features": Features(only=list(points)), "select": Select()}
        return model.model_copy(
            update={
                "learner": "points",
                "base": [],
                "params": {"cuts": cuts, "points": points},
                "steps": model.steps.model_copy(
                    update={**steps, "scale": "none", "resample": ["none"]}
                ),
                "points_table": None,
            }
        )

    models = {name: model and inlined(model) for name, model in spec.models.items()}
    return spec.model_copy(update={"models": models, "final": inlined(spec.final)})


def read_points_table(path: Path) -> tuple[dict[str, list[float]], dict[str, list[float]]]:
    """Each feature's cuts and points. A band starts at its `From`; the lowest has none."""
    if not path.is_file():
        raise SepsismartError(f"There is no points table at {path}.")
    try:
        grid = read_grid(path, FileOptions(), HEADERS)
    except OSError as error:
        raise SepsismartError(f"Cannot read {path}: {error.strerror}.") from error
    marks = decimal_marks(str(cell) for header in HEADERS[1:] for cell in grid.columns[header])
    decimal = marks.pop() if len(marks) == 1 else None

    def number(cell: Cell, row: int, header: str) -> float:
        if isinstance(cell, int | float):
            return float(cell)
        try:
            typed = read_number(str(cell or ""), decimal)
            if typed.unit is None and typed.bound in (None, ">=", "≥"):
                return typed.value
        except ValueError:
            pass
        raise SepsismartError(
            f"{path}, row {row}, column {header}: '{cell or ''}' is not one plain number, such as "
            "1200 or 1.2."
        )

    bands: dict[str, list[tuple[float, float]]] = {}
    for row, name, start, points in zip(grid.row_numbers, *grid.columns.values(), strict=True):
        if not (feature := fold(str(name or "")).replace(" ", "_")):
            raise SepsismartError(f"{path}, row {row}: name the feature in every row.")
        is_lowest = start is None or not str(start).strip()
        start = _LOWEST if is_lowest else number(start, row, "From")
        bands.setdefault(feature, []).append((start, number(points, row, "Points")))
    for feature, rows in bands.items():
        rows.sort()
        if rows[0][0] != _LOWEST or any(a[0] == b[0] for a, b in pairwise(rows)):
            raise SepsismartError(
                f"{path}: '{feature}' needs one row with an empty From, for its lowest band, and "
                "a different From in each other row."
            )
    return (
        {feature: [start for start, _ in rows[1:]] for feature, rows in bands.items()},
        {feature: [points for _, points in rows] for feature, rows in bands.items()},
    )
