"""The monitor's folder, and the SQLite file in it that keeps everything across restarts."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from sepsismart.errors import SepsismartError

FORMAT_VERSION = 2
_APPLICATION_ID = 0x53455053
_SCHEMA = Path(__file__).with_name("schema.sql")


class State:
    """Held by one monitor at a time, and bound to one model and one feed."""

    def __init__(self, folder: Path, feed: str) -> None:
        self.folder, self.file = folder, folder / "monitor.sqlite"
        self._lock = FileLock(folder / "lock", blocking=False, thread_local=False)
        try:
            self._claim_folder()
            self._lock.acquire()
            self._prepare(feed)
        except Timeout:
            raise SepsismartError(f"Another monitor is using {folder}.") from None
        except (OSError, sqlite3.Error, SepsismartError) as error:
            self._lock.release()
            raise SepsismartError(
                f"{folder} cannot hold this monitor's state: {error}. Give another --state."
            ) from error
        # While one connection stays open, SQLite does not fold its log back after every use.
        self._anchor = sqlite3.connect(self.file, check_same_thread=False)
        self._anchor.execute("select count(*) from settings").fetchall()

    def close(self) -> None:
        self._anchor.close()
        self._lock.release()

    def has_model(self, model: str) -> bool:
        with self.transaction(write=False) as db:
            return bool(setting(db, "model") == model)

    def bind(self, model: str, definitions: str) -> None:
        """Another model takes over only once the features' definitions have changed."""
        with self.transaction() as db:
            if setting(db, "definitions") == definitions and setting(db, "model") != model:
                raise SepsismartError(
                    f"{self.folder} belongs to another model. Give another --state."
                )
            values = [("model", model), ("definitions", definitions)]
            db.executemany("replace into settings values (?, ?)", values)

    def token(self) -> str:
        """Made once, so that open pages and the printed link outlast a restart."""
        file = self.folder / "token"
        file.touch(0o600)
        if not file.read_text().strip():
            file.write_text(secrets.token_hex(24))
        return file.read_text().strip()

    def _claim_folder(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        if not self.file.exists() and any(self.folder.iterdir()):
            raise SepsismartError("it holds other files")
        # It holds patient data: it is the owner's alone, and never enters a repository.
        self.folder.chmod(0o700)
        self.file.touch(0o600)
        self.file.chmod(0o600)
        (self.folder / ".gitignore").write_text("*\n")

    def _prepare(self, feed: str) -> None:
        with closing(sqlite3.connect(self.file, isolation_level=None)) as db:
            if not db.execute("select 1 from sqlite_master").fetchone():
                db.executescript(f"""
                    pragma journal_mode = wal;
                    begin;
                    {_SCHEMA.read_text(encoding="utf-8")}
                    pragma application_id = {_APPLICATION_ID};
                    pragma user_version = {FORMAT_VERSION};
                    commit;
                """)
            query = "select * from pragma_application_id, pragma_user_version"
            application, found = db.execute(query).fetchone()
            if application != _APPLICATION_ID:
                raise SepsismartError(f"{self.file.name} is another program's")
            if not 1 <= found <= FORMAT_VERSION:
                raise SepsismartError(f"its format is {found}, and this reads {FORMAT_VERSION}")
            db.execute("insert or ignore into settings values ('feed', ?)", [feed])
            if setting(db, "feed") != feed:
                raise SepsismartError("it belongs to another feed")
            for version in range(found + 1, FORMAT_VERSION + 1):
                script = _SCHEMA.with_name(f"migration_{version}.sql").read_text(encoding="utf-8")
                db.executescript(f"begin;\n{script} pragma user_version = {version}; commit;")

    @contextmanager
    def transaction(self, write: bool = True) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on disk when the block ends. A reader sees one moment."""
        with closing(sqlite3.connect(self.file, timeout=60, isolation_level=None)) as db:
            db.row_factory = sqlite3.Row
            db.execute("pragma synchronous = full")
            db.execute("begin immediate" if write else "begin")
            yield db
            db.execute("commit")


def setting(db: sqlite3.Connection, name: str) -> Any:
    found = db.execute("select value from settings where name = ?", [name]).fetchone()
    return found and found[0]
