"""FHIR resources, from bulk NDJSON or from Bundles, as the one flat table that the adapter reads.

Python finds each resource's text, a block at a time, and the SQL beside this file flattens it.
"""

import json
import re
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from isal import igzip

from sepsismart import engine
from sepsismart.errors import SepsismartError
from sepsismart.ingest.convert import REMARKS, arrow_schema
from sepsismart.ingest.files import GZIP_ERRORS, SourceFolder, damaged_gzip, verify_gzip
from sepsismart.ingest.rows import MAX_FILE_BYTES, PROBLEMS_SHOWN
from sepsismart.ingest.schema import TablesManifest

ADAPTER, TABLE = "fhir", "resources"
_SCRIPTS = ("fhir.sql", "fhir_resources.sql")
BLOCK_BYTES = 16_000_000
_FILE = re.compile(r"[^._].*\.(ndjson|jsonl?)(\.gz)?", re.IGNORECASE)
# Inside one JSON value, no object follows another without a comma.
_SECOND_VALUE = re.compile(r"\}[ \t\r]*\n\s*\{")


def find_files(folder: Path) -> tuple[SourceFolder, list[Path]]:
    """Every JSON file in or below a folder, or the one file that is given in its place."""
    if folder.is_file() and _FILE.fullmatch(folder.name):
        return SourceFolder(folder.parent), [folder]
    source = SourceFolder(folder)
    found = source.everything()
    files = {file for file in found if _FILE.fullmatch(file.name) and file.is_file()}
    if not files:
        raise SepsismartError(
            f"There is no .ndjson or .json file, gzipped or not, in or below {folder}. "
            "Give the folder of a FHIR bulk export, or one of Bundles."
        )
    return source, sorted(files)


@dataclass
class Flat:
    """A table for each type of resource, and the places of the texts that were none."""

    tables: dict[str, pa.Table] = field(default_factory=dict)
    damaged: list[int] = field(default_factory=list)
    foreign: list[int] = field(default_factory=list)


class Flattener:
    """One thread's connection."""

    def __init__(self, manifest: TablesManifest) -> None:
        self._manifest = manifest
        self._schema = arrow_schema(manifest, TABLE).append(pa.field("place", pa.int64()))
        self._connection = engine.connect()
        self._connection.execute("set threads = 1; set timezone = 'UTC'")
        self._connection.execute("set variable time_zone = ?::text", [manifest.time_zone])
        for name in _SCRIPTS:
            self._connection.execute(Path(__file__).with_name(name).read_text("utf-8"))
        views = self._connection.sql("select view_name from duckdb_views() where not internal")
        self._views = {name for (name,) in views.fetchall()}

    def close(self) -> None:
        self._connection.close()

    def flatten(self, texts: pa.Array) -> Flat:
        """Each table's `row_id` counts from 1, and its `place` is that of the text it came from."""
        run, flat = self._connection.execute, Flat()
        self._connection.register("given", pa.table({"json": texts}))
        run("""
            create or replace table heads as from heads limit 0;
            create or replace view texts as
            select row_number() over () - 1 as place, * from given, no_inheritance
        """)
        # Bundles hold resources, and those may contain more.
        done = 0
        while (count := self._count("insert into heads from reading_heads")) > 0:
            run(f"create or replace table found as from inner_texts({done})")
            run("create or replace view texts as from found")
            done += count
        for kind, is_damaged, positions, places in zip(
            *self._connection.sql("from kinds").pl(), strict=True
        ):
            if kind is None:
                (flat.damaged if is_damaged else flat.foreign).extend(places)
            elif kind != "Bundle":
                flat.tables[kind] = self._table(
                    kind, positions.sort(), places.gather(positions.arg_sort())
                )
        return flat

    def _count(self, statement: str) -> int:
        return self._connection.execute(statement).fetchall()[0][0]

    def _table(self, kind: str, positions: pl.Series, places: pl.Series) -> pa.Table:
        rows = f'"{kind}"'
        if kind not in self._views:
            rows = f"(select position, id, updated, status from of_type('{kind}'))"
        self._connection.execute(
            f"create or replace view parts as from no_parts union all by name from {rows}"
        )
        table = self._connection.sql(
            "select *, ? as source, ?::text as time_zone, ? as resource_type from flat",
            params=[self._manifest.source, self._manifest.time_zone, kind],
        ).to_arrow_table()
        # A window in the query would sort every column, and take a third of the time.
        ranks = positions.search_sorted(pl.Series(table["position"]))
        table = table.append_column("row_id", (ranks + 1).to_arrow())
        table = table.append_column("place", places.gather(ranks).to_arrow())
        return table.select(self._schema.names).cast(self._schema)


@dataclass
class _Block:
    """Texts, and for each run of them its file and first line. A whole file's line is None."""

    texts: list[str] = field(default_factory=list)
    starts: list[tuple[int, Path, int | None]] = field(default_factory=list)
    size: int = 0

    def where(self, place: int) -> tuple[Path, int | None]:
        first, file, line = next(start for start in reversed(self.starts) if start[0] <= place)
        return file, None if line is None else line + place - first


