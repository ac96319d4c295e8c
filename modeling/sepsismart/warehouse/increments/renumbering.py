"""Where a `row_id` is a row's number, a row that comes or goes changes those after it."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from sepsismart.engine import identifier, literal
from sepsismart.warehouse.increments.changes import ColdBuildNeeded, RawTable, parquet

Numbers = NDArray[np.int64]
# A join on a range is slow, and loses the rows' order. With buckets it is a join on equal keys.
_BUCKET = 256
SHIFTS = """
    create temp table shifts (
        source text, origin text, bucket bigint, first_row bigint, last_row bigint, shift bigint
    )
"""


def shifted_runs(gone: Numbers, come: Numbers, kept: int) -> tuple[Numbers, Numbers, Numbers]:
    """The first and last old numbers of each run of kept rows that moves, and by how much.

    Examples
    --------
    Of five rows, the second has gone:

    >>> [part.tolist() for part in shifted_runs(np.array([2]), np.array([], int), kept=4)]
    [[3], [5], [-1]]
    """
    kept_before = [numbers - np.arange(1, len(numbers) + 1) for numbers in (gone, come)]
    cuts = np.unique(np.concatenate([[0, kept], *kept_before]))
    old, new = (np.searchsorted(counts, cuts[:-1], "right") for counts in kept_before)
    moves = old != new
    return (cuts[:-1] + 1 + old)[moves], (cuts[1:] + old)[moves], (new - old)[moves]


def join_shifts(source: str, origin: str, row_id: str) -> str:
    """The join after which a row's new number is `row_id + coalesce(shifts.shift, 0)`."""
    return f"""
        left join shifts
            on shifts.source = {source} and shifts.origin = {origin}
            and shifts.bucket = {row_id} // {_BUCKET}
            and {row_id} between shifts.first_row and shifts.last_row
    """


def note_shifts(
    engine: duckdb.DuckDBPyConnection, table: RawTable, samples: Mapping[Path, Path]
) -> None:
    """Adds the table's runs to `shifts`, and makes sure that they lead to the same rows."""
    column = str(table.row_number)

    def numbers(files: Iterable[Path]) -> Numbers:
        parts = [pq.read_table(samples[file], columns=[column])[column] for file in files]
        return np.sort(np.concatenate([part.to_numpy() for part in parts]))

    gone, come = numbers(table.before), numbers(table.after)
    kept = sum(pq.read_metadata(file).num_rows for file in table.before) - len(gone)
    runs = pa.table(list(shifted_runs(gone, come, kept)), ["first_row", "last_row", "shift"])
    engine.register("runs", runs).execute(f"""
        insert into shifts
        select {literal(table.source)}, {literal(table.name)},
            unnest(generate_series(first_row // {_BUCKET}, last_row // {_BUCKET})), *
        from runs
    """)

    def digest(files: list[Path], is_old: bool) -> int:
        number = f"raw.{identifier(column)}"
        join = join_shifts(literal(table.source), literal(table.name), number) if is_old else ""
        [(total,)] = engine.sql(f"""
            select sum(hash(hash(content, {number} + {"coalesce(shift, 0)" if is_old else 0})))
            from (
                select {table.row_hash} as content, {identifier(column)} from {parquet(files)}
            ) as raw
            {join}
        """).fetchall()
        return total or 0

    old, new = (
        digest([*files], is_old) - digest([samples[file] for file in files], is_old)
        for files, is_old in ((table.before, True), (table.after, False))
    )
    if old != new:
        raise ColdBuildNeeded(f"the unchanged rows of {table.source}'s {table.name} are reordered")
