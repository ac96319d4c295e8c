"""Reading the wide marts without computing more of them than is asked for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import polars as pl

from sepsismart.engine import identifier, literal
from sepsismart.store import first_release
from sepsismart.store.definitions import TIMELINES
from sepsismart.store.features import CELLS_AT_ONCE

if TYPE_CHECKING:
    from sepsismart.store import Store

HOURLY_MARTS = ("features_hourly", "features_window")
OF_EVERY_HOUR = (*HOURLY_MARTS, "features_scores")
# Its scores go by when things happened, so they are no features, and only the view can give them.
_AS_IT_HAPPENED = "scores_hourly"
EVERY_HOUR = f"""(
    select source, stay_id, unnest(range(first_hour, last_hour + 1))::integer as hour, stay_key
    from {TIMELINES} where first_hour is not null
)"""
# The views whose other columns are features at each row's hour, and where their rows come from.
_ROWS = dict.fromkeys(OF_EVERY_HOUR, TIMELINES) | {
    "train_onset": "main.stored_onset_rows",
    "train_later_sepsis": "main.stored_later_sepsis_rows",
}
# A source, and its first and last stay.
Range = tuple[Any, ...]


@dataclass(frozen=True)
class Marts:
    """`views` has the SQL of each mart that is a view. With `sites`, only their rows are read."""

    store: "Store"
    views: Mapping[str, str]
    sites: Sequence[str] = ()

    def is_computed(self, mart: str) -> bool:
        """Whether it is one of our hourly views, and not a table or a user's view in its place."""
        return mart in _ROWS and _ROWS[mart].removeprefix("main.") in self.views.get(mart, "")

    def is_view_of_facts(self, mart: str) -> bool:
        """The same, or our view of the scores as they happened."""
        is_ours = TIMELINES.removeprefix("main.") in self.views.get(mart, "")
        return self.is_computed(mart) or (mart == _AS_IT_HAPPENED and is_ours)

    def as_written(self) -> "Marts":
        """The same marts, but a view is read through its own SQL, as by any other client."""
        return replace(self, views={})

    def at_sites(self, sites: Sequence[str]) -> "Marts":
        return replace(self, sites=sites)

    def rows(self, mart: str) -> str | None:
        """SQL for a mart's rows, less any feature that would have to be computed."""
        if (rows := self._rows_of_any_site(mart)) and self.sites:
            return f"(from {rows} where site::varchar in ({', '.join(map(literal, self.sites))}))"
        return rows

    def _rows_of_any_site(self, mart: str) -> str | None:
        if self.is_computed(mart):
            return EVERY_HOUR if mart in OF_EVERY_HOUR else _ROWS[mart]
        for name, needed, stand_in in first_release.STAND_INS:
            if self.store.format_version == 1 and name == mart and needed in self.store.tables:
                return stand_in
        return f"marts.{identifier(mart)}" if f"marts.{mart}" in self.store.tables else None

    def features(self, mart: str) -> list[str]:
        """Those of a mart's columns that `rows` leaves out."""
        stored = self.store.connection.sql(f"from {self.rows(mart)}").columns
        return [name for name in self.store.columns(mart) if name not in stored]

    def keys(self, mart: str) -> str | None:
        """SQL for at least the source and stay of each row, which computes no score either."""
        is_of_scores = mart == _AS_IT_HAPPENED and self.is_view_of_facts(mart)
        return EVERY_HOUR if is_of_scores else self.rows(mart)

    def count(self, mart: str) -> int:
        return int(self.store.sql(f"select count(*) from {self.keys(mart)}").item())

    def sizes(self, mart: str, sources: Sequence[str] = ()) -> pl.DataFrame:
        """The number of `rows` of each source and stay."""
        return self.store.sql(
            f"""select source, stay_id, count(*) as rows from {self.keys(mart)}
            {"where list_contains(?, source)" if sources else ""} group by source, stay_id""",
            [list(sources)] if sources else None,
        )

    def parts(
        self, mart: str, columns: Sequence[str], sources: Sequence[str] = ()
    ) -> Iterator[pl.DataFrame]:
        """The rows by source, stay and hour, in at least one part. Each holds whole stays."""
        # Sorted a range of stays at a time, since one sort would first read the whole table.
        for stays in ranges_of(self.sizes(mart, sources), len(columns)) or [(None, None, None)]:
            yield self.part(mart, columns, stays)

    def part(
        self, mart: str, columns: Sequence[str], stays: Range, without: Sequence[str] = ()
    ) -> pl.DataFrame:
        """The rows of a range of stays by stay and hour, `without` those of some stay ids."""
        rows = self.rows(mart)
        present = self.store.connection.sql(f"from {rows}").columns
        stored = present if self.is_computed(mart) else columns
        features = [name for name in columns if name not in stored]
        part = self.store.sql_as_written(
            f"""select {", ".join(map(identifier, stored))} from {rows}
            where source = ? and stay_id between ? and ?
                {"and stay_id not in (select unnest(?))" if without else ""}
            order by stay_id{", hour" if "hour" in present else ""}""",
            [*stays, list(without)] if without else stays,
        )
        return (self.store.features_at(part, features) if features else part).select(columns)


def ranges_of(sizes: pl.DataFrame, columns: int) -> list[Range]:
    """Ranges of the stays of `Marts.sizes`, each of a size to be held in memory."""
    number = pl.col("rows").cum_sum() // min(CELLS_AT_ONCE // columns, 1_000_000)
    stay = pl.col("stay_id")
    return (
        sizes.group_by("source", stay)
        .sum()
        .sort("source", stay)
        .group_by("source", number, maintain_order=True)
        .agg(first=stay.min(), last=stay.max())
        .select("source", "first", "last")
        .rows()
    )
