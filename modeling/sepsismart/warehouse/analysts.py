"""What analysts made in a warehouse, which a build carries over into the one that replaces it."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import yaml

from sepsismart import engine
from sepsismart.engine import identifier, literal
from sepsismart.errors import SepsismartError
from sepsismart.warehouse.workspace import Workspace

_FIRST_RELEASE = Path(__file__).with_name("first_release.yml")
# Each object, before those that it may depend on.
_OBJECTS = """
    select kind, schema_name, name from (
        select 1 as rank, 'index' as kind, database_name, schema_name, index_name as name, 0 as oid
        from duckdb_indexes()
        union all select 1, 'trigger', database_name, schema_name, trigger_name, 0
        from duckdb_triggers()
        union all select 2, 'view', database_name, schema_name, view_name, 0 from duckdb_views()
        union all select 3, 'table', database_name, schema_name, table_name, table_oid
        from duckdb_tables()
        union all select distinct 4, if(function_type = 'macro', 'macro', 'macro table'),
            database_name, schema_name, function_name, 0
        from duckdb_functions()
        union all select 5, 'sequence', database_name, schema_name, sequence_name, 0
        from duckdb_sequences()
        union all select 6, 'type', database_name, schema_name, type_name, 0
        from duckdb_types() where not internal
        union all select 7, 'schema', database_name, schema_name, '', 0
        from duckdb_schemas() where not internal
    )
    where database_name = ? order by rank, oid desc, schema_name, name
"""
# These are made again by their own SQL, since the table that they are on may be one of ours.
_ATTACHED_TO_TABLES = """
    select 'index', schema_name, index_name, sql from duckdb_indexes() where database_name = 'old'
    union all
    select 'trigger', schema_name, trigger_name, sql from duckdb_triggers()
    where database_name = 'old'
"""


class Object(NamedTuple):
    kind: str
    schema: str
    name: str

    @property
    def key(self) -> tuple[str, str, str]:
        """A table and a view cannot share a name, and DuckDB ignores a name's case."""
        return self.kind.replace("view", "table"), self.schema.lower(), self.name.lower()

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}".rstrip(".")


def record_objects(draft: duckdb.DuckDBPyConnection) -> None:
    """Lists in `meta.objects` all that the build made. Whatever else turns up is an analyst's."""
    draft.execute("create or replace table meta.objects (kind text, schema_name text, name text)")
    draft.execute(f"insert into meta.objects {_OBJECTS}", ["warehouse"])


def refuse_foreign_file(space: Workspace) -> None:
    """`--warehouse mimic.duckdb` must not cost anyone their own database."""
    if space.warehouse.exists():
        with closing(engine.connect()) as connection:
            _attach_published(connection, space)


def refuse_clashes(space: Workspace, manifest: Any) -> None:
    """Refuses before the build what `carrying_over` would refuse after it."""
    if space.warehouse.exists():
        with closing(engine.connect()) as connection:
            is_in_use = not _attach_published(connection, space)
            theirs = _made_by_analysts(connection, manifest)
            _check(space, theirs, _relations(manifest), is_in_use)


@contextmanager
def carrying_over(space: Workspace, manifest: Any, memory_limit: str) -> Iterator[list[str]]:
    """Copies the analysts' objects into the draft, and keeps writers out until the block ends.

    `manifest` is dbt's. It yields lines for the user, if any.
    """
    if not space.warehouse.exists():
        yield []
        return
    with closing(engine.connect()) as connection:
        is_in_use = not _attach_published(connection, space)
        if theirs := _made_by_analysts(connection, manifest):
            with space.open_draft(memory_limit) as draft:
                _check(space, theirs, _objects(draft, "warehouse"), is_in_use)
                _copy(space, draft, theirs)
            yield [f"Kept what was added to the warehouse: {_names(theirs)}."]
        elif is_in_use:
            yield [
                "A program has the old warehouse open for writing. Reconnect it before you write."
            ]
        else:
            yield []


