"""Answers a query of a view by choosing its rows first, and then computing their features.

The view itself would compute every selected feature for every hour of every stay, and all at
once. Here DuckDB runs the query without the features that it only passes on, and with the keys of
their rows. So its filters, joins, order and limit mean what they always do.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import polars as pl

from sepsismart.engine import identifier
from sepsismart.store.marts import Marts
from sepsismart.store.parts import in_parts
from sepsismart.store.selects import Select, parsed
from sepsismart.store.uses import Use

_KEYS = ("source", "stay_id", "hour")
_ROWS = 'temp."#chosen rows"'


@contextmanager
def rows_first(select: Select, uses: list[Use], names: list[str], parameters: Any) -> Iterator[str]:
    """Stores the query's rows, and gives a query of them beside their features."""
    store = select.marts.store
    columns = {place: f"column_{place}" for place in range(len(names))}
    keys = {
        f"{key}_{number}": f"{identifier(use.alias)}.{key}"
        for number, use in enumerate(uses)
        for key in _KEYS
    }
    added = parsed(select.marts, f"select {', '.join(keys.values())}")["select_list"]
    query = select.sql(select_list=[*select.node["select_list"], *added])
    features = {
        place: f"features_{number}.{identifier(name)}"
        for number, use in enumerate(uses)
        for place, name in use.passed_on.items()
    }
    kept = [column for place, column in columns.items() if place not in features]
    store.connection.execute(
        f"""create or replace temp table {_ROWS} as select {", ".join([*kept, *keys])}
        from ({query}) as result({", ".join([*columns.values(), *keys])})
        {"" if select.modifiers("ORDER") else f"order by {', '.join(keys)}"}""",
        parameters,
    )
    with ExitStack() as scratch:
        scratch.callback(store.connection.execute, f"drop table {_ROWS}")
        sides = []
        for number, use in enumerate(uses):
            own_keys = ", ".join(f"{key}_{number} as {key}" for key in _KEYS)
            points, asked = store.sql(f"select {own_keys} from {_ROWS}"), [*use.passed_on.values()]
            parts = in_parts(points, len(asked), partial(_beside, select.marts, asked))
            sides.append(f"{scratch.enter_context(parts)} as features_{number}")
        shown = [f"{sql} as {identifier(names[at])}" for at, sql in (columns | features).items()]
        yield f"select {', '.join(shown)} from {' positional join '.join([*sides, _ROWS])}"


def _beside(marts: Marts, features: list[str], points: pl.DataFrame) -> pl.DataFrame:
    # An outer join gives rows that are none of the view's.
    if not points["hour"].has_nulls():
        return marts.store.features_at(points, features)
    found = marts.store.features_at(points.select(_KEYS).drop_nulls().unique(), features)
    return points.join(found, on=_KEYS, how="left", maintain_order="left")
