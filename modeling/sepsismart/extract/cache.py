"""Converted tables, kept under a fingerprint of their files' bytes and of how they are read."""

import hashlib
import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import pyarrow.parquet as pq

from sepsismart.extract.files import SourceFolder
from sepsismart.extract.manifest import Manifest, Table

FORMAT_VERSION = 1


def fingerprint(folder: SourceFolder, files: Sequence[Path]) -> str:
    """One file's SHA-256; for many, that of their names and digests."""
    if len(files) == 1:
        return folder.digest(files[0])
    lines = (f"{folder.digest(f)} {f.relative_to(folder.path).as_posix()}\n" for f in files)
    return hashlib.sha256("".join(lines).encode(errors="replace")).hexdigest()


def entry_key(fingerprint: str, first_file: Path, manifest: Manifest, table: Table) -> str:
    reading = manifest.model_dump_json(include={"source", "encoding", "timestamp_format"})
    # A table may take columns from the names of its files and of their folder.
    place = (first_file.absolute().parent.name, first_file.name) if table.pattern else None
    recipe = (FORMAT_VERSION, _reader_digest(), fingerprint, place, reading, table.model_dump())
    return hashlib.sha256(repr(recipe).encode()).hexdigest()[:24]


@cache
def _reader_digest() -> str:
    """A release that reads files differently must not reuse what an earlier one extracted."""
    modules = ("cells", "columns", "convert", "delimited", "gather", "header")
    code = b"".join(Path(__file__).with_name(f"{name}.py").read_bytes() for name in modules)
    return hashlib.sha256(code).hexdigest()


@dataclass
class Cache:
    """Holds the latest version of each table of each source, so it does not grow with edits."""

    path: Path
    hits: int = field(default=0, init=False)

    def parts(self, source: str, table: str, key: str, make: Callable[[Path], int]) -> list[Path]:
        versions = self.path / hashlib.sha256(source.encode()).hexdigest()[:12] / table
        parts = sorted((versions / key).glob("*.parquet"))
        if parts and _are_readable(parts):
            self.hits += 1
            return parts
        unfinished = versions / "unfinished"
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(parents=True)
        try:
            make(unfinished)
        except BaseException:
            shutil.rmtree(unfinished)
            raise
        for old in set(versions.iterdir()) - {unfinished}:
            # Renamed first, so that a kill cannot leave an entry with only some of its parts.
            shutil.rmtree(old.rename(old.with_name(f"{old.name}.old")))
        return sorted(unfinished.rename(versions / key).glob("*.parquet"))


def count_rows(parts: Sequence[Path]) -> int:
    return sum(pq.read_metadata(part).num_rows for part in parts)


def _are_readable(parts: Sequence[Path]) -> bool:
    try:
        count_rows(parts)
    except (OSError, ValueError):
        return False
    return True


def link(part: Path, target: Path) -> None:
    try:
        os.link(part, target)
    except OSError:
        # Some file systems, such as exFAT and many network shares, have no hard links.
        shutil.copyfile(part, target)