def _blocks(files: Sequence[Path], report: Callable[[float], None]) -> Iterator[_Block]:
    block = _Block()
    for number, file in enumerate(files):
        for line, texts, size in _runs(file):
            block.starts.append((len(block.texts), file, line))
            block.texts += texts
            block.size += size
            if block.size >= BLOCK_BYTES:
                yield block
                block = _Block()
        report((number + 1) / len(files))
    yield block


def _runs(file: Path) -> Iterator[tuple[int | None, list[str], int]]:
    """The file's lines, some at a time, or all of it where it is one JSON value."""
    opener = igzip.open if file.suffix.lower() == ".gz" else open
    too_long = SepsismartError(
        f"{file} holds one JSON value of over {MAX_FILE_BYTES // 10**6} MB, which is the limit. "
        "Export it as NDJSON, or as several Bundles."
    )
    try:
        with opener(file, "rt", encoding="utf-8-sig", newline="\n") as stream:
            text, line = stream.read(BLOCK_BYTES), 1
            if ".json." in f"{file.name.lower()}." and not _SECOND_VALUE.search(text):
                text += stream.read(MAX_FILE_BYTES - len(text))
                if stream.read(1):
                    raise too_long
                yield None, [text], len(text)
                return
            while text:
                text += (rest := stream.readline(MAX_FILE_BYTES))
                if len(rest) == MAX_FILE_BYTES:
                    raise too_long
                texts = text.removesuffix("\n").split("\n")
                yield line, texts, len(text)
                text, line = stream.read(BLOCK_BYTES), line + len(texts)
    except GZIP_ERRORS as error:
        raise damaged_gzip(file, error) from error
    except UnicodeError:
        verify_gzip(file)
        raise SepsismartError(f"{file} is not UTF-8, as FHIR must be. Save it as UTF-8.") from None


def convert(
    manifest: TablesManifest,
    workers: int,
    files: Sequence[Path],
    target: Path,
    report: Callable[[float], None],
) -> None:
    """A resource's `row_id` is its rank among those of its type, in the order of the files."""
    schema, counts = arrow_schema(manifest, TABLE), Counter[str]()
    foreign, damaged = Counter[Path](), list[tuple[Path, int | None]]()
    with pq.ParquetWriter(
        target, schema, write_statistics=["resource_type"], store_schema=False
    ) as writer:
        for block, flat in _flattened(manifest, workers, _blocks(files, report)):
            foreign.update(block.where(place)[0] for place in flat.foreign)
            damaged += (block.where(at) for at in sorted(flat.damaged) if block.texts[at].strip())
            if len(damaged) > PROBLEMS_SHOWN:
                break
            for kind, table in flat.tables.items():
                numbers = pc.add(table["row_id"], counts[kind])
                table = table.drop_columns("row_id").append_column("row_id", numbers)
                writer.write_table(table.select(schema.names))
                counts[kind] = pc.max(numbers).as_py()
        _refuse_damage(damaged)
        if not counts["Encounter"]:
            raise SepsismartError(
                f"The FHIR files of {manifest.source}, such as {files[0]}, hold no Encounter. "
                "Export at least Patient, Encounter and Observation."
            )
        notices = [
            f"{file}: left out {count:,} JSON value{'s' * (count > 1)} with no resourceType."
            for file, count in foreign.items()
        ]
        found = {"clocks": [], "notices": notices, "raw_rows": dict(sorted(counts.items()))}
        writer.add_key_value_metadata({REMARKS: json.dumps(found)})


def _flattened(
    manifest: TablesManifest, workers: int, blocks: Iterator[_Block]
) -> Iterator[tuple[_Block, Flat]]:
    own = threading.local()

    def flatten(block: _Block) -> tuple[_Block, Flat]:
        if not hasattr(own, "flattener"):
            own.flattener = Flattener(manifest)
        try:
            return block, own.flattener.flatten(pa.array(block.texts, pa.large_string()))
        except duckdb.Error as error:
            file = block.starts[0][1]
            raise SepsismartError(f"{file} cannot be read: {engine.cause(error)}") from None

    pending = deque[Future[tuple[_Block, Flat]]]()
    with ThreadPoolExecutor(workers) as pool:
        for block in blocks:
            pending.append(pool.submit(flatten, block))
            if len(pending) > workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _refuse_damage(damaged: list[tuple[Path, int | None]]) -> None:
    for file in dict(damaged):
        verify_gzip(file)
    lines = [f"{file}{f', line {line},' if line else ''} is not JSON." for file, line in damaged]
    if lines:
        more = ["... and there are more."] * (len(lines) > PROBLEMS_SHOWN)
        advice = "It may be cut short. Export it again, as one Bundle or with a resource a line."
        raise SepsismartError("\n".join([*lines[:PROBLEMS_SHOWN], *more, advice]))
