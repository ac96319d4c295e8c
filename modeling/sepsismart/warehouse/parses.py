"""dbt's parses and compiled Jinja, kept for the user's next build of any warehouse.

They hold SQL and vars, and no data. Without the cache a build is only slower.
"""

import shutil
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from sepsismart.errors import SepsismartError
from sepsismart.writing import private_folder, replacing

_PARSE = "partial_parse.msgpack"
_MOST_KEPT = 20


def restore(key: str, target: Path) -> None:
    with suppress(OSError):
        shutil.copyfile(_folder() / key, target / _PARSE)


def keep(key: str, target: Path) -> None:
    with suppress(OSError, SepsismartError):
        with replacing(private_folder(_folder()) / key) as draft:
            shutil.copyfile(target / _PARSE, draft)
        kept = sorted(_folder().glob("[0-9a-f]*"), key=lambda file: file.stat().st_mtime)
        for old in kept[:-_MOST_KEPT]:
            old.unlink()


def templates_folder(otherwise: Path) -> Path:
    with suppress(OSError, SepsismartError):
        return private_folder(_folder().with_name("templates"))
    return otherwise


def _folder() -> Path:
    return user_cache_path("sepsismart", appauthor=False) / "parses"
