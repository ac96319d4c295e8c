"""The look-ahead proof of a task: erase what was not yet known, and ask again.

Each round cuts every patient at one of their own prediction times.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from sepsismart.errors import SepsismartError
from sepsismart.tasks.cut import cut_short
from sepsismart.tasks.guard import Guard
from sepsismart.tasks.overlay import Warehouse, query_with
from sepsismart.tasks.schedule import UNIT, Schedule
from sepsismart.tasks.spec import Task

POINTS_A_ROUND = 500
_LATER_POINTS = 24
# Which of a patient's stays is cut, and at which of its steps. The first step erases the most, the
# last lies just before the event, and those outside the cohort may be kept out by their future.
_ROUNDS = {
    "first": ("is_member desc", "0"),
    "last": ("is_member desc, event_minute is null, first_minute desc", "steps - 1"),
    "any": ("is_member desc", "(hash(id, first_minute) % steps::ubigint)::bigint"),
    "outside": ("is_member, first_minute", "0"),
}
_UNITS = {"stay_id": "stays", "encounter_id": "encounters"}
_CUTS = """
    select
        source, id, is_member, first_minute + step * ({step}) as minute,
        if(step > 1, step, 60) as step,
        -- Each source, and those with and without the event, take turns in the sample.
        row_number() over (
            partition by source, is_member, event_minute is null, label = 1
            order by hash(id, '{name}')
        ) as turn
    from (
        from runs where steps > 0
        qualify row_number() over (
            partition by source, patient_id order by {order}, hash(id, first_minute, '{name}')
        ) = 1
    )
    order by turn, source, id
"""


@dataclass
class Proof:
    """`chosen_later` counts the cuts at which membership changed, and `leaks` each feature's."""

    cuts: int = 0
    values: int = 0
    chosen_later: int = 0
    leaks: dict[str, int] = field(default_factory=dict)


def prove(schedule: Schedule, features: list[str]) -> Proof:
    store, task, proof = schedule.store, schedule.task, Proof()
    definitions = features_of_project(store) | task.definitions
    own_tables = reads_of(schedule.guard, definitions, schedule.where)
    own = [name for name in features if name in definitions]
    rounds = {
        name: query_with(store, _CUTS.format(name=name, order=order, step=step), runs=schedule.runs)
        for name, (order, step) in _ROUNDS.items()
    }
    proof.cuts = sum(cuts.height for cuts in rounds.values())
    proof.chosen_later = _chosen_later(schedule, rounds.values())
    for name, cuts in rounds.items():
        if (
            name == "outside"
            or not (sample := cuts.filter("is_member").head(POINTS_A_ROUND)).height
        ):
            continue
        # The store's features read no SQL of the user's, so one round is enough for them.
        others = [feature for feature in features if feature not in own and name == "any"]
        with cut_short(store, cuts, schedule.key, own_tables) as then:
            _compare(proof, schedule, then, sample, own, _LATER_POINTS)
            _compare(proof, schedule, then, sample, others, 0)
    return proof


def prove_features(
    store: Warehouse, names: list[str], define: Any = None, key: str = "stay_id"
) -> Proof:
    """Refuses those of a user's features that look ahead, in any stay or else any encounter."""
    if not names:
        return Proof()
    everyone = {
        "cohort": f"select source, {key} from {_UNITS[key]}",
        "retrospective": True,
        "predict": {"from": "1h", "every": "7h"},
        "outcome": {"label": f"select source, {key}, 0 as label from {_UNITS[key]}"},
        "define": define or {},
    }
    where = "Your own features" if define else "The var `features`"
    schedule = Schedule(store, Task.model_validate(everyone), where, [], labelled=False)
    refuse_look_ahead(proof := prove(schedule, names), schedule)
    return proof


def features_of_project(store: Warehouse) -> dict[str, dict[str, str]]:
    if "main.stored_definitions" not in store.tables:
        return {}
    rows = store.sql("select name, sql from main.stored_definitions where applies_to = 'own'")
    return {name: {"sql": sql} for name, sql in rows.rows()}


