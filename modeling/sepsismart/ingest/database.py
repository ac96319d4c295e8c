"""A source's tables in PostgreSQL, streamed in one snapshot to files that the one reader takes.

Converting comes afterwards, to keep the transaction on a hospital's server short.
"""

from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import NoReturn

import psycopg
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import csv
from rich.console import Console

from sepsismart.engine import identifier
from sepsismart.errors import SepsismartError
from sepsismart.ingest import postgres
from sepsismart.ingest.address import Address
from sepsismart.ingest.header import match_columns
from sepsismart.ingest.schema import Manifest, Table, TablesManifest
from sepsismart.writing import private_folder

BLOCK_BYTES = 8_000_000
# A server's settings must change neither how values are spelled nor the order of a table's rows.
_SESSION = """
    set local datestyle = 'ISO';
    set local extra_float_digits = 3;
    set local synchronize_seqscans = off;
    set local max_parallel_workers_per_gather = 0;
    set local lock_timeout = '60s'
"""
_TIMES = ("timestamp", "timestamptz", "date")
_FRACTIONS = ("numeric", "float4", "float8")

Columns = list[tuple[str, str]]


def copy_tables(address: Address, manifest: Manifest, folder: Path, console: Console) -> Path:
    """Fills the folder with a file for each table, of only the columns that the manifest reads."""
    settings, reading = postgres.settings_of(address.url), "PostgreSQL"
    private_folder(folder)
    try:
        with closing(postgres.connect(settings)) as link, postgres.snapshot(link) as cursor:
            cursor.execute(_SESSION)
            plan = _plan(cursor, manifest)
            # This locks every table at once, since a snapshot does not hide a later TRUNCATE.
            for name, (relation, columns) in plan.items():
                reading = f"PostgreSQL's {name}"
                cursor.execute(f"{_query(relation, columns)} limit 0")
            for name, (relation, columns) in plan.items():
                reading = f"PostgreSQL's {name}"
                console.out(f"Reading {reading}", highlight=False)
                _write(_blocks(cursor, relation, columns), columns, folder / f"{name}.parquet")
    except psycopg.Error as error:
        raise SepsismartError(
            f"{reading} cannot be read for {manifest.source}: {postgres.cause(error)}."
        ) from None
    return folder


def _plan(cursor: psycopg.Cursor, manifest: Manifest) -> dict[str, tuple[str, Columns]]:
    """Each name with its relation and columns. One relation may hold several of the tables."""
    if not isinstance(manifest, TablesManifest):
        name, relation = _find(cursor, [manifest.source]) or _refuse(manifest.source, manifest)
        return {name: (relation, postgres.columns_of(cursor, relation))}
    plan: dict[str, tuple[str, Columns]] = {}
    for table_name, table in manifest.tables.items():
        _refuse_files(table_name, table)
        names = table.file or [table_name]
        if not (found := _find(cursor, names)) and table.optional:
            continue
        name, relation = found or _refuse(names[0], manifest)
        every = postgres.columns_of(cursor, relation)
        header = [column for column, _ in every]
        places = match_columns([header], f"PostgreSQL's {name}", table, manifest).values()
        read = {every[at] for own in places for at in own} | set(plan.get(name, ("", []))[1])
        plan[name] = relation, [column for column in every if column in read]
    return plan


def _refuse_files(name: str, table: Table) -> None:
    if table.pattern:
        raise SepsismartError(
            f"The table {name} is made of the files {table.pattern}, so it cannot be read from "
            "PostgreSQL. Give their folder."
        )


def _refuse(name: str, manifest: Manifest) -> NoReturn:
    raise SepsismartError(
        f"PostgreSQL has no table or view {name} on its search path, and {manifest.source} needs "
        "it. To name a schema, add ?options=-csearch_path%3DSCHEMA to the address."
    )


def _find(cursor: psycopg.Cursor, names: list[str]) -> tuple[str, str] | None:
    """The first name, or `schema.name`, that is a relation's in any letter case, with its SQL."""
    for name in names:
        cursor.execute(
            """
            select format('%%I.%%I', nspname, relname)
            from pg_class join pg_namespace on relnamespace = pg_namespace.oid
            where relkind in ('r', 'v', 'm', 'p', 'f') and (
                lower(relname) = lower(%(name)s) and pg_table_is_visible(pg_class.oid)
                or lower(nspname || '.' || relname) = lower(%(name)s)
            )
            order by 1
            """,
            {"name": name},
        )
        found = [relation for (relation,) in cursor]
        if len(found) > 1:
            raise SepsismartError(
                f"PostgreSQL's {found[0]} and {found[1]} are the same table, and may differ. "
                "Rename one."
            )
        if found and Path(name).name == name:
            return name, found[0]
    return None


def _query(relation: str, columns: Columns) -> str:
    def text(name: str, kind: str) -> str:
        # The reader knows the year 9999 for an end that has not come.
        if kind in _TIMES:
            return f"replace({identifier(name)}::text, 'infinity', '9999-12-31')"
        return f"{identifier(name)}::text"

    return f"select {', '.join(text(*column) for column in columns)} from {relation}"


def _blocks(
    cursor: psycopg.Cursor, relation: str, columns: Columns
) -> Generator[bytearray, None, None]:
    """Whole rows as CSV. The server sends each row as one message."""
    block = bytearray()
    with cursor.copy(f"copy ({_query(relation, columns)}) to stdout (format csv)") as copy:
        while row := copy.read():
            block += row
            if len(block) >= BLOCK_BYTES:
                yield block
                block = bytearray()
    if block:
        yield block


def _write(blocks: Generator[bytearray, None, None], columns: Columns, target: Path) -> None:
    schema = pa.schema((name, pa.string()) for name, _ in columns)
    with pq.ParquetWriter(target, schema, write_statistics=False) as writer, closing(blocks):
        for block in blocks:
            texts = csv.read_csv(
                pa.BufferReader(block),
                csv.ReadOptions(column_names=schema.names, block_size=len(block) + 1),
                csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
                csv.ConvertOptions(column_types=schema, null_values=[""], strings_can_be_null=True),
            )
            cells = [_exact(texts[n]) if kind in _FRACTIONS else texts[n] for n, kind in columns]
            writer.write_table(pa.table(cells, schema=schema))


def _exact(numbers: pa.ChunkedArray) -> pa.ChunkedArray:
    """As in a workbook, an exponent tells a true number from a typed 1.200, which may mean 1200."""
    wholes = pc.replace_substring_regex(numbers, r"\.0+$", "")
    return pc.replace_substring_regex(wholes, r"(\.\d*[1-9])0*$", r"\1e0")
