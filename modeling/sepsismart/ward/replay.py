"""A built warehouse played as a feed: each fact arrives when it became known."""

import heapq
from pathlib import Path

import polars as pl

from sepsismart.errors import SepsismartError
from sepsismart.ingest.feed import Look, Position
from sepsismart.ingest.feed_rows import feed_rows, text_rows
from sepsismart.ingest.schema import Reading
from sepsismart.store import Store

# 1 January 2000. The page shows a replay's time as days from here, and never as a date.
FIRST_MINUTE = 15_778_080
_TURNOVER_MINUTES = 37
# Each query gives a table of the contract for the encounters in `beds`, and each row's `arrival`.
_QUERIES = {
    file.stem: file.read_text(encoding="utf-8")
    for file in sorted(Path(__file__).with_name("arrivals").glob("*.sql"))
}


class ReplayFeed:
    """Encounters take the beds in turn. Every look moves the clock on by `step` minutes."""

    interval = 5.0

    def __init__(self, warehouse: Path, sources: list[str], beds: int, step: int) -> None:
        """Plays the first of `sources` that the warehouse has, or else its only timed source."""
        self.store, self.step = Store(warehouse, "400MB"), step
        spans = self.store.sql("""
            select
                source, encounter_key, min(start_minute) as first_minute,
                max(start_minute + 60 * last_hour) as last_minute
            from clinical.stay_spans group by all order by encounter_key
        """)
        timed = spans["source"].unique().sort().to_list()
        choices = [source for source in sources if source in timed] or timed
        if not choices:
            raise SepsismartError(f"{warehouse} has no stay with hours to replay.")
        self.source = choices[0]
        self.schedule = _schedule(spans.filter(source=self.source), beds)
        self.last_minute = self.schedule.select(pl.max("released")).item()
        self.identity = f"replay of {self.source} in {self.store.fingerprint} on {beds} beds"

    def close(self) -> None:
        self.store.close()

    def look(self, position: Position) -> Look:
        since = FIRST_MINUTE - 1 if position.minute is None else position.minute
        now = FIRST_MINUTE if position.minute is None else since + self.step
        now = min(now, self.last_minute + 1)
        look = Look(now, is_last=now > self.last_minute)
        beds = self.schedule.filter(pl.col("admitted") <= now, pl.col("released") > since)
        for table, texts in self.arrivals(beds, since, now).items():
            look.rows.append(feed_rows(table, text_rows(table, texts, Reading()), now))
        return look

    def arrivals(self, beds: pl.DataFrame, since: int, until: int) -> dict[str, pl.DataFrame]:
        """The rows that arrive after `since` and by `until`, as text. None precedes its bed."""
        self.store.connection.register("beds", beds)
        return {
            table: self.store.sql(f"""
                select columns(* exclude (arrival))::varchar, 'replay' as place, null as line
                from ({query}) as facts
                inner join (
                    select encounter_id, admitted
                    from beds inner join core.encounters using (encounter_key)
                ) using (encounter_id)
                where greatest(arrival, admitted) between {since + 1} and {until}
                order by arrival{", end_minute nulls first" * (table in ("stays", "intervals"))}
            """).drop("admitted")
            for table, query in _QUERIES.items()
        }


def _schedule(spans: pl.DataFrame, beds: int) -> pl.DataFrame:
    # Admissions are spread over the hour, as on a real ward.
    free = sorted((FIRST_MINUTE + bed * 7 % 60, bed + 1) for bed in range(beds))
    rows = []
    for _, encounter_key, first, last in spans.iter_rows():
        admitted, bed = heapq.heappop(free)
        released = admitted + last - first
        heapq.heappush(free, (released + _TURNOVER_MINUTES, bed))
        rows.append((encounter_key, str(bed), admitted - first, admitted, released))
    return pl.DataFrame(
        rows, ["encounter_key", "bed", "shift", "admitted", "released"], orient="row"
    )