def _attach_published(connection: duckdb.DuckDBPyConnection, space: Workspace) -> bool:
    """Attaches the warehouse as `old`. While a writer locks it, attaches a copy and says False."""
    attach = "attach {} as old (type duckdb, read_only); from old.meta.warehouse"
    try:
        try:
            connection.execute(attach.format(literal(space.warehouse)))
        except duckdb.IOException as error:
            if "could not set lock" not in str(error).lower():
                raise
            connection.execute(attach.format(literal(_snapshot(space))))
            return False
    except duckdb.Error as error:
        raise SepsismartError(
            f"{space.warehouse} exists and cannot be read as a sepsismart warehouse, so it is not "
            "replaced. Move it, close the program that is writing to it, or choose another "
            "--warehouse."
        ) from error
    return True


def _snapshot(space: Workspace) -> Path:
    copy = space.work / "old.duckdb"
    for suffix in ("", ".wal"):
        Path(f"{copy}{suffix}").unlink(missing_ok=True)
        if Path(f"{space.warehouse}{suffix}").exists():
            shutil.copyfile(f"{space.warehouse}{suffix}", f"{copy}{suffix}")
    return copy


def _objects(connection: duckdb.DuckDBPyConnection, database: str) -> list[Object]:
    return [Object(*row) for row in connection.execute(_OBJECTS, [database]).fetchall()]


def _relations(manifest: Any, but_for_package: str = "") -> list[Object]:
    return [
        Object("table", node["schema"], node["alias"])
        for node in manifest["nodes"].values()
        if node["relation_name"] and node["package_name"] != but_for_package
    ]


def _made_by_analysts(connection: duckdb.DuckDBPyConnection, manifest: Any) -> list[Object]:
    present, ours = _objects(connection, "old"), _relations(manifest, but_for_package="sepsismart")
    if (ledger := Object("table", "meta", "objects")) in present:
        ours += [ledger, *map(Object._make, connection.sql("from old.meta.objects").fetchall())]
    # Plain dbt lists only what it builds, perhaps over a warehouse of the first release.
    if Object("table", "meta", "build") not in ours:
        for schema, names in yaml.safe_load(_FIRST_RELEASE.read_bytes()).items():
            ours += [Object("table", schema, name) for name in names]
    keys = {each.key for each in ours} | {Object("schema", each.schema, "").key for each in ours}
    return [
        each
        for each in present
        if each.key not in keys and not each.name.endswith(("__dbt_tmp", "__dbt_backup"))
    ]


def _check(
    space: Workspace, theirs: list[Object], built: Iterable[Object], is_in_use: bool
) -> None:
    if theirs and is_in_use:
        raise SepsismartError(
            f"Another program has {space.warehouse} open for writing, so what was added to it "
            f"cannot be kept safely: {_names(theirs)}. Close that program, or have it open the "
            "file read-only."
        )
    taken = {each.key for each in built if each.kind != "schema"}
    if clashes := [each for each in theirs if each.key in taken]:
        raise SepsismartError(
            f"This build needs the names of what someone added to {space.warehouse}: "
            f"{_names(clashes)}. Rename or drop them, and build again."
        )


def _copy(space: Workspace, draft: duckdb.DuckDBPyConnection, theirs: list[Object]) -> None:
    """DuckDB copies a whole database faithfully, so it is given one that holds only theirs."""
    try:
        draft.execute(f"attach {literal(_snapshot(space))} as old")
        attached = draft.execute(_ATTACHED_TO_TABLES).fetchall()
        for each in _objects(draft, "old"):
            is_ours = each not in theirs and each.kind not in ("schema", "trigger")
            if is_ours or each.kind == "index":
                name = f"old.{identifier(each.schema)}.{identifier(each.name)}"
                draft.execute(f"drop {each.kind} {name}")
        draft.execute("copy from database old to warehouse; detach old")
        for kind, schema, name, definition in attached:
            if Object(kind, schema, name) in theirs:
                draft.execute(definition)
    except duckdb.Error as error:
        raise SepsismartError(
            f"What was added to {space.warehouse} cannot be kept: {_names(theirs)}. Move it to "
            f"another database, and build again. DuckDB says: {engine.cause(error)}"
        ) from error


def _names(objects: list[Object]) -> str:
    filled = {each.schema for each in objects if each.name}
    names = sorted({str(each) for each in objects if each.name or each.schema not in filled})
    return ", ".join(names[:20]) + (f" and {len(names) - 20} more" if names[20:] else "")
