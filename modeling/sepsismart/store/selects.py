"""The selects of a user's query that read a view of features, as DuckDB's own parser sees them."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sepsismart.store.marts import Marts
from sepsismart.tasks.guard import nodes_of

Node = dict[str, Any]
# A session's own table of the same name comes first, and so does another schema that it uses.
_IS_HIDDEN = """
    select current_database() != 'warehouse' or current_schema() != 'marts' or count(*) > 0
    from information_schema.tables where table_catalog = 'temp' and lower(table_name) = ?"""


@dataclass(frozen=True)
class Select:
    """`views` are the nodes of its own `from` that name one of our views of facts."""

    marts: Marts
    query: Node
    node: Node
    views: list[Node]

    def sql(self, **clauses: Any) -> str:
        """The text of the whole query as it now stands, with these of its `clauses` replaced."""
        tree = json.dumps({"error": False, "statements": [{"node": self.query | clauses}]})
        return str(self.marts.store.sql("select json_deserialize_sql(?)", [tree]).item())

    def modifiers(self, kind: str) -> list[Node]:
        """Its clauses of the kind "ORDER", "LIMIT" or "DISTINCT"."""
        return [clause for clause in self.node["modifiers"] if clause["type"].startswith(kind)]

    @property
    def is_outermost(self) -> bool:
        return self.node is self.query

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

    @property
    def is_of_one_stay(self) -> bool:
        where = self.node["where_clause"] or {"type": None}
        return any(
            test["type"] == "COMPARE_EQUAL"
            and test["left"].get("column_names", [""])[-1].lower() in ("stay_id", "stay_key")
            and test["right"]["class"] in ("CONSTANT", "PARAMETER")
            for test in (where["children"] if where["type"] == "CONJUNCTION_AND" else [where])
        )


def selects_of_views(marts: Marts, query: str) -> list[Select]:
    """The outermost comes first. Any other statement has none, nor has text that DuckDB refuses."""
    if not any(mart in query.lower() and marts.is_view_of_facts(mart) for mart in marts.views):
        return []
    # A part that was built with --select may have a view, and not the catalog of its features.
    if not {"marts.feature_catalog", "marts.stays"} <= set(marts.store.tables):
        return []
    tree, selects = parsed(marts, query), []
    for node, steps in nodes_of(tree, frozenset()):
        tables = _joined(node["from_table"]) if node.get("type") == "SELECT_NODE" else []
        if views := [table for table in tables if _names_a_view(marts, table, steps)]:
            selects.append(Select(marts, tree, node, views))
    return sorted(selects, key=lambda select: not select.is_outermost)


def parsed(marts: Marts, query: str) -> Node:
    text = marts.store.sql("select json_serialize_sql(?)", [query]).item()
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


def _names_a_view(marts: Marts, table: Node, steps: frozenset[str]) -> bool:
    if table["type"] != "BASE_TABLE" or table["sample"] or table["column_name_alias"]:
        return False
    *place, mart = (part.lower() for part in table["qualified_name"]["path"])
    return (
        place in ([], ["marts"], ["warehouse"], ["warehouse", "marts"])
        and mart not in steps
        and marts.is_view_of_facts(mart)
        and not marts.store.sql(_IS_HIDDEN, [mart]).item()
    )
