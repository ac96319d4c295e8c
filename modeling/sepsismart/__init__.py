"""A SQL-first sepsis feature store."""

from typing import TYPE_CHECKING, Any

from sepsismart.errors import SepsismartError

if TYPE_CHECKING:
    from sepsismart.store import Store

__all__ = ["SepsismartError", "Store"]


def __getattr__(name: str) -> Any:
    # DuckDB and Polars load on first use, so that the command line starts quickly.
    if name == "Store":
        from sepsismart.store import Store

        return Store
    raise AttributeError(f"module 'sepsismart' has no attribute '{name}'")
