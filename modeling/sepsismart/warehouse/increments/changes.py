"""Which patients' raw rows differ between two extract roots."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb

from sepsismart.engine import file_literal, identifier, literal
from sepsismart.ingest.extraction import Part
from sepsismart.ingest.schema import TablesManifest

# For each of a manifest's `ids`, the values that belong to the patients. No column stands for the
# rows that have no id.
Patients = dict[str, list[str]]
NO_COLUMN = ""


class ColdBuildNeeded(Exception):
    """An increment would be wrong, or no quicker. The message says why."""


@dataclass(frozen=True)
class RawTable:
    """A table's parts `before` and `after`: the key of each file."""

    source: str
    name: str
    ids: list[str]
    values: list[str]
    row_number: str | None
    before: dict[Path, str]
    after: dict[Path, str]

    @property
    def sign(self) -> dict[Path, int]:
        """-1 for each part that has gone, and 1 for each that has come."""
        before, after = Counter(self.before.values()), Counter(self.after.values())
        gone = {file: -1 for file, key in self.before.items() if before[key] != after[key]}
        return gone | {file: 1 for file, key in self.after.items() if before[key] != after[key]}

    @property
    def row_hash(self) -> str:
        return f"hash(hash({', '.join(map(identifier, self.values))}))"

    def id_of_row(self, columns: Sequence[str]) -> str:
        """SQL for the first of these ids that a row has, with its column."""
        cases = [
            f"case when {identifier(c)} is not null then [{literal(c)}, {identifier(c)}::text] end"
            for c in columns
        ]
        return f"coalesce({', '.join([*cases, f'[{literal(NO_COLUMN)}, {literal(NO_COLUMN)}]'])})"


def raw_tables(
    manifest: TablesManifest, before: Mapping[Path, Part], after: Mapping[Path, Part]
) -> list[RawTable]:
    def keys(parts: Mapping[Path, Part], name: str) -> dict[Path, str]:
        return {
            f: p.key for f, p in parts.items() if (p.source, p.table) == (manifest.source, name)
        }

    return [
        RawTable(
            manifest.source,
            name,
            [column for column in manifest.ids if column in table.written],
            [column for column in table.written if column != table.row_number],
            table.row_number,
            keys(before, name),
            keys(after, name),
        )
        for name, table in manifest.tables.items()
    ]


def parquet(files: Iterable[Path]) -> str:
    return f"read_parquet([{', '.join(map(file_literal, files))}], hive_partitioning = false)"


def changed_patients(
    engine: duckdb.DuckDBPyConnection, tables: Sequence[RawTable], also: Sequence[str]
) -> tuple[Patients, set[str]]:
    """One source's patients with any changed row, and those whom the ids in `also` name.

    The second result names the tables in which rows of other patients have new row numbers.
    """
    engine.execute("""
        create or replace temp table differences (origin text, id text[], is_changed boolean);
        create or replace temp table links (one text[], other text[])
    """)
    for table in tables:
        if table.sign:
            _compare(engine, table)
        if len(table.ids) > 1 and (table.before or table.after):
            _link(engine, table)
    columns = sorted({column for table in tables for column in table.ids})
    engine.execute(
        r"""
        -- A stay that is made from locations is named after its encounter. No row links the two.
        insert into links
        select distinct id, encounter
        from (
            select id, ['encounter_id', regexp_replace(id[2], '-\d+$', '')] as encounter
            from (select id from differences union all select one from links)
            where id[1] = 'stay_id'
        )
        where encounter in (select other from links);
        """
    )
    engine.execute(
        """
        create or replace temp table chosen as
        with recursive both_ways as (
            select one, other from links union select other, one from links
        ), reached (id) as (
            select * from (
                select id from differences where is_changed
                union select [name, value]
                from unnest($columns::text[]) as _ (name), unnest($also::text[]) as __ (value)
            )
            union select other from reached join both_ways on id = one
        )
        from reached
        """,
        {"columns": columns, "also": list(also)},
    )
    patients = engine.sql("select id[1], list(id[2]) from chosen group by all").fetchall()
    moved = engine.sql("select distinct origin from differences anti join chosen using (id)")
    return dict(patients), {name for (name,) in moved.fetchall()}


def _compare(engine: duckdb.DuckDBPyConnection, table: RawTable) -> None:
    """Notes each id whose rows differ, or only lie elsewhere, by sums of the rows' hashes."""
    ids = ", ".join(map(identifier, table.ids))
    placed = f"hash({table.row_hash}, {identifier(table.row_number)})" if table.row_number else "0"
    sums = " union all ".join(
        f"""select {table.id_of_row(table.ids)} as id, {sign} * sum({table.row_hash}) as content,
            {sign} * sum({placed}) as place
        from {parquet([file])} {f"group by {ids}" if table.ids else ""}"""
        for file, sign in table.sign.items()
    )
    [(found,)] = engine.execute(f"""
        insert into differences
        select {literal(table.name)}, id, sum(content) != 0 from ({sums})
        group by id having sum(content) != 0 or sum(place) != 0
    """).fetchall()
    if found and not table.ids:
        raise ColdBuildNeeded(f"{table.source}'s {table.name} changed, and names no patient")


def _link(engine: duckdb.DuckDBPyConnection, table: RawTable) -> None:
    files = {*table.after, *table.sign}
    others = ", ".join(table.id_of_row([column]) for column in table.ids)
    engine.execute(f"""
        insert into links
        select * from (
            select {table.id_of_row(table.ids)} as one, unnest([{others}]) as other
            from (select distinct {", ".join(map(identifier, table.ids))} from {parquet(files)})
        ) where other[1] != {literal(NO_COLUMN)}
    """)
