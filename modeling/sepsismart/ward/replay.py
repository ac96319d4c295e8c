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
_UNKNOWN_DOSE = 0.0001

# Each query gives a table of the contract, and `arrival`. Nothing arrives before `admitted`.
_ENCOUNTERS = """
    select encounter_id, patient_id, admit_minute + shift as admit_minute, admitted as arrival
    from core.encounters inner join beds using (encounter_key)
"""
_STAYS = """
    select
        stay_id, stays.encounter_id, stays.start_minute + shift as start_minute, stays.first_hour,
        age_years, sex, care_unit, bed,
        case when has_ended then coalesce(end_minute, stays.start_minute + 60 * last_hour) + shift
        end as end_minute,
        case when has_ended then coalesce(end_minute, stays.start_minute + 60 * last_hour)
            else stays.start_minute
        end + shift as arrival
    from core.stays as stays
    inner join beds using (encounter_key)
    inner join (select stay_key, last_hour from clinical.stay_spans) using (stay_key)
    cross join (values (false), (true)) as versions (has_ended)
"""
_OBSERVATIONS = """
    select
        encounter_id, concept as code, value, event_minute + shift as event_minute,
        known_minute + shift as known_minute, 'o' || facts.rowid as event_id,
        known_minute + shift as arrival
    from core.observations as facts
    inner join beds using (encounter_key)
    inner join core.encounters using (encounter_key)
    where value is not null
"""
# What runs is told without its end, and again when it ends. A dose that waited for a weight is
# told as it was charted, not per kilogram, so that it waits again.
_INTERVALS = f"""
    with weights as (
        select encounter_key, first(value order by known_minute, value) as weight
        from core.observations semi join beds using (encounter_key)
        where concept = 'weight' and value is not null group by encounter_key
    ),
    weight_units as (
        select distinct on (concept) concept, unit as weight_unit, factor, by_weight
        from seeds.units where by_weight is not null order by concept, factor != 1, unit
    )
    select
        encounter_id, concept as code, 'i' || facts.rowid as event_id, is_order,
        start_minute + shift as start_minute, known_minute + shift as known_minute,
        case when has_ended then end_minute + shift end as end_minute,
        case
            when rate_known_minute > known_minute and rate is not null
                then rate::double * if(by_weight = 'divide', weight, 1 / weight) / factor
            when kind = 'amount' or rate != {_UNKNOWN_DOSE} then rate
        end as rate,
        case
            when rate_known_minute > known_minute then weight_unit
            when kind = 'amount' then 'ml/h'
            else concepts.unit
        end as rate_unit,
        volume as amount,
        case when is_intravenous then 'iv' end as route,
        if(has_ended, greatest(end_minute, known_minute), known_minute) + shift as arrival
    from core.intervals as facts
    inner join beds using (encounter_key)
    inner join core.encounters using (encounter_key)
    inner join seeds.concepts as concepts using (concept)
    left join weights using (encounter_key)
    left join weight_units using (concept)
    cross join (values (false), (true)) as versions (has_ended)
    where status != 'rejected' and if(
        has_ended, end_minute is not null,
        rate is not null and coalesce(end_minute > known_minute, true)
    )
"""
_ATTRIBUTES = """
    select
        encounters.encounter_id, stays.stay_id, name, value, value_text,
        known_minute + shift as known_minute, known_minute + shift as arrival
    from core.attributes as facts
    inner join beds using (encounter_key)
    inner join core.encounters as encounters using (encounter_key)
    left join core.stays as stays on facts.stay_key = stays.stay_key
    where known_minute is not null
"""
_QUERIES = {
    "encounters": _ENCOUNTERS,
    "stays": _STAYS,
    "observations": _OBSERVATIONS,
    "intervals": _INTERVALS,
    "attributes": _ATTRIBUTES,
}


class ReplayFeed:
    """Encounters take the beds in turn. Every look moves the clock on by `step` minutes."""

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
        """The rows that arrive after `since` and by `until`, as text."""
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
