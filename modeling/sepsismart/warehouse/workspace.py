"""The folder beside a warehouse, in which the next one is built, and the step that publishes it."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from sepsismart import engine
from sepsismart.errors import SepsismartError
from sepsismart.writing import private_folder, scratch_folder, take_rights

DISK_FULL = "The disk is full. Free some space, or put --warehouse on another disk."


@dataclass(frozen=True)
class Workspace:
    warehouse: Path
    home: Path
    work: Path

    @property
    def cache(self) -> Path:
        return self.home / "cache"

    @property
    def extracts(self) -> Path:
        return self.work / "extracts"

    @property
    def current(self) -> Path:
        """The last extracts that were kept."""
        return self.home / "current"

    @property
    def draft(self) -> Path:
        return self.work / "warehouse.duckdb"

    @property
    def target(self) -> Path:
        return self.work / "target"

    @property
    def manifest(self) -> Path:
        return self.target / "manifest.json"

    def keep_extracts(self) -> Path:
        """Leaves this run's extracts where plain `dbt build` looks for them."""
        take_rights(self.extracts, self.current)
        if self.current.exists():
            self.current.rename(self.work / "previous")
        return self.extracts.rename(self.current)

    def keep_for_inspection(self) -> Path:
        """Moves a failed build to where the user can query it, until the next build."""
        failed = self.home / "work-failed"
        failed.mkdir()
        for path in (self.draft, Path(f"{self.draft}.wal"), self.extracts):
            if path.exists():
                path.rename(failed / path.name)
        return failed

    @contextmanager
    def open_draft(self, memory_limit: str) -> Iterator[duckdb.DuckDBPyConnection]:
        """A connection that uses the draft, under the name `warehouse`."""
        with closing(engine.connect(memory_limit, self.work / "spill")) as connection:
            connection.execute(f"attach {engine.literal(self.draft)} as warehouse; use warehouse")
            yield connection
            connection.execute("checkpoint warehouse")

    def publish(self) -> None:
        """One rename: a reader sees the old warehouse or the new one, and keeps what it opened."""
        # Closing a database does not report a failure to fold its log into the file.
        if Path(f"{self.draft}.wal").exists():
            raise SepsismartError("The new warehouse could not be saved whole. Is the disk full?")
        with self.draft.open("r+b") as draft:
            os.fsync(draft.fileno())
        take_rights(self.draft, self.warehouse)
        # DuckDB would apply the old file's log of unsaved changes to the new file.
        Path(f"{self.warehouse}.wal").unlink(missing_ok=True)
        os.replace(self.draft, self.warehouse)  # noqa: PTH105


@contextmanager
def scratch_workspace() -> Iterator[Workspace]:
    """A work folder for a run of dbt that publishes nothing."""
    with scratch_folder() as folder:
        yield Workspace(folder / "unpublished", folder, folder)


@contextmanager
def workspace(warehouse: Path) -> Iterator[Workspace]:
    """A fresh work folder, held by one process at a time, and removed afterwards."""
    warehouse = warehouse.expanduser().resolve()
    if warehouse.is_dir() or warehouse.suffix == ".extracts":
        raise SepsismartError(f"{warehouse} is a folder. Name a file, such as warehouse.duckdb.")
    if "?" in str(warehouse):
        raise SepsismartError(
            f"DuckDB cannot write to a path with a question mark: {warehouse}. "
            "Choose another --warehouse."
        )
    home = warehouse.with_suffix(".extracts")
    # The extracts hold patient data: they are the owner's alone, and never enter a repository.
    private_folder(home)
    (home / ".gitignore").write_text("*\n")
    lock = FileLock(home / "lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise SepsismartError(
            f"Another build of {warehouse} is running. Wait for it, or choose another --warehouse."
        ) from None
    try:
        for abandoned in home.glob("work-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        with tempfile.TemporaryDirectory("", "work-", home, ignore_cleanup_errors=True) as work:
            yield Workspace(warehouse, home, Path(work))
    finally:
        lock.release()
