"""Converted tables, kept under a fingerprint of their files' bytes and of how they are read."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import pyarrow.parquet as pq

from sepsismart.ingest.files import SourceFolder
from sepsismart.ingest.schema import Reading, TablesManifest

FORMAT_VERSION = 2


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def fingerprint(folder: SourceFolder, files: Sequence[Path]) -> str:
    """One file's SHA-256; for many, that of their names and digests."""
    if len(files) == 1:
        return folder.digest(files[0])
    lines = (f"{folder.digest(f)} {f.relative_to(folder.path).as_posix()}\n" for f in files)
    return hashlib.sha256("".join(lines).encode(errors="replace")).hexdigest()


def entry_key(fingerprint: str, first_file: Path, manifest: TablesManifest, name: str) -> str:
    table = manifest.tables[name]
    reading = manifest.model_dump(include={"source", *Reading.model_fields})
    # A table may take columns from the names of its files and of their folder.
    place = first_file.absolute().parts[-2:] if table.pattern else None
    return digest([FORMAT_VERSION, _reader(), fingerprint, place, reading, table.model_dump()])[:24]


@cache
def _reader() -> str:
    """A release that reads files differently must not reuse what an earlier one extracted."""
    files = sorted(f for f in Path(__file__).parent.iterdir() if f.suffix in (".py", ".sql"))
    return digest([file.read_text("utf-8") for file in files])


def cached(
    folder: Path, source: str, table: str, key: str, make: Callable[[Path], None]
) -> tuple[Path, bool]:
    """The table's file, and whether it was there already. Only its latest version is kept."""
    versions = folder / hashlib.sha256(source.encode()).hexdigest()[:12] / table
    part, unfinished = versions / f"{key}.parquet", versions / "unfinished"
    with suppress(OSError, ValueError):
        pq.read_metadata(part)
        return part, True
    shutil.rmtree(versions, ignore_errors=True)
    versions.mkdir(parents=True)
    try:
        make(unfinished)
        return unfinished.rename(part), False
    finally:
        unfinished.unlink(missing_ok=True)


def link(part: Path, target: Path) -> None:
    try:
        os.link(part, target)
    except OSError:
        # Some file systems, such as exFAT and many network shares, have no hard links.
        shutil.copyfile(part, target)
