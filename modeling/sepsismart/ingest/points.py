"""A user's own points in time, from a CSV, xlsx or Parquet file."""

from pathlib import Path

import polars as pl

from sepsismart.errors import SepsismartError
from sepsismart.ingest import times
from sepsismart.ingest.drafting.sample import fullest, sample
from sepsismart.ingest.files import one_file
from sepsismart.ingest.header import open_sheets
from sepsismart.ingest.rows import read_small_table
from sepsismart.ingest.schema import Column, ColumnType, Reading, Table
from sepsismart.ingest.words import word_key

_KEYS: dict[str, ColumnType] = {
    "source": "text",
    "stay_id": "id",
    "encounter_id": "id",
    "hour": "number",
    "minute": "number",
    "time": "timestamp",
}


def read_points(path: Path, options: Reading) -> pl.DataFrame:
    """The keys with their types, and the file's other columns as they are."""
    file = one_file(path)
    sheets = open_sheets(file, options)
    if file.suffix.lower() == ".parquet":
        return pl.read_parquet(file, glob=False)
    headers = [column.header for column in sample(fullest(sheets), [], 1)]
    keys = {word_key(key): key for key in _KEYS}
    names = {f"c{at}": keys.get(word_key(header), header) for at, header in enumerate(headers)}
    columns = {
        place: Column(type=_KEYS.get(name, "text"), header=header)
        for (place, name), header in zip(names.items(), headers, strict=True)
    }
    rows = read_small_table(file, Table(columns=columns), options)
    typed = rows.typed()
    values = rows.values(typed)
    rows.refuse_problems(typed)
    frame = pl.DataFrame({name: values[place] for place, name in names.items()})
    for numbers in frame.select(pl.col("^(hour|minute)$")):
        if (whole := numbers.cast(pl.Int64, strict=False)).equals(numbers):
            frame = frame.with_columns(whole)
    clocks = {clock for cells in typed.values() for clock in cells.clocks}
    if len(clocks) > 1:
        raise SepsismartError(f"{file} has {' and '.join(sorted(clocks))}. Keep to one kind.")
    if times.ZONED in clocks:
        frame = frame.with_columns(pl.col("time").dt.replace_time_zone("UTC"))
    return frame.cast({pl.Categorical: pl.String})
