"""Writing a folder of raw files that says it is synthetic."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl
import yaml

from sepsismart.errors import SepsismartError
from sepsismart.ingest.files import SYNTHETIC_MARK

_NOTICE = "Made up by sepsismart's generator (format 1). No real patient is in these files.\n"


def claim_folder(folder: Path) -> None:
    """Mark a folder as synthetic. The files take the publishers' names, so real ones would go."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / SYNTHETIC_MARK).exists() and any(folder.iterdir()):
            raise SepsismartError(
                f"{folder} holds files that the generator did not write. "
                "Choose an empty folder. Nothing was changed."
            )
        (folder / SYNTHETIC_MARK).write_text(_NOTICE, encoding="utf-8")
    except OSError as error:
        raise SepsismartError(f"Cannot write to {folder}: {error.strerror}.") from error


def write_tables(
    source: str, tables: Mapping[str, pl.LazyFrame], folder: Path, *, upper_case: bool = False
) -> None:
    """Write each table under the publisher's full header, numbering its rows if it has no id."""
    claim_folder(folder)
    headers = yaml.safe_load(Path(__file__).with_name("headers.yml").read_text("utf-8"))[source]
    for name, table in tables.items():
        header = headers[name].split(",")
        if header[0] not in table.collect_schema():
            table = table.with_row_index(header[0], offset=1)
        filled = table.collect_schema()
        table.select(
            (pl.col(column) if column in filled else pl.lit(None, pl.String)).alias(
                column.upper() if upper_case else column
            )
            for column in header
        ).sink_csv(folder / f"{name}.csv", datetime_format="%Y-%m-%d %H:%M:%S")


def stack(*frames: pl.LazyFrame) -> pl.LazyFrame:
    """Rows of one table that fill different columns."""
    return pl.concat(frames, how="diagonal_relaxed")


def translate(column: str, names: Mapping[str, object]) -> pl.Expr:
    return pl.col(column).cast(pl.String).replace_strict(names)


def either(condition: pl.Expr | str, yes: object, no: object) -> pl.Expr:
    """One of two constants."""
    return pl.when(condition).then(pl.lit(yes)).otherwise(pl.lit(no))


def as_typed(number: pl.Expr) -> pl.Expr:
    """A number as a person would type it."""
    return number.cast(pl.String).str.strip_suffix(".0")
