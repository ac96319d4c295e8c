"""A user's query that reads views of features, as DuckDB's own parser sees it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from typing import Any, Self

import duckdb

from sepsismart.engine import identifier
from sepsismart.errors import SepsismartError
from sepsismart.store.marts import Marts
from sepsismart.tasks.guard import nodes_of

Node = dict[str, Any]
STAND_IN = "#stand-in"
_numbers = count()
# A session's own table of the same name comes first, and so does another schema that it uses.
_IS_HIDDEN = """
    select current_database() != 'warehouse' or current_schema() != 'marts' or count(*) > 0
    from information_schema.tables where table_catalog = 'temp' and lower(table_name) = ?"""


@dataclass(frozen=True, eq=False)
class View:
    """One place at which the query names one of our views of facts."""

    node: Node
    mart: str
    alias: str


@dataclass(frozen=True)
class ViewQuery:
    marts: Marts
    tree: Node
    views: list[View]

    @classmethod
    def of(cls, marts: Marts, text: str) -> Self | None:
        """None for any other statement, and for text that DuckDB will refuse."""
        words = text.lower()
        if not any(mart in words and marts.is_view_of_facts(mart) for mart in marts.views):
            return None
        # A part that was built with --select may have a view, and not the catalog of its features.
        if not {"marts.feature_catalog", "marts.stays"} <= set(marts.store.tables):
            return None
        try:
            query = cls(marts, parsed(marts, text), [])
            if not query.tree or not query.sql():
                return None
        except (SepsismartError, RecursionError):  # DuckDB writes back no tree of over 256 levels.
            return None
        for node, steps in nodes_of(query.tree, frozenset()):
            if node.get("type") == "BASE_TABLE" and _names_a_view(marts, node, steps):
                mart = node["table_name"].lower()
                query.views.append(View(node, mart, node["alias"].lower() or mart))
        return query if query.views else None

    def sql(self, **clauses: Any) -> str:
        """Its text as the tree now stands, with these `clauses` of its outermost select."""
        tree = json.dumps({"error": False, "statements": [{"node": self.tree | clauses}]})
        return str(self.marts.store.sql("select json_deserialize_sql(?)", [tree]).item())

    @contextmanager
    def replacing(self, view: View, stand_in: str) -> Iterator[None]:
        """For the block, the tree reads the query `stand_in` in the place of the view."""
        name, original = f'temp."{STAND_IN} {next(_numbers)}"', dict(view.node)
        self.marts.store.connection.execute(f"create temp view {name} as {stand_in}")
        named = parsed(self.marts, f"from {name} as {identifier(view.alias)}")["from_table"]
        view.node.update(named, sample=original["sample"])
        try:
            yield
        finally:
            view.node.update(original)
            # In a transaction that the query has aborted, the rollback drops it.
            with suppress(duckdb.TransactionException):
                self.marts.store.connection.execute(f"drop view {name}")

    @property
    def selected_views(self) -> list[View]:
        """Those whose columns the outermost select list can name, if it merges no rows."""
        if self.tree["type"] != "SELECT_NODE" or self._merges_rows:
            return []
        tables = _joined(self.tree["from_table"])
        return [view for view in self.views if any(view.node is table for table in tables)]

    @property
    def only_view(self) -> View | None:
        """The view, if the query is just some of its columns, with at most an order and a limit."""
        if not (views := self.selected_views) or views[0].node is not self.tree["from_table"]:
            return None
        filters = [self.tree[clause] for clause in ("where_clause", "qualify", "sample")]
        is_plain = all(map(is_bare, self.tree["select_list"]))
        return views[0] if is_plain and not any([*filters, views[0].node["sample"]]) else None

    @property
    def is_of_one_stay(self) -> bool:
        """The view itself is quickest then."""
        return any(
            test["type"] == "COMPARE_EQUAL"
            and test["left"].get("column_names", [""])[-1].lower() in ("stay_id", "stay_key")
            and test["right"]["class"] in ("CONSTANT", "PARAMETER")
            for test in _conditions(self.tree)
        )

    @property
    def names_its_stays(self) -> bool:
        """Whether any `where` tests a key alone, by which a view may skip most of its stays."""
        keys = {"stay_id", "stay_key"} | ({"source"} if self.marts.store.sources[1:] else set())
        for select, _ in nodes_of(self.tree, frozenset()):
            for test in _conditions(select):
                parts = [node for node, _ in nodes_of(test, frozenset())]
                columns = {tuple(n["column_names"]) for n in parts if "column_names" in n}
                is_alone = len(columns) == 1 and all(n.get("class") != "SUBQUERY" for n in parts)
                if is_alone and columns.pop()[-1].lower() in keys:
                    return True
        return False

    @property
    def _merges_rows(self) -> bool:
        return bool(
            self.tree["aggregate_handling"] != "STANDARD_HANDLING"
            or self.tree["group_sets"]
            or any(clause.get("distinct_on_targets") == [] for clause in self.tree["modifiers"])
        )


def parsed(marts: Marts, text: str) -> Node:
    tree = marts.store.sql("select json_serialize_sql(?)", [text]).item()
    statements = json.loads(tree).get("statements", [])
    return statements[0]["node"] if len(statements) == 1 else {}


def is_bare(item: Node) -> bool:
    """Whether an item of a select list gives columns as they are, under their own names."""
    changes = map(item.get, ("alias", "replace_list", "rename_list"))
    return item["class"] in ("COLUMN_REF", "STAR") and not any(changes)


def _conditions(select: Node) -> list[Node]:
    if not (where := select.get("where_clause")):
        return []
    return where["children"] if where["type"] == "CONJUNCTION_AND" else [where]


def _joined(table: Node) -> list[Node]:
    if table["type"] != "JOIN":
        return [table]
    is_filter = table["join_type"] in ("SEMI", "ANTI")
    return _joined(table["left"]) + ([] if is_filter else _joined(table["right"]))


def _names_a_view(marts: Marts, table: Node, steps: frozenset[str]) -> bool:
    *place, mart = (part.lower() for part in table["qualified_name"]["path"])
    return (
        place in ([], ["marts"], ["warehouse"], ["warehouse", "marts"])
        and mart not in steps
        and not table["column_name_alias"]
        and marts.is_view_of_facts(mart)
        and not marts.store.sql(_IS_HIDDEN, [mart]).item()
    )
