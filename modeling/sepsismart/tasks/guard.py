"""A task's SQL can only read the warehouse. DuckDB's own parser says what the SQL does.

A task travels between teams as a file, and inside a study's folder, so its text is not trusted.
"""

import difflib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from sepsismart.errors import SepsismartError
from sepsismart.tasks.overlay import Database

_QUERIES = {"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"}
_TABLE_FUNCTIONS = {"range", "generate_series", "unnest"}
# Those that DuckDB calls pure, less the ones that tell of the session or bind a query of their own.
_FUNCTIONS = """
    select function_name from duckdb_functions() where internal
    group by function_name
    having not coalesce(bool_or(has_side_effects or stability = 'VOLATILE'), false)
        and function_name not in ('current_setting', 'getvariable', 'getenv', 'json_serialize_plan')
        and not starts_with(function_name, 'pg_')
"""


@dataclass
class Reads:
    """A query's `tables`, as `schema.name`, and its `words`: its columns and its strings."""

    tables: set[str] = field(default_factory=set)
    words: set[str] = field(default_factory=set)


class Guard:
    def __init__(self, store: Database) -> None:
        self._store = store
        self._tables = {name.lower(): name for name in store.tables}
        self._functions = set(store.sql(_FUNCTIONS)["function_name"])

    def query(self, sql: str, where: str) -> Reads:
        """What one SELECT reads. `where` names its place in the task, for the refusal."""
        with _refusing_depth(where):
            return self._reads(self._parse(sql, where), where)

    def expression(self, sql: str, where: str) -> Reads:
        # The engine's columns of a timeline describe the whole stay.
        if internal := re.search(r"\btimeline__\w+", sql):
            raise SepsismartError(f"{where}: {internal[0]} is no feature, and may look ahead.")
        # Bare, it cannot close a bracket that it did not open. In brackets, it cannot add a clause.
        with _refusing_depth(where):
            self._parse(f"select {sql}", where)
        return self.query(f"select ({sql}\n)", where)

    def _parse(self, sql: str, where: str) -> Any:
        tree = json.loads(self._store.sql("select json_serialize_sql(?)", [sql]).item())
        if tree["error"] and tree["error_type"] == "parser":
            raise SepsismartError(f"{where}: the SQL has a {tree['error_message']}.")
        if tree["error"] or len(tree["statements"]) != 1:
            raise _refusal(where, "it must be one SELECT")
        return tree["statements"][0]

    def _reads(self, tree: Any, where: str) -> Reads:
        reads = Reads()
        for node, steps in nodes_of(tree, frozenset()):
            kind = str(node.get("type"))
            if kind == "SHOW_REF" or (kind.endswith("_NODE") and kind not in _QUERIES):
                raise _refusal(where, "it must be one SELECT")
            if kind == "PARAMETER" or node.get("class") == "PARAMETER":
                raise SepsismartError(f"{where}: write a value in the place of ? or $name.")
            if kind == "TABLE_FUNCTION":
                if (name := node["function"].get("function_name", "")) not in _TABLE_FUNCTIONS:
                    raise _refusal(where, f"it cannot call {name}()")
            elif kind == "BASE_TABLE":
                path = [part.lower() for part in node["qualified_name"]["path"]]
                if len(path) > 1 or path[0] not in steps:
                    reads.tables.add(self._table(path, where))
            elif kind == "FUNCTION" and (name := node["function_name"].lower()).isidentifier():
                if name not in self._functions:
                    raise _refusal(where, f"it cannot call {name}(), which is unknown or not pure")
            elif kind == "COLUMN_REF":
                reads.words.add(node["column_names"][-1].lower())
            elif kind == "STRING" or node.get("kind") == "STRING":
                reads.words.add(node.get("text", ""))
        return reads

    def _table(self, path: list[str], where: str) -> str:
        name = ".".join(path)
        places = [name] if len(path) > 1 else [f"marts.{name}", f"main.{name}"]
        if found := [self._tables[place] for place in places if place in self._tables]:
            return found[0]
        known = [table.removeprefix("marts.") for table in self._tables]
        close = difflib.get_close_matches(name, known, n=2)
        hint = f" Did you mean {' or '.join(close)}?" if close else ""
        raise SepsismartError(f"{_refusal(where, f'the warehouse has no table {name!r}')}{hint}")


def nodes_of(tree: Any, steps: frozenset[str]) -> Iterator[tuple[dict[str, Any], frozenset[str]]]:
    """Each node, with the names that `with` clauses have given at that place."""
    if isinstance(tree, list):
        for item in tree:
            yield from nodes_of(item, steps)
    elif isinstance(tree, dict):
        for step in (tree.get("cte_map") or {}).get("map", []):
            yield from nodes_of(step["value"], steps)
            steps |= _plain_name(step["key"])
        yield tree, steps
        for key, child in tree.items():
            is_recursion = tree.get("type") == "RECURSIVE_CTE_NODE" and key == "right"
            if key != "cte_map":
                yield from nodes_of(
                    child, steps | _plain_name(tree["cte_name"]) if is_recursion else steps
                )


def _plain_name(name: str) -> set[str]:
    """A step called "x.csv" must not vouch for the file."""
    return {name.lower()} if re.fullmatch(r"[\w ]+", name) else set()


@contextmanager
def _refusing_depth(where: str) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise SepsismartError(
            f"{where}: the SQL is nested too deeply. Bracket a long sum in groups of 50 terms."
        ) from None


def _refusal(where: str, cause: str) -> SepsismartError:
    return SepsismartError(f"{where}: {cause}. A task's SQL can only read the warehouse.")
