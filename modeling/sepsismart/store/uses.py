"""Finds the features that a select reads, and those that it only passes on to the result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sepsismart.store.selects import Node, Select, alias_of, inside, is_bare, mart_of


@dataclass(frozen=True)
class Use:
    """How a select uses one view. `passed_on` has each such feature by its place in the result."""

    view: Node
    alias: str
    read: list[str]
    passed_on: dict[int, str]


def uses_of(select: Select, names: Sequence[str]) -> list[Use]:
    """`names` are the columns of the whole query's result. In doubt, a feature counts as read."""
    marts, items = select.marts, select.node["select_list"]
    has_star = any(item["class"] == "STAR" for item in items)
    if _may_read_any_column(select) or (has_star and not select.is_outermost):
        return []
    names = [name.lower() for name in names] if select.is_outermost else []
    needed = _words(_all_but_bare_items(select) if names else [_all_but_bare_items(select), items])
    needed |= set(names if select.is_of_one_stay else _compared(select, names))
    single = {place: name for place, name in enumerate(names) if names.count(name) == 1}
    views, passed = [view for view in select.views if marts.is_computed(mart_of(view))], []
    for view in views:
        given = _given(select, view) - needed
        passed.append({place: name for place, name in single.items() if name in given})
    needed |= set(names).difference(*(features.values() for features in passed))
    return [
        Use(view, alias_of(view), [n for n in marts.features(mart_of(view)) if n in needed], found)
        for view, found in zip(views, passed, strict=True)
    ]


def _words(tree: object) -> set[str]:
    return {word.lower() for word in inside(tree) if isinstance(word, str)}


def _all_but_bare_items(select: Select) -> list[object]:
    items = select.node["select_list"]
    return [
        [clause for key, clause in select.node.items() if key not in ("select_list", "cte_map")],
        [item for item in items if not is_bare(item)],
        # Another table may give a column in the place of one that a star leaves out.
        [
            (item.get("exclude_list") or []) + item.get("qualified_exclude_list", [])
            for item in items
        ],
    ]


def _orders(select: Select) -> list[Node]:
    return [key["expression"] for order in select.modifiers("ORDER") for key in order["orders"]]


def _may_read_any_column(select: Select) -> bool:
    """By a star in an expression, a column's number, a natural join, or a whole row as a value."""
    aliases, rest = set(map(alias_of, select.views)), _all_but_bare_items(select)
    by_all = [key for key in _orders(select) if key["class"] == "STAR" and not key["expr"]]
    own, nested = (
        [node for node in inside(rest, subqueries) if isinstance(node, dict) and node not in by_all]
        for subqueries in (False, True)
    )
    return (
        any(node.get("class") in ("STAR", "POSITIONAL_REFERENCE") for node in own)
        or any(node.get("ref_type") == "NATURAL" for node in own)
        or any(node.get("relation_name", "").lower() in aliases for node in nested)
        or any(
            node.get("column_names", [""])[-1].lower() in aliases
            for node in [*nested, *select.node["select_list"]]
        )
    )


def _compared(select: Select, names: list[str]) -> Iterator[str]:
    """The result's columns by which rows are sorted or merged, though no clause names them."""
    distinct = [clause["distinct_on_targets"] for clause in select.modifiers("DISTINCT")]
    keys = _orders(select) + [key for keys in distinct for key in keys]
    if select.is_grouped or [] in distinct or any(key["class"] == "STAR" for key in keys):
        yield from names
    for key in keys:
        # `order by 2` and `order by 2 collate nocase` name the second column.
        if (place := key.get("child", key).get("literal", {})).get("kind") == "INTEGER":
            yield from names[int(place["text"]) - 1 :][:1]


def _given(select: Select, view: Node) -> set[str]:
    """The features for which a bare item of the select list can stand."""
    features, given = set(select.marts.features(mart_of(view))), set()
    for item in filter(is_bare, select.node["select_list"]):
        if item["class"] == "COLUMN_REF":
            *table, name = (part.lower() for part in item["column_names"])
            given |= {name} if table in ([], [alias_of(view)]) else set()
        # In a join, a pattern may leave out a feature whose name another table then gives.
        elif not (item["expr"] and select.is_joined):
            given |= features if item["relation_name"].lower() in ("", alias_of(view)) else set()
    return given & features
