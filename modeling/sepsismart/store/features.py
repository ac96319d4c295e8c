"""Computes features at points, a few stays at a time, so that memory is bounded."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import chain

import duckdb
import polars as pl

from sepsismart import engine
from sepsismart.errors import SepsismartError
from sepsismart.store.definitions import FACTS, TIMELINES, Define, Definitions, Plan, macros
from sepsismart.store.points import AT_ANY_TIME
from sepsismart.store.steps_of_time import in_steps, step_of

CELLS_AT_ONCE = 60_000_000
_CONCEPTS_AT_ONCE = 10
_MOST_HOURS_COPIED = 200_000
# Those of a timeline, up to its last point.
_HOURS = pl.col("minute").max().clip(24) // 60


def features_at(
    connection: duckdb.DuckDBPyConnection,
    definitions: Definitions,
    names: Sequence[str],
    define: Define | None,
    key: str,
    by_hour: bool,
) -> pl.DataFrame:
    """One row for each row of `given_points`, in the order of their `position`."""
    plan = definitions.plan(names, define)
    # An hour names a row of features_hourly, so outside the stay's hours it has no features.
    is_inside = "start_minute is not null and has_time"
    if by_hour and key == "stay_id":
        is_inside += " and timeline_minute between 60 * first_hour and 60 * last_hour"
    # A point with no time still has an age and a sex.
    given = """(
        select * replace (coalesce(minute, 0) as minute), minute is not null as has_time
        from given_points
    )"""
    points = connection.sql(f"""
        select position, timeline_key, coalesce({is_inside}, false) as is_inside,
            if(is_inside, timeline_minute, 0) as minute
        from ({macros().placed_points(given, key, TIMELINES)})
        join {TIMELINES} using (timeline_key)
        order by position""").pl()
    if not points.height:
        return pl.DataFrame(schema=dict.fromkeys(names, pl.Float32))
    groups = _groups(names, plan)
    hours = points.group_by("timeline_key").agg(hours=_HOURS)["hours"].sum()
    is_worth_copying = len(groups) > 1 and hours <= _MOST_HOURS_COPIED
    table = _copy_of_facts(connection, points, plan) if is_worth_copying else nullcontext(FACTS)
    with table as facts:
        found = pl.concat(
            [_computed(connection, definitions, group, define, points, facts) for group in groups],
            how="horizontal",
        )
    if points["is_inside"].all():
        return found.select(names)
    is_inside_point = pl.when(points["is_inside"])
    return found.select(n if n in AT_ANY_TIME else is_inside_point.then(n) for n in names)


def _groups(names: Sequence[str], plan: Plan) -> list[Sequence[str]]:
    """One query's cost grows with the square of its concepts, so many are split among several."""
    by_concept: dict[str | None, list[str]] = {}
    for name in names:
        by_concept.setdefault(plan[name].get("concept"), []).append(name)
    if len(by_concept) <= 2 * _CONCEPTS_AT_ONCE:
        return [names]
    scores, rest = by_concept.pop(None, []), list(by_concept.values())
    starts = range(0, len(rest), _CONCEPTS_AT_ONCE)
    groups = [list(chain(*rest[start : start + _CONCEPTS_AT_ONCE])) for start in starts]
    return [group for group in (scores, *groups) if group]


@contextmanager
def _copy_of_facts(
    connection: duckdb.DuckDBPyConnection, points: pl.DataFrame, plan: Plan
) -> Iterator[str]:
    """A table of the facts that the points can need.

    Stays with neighbouring ids may lie all over the warehouse, as MIMIC's do. Each of several
    queries would then read all of it.
    """
    concepts = sorted({step["concept"] for step in plan.values() if "concept" in step})
    connection.register("batch", points)
    try:
        connection.execute(f"""
            create or replace temp table batch_facts as
            select facts.* exclude (origin, row_id) from {FACTS} as facts
            join (
                select encounter_key, max(start_minute::bigint + minute) as last_minute
                from batch join {TIMELINES} using (timeline_key) group by encounter_key
            ) using (encounter_key)
            where known_minute <= last_minute
                and concept in ({", ".join(map(engine.literal, concepts))})""")
        yield "temp.batch_facts"
    finally:
        connection.execute("drop view if exists batch; drop table if exists temp.batch_facts")


def _computed(
    connection: duckdb.DuckDBPyConnection,
    definitions: Definitions,
    names: Sequence[str],
    define: Define | None,
    points: pl.DataFrame,
    facts: str,
) -> pl.DataFrame:
    plan = definitions.plan(names, define)
    minutes = [step.get("minutes") or 0 for step in plan.values()]
    on_hours = not any(m % 60 for m in minutes) and (points["minute"] % 60 == 0).all()
    if on_hours:
        plan = definitions.plan(names, define, on_hours=True)
    query = _query(plan, names, on_hours, facts)
    if not on_hours and (step := step_of(points, plan)) > 1:
        query = in_steps(query, step)
    parts = [pl.DataFrame(schema={"timeline_key": pl.Int32, "minute": pl.Int32})]
    try:
        for batch in _batches(points, plan, on_hours):
            connection.register("batch", batch)
            connection.execute("create or replace temp table batch_points as from batch")
            parts.append(connection.sql(query).pl())
    except duckdb.Error as error:
        raise _blame(connection, definitions, plan, define, error) from error
    finally:
        connection.execute("drop view if exists batch; drop table if exists temp.batch_points")
    return points.join(
        pl.concat(parts, how="diagonal_relaxed", rechunk=False),
        on=["timeline_key", "minute"],
        how="left",
        maintain_order="left",
    ).select(names)


def _query(plan: Plan, names: Sequence[str], on_hours: bool, facts: str = FACTS) -> str:
    points = "select timeline_key, minute from temp.batch_points"
    query = macros().features_query(plan, names, points, TIMELINES, facts, False, on_hours)
    columns = "".join(f', cast("{name}" as float) as "{name}"' for name in names)
    return f"select timeline_key, minute{columns} from ({query})"


def _batches(points: pl.DataFrame, plan: Plan, on_hours: bool) -> list[pl.DataFrame]:
    """Ranges of timelines, whose facts lie together, of about equal work."""
    is_hourly = any(step["reach"] for step in plan.values())
    series = (pl.col("minute") % 60).n_unique() if is_hourly else 0
    rows = pl.len().cast(pl.Int64) + _HOURS * ((1 if on_hours else 3) + series)
    rows_at_once = min(CELLS_AT_ONCE // len(plan), 1_500_000)
    batches = (
        points.group_by("timeline_key")
        .agg(rows=rows)
        .sort(pl.col("timeline_key") > 0, pl.col("timeline_key").abs())
        .select("timeline_key", batch=pl.col("rows").cum_sum() // rows_at_once)
    )
    chosen = points.select("timeline_key", "minute").unique().join(batches, on="timeline_key")
    return chosen.partition_by("batch", include_key=False) if chosen.height else []


def _blame(
    connection: duckdb.DuckDBPyConnection,
    definitions: Definitions,
    plan: Plan,
    define: Define | None,
    error: duckdb.Error,
) -> SepsismartError:
    """Names the first of the user's own features that fails by itself."""
    for name in (name for name in plan if name in (define or ()) or name in definitions.own):
        try:
            connection.execute(_query(definitions.plan([name], define), [name], False)).fetchall()
        except duckdb.Error as own:
            return SepsismartError(f"The SQL of the feature {name} fails. {engine.cause(own)}")
    return SepsismartError(f"The features could not be computed. {engine.cause(error)}")
