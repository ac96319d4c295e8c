"""Computes the beds that need it: the risk of each hour that has ended, and the latest values."""

import json
import sqlite3
from collections import defaultdict
from dataclasses import dataclass

import duckdb
import numpy as np
import polars as pl

from sepsismart.errors import SepsismartError
from sepsismart.ward import journal
from sepsismart.ward.features import LiveFeatures
from sepsismart.ward.grain import at_grain
from sepsismart.ward.served import DRIFT_MINUTES, Served
from sepsismart.ward.state import State
from sepsismart.ward.stay import SHOWN_FEATURES, Stay, plain_number

REASONS = 5
_UNUSED_CODES = 20
# No value that a bed shows reads a device's readings from further back.
_RECENT_MINUTES = 26 * 60

Tables = dict[str, pl.DataFrame]


@dataclass
class Scorer:
    models: list[Served]
    state: State
    features: LiveFeatures
    stale_minutes: int

    def update(self, encounters: list[str], now: int, is_scoring: bool) -> None:
        """Risks need a stay's whole record. The latest values alone cost the same on any day."""
        listed = [json.dumps(encounters), now]
        own = "encounter_id in (select value from json_each(?1))"
        with self.state.transaction() as db:
            # A change that comes from here on replaces its mark, and so is not lost.
            db.execute(f"update changes set is_taken = true where {own} and minute <= ?2", listed)
        with self.state.transaction(write=False) as db:
            tables = journal.snapshot(
                db, encounters, now, None if is_scoring else now - _RECENT_MINUTES
            )
            rows = db.execute(f"select * from stays where is_active and {own}", listed[:1])
            stays = [Stay(db, row, now) for row in rows.fetchall()]
        try:
            inputs = self._compute(stays, tables, is_scoring)
        except (duckdb.Error, SepsismartError) as error:
            if len(encounters) > 1:  # One patient's rows must not stop the ward.
                self.update(encounters[: len(encounters) // 2], now, is_scoring)
                self.update(encounters[len(encounters) // 2 :], now, is_scoring)
                return
            for stay in stays:
                stay.problem = f"Its rows make the feature models fail ({type(error).__name__})."
        else:
            for served, scored, features in inputs:
                self._predict(served, scored, features)
        with self.state.transaction() as db:
            for stay in stays:
                stay.save(db, is_scoring)
            db.execute(f"delete from changes where {own} and minute <= ?2 and is_taken", listed)

    def judge_drift(self, db: sqlite3.Connection, now: int) -> None:
        db.execute("delete from samples where minute <= ?", [now - DRIFT_MINUTES])
        for served in self.models:
            served.judge_drift(db, now)

    def _compute(
        self, stays: list[Stay], tables: Tables, is_scoring: bool
    ) -> list[tuple[Served, list[tuple[Stay, range]], pl.DataFrame]]:
        """Each model's features. Models that read the feeds alike share one run of the SQL."""
        alike = defaultdict(list)
        for served in self.models:
            if not served.is_outdated:
                alike[served.feeds, served.grain].append(served)
        inputs, origins = (
            [],
            {s.encounter_id: s.start for s in sorted(stays, key=lambda s: s.start)},
        )
        for turn, ((feeds, grain), models) in enumerate(alike.items()):
            if turn and not (is_scoring and any(self._due(served, stays) for served in models)):
                continue
            reduced = at_grain(tables["observations"], origins, grain)
            with self.features.loaded(tables | {"observations": reduced}, feeds):
                if not turn:
                    self._describe(stays, tables, is_scoring)
                for served in models if is_scoring else ():
                    if scored := self._due(served, stays):
                        inputs.append((served, scored, self._features(served, scored)))
        return inputs

    def _describe(self, stays: list[Stay], tables: Tables, is_scoring: bool) -> None:
        """Gives each stay its hours, its problem, and what its bed shows."""
        timelines = self.features.timelines()
        charted = set(tables["observations"]["encounter_id"].unique())
        for stay in stays:
            stay.place(
                timelines.filter(encounter_id=stay.encounter_id), stay.encounter_id in charted
            )
        for is_location in (False, True):
            points = [
                (stay, hour)
                for stay in stays
                if (stay.kind == "location") == is_location
                for hour in stay.shown_hours(self.models if is_scoring else [])
            ]
            if points:
                rows = self.features.at(_points(points, is_location), SHOWN_FEATURES)
                for (stay, hour), row in zip(points, rows.iter_rows(named=True), strict=True):
                    stay.measure(hour, row)
        unused = pl.concat([_unlinked(tables), self.features.unused()], how="vertical_relaxed")
        for stay in stays:
            own = unused.filter(encounter_id=stay.encounter_id).drop("encounter_id")
            stay.unused = own.head(_UNUSED_CODES).to_dicts()

    def _due(self, served: Served, stays: list[Stay]) -> list[tuple[Stay, range]]:
        """The hours to give the model. One that looks back gets a stay's earlier hours too."""
        due = [(stay, hours) for stay in stays if (hours := stay.new_hours(served))]
        if served.model.predictor.needs_rows:
            return [(stay, range(stay.hours.start, hours.stop)) for stay, hours in due]
        return due

    def _features(self, served: Served, scored: list[tuple[Stay, range]]) -> pl.DataFrame:
        points, model = [(stay, hour) for stay, hours in scored for hour in hours], served.model
        rows = self.features.at(
            _points(points, model.predictor.key == "encounter_id"),
            served.features,
            model.task.definitions if model.task else None,
        )
        keys = [(self.features.source, stay.stay_id, hour) for stay, hour in points]
        schema = {"source": pl.String, "stay_id": pl.String, "hour": pl.Int32}
        return pl.DataFrame(keys, schema, orient="row").hstack(rows)

    def _predict(
        self, served: Served, scored: list[tuple[Stay, range]], rows: pl.DataFrame
    ) -> None:
        predictor = served.model.predictor
        if not np.isfinite(risk := predictor.risk(rows)).all():
            raise SepsismartError("the model gave a risk that is no number")
        alarms, marks, explained, at = predictor.alarms(risk), served.marks(rows), {}, 0
        for stay, hours in scored:
            new = stay.new_hours(served)
            for position, hour in enumerate(hours, at):
                if hour in new:
                    found = float(risk[position]), bool(alarms[position])
                    prediction = stay.add(served.number, hour, *found, self.stale_minutes)
                    prediction.marks = marks[position] if marks else None
                    if prediction.opens_alarm or hour == new[-1]:
                        explained[position] = prediction
            at += len(hours)
        reasons = served.model.reasons(rows[list(explained)], REASONS).iter_rows(named=True)
        for prediction, row in zip(explained.values(), reasons, strict=True):
            prediction.reasons = [
                {
                    "feature": row[name],
                    "value": plain_number(row[f"{name}_value"]),
                    "effect": row[f"{name}_shap"],
                    "scale": row["shap_scale"],
                }
                for name in (f"reason_{rank + 1}" for rank in range(REASONS))
                if row.get(name)
            ]


def _points(hours: list[tuple[Stay, int]], by_encounter: bool) -> pl.DataFrame:
    if by_encounter:
        rows = [(s.encounter_id, s.start + 60 * hour - s.admitted) for s, hour in hours]
        return pl.DataFrame(rows, ["encounter_id", "minute"], orient="row")
    return pl.DataFrame(
        [(s.stay_id, 60 * hour) for s, hour in hours], ["stay_id", "minute"], orient="row"
    )


def _unlinked(tables: Tables) -> pl.DataFrame:
    return (
        tables["attributes"]
        .drop_nulls("stay_id")
        .join(tables["stays"], on=["encounter_id", "stay_id"], how="anti")
        .group_by("encounter_id", code="name", reason=pl.lit("it names a stay that the feed lacks"))
        .agg(rows=pl.len().cast(pl.Int64))
    )
