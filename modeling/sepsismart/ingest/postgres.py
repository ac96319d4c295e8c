"""Reaching PostgreSQL, for builds and for the monitor: read-only, and with errors safe to show."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from sepsismart.errors import SepsismartError
from sepsismart.ingest.address import FORM

NUMBERS = ("int2", "int4", "int8", "numeric", "float4", "float8")
# A connection that dies without a word must not hold up its reader.
_PATIENCE = {
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}
# libpq's own messages may quote parts of the address, and so of a password that is badly escaped.
_CAUSES = {
    "authentication failed": "it refuses the user name or the password",
    "no password supplied": "it asks for a password",
    "pg_hba.conf": "its pg_hba.conf does not admit this client",
    "does not exist": "it has no such database or user",
    "resolve host": "its host name is unknown",
    "SSL": "the encrypted connection failed",
}


def settings_of(url: str) -> dict[str, Any]:
    try:
        own = {"fallback_application_name": "sepsismart", **_PATIENCE, **conninfo_to_dict(url)}
    except (psycopg.Error, UnicodeError):
        raise SepsismartError(f"The database is not given by {FORM}") from None
    return own | {"client_encoding": "utf8"}


def connect(settings: dict[str, Any]) -> psycopg.Connection:
    return psycopg.connect(autocommit=True, **settings)


@contextmanager
def snapshot(connection: psycopg.Connection) -> Iterator[psycopg.Cursor]:
    """Every query in the block sees the database at one moment, and none can change it."""
    with connection.transaction(), connection.cursor() as cursor:
        cursor.execute("set transaction isolation level repeatable read, read only")
        yield cursor


def columns_of(cursor: psycopg.Cursor, relation: str) -> list[tuple[str, str]]:
    """Each column's name and type, which for a domain is that under it. No table, no columns."""
    cursor.execute(
        """
        select attname, coalesce(base.typname, own.typname) from pg_attribute
        join pg_type as own on atttypid = own.oid
        left join pg_type as base on own.typbasetype = base.oid
        where attrelid = to_regclass(%s) and attnum > 0 order by attnum
        """,
        [relation],
    )
    return cursor.fetchall()


def cause(error: psycopg.Error) -> str:
    if error.sqlstate:
        # The name of the condition, since its message may quote a patient's values.
        return f"it answers {type(error).__name__} (SQLSTATE {error.sqlstate})"
    causes = (cause for words, cause in _CAUSES.items() if words in str(error))
    return next(causes, "it does not answer")
