"""Computes the beds that need it: the risk of each hour that has ended, or that of this minute.

A risk between whole hours is the model's answer had the hour ended just now. Every window keeps
its full length, so the features are those that `Store.features_at` gives for that minute.
"""

import json
import sqlite3
from collections import defaultdict
from dataclasses import dataclass
from enum import Enum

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

Tables = dict[str, pl.DataFrame]
# Each stay's minutes to give a model, from the stay's start, and how many of the last are new.
Due = list[tuple[Stay, range, int]]


class Occasion(Enum):
    HOUR = "an hour has ended"
    RESULT = "a row has changed"
    READINGS = "a device has sent more readings"


@dataclass
class Scorer:
    models: list[Served]
    state: State
    features: LiveFeatures
    stale_minutes: int
    gives_interim_risks: bool

    def update(self, encounters: list[str], now: int, occasion: Occasion) -> None:
        listed, is_hourly = [json.dumps(encounters), now], occasion is Occasion.HOUR
        own = "encounter_id in (select value from json_each(?1))"
        with self.state.transaction() as db:
            # A change that comes from here on replaces its mark, and so is not lost.
            db.execute(f"update changes set is_taken = true where {own} and minute <= ?2", listed)
        with self.state.transaction(write=False) as db:
            tables = journal.snapshot(db, encounters, now)
            rows = db.execute(f"select * from stays where is_active and {own}", listed[:1])
            stays = [Stay(db, row, now) for row in rows.fetchall()]
        try:
            inputs = self._compute(stays, tables, is_hourly)
        except (duckdb.Error, SepsismartError) as error:
            if len(encounters) > 1:  # One patient's rows must not stop the ward.
                self.update(encounters[: len(encounters) // 2], now, occasion)
                self.update(encounters[len(encounters) // 2 :], now, occasion)
                return
            for stay in stays:
                stay.problem = f"Its rows make the feature models fail ({type(error).__name__})."
        else:
            for served, due, features in inputs:
                self._predict(served, due, features, occasion)
        # What came after the hour's end is not in its risk, so such a change remains to be scored.
        unscored = {
            stay.encounter_id
            for served in (self.models if is_hourly else ())
            for stay, *_ in self._due(served, stays, is_hourly=False)
        }
        with self.state.transaction() as db:
            for stay in stays:
                stay.save(db, is_hourly)
            if occasion is Occasion.READINGS:  # A result's risk is to have its reasons.
                return
            done = [json.dumps(sorted(set(encounters) - unscored)), now]
            db.execute(f"delete from changes where {own} and minute <= ?2 and is_taken", done)

    def judge_drift(self, db: sqlite3.Connection, now: int) -> None:
        db.execute("delete from samples where minute <= ?", [now - DRIFT_MINUTES])
        for served in self.models:
            served.judge_drift(db, now)

    def _compute(
        self, stays: list[Stay], tables: Tables, is_hourly: bool
    ) -> list[tuple[Served, Due, pl.DataFrame]]:
        """Each model's features. Models that read the feeds alike share one run of the SQL."""
        alike, inputs = defaultdict(list), []
        for served in self.models:
            if not served.is_outdated:
                alike[served.feeds, served.grain].append(served)
        origins = {
            stay.encounter_id: stay.start if is_hourly else stay.now
            for stay in sorted(stays, key=lambda stay: stay.start)
        }
        for turn, ((feeds, grain), models) in enumerate(alike.items()):
            if turn and not any(self._due(served, stays, is_hourly) for served in models):
                continue
            reduced = at_grain(tables["observations"], origins, grain)
            with self.features.loaded(tables | {"observations": reduced}, feeds):
                if not turn:
                    self._describe(stays, tables, is_hourly)
                for served in models:
                    if due := self._due(served, stays, is_hourly):
                        inputs.append((served, due, self._features(served, due)))
        return inputs

    def _describe(self, stays: list[Stay], tables: Tables, is_hourly: bool) -> None:
        """Gives each stay its hours, its problem, and what its bed shows."""
        timelines = self.features.timelines()
        charted = set(tables["observations"]["encounter_id"].unique())
        for stay in stays:
            stay.place(
                timelines.filter(encounter_id=stay.encounter_id), stay.encounter_id in charted
            )
        for is_location in (False, True):
            points = [
                (stay, 60 * hour)
                for stay in stays
                if (stay.kind == "location") == is_location
                for hour in stay.shown_hours(self.models if is_hourly else [])
            ]
            if points:
                rows = self.features.at(_points(points, is_location), SHOWN_FEATURES)
                for (stay, minute), row in zip(points, rows.iter_rows(named=True), strict=True):
                    stay.measure(minute // 60, row)
        unused = pl.concat([_unlinked(tables), self.features.unused()], how="vertical_relaxed")
        for stay in stays:
            own = unused.filter(encounter_id=stay.encounter_id).drop("encounter_id")
            stay.unused = own.head(_UNUSED_CODES).to_dicts()

    def _due(self, served: Served, stays: list[Stay], is_hourly: bool) -> Due:
        """A model that looks back gets a stay's earlier hours too."""
        due = []
        for stay in stays:
            if is_hourly:
                new, shift = stay.new_hours(served), 0
            elif self.gives_interim_risks and stay.has_interim_risk(served):
                new = range(stay.last_whole_hour, stay.last_whole_hour + 1)
                shift = stay.minutes_past_hour
            else:
                continue
            if new:
                first = new.start
                if served.model.predictor.needs_rows:
                    first = max(stay.hours.start, served.hours.start)
                due.append((stay, range(60 * first + shift, 60 * new.stop + shift, 60), len(new)))
        return due

    def _features(self, served: Served, due: Due) -> pl.DataFrame:
        points, model = [(stay, at) for stay, minutes, _ in due for at in minutes], served.model
        rows = self.features.at(
            _points(points, model.predictor.key == "encounter_id"),
            served.features,
            model.task.definitions if model.task else None,
        )
        keys = [(self.features.source, stay.stay_id, minute // 60) for stay, minute in points]
        schema = {"source": pl.String, "stay_id": pl.String, "hour": pl.Int32}
        return pl.DataFrame(keys, schema, orient="row").hstack(rows)

    def _predict(self, served: Served, due: Due, rows: pl.DataFrame, occasion: Occasion) -> None:
        predictor = served.model.predictor
        if not np.isfinite(risk := predictor.risk(rows)).all():
            raise SepsismartError("the model gave a risk that is no number")
        marks = served.marks(rows) if occasion is Occasion.HOUR else []
        alarms, explained, end = predictor.alarms(risk), {}, 0
        for stay, minutes, new in due:
            end += len(minutes)
            for position, minute in enumerate(minutes[-new:], end - new):
                found = float(risk[position]), bool(alarms[position])
                prediction = stay.add(served.number, minute, *found, self.stale_minutes)
                prediction.marks = marks[position] if marks else None
                # Reasons cost far more than a risk, and every bed's devices report at once.
                is_newest = position == end - 1 and occasion is not Occasion.READINGS
                if prediction.opens_alarm or is_newest:
                    explained[position] = prediction
        if not explained:
            return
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


def _points(minutes: list[tuple[Stay, int]], by_encounter: bool) -> pl.DataFrame:
    if by_encounter:
        rows = [(s.encounter_id, s.start + minute - s.admitted) for s, minute in minutes]
        return pl.DataFrame(rows, ["encounter_id", "minute"], orient="row")
    rows = [(s.stay_id, minute) for s, minute in minutes]
    return pl.DataFrame(rows, ["stay_id", "minute"], orient="row")


def _unlinked(tables: Tables) -> pl.DataFrame:
    return (
        tables["attributes"]
        .drop_nulls("stay_id")
        .join(tables["stays"], on=["encounter_id", "stay_id"], how="anti")
        .group_by("encounter_id", code="name", reason=pl.lit("it names a stay that the feed lacks"))
        .agg(rows=pl.len().cast(pl.Int64))
    )
