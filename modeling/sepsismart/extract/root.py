"""An extract root: `<adapter>/<table>/*.parquet` for every adapter, and `meta/` on the sources."""

import hashlib
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from rich.console import Console

from sepsismart import engine
from sepsismart.errors import SepsismartError
from sepsismart.extract import manifest as manifests
from sepsismart.extract.cache import Cache, count_rows, entry_key, fingerprint, link
from sepsismart.extract.columns import ARROW_TYPES
from sepsismart.extract.convert import Converter
from sepsismart.extract.files import SYNTHETIC_MARK, SourceFolder, sha256
from sepsismart.extract.manifest import REGISTRY, Manifest, Table
from sepsismart.progress import progress_bar

Sources = Mapping[Any, Any] | Iterable[tuple[str | Path, str | Path]]

_META_COLUMNS = {
    "sources": {"source": "text", "adapter": "text", "is_synthetic": "boolean"},
    "tables": {
        "source": "text",
        "table_name": "text",
        "is_present": "boolean",
        "raw_rows": "integer",
        "fingerprint": "text",
    },
    "feeds": {"source": "text", "feed": "text", "scope": "text"},
}


@dataclass
class Extraction:
    """The rows of the three `meta` tables, and digests of each source's manifest and extracts."""

    sources: list[tuple[str, str, bool]] = field(default_factory=list)
    tables: list[tuple[str, str, bool, int, str | None]] = field(default_factory=list)
    feeds: list[tuple[str, str, str]] = field(default_factory=list)
    manifests: dict[str, str] = field(default_factory=dict)
    contents: dict[str, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    @property
    def adapters(self) -> list[str]:
        return sorted({adapter for _, adapter, _ in self.sources})

    def add_source(self, source: str, adapter: str, manifest: Path, folder: Path) -> None:
        if source in self.manifests:
            raise SepsismartError(
                f"The source {source} is given twice. For a second registry or set of events, "
                "write a manifest with its own `source` name."
            )
        self.manifests[source] = sha256(manifest)
        self.sources.append((source, adapter, (folder / SYNTHETIC_MARK).is_file()))
        self.add_content(source, repr((self.manifests[source], self.sources[-1])))

    def add_content(self, source: str, digest: str) -> None:
        so_far = self.contents.get(source, "")
        self.contents[source] = hashlib.sha256(f"{so_far} {digest}".encode()).hexdigest()


def as_pairs(sources: Sources) -> list[tuple[Path, Path]]:
    """Each source's manifest, and where its files are."""
    pairs = sources.items() if isinstance(sources, Mapping) else sources
    return [(manifests.locate(kind), Path(path).expanduser()) for kind, path in pairs]


def adapters_of(pairs: Iterable[tuple[Path, Path]]) -> list[str]:
    return sorted(
        {REGISTRY if manifests.is_registry(m) else manifests.load(m).adapter for m, _ in pairs}
    )


def extract(
    sources: Sources,
    root: Path,
    cache: Path | None = None,
    memory_limit: str | None = None,
    console: Console | None = None,
) -> Extraction:
    """Extracts each (KIND, path) into `root`, which must be new or empty."""
    if root.exists() and any(root.iterdir()):
        raise SepsismartError(f"{root} is not empty. Extract into a new folder.")
    root.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=root) as scratch,
        closing(engine.connect(memory_limit, Path(scratch, "spill"))) as connection,
    ):
        connection.execute("set global timezone = 'UTC'")
        writer = _Writer(
            root, Cache(cache or Path(scratch)), connection, console or Console(quiet=True)
        )
        try:
            writer.write(as_pairs(sources))
        except PermissionError as error:
            raise SepsismartError(f"Cannot open {error.filename}: {error.strerror}.") from error
    return writer.extraction


