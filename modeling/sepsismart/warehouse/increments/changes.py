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

# A stay that is made from locations is named after its encounter. No row links the two.
_MADE_STAYS = r"""
    insert into links
    select distinct id, regexp_replace(id, '^stay_id=(.*)-\d+$', 'encounter_id=\1') as encounter
    from (select id from differences union all select one from links)
    where encounter != id and encounter in (select other from links)
"""
_CHOSEN = """
    create or replace temp table chosen as
    with recursive both_ways as (
        select one, other from links union all select other, one from links
    ), reached (id) as (
        from (select id from differences where is_changed union select unnest(?::text[]))
        union select other from reached join both_ways on id = one
    )
    from reached
"""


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

    @property
    def named_ids(self) -> list[str]:
        """SQL for each id of a row, written as `column=value`."""
        return [f"{literal(f'{name}=')} || {identifier(name)}" for name in self.ids]

    @property
    def first_id(self) -> str:
        return f"coalesce({', '.join([*self.named_ids, literal(f'{NO_COLUMN}=')])})"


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
        create or replace temp table differences (origin text, id text, is_changed boolean);
        create or replace temp table links (one text, other text)
    """)
    for table in tables:
        if table.sign:
            _compare(engine, table)
        if len(table.ids) > 1 and table.after:
            _link(engine, table)
    engine.execute(_MADE_STAYS)
    columns = {column for table in tables for column in table.ids}
    engine.execute(_CHOSEN, [[f"{column}={value}" for column in columns for value in also]])
    patients = engine.sql("""
        select split_part(id, '=', 1), list(id[strpos(id, '=') + 1:]) from chosen group by all
    """).fetchall()
    moved = engine.sql("select distinct origin from differences anti join chosen using (id)")
    return dict(patients), {name for (name,) in moved.fetchall()}


def _compare(engine: duckdb.DuckDBPyConnection, table: RawTable) -> None:
    """Notes each id whose rows differ, or only lie elsewhere, by sums of the rows' hashes."""
    ids = ", ".join(map(identifier, table.ids))
    placed = f"hash({table.row_hash}, {identifier(table.row_number)})" if table.row_number else "0"
    sums = " union all ".join(
        f"""select {table.first_id} as id, {sign} * sum({table.row_hash}) as content,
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
    """Ids that stand in one row, old or new, are of one patient."""
    files = {*table.after, *table.sign}
    engine.execute(f"""
        insert into links
        from (
            select {table.first_id} as one, unnest([{", ".join(table.named_ids)}]) as other
            from (select distinct {", ".join(map(identifier, table.ids))} from {parquet(files)})
        )
        where other is not null
    """)
