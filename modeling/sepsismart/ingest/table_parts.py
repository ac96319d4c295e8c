"""One table as Parquet parts, of which only those whose files have changed are converted anew."""

import shutil
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from sepsismart.ingest import cache as caching
from sepsismart.ingest import fhir, pieces
from sepsismart.ingest.convert import Converter, remarks
from sepsismart.ingest.files import SourceFolder
from sepsismart.ingest.pieces import Cluster, Piece


@dataclass
class Converted:
    """`parts` lie in the cache, each named by its key. `raw_rows` counts each kind of row."""

    fingerprint: str
    parts: list[Path] = field(default_factory=list)
    raw_rows: Counter[str] = field(default_factory=Counter)
    clocks: set[str] = field(default_factory=set)
    notices: list[str] = field(default_factory=list)
    is_unchanged: bool = True


@dataclass
class TableFiles:
    """A `cluster` converts a table of several pieces, and leaves its results in `scratch`."""

    converter: Converter
    folder: SourceFolder
    files: list[Path]
    cache: Path
    cluster: Cluster | None
    scratch: Path

    def convert(self, report: Callable[[float], None]) -> Converted:
        done = Converted(caching.fingerprint(self.folder.path, self.files, self._digests))
        name, from_cluster = self.converter.name, self._convert_on_cluster()

        def report_piece(share: float) -> None:
            report((len(done.parts) + share) / len(self._pieces))

        for at, piece in enumerate(self._pieces):
            rows_before = done.raw_rows.total()
            make: Callable[[Path], Any] = partial(self._convert, piece, rows_before, report_piece)
            if at in from_cluster:
                make = partial(shutil.move, from_cluster[at])
            part, was_there = caching.cached(*self._entry(piece, rows_before), make)
            said = remarks(part)
            done.parts.append(part)
            done.raw_rows.update(said.get("raw_rows", {name: pq.read_metadata(part).num_rows}))
            done.clocks.update(said["clocks"])
            done.notices += said["notices"]
            done.is_unchanged &= was_there
        caching.keep_only(done.parts)
        return done

    @property
    def _is_fhir(self) -> bool:
        return self.converter.manifest.adapter == fhir.ADAPTER

    @cached_property
    def _pieces(self) -> list[Piece]:
        if self._is_fhir or self.converter.needs_all_files:
            return [Piece(self.files)]
        return pieces.split(caching.in_parts(self.files), in_ranges=bool(self.cluster))

    @property
    def _helpers(self) -> Cluster | None:
        return self.cluster if self._pieces[1:] else None

    @cached_property
    def _digests(self) -> dict[Path, str]:
        return pieces.digests(self._helpers, self.folder, self._pieces, self.cache)

    def _entry(self, piece: Piece, rows_before: int) -> tuple[Path, str, str, str]:
        """Where the cache keeps a piece: its folder, and the source, table and key."""
        manifest, name = self.converter.manifest, self.converter.name
        digest = caching.fingerprint(self.folder.path, piece.files, self._digests)
        digest += str(piece.row_groups or "")
        key = caching.entry_key(digest, piece.files[0], manifest, name, rows_before)
        return self.cache, manifest.source, name, key

    def _convert(
        self, piece: Piece, rows_before: int, report: Callable[[float], None], target: Path
    ) -> None:
        converter = replace(self.converter, rows_before=rows_before)
        if self._is_fhir:
            fhir.convert(converter.manifest, converter.workers, piece.files, target, report)
        else:
            converter.convert(piece.files, target, report)

    def _convert_on_cluster(self) -> dict[int, Path]:
        if not self._helpers:
            return {}
        return pieces.convert_on(
            self._helpers,
            replace(self.converter, workers=1),
            self._pieces,
            lambda piece, rows_before: caching.kept(*self._entry(piece, rows_before)),
            self.scratch.absolute(),
        )