@dataclass
class _Writer:
    root: Path
    cache: Cache
    connection: duckdb.DuckDBPyConnection
    console: Console
    extraction: Extraction = field(default_factory=Extraction)

    def write(self, sources: list[tuple[Path, Path]]) -> None:
        # Every file is found before any is read, so that a missing one is reported at once.
        plans = []
        for path, data in sources:
            if manifests.is_registry(path):
                self._write_registry(path, data)
                continue
            manifest, folder = manifests.load(path), SourceFolder(data)
            files = {name: folder.find(name, table) for name, table in manifest.tables.items()}
            self.extraction.add_source(manifest.source, manifest.adapter, path, data)
            plans.append((manifest, folder, files))
        for manifest, folder, files in plans:
            rows = {name: self._write_table(manifest, name, folder, files[name]) for name in files}
            for name, feed in manifest.feeds.items():
                if not feed.tables or any(rows[table] for table in feed.tables):
                    scope = "by_site" if feed.by_site else "all"
                    self.extraction.feeds.append((manifest.source, name, scope))
                    self.extraction.add_content(manifest.source, f"{name} {scope}")
        self._write_absent_tables()
        for table, columns in _META_COLUMNS.items():
            records = [dict(zip(columns, r, strict=True)) for r in getattr(self.extraction, table)]
            meta = pa.Table.from_pylist(records, _schema(columns))
            pq.write_table(meta, self._next_part("meta", table))

    def _write_table(
        self, manifest: Manifest, name: str, folder: SourceFolder, files: list[Path]
    ) -> int:
        source, table = manifest.source, manifest.tables[name]
        label = f"{source} {name}"
        if not files:
            self._say(label, "not recorded")
            self._write_empty(manifest.adapter, name, _table_schema(table))
            self.extraction.tables.append((source, name, False, 0, None))
            return 0
        hits = self.cache.hits
        converter = Converter(self.connection, manifest, table)
        with progress_bar(self.console) as progress:
            task = progress.add_task(label, total=1)

            def convert(into: Path) -> int:
                return converter.convert(files, into, lambda x: progress.update(task, completed=x))

            digest = fingerprint(folder, files)
            key = entry_key(digest, files[0], manifest, table)
            parts = self.cache.parts(source, name, key, convert)
        self.extraction.add_content(source, key)
        rows = count_rows(parts)
        for part in parts:
            link(part, self._next_part(manifest.adapter, name))
        self._say(label, f"{rows:,} rows" + (", unchanged" if self.cache.hits > hits else ""))
        self.extraction.tables.append((source, name, True, rows, digest))
        return rows

    def _write_registry(self, manifest: Path, data: Path) -> None:
        from sepsismart import registry

        read = registry.read(manifest, data)
        digest = SourceFolder(read.file.parent).digest(read.file)
        self.extraction.add_source(read.source, REGISTRY, manifest, read.file.parent)
        self.extraction.add_content(read.source, digest)
        self.extraction.notices += read.notices
        for notice in read.notices:
            self.console.out(notice, highlight=False)
        for name, frame in read.tables.items():
            frame.write_parquet(part := self._next_part(REGISTRY, name))
            self.extraction.add_content(read.source, sha256(part))
        for name, rows in read.raw_rows.items():
            self._say(f"{read.source} {name}", f"{rows:,} rows")
            self.extraction.tables.append((read.source, name, True, rows, digest))

    def _write_absent_tables(self) -> None:
        """dbt compiles every adapter, so each needs its tables, if only with no rows."""
        for path in manifests.bundled_kinds().values():
            if manifests.is_registry(path):
                from sepsismart.registry import SCHEMAS

                for name, schema in SCHEMAS.items():
                    self._write_empty(REGISTRY, name, schema.to_frame().to_arrow().schema)
            else:
                manifest = manifests.load(path)
                for name, table in manifest.tables.items():
                    self._write_empty(manifest.adapter, name, _table_schema(table))

    def _write_empty(self, adapter: str, table: str, schema: pa.Schema) -> None:
        if not (self.root / adapter / table).exists():
            pq.write_table(
                schema.empty_table(), self._next_part(adapter, table), store_schema=False
            )

    def _next_part(self, adapter: str, table: str) -> Path:
        folder = self.root / adapter / table
        folder.mkdir(parents=True, exist_ok=True)
        return folder / f"{len(list(folder.iterdir()))}.parquet"

    def _say(self, label: str, state: str) -> None:
        self.console.out(f"{label:<34} {state}", highlight=False)


def _schema(columns: Mapping[str, str]) -> pa.Schema:
    return pa.schema({name: ARROW_TYPES[kind] for name, kind in columns.items()})


def _table_schema(table: Table) -> pa.Schema:
    return _schema({name: column.type for name, column in table.columns.items()})
