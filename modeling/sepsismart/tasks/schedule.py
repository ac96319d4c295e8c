"""Who is predicted, when, and with what label. SQL decides it, before any row is made."""

from collections.abc import Iterator
from pathlib import Path

import jinja2
import polars as pl

from sepsismart import strict_yaml
from sepsismart.engine import identifier, literal
from sepsismart.errors import SepsismartError
from sepsismart.tasks.guard import Guard
from sepsismart.tasks.overlay import Warehouse, beneath, query_with
from sepsismart.tasks.queries import ENCOUNTER, STAY, Query
from sepsismart.tasks.spec import Outcome, Predict, Task

MAX_ROWS = 50_000_000
UNIT = ["source", "id"]
_HERE = Path(__file__).parent
# Each step of the attrition, and what is said of those who fail it.
STEPS = {
    "In the cohort": "that are not in the cohort",
    "Has usable times, as no registry patient does": "with no usable times, as in a registry",
    "The outcome can be told": "whose outcome cannot be told",
    "Still there, and before the event, at a prediction time": (
        "with no prediction time before their event, death or discharge"
    ),
    "Followed to the end of a horizon": "that were not followed to the end of any horizon",
}
_FIRST = "select source, id, min(minute) as minute, null::double as label from answer group by all"
# A member with no minute belongs from the start.
_MEMBERS = "select source, id, min(coalesce(minute, 0)) as minute from answer group by all"
_TIMES = """
    select distinct source, id, minute as first_minute, minute as last_minute
    from answer where minute is not null
"""
_LABELS = """
    select distinct source, id, null::bigint as minute, label from answer where isfinite(label)
"""


