"""Results that are too wide for memory, computed in parts and kept on disk."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import polars as pl

from sepsismart.engine import file_literal
from sepsismart.progress import counted
from sepsismart.store.features import CELLS_AT_ONCE
from sepsismart.writing import scratch_folder

_ROW = "#row of the points"


@contextmanager
def through_the_disk(parts: Iterable[pl.DataFrame], rows: int | None = None) -> Iterator[str]:
    """SQL for the parts as one table, which lasts for the block."""
    with scratch_folder() as folder:
        files = []
        for number, part in enumerate(counted(parts, rows)):
            files.append(folder / f"{number}.parquet")
            part.write_parquet(files[-1], compression="lz4", statistics=False)
        yield f"read_parquet([{', '.join(map(file_literal, files))}])"


def rows_at_once(points: pl.DataFrame, features: int) -> int:
    return min(CELLS_AT_ONCE // (features + points.width), 1_000_000)


@contextmanager
def in_parts(
    points: pl.DataFrame, features: int, computed: Callable[[pl.DataFrame], pl.DataFrame]
) -> Iterator[str]:
    """SQL for the points in their order, with so many `features` that `computed` adds to a part."""
    at_once, is_shuffled = rows_at_once(points, features), False
    if points.height > at_once:
        # A part computes each of its stays from the start, so a stay's points go together.
        whose = [name for name in ("source", "stay_id", "encounter_id") if name in points]
        together = points.with_row_index(_ROW).sort(pl.col(_ROW).min().over(whose), _ROW)
        if is_shuffled := not together[_ROW].is_sorted():
            points = together
    starts = range(0, points.height or 1, at_once)
    parts = (computed(points.slice(start, at_once)) for start in starts)
    with through_the_disk(parts, points.height) as rows:
        yield (
            f'(select * exclude ("{_ROW}") from {rows} order by "{_ROW}")' if is_shuffled else rows
        )
