"""Tells a database's address from a path. It may hold a password, so no message repeats it."""

import re
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from sepsismart.bundle import how_to_install
from sepsismart.errors import SepsismartError

SCHEMES = ("postgresql://", "postgres://")
FORM = (
    "an address of the form postgresql://USER@HOST:PORT/DATABASE. "
    "Give a password in PGPASSWORD or ~/.pgpass."
)
# One slash is enough, since `Path` makes one of two.
_LIKE_AN_ADDRESS = re.compile(r"\w\w:/|password\s*=|:[^/\\]*@", re.IGNORECASE)


@dataclass(frozen=True)
class Address:
    url: str = field(repr=False)


def may_hold_password(given: str | Path) -> bool:
    """Whether it names no file, and looks like an address, however mistyped."""
    return bool(_LIKE_AN_ADDRESS.search(str(given))) and not Path(given).expanduser().exists()


def place(given: str | Path | Address) -> Path | Address:
    """Where a source's tables are."""
    if isinstance(given, Address):
        return given
    if str(given).startswith(SCHEMES):
        if not find_spec("psycopg"):
            raise SepsismartError(
                f"PostgreSQL needs the `postgres` extra. {how_to_install('postgres')}"
            )
        return Address(str(given))
    if may_hold_password(given):
        raise SepsismartError(f"A source is neither a folder nor {FORM}")
    return Path(given).expanduser()
