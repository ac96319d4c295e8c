"""The monitor's folder, and the SQLite file in it that keeps everything across restarts."""

import secrets
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from sepsismart.errors import SepsismartError

FORMAT_VERSION = 4
_APPLICATION_ID = 0x53455053
_SCHEMA = Path(__file__).with_name("schema.sql")


class Identity(NamedTuple):
    """Of a model. `definitions` is a digest of the features', or None if it does not fit them."""

    name: str
    outcome: str
    fingerprint: str
    definitions: str | None


class State:
    """Held by one monitor at a time, and bound to its models and its feeds.

    `feeds` are the feeds' identities, and `feed_numbers` gives each its number.
    """

    def __init__(self, folder: Path, *feeds: str) -> None:
        self.folder, self.file = folder, folder / "monitor.sqlite"
        self._lock = FileLock(folder / "lock", blocking=False, thread_local=False)
        try:
            self._claim_folder()
            self._lock.acquire()
            self._prepare()
            self.feed_numbers = self._bind_feeds(feeds)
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

    def has_model(self, fingerprint: str) -> bool:
        with self.transaction(write=False) as db:
            query = "select 1 from models where fingerprint = ?"
            return bool(db.execute(query, [fingerprint]).fetchone())

    def bind(self, models: Sequence[Identity]) -> list[int]:
        """Each model's number. A new one joins those that are known. It takes over another's
        predictions and alarms only once the features' definitions have changed."""
        with self.transaction() as db:
            stored = db.execute("select * from models order by model").fetchall()
            known = {row["fingerprint"]: row["model"] for row in stored}
            numbers = [known.get(model.fingerprint) for model in models]
            for at, model in enumerate(models):
                outdated = (
                    row["model"]
                    for row in stored
                    if row["model"] not in numbers
                    and row["definitions"] != model.definitions
                    and row["outcome"] in (None, model.outcome)
                )
                numbers[at] = numbers[at] or next(outdated, None)
            if stored and not any(numbers):
                raise SepsismartError(
                    f"{self.folder} belongs to another model. Name that one too, or give another "
                    "--state."
                )
            for at, model in enumerate(models):
                if model.fingerprint not in known:
                    db.execute("delete from samples where model = ?", [numbers[at]])
                numbers[at] = db.execute(
                    """
                    insert into models values (?1, ?2, ?3, ?4, ?5) on conflict do update
                    set name = ?2, outcome = ?3, fingerprint = ?4,
                        definitions = coalesce(?5, definitions)
                    returning model
                    """,
                    [numbers[at], *model],
                ).fetchone()[0]
            # Any model that was not served last time has hours to catch up on.
            if setting(db, "served") != (served := repr(sorted(m.fingerprint for m in models))):
                db.execute("update stays set next_minute = null where is_active")
                db.execute("replace into settings values ('served', ?)", [served])
        return [number for number in numbers if number]

    def _bind_feeds(self, feeds: Sequence[str]) -> dict[str, int]:
        """Feeds may come and go, but one must remain, so that two wards' patients never mix."""
        with self.transaction() as db:
            known = {identity for (identity,) in db.execute("select identity from feeds")}
            if known and known.isdisjoint(feeds):
                raise SepsismartError("it belongs to another feed")
            db.executemany("insert or ignore into feeds (identity) values (?)", zip(feeds))
            return dict(db.execute("select identity, feed from feeds").fetchall())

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

    def _prepare(self) -> None:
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
