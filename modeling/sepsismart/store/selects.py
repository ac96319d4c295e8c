"""A user's SELECT that reads a view of features, as DuckDB's own parser sees it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from sepsismart.store.marts import Marts

Node = dict[str, Any]
# A session's own table of the same name comes first, and so does another schema that it uses.
_IS_HIDDEN = """
    select current_database() != 'warehouse' or current_schema() != 'marts' or count(*) > 0
    from information_schema.tables where table_catalog = 'temp' and lower(table_name) = ?"""


@dataclass(frozen=True)
class Select:
    """`views` are the nodes of its own `from` that name one of our views of facts."""

    marts: Marts
    node: Node
    views: list[Node]

    @classmethod
    def of_views(cls, marts: Marts, query: str) -> Self | None:
        """None for any other statement, and for text that DuckDB will refuse."""
        if not any(mart in query.lower() and marts.is_view_of_facts(mart) for mart in marts.views):
            return None
        if not (node := _parsed(marts, query)) or node["type"] != "SELECT_NODE":
            return None
        steps = {step["key"].lower() for step in node["cte_map"]["map"]}
        views = [
            table
            for table in _joined(node["from_table"])
            if _names_a_view(marts, table) and mart_of(table) not in steps
        ]
        return cls(marts, node, views) if views else None

    def sql(self, **clauses: Any) -> str:
        """The query's text, with these of its node's `clauses` replaced."""
        tree = json.dumps({"error": False, "statements": [{"node": self.node | clauses}]})
        query = "select json_deserialize_sql(?)"
        return str(self.marts.store.connection.execute(query, [tree]).fetchall()[0][0])

    def clause(self, name: str, query: str) -> Any:
        """One clause of another query, for `sql`."""
        return _parsed(self.marts, query)[name]

    def modifiers(self, kind: str) -> list[Node]:
        """Its clauses of the kind "ORDER", "LIMIT" or "DISTINCT"."""
        return [clause for clause in self.node["modifiers"] if clause["type"].startswith(kind)]

    @property
    def is_joined(self) -> bool:
        return bool(self.node["from_table"]["type"] == "JOIN")

    @property
    def is_grouped(self) -> bool:
        is_by_all = self.node["aggregate_handling"] != "STANDARD_HANDLING"
        return bool(is_by_all or self.node["group_sets"] or self.node["having"])

    @property
    def is_filtered(self) -> bool:
        return any(self.node[clause] for clause in ("where_clause", "qualify", "sample"))


def _parsed(marts: Marts, query: str) -> Node:
    [(text,)] = marts.store.connection.execute("select json_serialize_sql(?)", [query]).fetchall()
    statements = json.loads(text).get("statements", [])
    return statements[0]["node"] if len(statements) == 1 else {}


def mart_of(table: Node) -> str:
    return str(table["table_name"].lower())


def alias_of(table: Node) -> str:
    return str(table["alias"].lower()) or mart_of(table)


def is_bare(item: Node) -> bool:
    """Whether an item of a select list gives columns as they are, under their own names."""
    changes = (item.get(key) for key in ("alias", "replace_list", "rename_list"))
    return item["class"] in ("COLUMN_REF", "STAR") and not any(changes)


def inside(tree: Any, subqueries: bool = True) -> Iterator[Any]:
    """Every node and every value of a tree."""
    yield tree
    if isinstance(tree, list):
        for item in tree:
            yield from inside(item, subqueries)
    elif isinstance(tree, dict) and (subqueries or tree.get("type") != "SELECT_NODE"):
        yield from inside(list(tree.values()), subqueries)


def _joined(table: Node) -> list[Node]:
    """The tables whose columns a select list can name."""
    if table["type"] != "JOIN":
        return [table]
    is_filter = table["join_type"] in ("SEMI", "ANTI")
    return _joined(table["left"]) + ([] if is_filter else _joined(table["right"]))


def _names_a_view(marts: Marts, table: Node) -> bool:
    if table["type"] != "BASE_TABLE" or table["sample"] or table["column_name_alias"]:
        return False
    *place, mart = (part.lower() for part in table["qualified_name"]["path"])
    return (
        place in ([], ["marts"], ["warehouse"], ["warehouse", "marts"])
        and marts.is_view_of_facts(mart)
        and not marts.store.sql(_IS_HIDDEN, [mart]).item()
    )
