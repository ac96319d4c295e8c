"""A matrix of features that stays on disk, for training sets with millions of hours."""

import tempfile
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, TypeAlias

import numpy as np

from sepsismart.errors import SepsismartError

ROWS_AT_ONCE = 32_768


class Spool:
    """Blocks of rows in a temporary file. It has no name, so nothing outlasts the process."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        # Each block's place in the file, its shape, and its columns' names.
        self._blocks: list[tuple[int, tuple[int, int], Sequence[str]]] = []

    def add(self, names: Sequence[str], values: np.ndarray) -> None:
        """Some more rows. They are missing in every column that `names` leaves out."""
        block = np.full((len(values), len(names) + 1), np.nan, dtype=np.float32)
        block[:, :-1] = values
        self._blocks.append((self._file.tell(), (len(block), len(names) + 1), names))
        try:
            self._file.write(block.data)
            self._file.flush()
        except OSError as error:
            raise SepsismartError(
                f"The study's features could not be written to {tempfile.gettempdir()}: {error}. "
                "Make room there, or set TMPDIR to a folder on a larger disk."
            ) from error

    def matrix(self, names: Sequence[str]) -> "DiskMatrix":
        starts = np.array([0, *accumulate(shape[0] for _, shape, _ in self._blocks)])
        numbers = ({name: at for at, name in enumerate(own)} for *_, own in self._blocks)
        places = np.array([[own.get(name, -1) for name in names] for own in numbers], dtype=int)
        return DiskMatrix(self, starts, np.arange(starts[-1]), places)

    def read(self, block: int, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        # Mapped for this read alone, so that the file's pages do not pile up in the process.
        offset, shape, _ = self._blocks[block]
        return np.memmap(self._file, np.float32, "r", offset, shape)[rows].take(columns, axis=1)


@dataclass(frozen=True, eq=False)
class DiskMatrix:
    """`X[rows]` and `np.asarray(X)` read values. `X[:, columns]` and `rows_at` read nothing.

    Block `b` of the spool starts at its row `starts[b]`, and has our columns at `places[b]`.
    """

    spool: Spool
    starts: np.ndarray
    rows: np.ndarray
    places: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), self.places.shape[1]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, tuple):
            return replace(self, rows=self.rows[key[0]], places=self.places[:, key[1]])
        rows = self.rows[key]
        values = np.empty((len(rows), self.shape[1]), dtype=np.float32)
        order = np.argsort(rows, kind="stable")
        for block, at in enumerate(
            np.split(order, np.searchsorted(rows[order], self.starts[1:-1]))
        ):
            if len(at):
                own = rows[at] - self.starts[block]
                values[at] = self.spool.read(block, own, self.places[block])
        return values

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:], dtype)


Matrix: TypeAlias = np.ndarray | DiskMatrix


def rows_at(X: Matrix, index: np.ndarray) -> Matrix:
    return replace(X, rows=X.rows[index]) if isinstance(X, DiskMatrix) else X[index]


def in_parts(X: Matrix, index: np.ndarray | None = None) -> Iterator[np.ndarray]:
    """The rows at `index`, or all, as at least one array of a size that costs little memory."""
    for at in parts_of(len(X if index is None else index)):
        yield X[at if index is None else index[at]]


def parts_of(rows: int) -> Iterator[slice]:
    return (slice(at, at + ROWS_AT_ONCE) for at in range(0, max(rows, 1), ROWS_AT_ONCE))
