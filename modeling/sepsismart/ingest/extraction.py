"""An extract root: `<adapter>/<table>/*.parquet` for every adapter, and `meta/` on the sources."""

import os
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from rich.console import Console

from sepsismart.engine import checked_memory_limit, memory_bytes
from sepsismart.errors import SepsismartError
from sepsismart.ingest import cache as caching
from sepsismart.ingest import fhir, pieces, registry, times
from sepsismart.ingest import manifest as manifests
from sepsismart.ingest.address import Address, may_hold_password, place
from sepsismart.ingest.convert import Converter, arrow_schema
from sepsismart.ingest.files import SYNTHETIC_MARK, SourceFolder, sha256
from sepsismart.ingest.hl7v2.files import tables_of
from sepsismart.ingest.rows import PROBLEMS_SHOWN
from sepsismart.ingest.schema import Feed, Manifest, TablesManifest
from sepsismart.ingest.table_parts import Converted, TableFiles
from sepsismart.progress import progress_bar
from sepsismart.writing import private_folder

Sources = Mapping[Any, Any] | Iterable[tuple[str | Path, str | Path | Address]]

_META: dict[str, dict[str, type]] = {
    "sources": {"source": str, "adapter": str, "is_synthetic": bool, "time_zone": str},
    "tables": {
        "source": str,
        "table_name": str,
        "is_present": bool,
        "raw_rows": int,
        "fingerprint": str,
    },
    "feeds": {"source": str, "feed": str, "scope": str},
}
# One thread unpacks and one writes, and they cannot keep more than this many busy.
_MOST_WORKERS = 6
_WORKER_BYTES = 150_000_000


class Part(NamedTuple):
    """One Parquet `file` in an extract root. Parts with the same `key` have the same rows."""

    source: str
    table: str
    file: str
    key: str


