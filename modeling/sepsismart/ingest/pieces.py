"""A table's files in pieces, which other machines convert with the same reader."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import pyarrow.parquet as pq

from sepsismart.errors import SepsismartError
from sepsismart.ingest import cache as caching
from sepsismart.ingest.convert import Converter
from sepsismart.ingest.files import SourceFolder

# Makes calls on machines that see the same files, and returns their results in order.
Cluster = Callable[[Sequence[Callable[[], Any]]], list[Any]]
ROWS_OF_A_RANGE = 2_000_000
_FILES_AT_ONCE = 4


class Piece(NamedTuple):
    """Whole files, or only some `row_groups` of one Parquet file."""

    files: list[Path]
    row_groups: range | None = None


def split(groups: Iterable[list[Path]], *, in_ranges: bool) -> list[Piece]:
    """Each group of files. With `in_ranges`, a large Parquet file at its end is split further."""
    pieces = []
    for *others, last in groups:
        if in_ranges and len(ranges := _ranges(last)) > 1:
            pieces += [Piece(others)] * bool(others) + [Piece([last], each) for each in ranges]
        else:
            pieces.append(Piece([*others, last]))
    return pieces


def _ranges(file: Path) -> list[range]:
    ranges, start, rows = list[range](), 0, 0
    if file.suffix.lower() == ".parquet":
        # The reader says what is wrong with a damaged file.
        with suppress(OSError, ValueError):
            metadata = pq.read_metadata(file)
            for end in range(1, metadata.num_row_groups + 1):
                rows += metadata.row_group(end - 1).num_rows
                if rows >= ROWS_OF_A_RANGE or end == metadata.num_row_groups:
                    ranges.append(range(start, end))
                    start, rows = end, 0
    return ranges


def digests(
    cluster: Cluster | None, folder: SourceFolder, pieces: Sequence[Piece], cache: Path
) -> dict[Path, str]:
    groups = list(dict.fromkeys(tuple(piece.files) for piece in pieces))
    if cluster:
        shared = partial(_digests, SourceFolder(folder.path.absolute()), cache.absolute())
        calls = [partial(shared, [file.absolute() for file in group]) for group in groups]
        found = _results(cluster, calls)
    else:
        with ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
            found = list(pool.map(partial(_digests, folder, cache), groups))
    return dict(zip(chain(*groups), chain(*found), strict=True))


def convert_on(
    cluster: Cluster,
    converter: Converter,
    pieces: Sequence[Piece],
    kept: Callable[[Piece, int], Path | None],
    scratch: Path,
) -> dict[int, Path]:
    """Converts each piece that is not `kept` after so many rows, and gives its file by position."""
    is_numbered = bool(converter.manifest.tables[converter.name].row_number)
    missing, rows_before = dict[int, Piece](), 0
    for at, piece in enumerate(pieces):
        if not (missing and is_numbered) and (part := kept(piece, rows_before)):
            rows_before += pq.read_metadata(part).num_rows
        else:
            missing[at] = piece
    calls = [
        partial(
            _written,
            partial(
                replace(converter, row_groups=piece.row_groups).convert,
                [file.absolute() for file in piece.files],
                report=_unreported,
            ),
            scratch,
        )
        for piece in missing.values()
    ]
    parts = _results(cluster, calls)
    if is_numbered:
        # Only now is it known how many rows come before each piece.
        counts = (pq.read_metadata(part).num_rows for part in parts)
        calls = [
            partial(_written, partial(replace(converter, rows_before=rows).renumber, part), scratch)
            for part, rows in zip(parts, accumulate(counts, initial=rows_before), strict=False)
        ]
        unnumbered, parts = parts, _results(cluster, calls)
        for part in unnumbered:
            part.unlink()
    return dict(zip(missing, parts, strict=True))


def _unreported(share: float) -> None:
    """An executor has nowhere to show its progress."""


def _digests(folder: SourceFolder, cache: Path, files: Iterable[Path]) -> list[str]:
    return [folder.digest(file, partial(caching.file_digest, cache)) for file in files]


def _written(write: Callable[[Path], None], scratch: Path) -> Path:
    # A cluster may make the same call twice at once.
    write(target := scratch / uuid4().hex)
    return target


def _results(cluster: Cluster, calls: Sequence[Callable[[], Any]]) -> list[Any]:
    """It raises the first fault in the files' order, as one machine would."""
    results = cluster([partial(_outcome, caching.reader(), c) for c in calls]) if calls else []
    for result in results:
        if isinstance(result, Exception):
            raise result
    return results


def _outcome(reader: str, call: Callable[[], Any]) -> Any:
    """A fault in the files is returned, since a cluster would otherwise try the call again."""
    if reader != caching.reader():
        return SepsismartError("An executor has another release of sepsismart. Install this one.")
    try:
        return call()
    except FileNotFoundError as error:
        return SepsismartError(
            f"An executor cannot find {error.filename or 'the folder of extracts'}. Each must see "
            "the sources and the warehouse's folder at the same paths as this machine."
        )
    except (SepsismartError, OSError) as error:
        return error
