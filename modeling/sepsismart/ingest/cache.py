"""Converted tables, kept under a fingerprint of their files' bytes and of how they are read."""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import pyarrow.parquet as pq

from sepsismart.ingest.files import sha256
from sepsismart.ingest.schema import Reading, TablesManifest

FORMAT_VERSION = 2
PART_BYTES = 8_000_000
# A smaller file is read again at little cost. In a newer one, a write may yet get the same time.
REMEMBERED_BYTES, SETTLED_SECONDS = 1_000_000, 10


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def file_digest(folder: Path, file: Path) -> str:
    """A file's SHA-256. A large file is read again only once the system has changed it."""
    status = file.stat()
    is_settled = time.time() - status.st_ctime > SETTLED_SECONDS
    # Any program can set a file's time of writing, but none its time of change. Windows has none.
    if os.name != "posix" or status.st_size < REMEMBERED_BYTES or not is_settled:
        return sha256(file)
    state = [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    note = folder / "digests" / digest(str(file.absolute()))[:24]
    with suppress(OSError, ValueError):
        *noted, found = json.loads(note.read_bytes())
        if noted == [FORMAT_VERSION, reader(), state]:
            return str(found)
    note.parent.mkdir(parents=True, exist_ok=True)
    note.write_text(json.dumps([FORMAT_VERSION, reader(), state, found := sha256(file)]))
    return found


def fingerprint(folder: Path, files: Sequence[Path], digests: Mapping[Path, str]) -> str:
    """One file's SHA-256; for many, that of their names and digests."""
    if len(files) == 1:
        return digests[files[0]]
    lines = (f"{digests[f]} {f.relative_to(folder).as_posix()}\n" for f in files)
    return hashlib.sha256("".join(lines).encode(errors="replace")).hexdigest()


def in_parts(files: Sequence[Path]) -> Iterator[list[Path]]:
    """The files that are converted together. A later file leaves earlier parts as they are."""
    part, size = [], 0
    for file in files:
        part.append(file)
        size += file.stat().st_size
        if size >= PART_BYTES or file == files[-1]:
            yield part
            part, size = [], 0


def entry_key(
    fingerprint: str, first_file: Path, manifest: TablesManifest, name: str, rows_before: int
) -> str:
    table = manifest.tables[name]
    reading = manifest.model_dump(include={"source", *Reading.model_fields})
    # A table may take columns from the names of its files and of their folder.
    place = first_file.absolute().parts[-2:] if table.pattern else None
    content = [fingerprint, place, rows_before if table.row_number else None]
    return digest([FORMAT_VERSION, reader(), content, reading, table.model_dump()])[:24]


@cache
def reader() -> str:
    """A release that reads files differently must not reuse what an earlier one extracted."""
    files = sorted(f for f in Path(__file__).parent.iterdir() if f.suffix in (".py", ".sql"))
    return digest([file.read_text("utf-8") for file in files])


def cached(
    folder: Path, source: str, table: str, key: str, make: Callable[[Path], None]
) -> tuple[Path, bool]:
    """The part's file, and whether it was there already."""
    part = _place(folder, source, table, key)
    if kept(folder, source, table, key):
        return part, True
    unfinished = part.with_name("unfinished")
    part.parent.mkdir(parents=True, exist_ok=True)
    try:
        make(unfinished)
        return unfinished.replace(part), False
    finally:
        unfinished.unlink(missing_ok=True)


def kept(folder: Path, source: str, table: str, key: str) -> Path | None:
    with suppress(OSError, ValueError):
        pq.read_metadata(part := _place(folder, source, table, key))
        return part
    return None


def _place(folder: Path, source: str, table: str, key: str) -> Path:
    return folder / hashlib.sha256(source.encode()).hexdigest()[:12] / table / f"{key}.parquet"


def keep_only(parts: Collection[Path]) -> None:
    """Removes the other versions of these parts' table."""
    for stale in {file for part in parts for file in part.parent.iterdir()} - set(parts):
        (shutil.rmtree if stale.is_dir() else Path.unlink)(stale)


def link(part: Path, target: Path) -> None:
    try:
        os.link(part, target)
    except OSError:
        # Some file systems, such as exFAT and many network shares, have no hard links.
        shutil.copyfile(part, target)
