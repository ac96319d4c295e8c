"""Answers a query of a view by choosing its rows first, and then computing their features.

The view itself would compute every selected feature for every hour of every stay, and all at
once. Here DuckDB runs the query without the features that it only passes on, and with the keys of
their rows. So its filters, joins, order and limit mean what they always do.
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import polars as pl

from sepsismart.engine import identifier
from sepsismart.store.marts import Marts
from sepsismart.store.parts import in_parts
from sepsismart.store.view_query import View, ViewQuery, is_bare, parsed

_KEYS = ("source", "stay_id", "hour")
_ROWS = 'temp."#chosen rows"'


@dataclass(frozen=True)
class RowsFirst:
    """`names` are the result's columns, and `later` has the view of each that is added later."""

    query: ViewQuery
    names: list[str]
    later: dict[int, View]

    @classmethod
    def of(cls, query: ViewQuery, names: list[str]) -> Self:
        """Leaves for later each column that can only be a view's feature, unchanged."""
        spellings = Counter(name.lower() for name in names)
        later: dict[int, View] = {}
        for view in query.selected_views:
            listed = _listed(query, view)
            later |= {at: view for at, n in enumerate(names) if n in listed and spellings[n] == 1}
        return cls(query, names, later)

    def less(self, read: Mapping[View, list[str]]) -> Self:
        """The same, but for the features that the query has to compute anyway."""
        later = {at: view for at, view in self.later.items() if self.names[at] not in read[view]}
        return replace(self, later=later)

    @property
    def _views(self) -> list[View]:
        return list(dict.fromkeys(self.later.values()))

    def rows(self) -> str:
        """The query of the other columns, and of the keys at which to add the later ones."""
        if not self.later:
            return self.query.sql()
        keys = {
            f"{key}_{number}": f"{identifier(view.alias)}.{key}"
            for number, view in enumerate(self._views)
            for key in _KEYS
        }
        tree = self.query.tree
        added = parsed(self.query.marts, f"select {', '.join(keys.values())}")["select_list"]
        columns = [f"column_{at}" for at in range(len(self.names))]
        kept = [column for at, column in enumerate(columns) if at not in self.later]
        is_ordered = any(clause["type"] == "ORDER_MODIFIER" for clause in tree["modifiers"])
        return f"""
            select {", ".join([*kept, *keys])}
            from ({self.query.sql(select_list=[*tree["select_list"], *added])})
                as result({", ".join([*columns, *keys])})
            {"" if is_ordered else f"order by {', '.join(keys)}"}"""

    @contextmanager
    def result(self, parameters: Any) -> Iterator[str]:
        """Stores the `rows`, and gives a query of them beside their features."""
        marts, store = self.query.marts, self.query.marts.store
        store.connection.execute(f"create temp table {_ROWS} as {self.rows()}", parameters)
        shown, sides = [f"column_{at}" for at in range(len(self.names))], []
        with ExitStack() as scratch:
            scratch.callback(store.connection.execute, f"drop table {_ROWS}")
            for number, view in enumerate(self._views):
                own = {at: self.names[at] for at in self.later if self.later[at] is view}
                keys = ", ".join(f"{key}_{number} as {key}" for key in _KEYS)
                points = store.sql(f"select {keys} from {_ROWS}")
                parts = in_parts(points, len(own), partial(_beside, marts, [*own.values()]))
                sides.append(f"{scratch.enter_context(parts)} as features_{number}")
                for at, name in own.items():
                    shown[at] = f"features_{number}.{identifier(name)}"
            named = (f"{sql} as {identifier(n)}" for sql, n in zip(shown, self.names, strict=True))
            yield f"select {', '.join(named)} from {' positional join '.join([*sides, _ROWS])}"


def _listed(query: ViewQuery, view: View) -> set[str]:
    """The view's features that a bare item of the select list gives, if the result has them."""
    features, listed = set(query.marts.features(view.mart)), set()
    for item in filter(is_bare, query.tree["select_list"]):
        if item["class"] == "COLUMN_REF":
            *table, name = (part.lower() for part in item["column_names"])
            listed |= {name} if table in ([], [view.alias]) else set()
        elif item["relation_name"].lower() in ("", view.alias):
            # Where a star leaves a feature out, something else may give a column of its name.
            left_out = json.dumps([item["exclude_list"], item["qualified_exclude_list"]]).lower()
            if not item["expr"] or _gives_only_columns(query, view):
                listed |= {name for name in features if f'"{name}"' not in left_out}
    return listed & features


def _gives_only_columns(query: ViewQuery, view: View) -> bool:
    return query.tree["from_table"] is view.node and all(map(is_bare, query.tree["select_list"]))


def _beside(marts: Marts, features: list[str], points: pl.DataFrame) -> pl.DataFrame:
    # An outer join gives rows that are none of the view's.
    if not points["hour"].has_nulls():
        return marts.store.features_at(points, features)
    found = marts.store.features_at(points.select(_KEYS).drop_nulls().unique(), features)
    return points.join(found, on=_KEYS, how="left", maintain_order="left")
