"""Reading the wide marts without computing more of them than is asked for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from sepsismart.engine import identifier
from sepsismart.store import first_release
from sepsismart.store.definitions import TIMELINES
from sepsismart.store.features import CELLS_AT_ONCE

if TYPE_CHECKING:
    from sepsismart.store import Store

HOURLY_MARTS = ("features_hourly", "features_window")
EVERY_HOUR = f"""(
    select source, stay_id, unnest(range(first_hour, last_hour + 1))::integer as hour, stay_key
    from {TIMELINES} where first_hour is not null
)"""
# The views whose other columns are features at each row's hour, and where their rows come from.
_ROWS = dict.fromkeys(HOURLY_MARTS, TIMELINES) | {
    "train_onset": "main.stored_onset_rows",
    "train_later_sepsis": "main.stored_later_sepsis_rows",
}


@dataclass(frozen=True)
class Marts:
    """`views` has the SQL of each mart that is a view."""

    store: "Store"
    views: Mapping[str, str]

    def is_computed(self, mart: str) -> bool:
        """Whether it is one of our hourly views, and not a table or a user's view in its place."""
        return mart in _ROWS and _ROWS[mart].removeprefix("main.") in self.views.get(mart, "")

    def rows(self, mart: str) -> str | None:
        """SQL for a mart's rows, less any feature that would have to be computed."""
        if self.is_computed(mart):
            return EVERY_HOUR if mart in HOURLY_MARTS else _ROWS[mart]
        for name, needed, stand_in in first_release.STAND_INS:
            if self.store.format_version == 1 and name == mart and needed in self.store.tables:
                return stand_in
        return f"marts.{identifier(mart)}" if f"marts.{mart}" in self.store.tables else None

    def count(self, mart: str) -> int:
        return int(self.store.sql(f"select count(*) from {self.rows(mart)}").item())

    def parts(
        self, mart: str, columns: Sequence[str], sources: Sequence[str] = ()
    ) -> Iterator[pl.DataFrame]:
        """The rows by source, stay and hour, in at least one part. Each holds whole stays."""
        rows, stored = self.rows(mart), columns
        if self.is_computed(mart):
            stored = self.store.connection.sql(f"from {rows}").columns
        features = [name for name in columns if name not in stored]
        # Sorted a range of stays at a time, since one sort would first read the whole table.
        ranges = self.store.sql(
            f"""
            select source, min(stay_id) as first_stay, max(stay_id) from (
                select source, stay_id, sum(count(*)) over (order by source, stay_id) as rows_so_far
                from {rows} {"where list_contains(?, source)" if sources else ""}
                group by source, stay_id
            )
            group by source, rows_so_far // {min(CELLS_AT_ONCE // len(columns), 1_000_000)}
            order by source, first_stay
            """,
            [list(sources)] if sources else None,
        )
        for stays in ranges.rows() or [(None, None, None)]:
            part = self.store.sql(
                f"select {', '.join(map(identifier, stored))} from {rows}"
                " where source = ? and stay_id between ? and ? order by stay_id, hour",
                stays,
            )
            yield (self.store.features_at(part, features) if features else part).select(columns)