class Schedule:
    """`runs` has a row for each run of predictions: `steps` of them, from `first_minute` on.

    It also holds those outside the cohort, whom the look-ahead proof needs. Unless `labelled`,
    nobody is left out for want of a label, as when a model is applied.
    """

    def __init__(
        self, store: Warehouse, task: Task, where: str, sources: list[str], labelled: bool = True
    ) -> None:
        self.store, self.task, self.where, self.labelled = store, task, where, labelled
        if not task.is_whole_mart and "marts.encounters" not in store.tables:
            raise SepsismartError(f"{store.path} is too old for tasks. Build it again.")
        self.guard = Guard(store)
        self.cohort = self._query(task.cohort, "cohort")
        when = task.predict.when if task.predict else None
        self.when = self._query(when, "predict.when", "minute")
        self.key = self.cohort.key if self.cohort and not task.mart else STAY
        runs = self._plan(task.predict, task.outcome) if task.predict and task.outcome else None
        self.runs = self._plan_of_mart() if runs is None else runs
        if sources:
            self.runs = self.runs.filter(pl.col("source").is_in(sources))
        self.chosen = self.runs.filter("is_member", pl.col("steps") > 0)
        self.units = self.chosen.group_by(*UNIT, "fold").agg(rows=pl.sum("steps")).sort(UNIT)
        if (rows := self.units["rows"].sum()) > MAX_ROWS:
            raise SepsismartError(
                f"{where} would have {rows:,} rows, over the limit of {MAX_ROWS:,}. "
                "Predict less often, set predict.until, or narrow the cohort."
            )

    @property
    def noun(self) -> str:
        return "stays" if self.key == STAY else "encounters"

    def members(self, store: Warehouse) -> pl.DataFrame | None:
        return self.cohort.answer(store, self.key, _MEMBERS) if self.cohort else None

    def own_times(self, store: Warehouse) -> pl.DataFrame | None:
        return self.when.answer(store, self.key, _TIMES) if self.when else None

    @property
    def attrition(self) -> pl.DataFrame:
        """For each step, how many stays or encounters it leaves out, and how many remain."""
        reached = pl.col("failed_step").fill_null(len(STEPS)).max()
        ends = self.runs.filter("is_member").group_by(UNIT).agg(reached)["failed_step"]
        steps = list(STEPS)[: 1 if self.task.mart else None]
        return pl.DataFrame(
            {
                "step": steps,
                "excluded": [(ends == step).sum() for step in range(len(steps))],
                "remaining": [(ends > step).sum() for step in range(len(steps))],
            }
        )

    def rows(self, units: pl.DataFrame, mart_columns: list[str]) -> pl.DataFrame:
        """The rows of these units, in order, with the minute of the event beside the label."""
        runs = self.chosen.join(units, on=UNIT, how="semi")
        return query_with(self.store, self._rows_query(runs, mart_columns), runs=runs)

    def label_counts(self) -> tuple[int, int, bool]:
        """How many labels differ, how many are 1, and whether all are 0 or 1."""
        query = f"""
            select count(distinct label), count(*) filter (label = 1), bool_and(label in (0, 1))
            from ({self._rows_query(self.chosen, []).rpartition("order by")[0]})
        """
        return query_with(self.store, query, runs=self.chosen).row(0)

    def _rows_query(self, runs: pl.DataFrame, mart_columns: list[str]) -> str:
        predict, outcome = self.task.predict, self.task.outcome
        if not (predict and outcome):
            return self._rows_of_mart(runs, mart_columns)
        hours = "(minute // 60)::integer" if predict.is_on_the_hour else "minute / 60"
        wait = f"least(event_minute - minute, {outcome.within or 'null'})"
        if outcome.label:
            is_flag = self.chosen["label"].is_in([0.0, 1.0]).all()
            label = "label::integer" if is_flag else "label"
        elif outcome.measure == "hours_until":
            label = f"{wait} / 60"
        else:
            label = f"coalesce({wait} = event_minute - minute, false)::integer"
        return f"""
            select
                source, {"id" if self.key == STAY else "null::varchar"} as stay_id, patient_id,
                site, period, {hours} as hour, fold, {label} as label, minute,
                {"encounter_id," * (self.key == ENCOUNTER)} event_minute
            from (select *, first_minute + step * unnest(range(steps)) as minute from runs)
            order by source, id, minute
        """

    def _rows_of_mart(self, runs: pl.DataFrame, columns: list[str]) -> str:
        onset = "onset_minute" if "onset_minute" in self.store.columns(self._mart) else "null"
        ends = (literal(runs["id"].min()), literal(runs["id"].max()))
        return f"""
            select
                source, stay_id, patient_id, site, period, hour, fold, label,
                round(60 * hour)::bigint as minute, {onset}::bigint as event_minute
                {"".join(f", {name}::float as {name}" for name in map(identifier, columns))}
            from {self.store.marts.rows(self._mart)} as mart
            semi join runs on mart.source = runs.source and mart.stay_id = runs.id
                and 60 * mart.hour >= runs.first_minute
            -- The range lets DuckDB skip the rest of the mart.
            where stay_id between {ends[0]} and {ends[1]}
            order by source, stay_id, hour
        """

    @property
    def _mart(self) -> str:
        return str(self.task.mart)

    def _query(self, sql: str | None, key: str, *needs: str) -> Query | None:
        where = f"{self.where}, {key}"
        return Query.checked(self.store, self.guard, sql, where, *needs) if sql else None

    def _plan_of_mart(self) -> pl.DataFrame:
        self.store.columns(self._mart)
        members = self.members(self.store)
        everyone = "select source, stay_id as id, 0 as minute from marts.stays"
        query = f"""
            select
                source, id, patient_id, fold, members.id is not null as is_member,
                min(mart.minute) as first_minute, count(*) as steps,
                (max(mart.minute) - first_minute) // greatest(steps - 1, 1) as step,
                max(label) as label, null::bigint as event_minute, null::integer as failed_step,
                min(site) as site
            from (
                select
                    source, stay_id as id, patient_id, site, fold, label,
                    round(60 * hour)::bigint as minute
                from {self.store.marts.rows(self._mart)}
            ) as mart
            left join members using (source, id)
            where coalesce(mart.minute >= members.minute, true)
            group by source, id, patient_id, fold, is_member
        """
        members = self.store.sql(everyone) if members is None else members
        return query_with(self.store, query, members=members)

    def _plan(self, predict: Predict, outcome: Outcome) -> pl.DataFrame:
        query = self._query(outcome.event, "outcome.event", "minute") or self._query(
            outcome.label, "outcome.label", "label"
        )
        known = self._query(outcome.known, "outcome.known")
        members, times = self.members(self.store), self.own_times(self.store)
        assert query and members is not None
        outcomes = query.answer(self.store, self.key, _LABELS if outcome.label else _FIRST)
        if repeated := outcomes.height - outcomes.select(UNIT).n_unique():
            raise SepsismartError(
                f"{query.where}: the query must give one label for each of the {self.noun}, and it "
                f"gives {repeated:,} more. Filter it further, or aggregate it."
            )
        frames = {"members": members, "outcomes": outcomes}
        ends = {"first_minute": pl.Int64, "last_minute": pl.Int64}
        frames["times"] = (
            pl.DataFrame(predict.spans, ends, orient="row") if times is None else times
        )
        is_told = " and ".join(f"({rule})" for rule in ["true", *self._rules(query)])
        if known:
            frames["told"] = known.answer(self.store, self.key, _MEMBERS)
            is_told = "(part.source, part.id) in (select (source, id) from told)"
        is_told = is_told if self.labelled else "true"
        sql = jinja2.Template((_HERE / "schedule.sql").read_text(encoding="utf-8")).render(
            key=self.key,
            outcome=outcome,
            labelled=self.labelled,
            step=predict.every or 1,
            has_own_times=times is not None,
            has_open_records="clinical.open_records" in self.store.tables,
            is_told=is_told,
        )
        words = {"words": sorted(query.reads.words) or [""]} if "$words" in is_told else None
        return query_with(self.store, sql, words, **frames)

    def _rules(self, query: Query) -> Iterator[str]:
        """The conditions under which this query's silence is a negative."""
        rules = strict_yaml.load(_HERE / "told.yml")["rules"]
        for table in sorted(query.reads.tables):
            name, quoted = table.removeprefix("marts."), beneath(self.store, table)
            if "source" in self.store.columns(table) and name not in ("stays", "encounters"):
                yield f"part.source in (select source from {quoted})"
            for rule in (rule for rule in rules if name in rule["tables"]):
                words = query.reads.words & set(rule["words"]) if "words" in rule else {""}
                yield from (rule["condition"].format(table=quoted, word=w) for w in sorted(words))