def reads_of(guard: Guard, definitions: Mapping[str, Mapping[str, str]], where: str) -> set[str]:
    """The tables that a user's own features read. It refuses SQL that does more than read."""
    return {
        table
        for name, own in definitions.items()
        for table in guard.expression(own["sql"], f"{where}, define.{name}").tables
    }


def _compare(
    proof: Proof,
    schedule: Schedule,
    then: Warehouse,
    cuts: pl.DataFrame,
    features: list[str],
    later: int,
) -> None:
    """The whole record is asked for `later` points too, which a window function could reach."""
    if not features:
        return
    ids = [pl.col("source"), pl.col("id").alias(schedule.key)]
    minutes = (pl.col("minute") + pl.col("step") * ahead for ahead in range(later + 1))
    points = pl.concat(cuts.select(*ids, minute) for minute in minutes)
    define = schedule.task.definitions
    whole = schedule.store.unproved_features_at(points, features, define).head(cuts.height)
    cut = then.unproved_features_at(points.head(cuts.height), features, define)
    proof.values += cuts.height * len(features)
    for name in features:
        # A sum's last bits depend on the order of its terms.
        is_same = np.isclose(whole[name], cut[name], rtol=1e-6, atol=1e-9, equal_nan=True)
        if changed := int((~is_same).sum()):
            proof.leaks[name] = proof.leaks.get(name, 0) + changed


def _chosen_later(schedule: Schedule, rounds: Iterable[pl.DataFrame]) -> int:
    choosers = [query for query in (schedule.cohort, schedule.when) if query]
    if not choosers or schedule.task.is_retrospective:
        return 0
    tables, changed = {table for query in choosers for table in query.reads.tables}, 0
    with schedule.store.keeping_features(choosers) as store:
        for cuts in rounds:
            with cut_short(store, cuts, schedule.key, tables) as then:
                changed += _changed_members(schedule, then, cuts)
    return changed


def _changed_members(schedule: Schedule, then: Warehouse, cuts: pl.DataFrame) -> int:
    is_chosen = pl.lit(True)
    if (members := schedule.members(then)) is not None:
        cuts = cuts.join(members.rename({"minute": "entry"}), on=UNIT, how="left")
        is_chosen = (pl.col("entry") <= pl.col("minute")).fill_null(False)
    if (times := schedule.own_times(then)) is not None:
        times = times.select(*UNIT, minute="first_minute", is_time=True)
        cuts = cuts.join(times, on=[*UNIT, "minute"], how="left")
        is_chosen &= pl.col("is_time").is_not_null()
    return cuts.filter(is_chosen != pl.col("is_member")).height


def refuse_look_ahead(proof: Proof, schedule: Schedule) -> None:
    where, key = schedule.where, schedule.key
    if proof.leaks:
        names = ", ".join(proof.leaks)
        clock = "" if key == "stay_id" else "hospital_"
        raise SepsismartError(
            f"{where}: look-ahead in the feature{'s' * (len(proof.leaks) > 1)} {names}. "
            f"{sum(proof.leaks.values()):,} values changed when all that came after their minute "
            f"was erased. Read only rows with {clock}known_minute <= point.{clock}minute, and no "
            "label, outcome or table that cannot be placed in time."
        )
    if proof.chosen_later:
        is_sample = schedule.cohort and re.search(r"\b(LIMIT|SAMPLE)\b", schedule.cohort.sql)
        hint = " A limit or a sample depends on who comes later: try hash(patient_id) % 10 = 0."
        raise SepsismartError(
            f"{where}: the cohort is chosen by the future. Who is predicted changed at "
            f"{proof.chosen_later:,} of {proof.cuts:,} prediction times when all that came after "
            "them was erased. Choose by what was known then, or write `retrospective: true`."
            + hint
            * bool(is_sample)
        )
