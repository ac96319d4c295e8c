"""A points table of the user's own, read from a spreadsheet into the spec."""

from itertools import pairwise
from pathlib import Path

import polars as pl

from sepsismart.errors import SepsismartError
from sepsismart.ingest.rows import add_problems, read_small_table
from sepsismart.ingest.schema import Column, Reading, Table
from sepsismart.ingest.words import fold
from sepsismart.studies.spec import Features, Model, Select, Spec

HEADERS = ("Feature", "From", "Points")
_TABLE = Table(
    columns={
        h.lower(): Column(type="text" if h == "Feature" else "number", header=h) for h in HEADERS
    }
)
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
        table = read_small_table(path, _TABLE, Reading())
    except OSError as error:
        raise SepsismartError(f"Cannot read {path}: {error.strerror}.") from error
    typed = table.typed()
    for cells in (typed["from"], typed["points"]):
        is_loose = cells.detail("unit").is_not_null() | cells.detail("bound").is_in(
            [">", "<", "<=", "≤"]
        )
        problem = pl.when(is_loose).then(pl.lit("is not one plain number, such as 1200 or 1.2"))
        add_problems(cells, pl.select(problem).to_series())
    table.refuse_problems(typed)
    bands: dict[str, list[tuple[float, float]]] = {}
    columns = (cells.values.to_pylist() for cells in typed.values())
    for at, (name, start, points) in enumerate(zip(*columns, strict=True)):
        if not name or points is None:
            raise SepsismartError(f"{table.where(at)}: give the feature and its points.")
        band = (_LOWEST if start is None else start, points)
        bands.setdefault(fold(name).replace(" ", "_"), []).append(band)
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
