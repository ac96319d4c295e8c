"""Writing a user's file: whole or not at all, for its owner alone, and safe in a spreadsheet.

Whatever may hold a patient's row goes through here. What is new is owner-only, and what replaces
an existing file or folder keeps the rights that the user gave that one.
"""

import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from sepsismart.errors import SepsismartError

_FORMULA = re.compile(r"[\t\r]|\s*([=@]|[+-](?![\d.]+$))")
_SCRATCH = ".sepsismart-"


def private_folder(folder: Path) -> Path:
    """Makes an owner-only folder. One that is already there keeps its rights."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """An owner-only folder that lasts for the block, by default in the system's temporary folder.

    If the process is killed, the next call with the same `parent` removes what it left.
    """
    with tempfile.TemporaryDirectory("", _SCRATCH, parent, ignore_cleanup_errors=True) as name:
        own = Path(name).absolute()
        _remove_abandoned(own)
        with FileLock(own / "lock", thread_local=False):
            yield private_folder(own / "work")


def _remove_abandoned(own: Path) -> None:
    for other in own.parent.glob(f"{_SCRATCH}*"):
        # `work` is made under the lock, so a free lock beside it means that its process is gone.
        with suppress(OSError):
            if other.lstat().st_uid == own.stat().st_uid and (other / "work").is_dir():
                FileLock(other / "lock", blocking=False).acquire().lock.release()
                shutil.rmtree(other)


def take_rights(draft: Path, target: Path) -> None:
    """Gives a file or a tree the rights of the `target` that it will replace, or else none."""
    if draft.is_dir():
        for entry in draft.iterdir():
            take_rights(entry, target / entry.name)
    if not target.exists() or target.is_dir() != draft.is_dir():
        # A file system without rights, such as exFAT, refuses to set them.
        with suppress(PermissionError):
            draft.chmod(0o700 if draft.is_dir() else 0o600)
        return
    old = target.stat()
    if hasattr(os, "chown"):
        for owner in (-1, old.st_uid):
            with suppress(OSError):
                os.chown(draft, owner, old.st_gid)
    with suppress(PermissionError):
        # copystat also copies an access control list, and the old file's times.
        shutil.copystat(target, draft)
        os.utime(draft)
        if draft.stat().st_gid != old.st_gid:
            draft.chmod(stat.S_IMODE(old.st_mode) & ~stat.S_IRWXG)


@contextmanager
def replacing(out: Path, *, shareable: bool = False) -> Iterator[Path]:
    """A path to write. It becomes `out` when the block ends, so a failure spares the old file.

    A new file is owner-only, unless it is `shareable`: it then holds nothing of any patient's.
    """
    try:
        target = out.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(target.parent) as folder:
            draft = folder / out.name
            yield draft
            if target.exists() or not shareable:
                take_rights(draft, target)
            draft.replace(target)
    except OSError as error:
        raise SepsismartError(f"Cannot write {out}: {error.strerror or error}.") from error


def write_bytes(out: Path, content: bytes, *, shareable: bool = False) -> None:
    with replacing(out, shareable=shareable) as draft:
        draft.write_bytes(content)


def inert(cell: str) -> str:
    """A spreadsheet would run text such as =1+1, unless an apostrophe precedes it."""
    return f"'{cell}" if _FORMULA.match(cell) else cell