@dataclass
class Extraction:
    """The rows of the three `meta` tables, digests of each source's manifest and extracts, and
    notices of what was left out. `unread` has each source's files that fit none of its tables."""

    sources: list[tuple[str, str, bool, str | None]] = field(default_factory=list)
    tables: list[tuple[str, str, bool, int, str | None]] = field(default_factory=list)
    feeds: list[tuple[str, str, str]] = field(default_factory=list)
    manifests: dict[str, str] = field(default_factory=dict)
    contents: dict[str, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    unread: list[tuple[str, str]] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    with_ids: dict[str, TablesManifest] = field(default_factory=dict)

    @property
    def adapters(self) -> list[str]:
        return sorted({adapter for _, adapter, *_ in self.sources})

    def add_source(self, manifest: Manifest, path: Path, folder: Path) -> None:
        if manifest.source in self.manifests:
            raise SepsismartError(
                f"The source {manifest.source} is given twice. For a second registry or set of "
                "events, write a manifest with its own `source` name."
            )
        self.manifests[manifest.source] = sha256(path)
        if isinstance(manifest, TablesManifest) and manifest.ids:
            self.with_ids[manifest.source] = manifest
        is_synthetic = (folder / SYNTHETIC_MARK).is_file()
        self.sources.append((manifest.source, manifest.adapter, is_synthetic, manifest.time_zone))
        self.add_content(manifest.source, self.manifests[manifest.source], self.sources[-1])

    def add_content(self, source: str, *content: object) -> None:
        self.contents[source] = caching.digest([self.contents.get(source), content])


def as_pairs(sources: Sources) -> list[tuple[Path, Path | Address]]:
    """Each source's manifest, and where its files or its database are."""
    pairs = list(sources.items() if isinstance(sources, Mapping) else sources)
    if any(may_hold_password(kind) for kind, _ in pairs):
        raise SepsismartError("Give the kind before an address, as in events=postgresql://...")
    return [(manifests.locate(kind, place(data)), place(data)) for kind, data in pairs]


def adapters_of(pairs: Iterable[tuple[Path, object]]) -> list[str]:
    return sorted({manifests.load(path).adapter for path, _ in pairs})


def extract(
    sources: Sources,
    root: Path,
    cache: Path | None = None,
    memory_limit: str | None = None,
    console: Console | None = None,
    cluster: pieces.Cluster | None = None,
) -> Extraction:
    """Converts each source's files to the typed Parquet that dbt reads.

    Parameters
    ----------
    sources
        Pairs of a kind of source, or the path of a manifest, and the path of its files or
        the `postgresql://` address of its tables.
    root
        A new or empty folder to write to.
    cache
        A folder that keeps converted tables, so that unchanged files are not read again.
    memory_limit
        A size such as "4GB". It limits the number of blocks that are converted at once.
    console
        Where progress is shown. By default, nowhere.
    cluster
        What converts the tables of several files, or of a large Parquet file, on other machines.

    Returns
    -------
    Extraction
        Each table's row count and fingerprint, and notices of the rows that were left out.

    Examples
    --------
    >>> from importlib.resources import files
    >>> from tempfile import mkdtemp
    >>> project = files("sepsismart") / "warehouse" / "template"
    >>> done = extract({project / "hospital.yml": project / "example_data"}, Path(mkdtemp()))
    >>> done.tables[0][:4]
    ('hospital', 'icu_stays', True, 2)
    """
    if root.exists() and any(root.iterdir()):
        raise SepsismartError(f"{root} is not empty. Extract into a new folder.")
    fitting = memory_bytes(checked_memory_limit(memory_limit)) // _WORKER_BYTES
    workers = max(1, min(os.cpu_count() or 1, _MOST_WORKERS, fitting))
    with tempfile.TemporaryDirectory(dir=private_folder(root)) as scratch:
        console = console or Console(quiet=True)
        writer = _Writer(root, cache or Path(scratch), workers, console, cluster, Path(scratch))
        try:
            writer.write(as_pairs(sources))
        except PermissionError as error:
            raise SepsismartError(f"Cannot open {error.filename}: {error.strerror}.") from error
        except SepsismartError as error:
            error.args = (writer.in_users_terms(str(error)),)
            raise
        finally:
            shutil.rmtree(writer.copies, ignore_errors=True)
    return writer.done


def _holds(part: Path, feed: Feed) -> bool:
    tests = [
        pl.col(column).cast(str).str.contains_any([text], ascii_case_insensitive=True)
        for column, text in feed.only_with.items()
    ]
    if not tests:
        return pq.read_metadata(part).num_rows > 0
    return not pl.read_parquet(part, glob=False).filter(tests).is_empty()


@dataclass
class _Writer:
    root: Path
    cache: Path
    workers: int
    console: Console
    cluster: pieces.Cluster | None
    scratch: Path
    done: Extraction = field(default_factory=Extraction)
    named: Counter[Path] = field(default_factory=Counter)

    @property
    def copies(self) -> Path:
        """Where a database's tables lie while they are converted. Cached notices name the place."""
        return self.cache / "postgresql"

    def in_users_terms(self, message: str) -> str:
        copy = re.escape(str(self.copies)) + r"[/\\]\d+[/\\](.+?)\.parquet"
        return re.sub(copy, r"PostgreSQL's \1", message)

    def write(self, sources: list[tuple[Path, Path | Address]]) -> None:
        shutil.rmtree(self.copies, ignore_errors=True)
        # Every file is found before any is read, so that a missing one is reported at once.
        plans = []
        for number, (path, data) in enumerate(sources):
            manifest = manifests.load(path)
            if isinstance(data, Address):
                from sepsismart.ingest.database import copy_tables

                data = copy_tables(data, manifest, self.copies / str(number), self.console)
            if not isinstance(manifest, TablesManifest):
                self._write_registry(registry.read(path, data), path)
                continue
            if manifest.messages:
                data, notices = tables_of(data, manifest, self.cache)
                self.done.notices += notices
            if manifest.adapter == fhir.ADAPTER:
                folder, found = fhir.find_files(data)
                self.done.add_source(manifest, path, folder.path)
                plans.append((manifest, folder, {fhir.TABLE: found}))
                continue
            folder = SourceFolder(data)
            files = {name: folder.find(name, table) for name, table in manifest.tables.items()}
            self.done.add_source(manifest, path, folder.path)
            self.done.unread += [(manifest.source, n) for n in folder.unread(manifest, files)]
            plans.append((manifest, folder, files))
        for plan in plans:
            self._write_tables(*plan)
        self.done.notices = list(map(self.in_users_terms, self.done.notices))
        for notice in self.done.notices:
            self.console.out(notice, highlight=False)
        # dbt compiles every adapter, so each needs its tables, if only with no rows.
        for manifest in map(manifests.load, manifests.bundled_kinds().values()):
            if isinstance(manifest, TablesManifest):
                for name in manifest.tables:
                    self._write_empty(manifest.adapter, name, arrow_schema(manifest, name))
            else:
                for name, schema in registry.SCHEMAS.items():
                    self._write_empty(manifest.adapter, name, schema.to_frame().to_arrow().schema)
        for table, columns in _META.items():
            rows = pl.DataFrame(getattr(self.done, table), columns, orient="row")
            rows.write_parquet(self._next_part("meta", table))

    def _write_tables(
        self, manifest: TablesManifest, folder: SourceFolder, files: dict[str, list[Path]]
    ) -> None:
        source, clocks, parts = manifest.source, dict[str, Path](), dict[str, list[Path]]()
        for name, found in files.items():
            if not found:
                self._write_empty(manifest.adapter, name, arrow_schema(manifest, name))
                self._record(source, name, 0, None)
                continue
            table = self._write_table(manifest, folder, name, found)
            parts[name] = table.parts
            clocks |= dict.fromkeys(sorted(table.clocks), found[0])
        if len(clocks) > 1:
            advice = (
                "Give a `time_zone` in a manifest, or w" if times.MINUTES not in clocks else "W"
            )
            raise SepsismartError(
                f"{', and '.join(f'{file} has {clock}' for clock, file in clocks.items())}, so "
                f"their order is unknown. {advice}rite every time in the same way."
            )
        for name, feed in manifest.feeds.items():
            own = [part for table in feed.tables for part in parts.get(table, ())]
            if not feed.tables or any(_holds(part, feed) for part in own):
                self.done.feeds.append((source, name, "by_site" if feed.by_site else "all"))
                self.done.add_content(source, self.done.feeds[-1], *feed.sites)
                self.done.feeds += [(source, name, f"site {site}") for site in feed.sites]

    def _write_table(
        self, manifest: TablesManifest, folder: SourceFolder, name: str, files: list[Path]
    ) -> Converted:
        source, converter = manifest.source, Converter(manifest, name, self.workers)
        table = TableFiles(converter, folder, files, self.cache, self.cluster, self.scratch)
        with progress_bar(self.console) as progress:
            task = progress.add_task(f"{source} {name}", total=1)
            done = table.convert(lambda share: progress.update(task, completed=share))
        for part in done.parts:
            caching.link(part, linked := self._next_part(manifest.adapter, name))
            file = linked.relative_to(self.root).as_posix()
            self.done.parts.append(Part(source, name, file, part.stem))
        keys, end = [part.stem for part in done.parts], ", unchanged" * done.is_unchanged
        for kind, count in done.raw_rows.items():
            self._record(source, kind, count, done.fingerprint, keys, end)
        self.done.notices += done.notices[:PROBLEMS_SHOWN]
        return done

    def _write_registry(self, read: registry.Registry, path: Path) -> None:
        digest, keys = SourceFolder(read.file.parent).digest(read.file), []
        self.done.add_source(read.manifest, path, read.file.parent)
        self.done.notices += read.notices
        for name, frame in read.tables.items():
            frame.write_parquet(part := self._next_part(read.manifest.adapter, name))
            keys.append(sha256(part))
        for name, rows in read.raw_rows.items():
            self._record(read.manifest.source, name, rows, digest, [digest, keys])

    def _record(
        self,
        source: str,
        table: str,
        rows: int,
        digest: str | None,
        key: object = "",
        end: str = "",
    ) -> None:
        self.done.tables.append((source, table, bool(digest), rows, digest))
        self.done.add_content(source, key)
        state = f"{rows:,} rows{end}" if digest else "not recorded"
        self.console.out(f"{f'{source} {table}':<34} {state}", highlight=False)

    def _write_empty(self, adapter: str, table: str, schema: pa.Schema) -> None:
        if not (self.root / adapter / table).exists():
            pq.write_table(
                schema.empty_table(), self._next_part(adapter, table), store_schema=False
            )

    def _next_part(self, adapter: str, table: str) -> Path:
        folder = self.root / adapter / table
        folder.mkdir(parents=True, exist_ok=True)
        self.named[folder] += 1
        return folder / f"{self.named[folder] - 1}.parquet"
