"""Tables that stay as Parquet files beside the warehouse, which holds a view of each.

Each build has a folder of its own, so the one rename of the warehouse still publishes it.
"""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import duckdb

from sepsismart import engine
from sepsismart.engine import file_literal, identifier, literal
from sepsismart.errors import SepsismartError
from sepsismart.writing import private_folder, take_rights

FORMAT_VERSION = 1
VIEW_COMMENT = "Stored as Parquet"
# Only a folder with this file is ever removed. That of a warehouse which was moved away has none.
_DISPOSABLE = "DISPOSABLE"


def adopt(
    warehouse: Path, draft: duckdb.DuckDBPyConnection, tables: Mapping[tuple[str, str], Path]
) -> None:
    """Moves the files of each schema and name into a new folder, and has the draft read them."""
    root = private_folder(_root(warehouse))
    (root / ".gitignore").write_text("*\n")
    folder = Path(tempfile.mkdtemp("", f"{datetime.now(UTC):%Y%m%d-%H%M%S}-", root))
    (folder / _DISPOSABLE).touch()
    for (schema, name), written in tables.items():
        relation = f"{identifier(schema)}.{identifier(name)}"
        draft.execute(f"create schema if not exists {identifier(schema)}")
        files = sorted(written.glob("*.parquet"))
        # A warehouse can say what it is even when its folder is gone.
        if schema == "meta":
            draft.execute(f"create table {relation} as {_rows_of(files)}")
            continue
        (place := folder / schema / name).mkdir(parents=True)
        moved = [shutil.move(file, place / f"{n:05}.parquet") for n, file in enumerate(files)]
        draft.execute(f"""
            create view {relation} as {_rows_of(list(map(Path, moved)))};
            comment on view {relation} is {literal(VIEW_COMMENT)}
        """)
    for path in (folder, *sorted(folder.rglob("*"))):
        take_rights(path, root if path.is_dir() else warehouse)
    draft.execute(
        "create table meta.storage as select ? as format_version, ? as folder, ? as files",
        [FORMAT_VERSION, str(folder), len(_files(folder))],
    )


def check(connection: duckdb.DuckDBPyConnection, warehouse: Path) -> None:
    """Refuses the database attached as `warehouse` unless all its files can be read."""
    query = "select format_version, folder, files from warehouse.meta.storage"
    [(version, name, count)] = connection.execute(query).fetchall()
    if version != FORMAT_VERSION:
        raise SepsismartError(
            f"{warehouse} keeps its tables in format version {version}, and this sepsismart reads "
            f"version {FORMAT_VERSION}. Rebuild it with `sepsismart build`."
        )
    folder, where = Path(name), f"{warehouse} keeps its tables in {name}"
    try:
        next(folder.iterdir(), None)
    except FileNotFoundError:
        raise SepsismartError(
            f"{where}, which is missing. Mount it or put it back, make that path a link to where "
            "it is now, or build again."
        ) from None
    except PermissionError:
        raise SepsismartError(f"{where}, which you may not read. Ask its owner.") from None
    if (found := len(_files(folder))) < count:
        raise SepsismartError(
            f"{where}, which has only {found:,} of its {count:,} files. Restore them, or build "
            "again."
        )


@contextmanager
def clearing_old(warehouse: Path) -> Iterator[None]:
    """Wraps a build. The folder that it replaces stays until the next one, for its readers."""
    old = _clear(warehouse)
    if old:
        (old / _DISPOSABLE).touch()
    try:
        yield
    finally:
        if new := _clear(warehouse, spared=old):
            (new / _DISPOSABLE).unlink(missing_ok=True)


def _clear(warehouse: Path, spared: Path | None = None) -> Path | None:
    """Removes the disposable folders that no warehouse nearby reads, and returns that of ours."""
    folders = {each.name: each for each in _root(warehouse).glob("*/")}
    if not folders:
        return None
    try:
        own = _folder_name(warehouse)
    except duckdb.Error:  # A program is writing to it, so any of them may be its folder.
        return None
    used = {own, spared and spared.name}
    for copy in warehouse.parent.glob(f"*{warehouse.suffix}"):
        with suppress(duckdb.Error):
            used.add(_folder_name(copy))
    for name, folder in folders.items():
        if name not in used and (folder / _DISPOSABLE).exists():
            # The mark goes last, so that the next build finishes what a killed one began.
            for schema in folder.glob("*/"):
                shutil.rmtree(schema, ignore_errors=True)
            shutil.rmtree(folder, ignore_errors=True)
    return folders.get(own)


def _folder_name(warehouse: Path) -> str:
    with closing(engine.connect()) as connection, suppress(duckdb.CatalogException):
        if warehouse.is_file():
            connection.execute(f"attach {literal(warehouse)} as old (type duckdb, read_only)")
            return Path(connection.sql("select folder from old.meta.storage").fetchall()[0][0]).name
    return ""


def _root(warehouse: Path) -> Path:
    return warehouse.with_suffix(".tables")


def _files(folder: Path) -> list[Path]:
    return list(folder.glob("*/*/*.parquet"))


def _rows_of(files: list[Path]) -> str:
    """Each file is named, so that a lost one is an error and not fewer rows."""
    names = ", ".join(map(file_literal, files))
    return f"select * from read_parquet([{names}], hive_partitioning = false)"
