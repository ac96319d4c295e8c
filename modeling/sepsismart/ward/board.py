"""The ward as it is shown. Staleness is judged when asked, so a stalled monitor cannot hide it."""

import json
import sqlite3
import time
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from sepsismart.estimators.alarms import alarm_rule
from sepsismart.ingest.feed import Clock
from sepsismart.ingest.hl7v2.address import Endpoint
from sepsismart.ward import views
from sepsismart.ward.labels import label
from sepsismart.ward.monitor import Monitor
from sepsismart.ward.replay import FIRST_MINUTE
from sepsismart.ward.served import Served
from sepsismart.ward.standing import has_left, judge, most_urgent, urgency
from sepsismart.ward.state import setting

_ALARMS = """
    select alarms.*, models.name, details, is_active, end_minute
    from alarms
    inner join stays using (stay_id)
    left join models using (model)
"""
_IS_OPEN = "alarm_id not in (select alarm_id from acknowledgements)"
_MOST_LISTED = 1000
# An interim risk holds until the next, or until its hour is scored.
_INTERIM = """(
    select * from interim_predictions as interim
    where not exists (
        select 1 from predictions
        where (stay_id, model, hour) = (interim.stay_id, interim.model, interim.hour)
    )
)"""
_NEWEST = f"""
    select * from (
        select hour, minute, probability, alarm, is_stale from predictions
        where stay_id = ?1 and model = ?2 order by hour desc limit 1
    )
    union all
    select hour - 1, minute, probability, alarm, is_stale from {_INTERIM}
    where stay_id = ?1 and model = ?2
    order by minute desc limit 1
"""


@dataclass
class Board:
    """A replay has no `clock`: its time is that of the last whole cycle.

    `endpoints` are where the monitor listens for HL7.
    """

    monitor: Monitor
    clock: Clock | None
    is_synthetic: bool
    patience_seconds: float
    endpoints: list[Endpoint] = field(default_factory=list)

    def ward(self) -> views.Ward:
        with self.monitor.state.transaction(write=False) as db:
            status = self._status(db)
            query = "select * from stays where is_active and coalesce(end_minute > ?1, true)"
            if self.clock is None:  # A replay takes in admissions before its time moves on.
                query += " and start_minute <= ?1"
            stays = db.execute(query, [status.minute]).fetchall()
            in_stay = {stay["encounter_id"] for stay in stays if stay["kind"] != "location"}
            beds = [
                self._bed(db, stay, status)
                for stay in stays
                if stay["kind"] != "location" or stay["encounter_id"] not in in_stay
            ]
            [open_alarms] = db.execute(f"select count(*) from alarms where {_IS_OPEN}").fetchone()
        places = Counter(
            (bed.care_unit, bed.bed) for bed in beds if bed.start_minute <= status.minute
        )
        for bed in beds:
            bed.shares_bed = bool(bed.bed) and places[bed.care_unit, bed.bed] > 1
        beds.sort(key=urgency)
        left_open = open_alarms - sum(len(bed.open_alarms) for bed in beds)
        return views.Ward(status=status, beds=beds, open_alarms_of_those_who_left=left_open)

    def status(self) -> views.Status:
        with self.monitor.state.transaction(write=False) as db:
            return self._status(db)

    def patient(self, stay_id: str) -> views.Patient | None:
        with self.monitor.state.transaction(write=False) as db:
            stay = db.execute("select * from stays where stay_id = ?", [stay_id]).fetchone()
            if stay is None:
                return None
            query = """
                select made.*, name from {} as made left join models using (model)
                where stay_id = ? order by minute, model"""
            predictions, interim = (
                [self._prediction(row) for row in db.execute(query.format(table), [stay_id])]
                for table in ("predictions", _INTERIM)
            )
            status = self._status(db)
            alarms = db.execute(f"{_ALARMS} where stay_id = ? order by hour, model", [stay_id])
            return views.Patient(
                **dict(self._bed(db, stay, status)),
                unused=json.loads(stay["unused"]),
                predictions=predictions,
                interim=interim,
                alarms=[self._alarm(db, row, status.minute) for row in alarms],
            )

    def alarms(self, after: int, limit: int) -> list[views.Alarm]:
        query = f"{_ALARMS} where alarm_id > ? order by alarm_id limit ?"
        with self.monitor.state.transaction(write=False) as db:
            return [
                self._alarm(db, row, self._now(db)) for row in db.execute(query, [after, limit])
            ]

    def handover(self, hours: int) -> list[views.Alarm]:
        """Every open alarm, then those raised or acknowledged in the last `hours`, newest first."""
        query = f"""{_ALARMS}
            where {_IS_OPEN} or minute > ?1
                or alarm_id in (select alarm_id from acknowledgements where minute > ?1)
            order by {_IS_OPEN} desc, minute desc, alarm_id desc limit {_MOST_LISTED}"""
        with self.monitor.state.transaction(write=False) as db:
            now = self._now(db)
            return [self._alarm(db, row, now) for row in db.execute(query, [now - 60 * hours])]

    def refused_rows(self, limit: int, offset: int = 0) -> list[views.RefusedRow]:
        query = "select * from refused_rows order by minute desc, rowid desc limit ? offset ?"
        with self.monitor.state.transaction(write=False) as db:
            return [views.RefusedRow(**row) for row in db.execute(query, [limit, offset])]

    def acknowledge(self, alarm_id: int, given: views.NewAcknowledgement) -> views.Alarm | None:
        """Repeating a request changes nothing, so a page may try again."""
        at = datetime.now(UTC).isoformat(timespec="seconds")
        with self.monitor.state.transaction() as db:
            db.execute(
                "insert or ignore into acknowledgements "
                "select alarm_id, ?, ?, ?, ? from alarms where alarm_id = ?",
                [given.name, given.note, self._now(db), at, alarm_id],
            )
            row = db.execute(f"{_ALARMS} where alarm_id = ?", [alarm_id]).fetchone()
            return row and self._alarm(db, row, self._now(db))

    def _now(self, db: sqlite3.Connection) -> int:
        if self.clock is None:
            return setting(db, "scored_minute") or FIRST_MINUTE
        return max(self.clock(), setting(db, "minute") or 0)

    def _status(self, db: sqlite3.Connection) -> views.Status:
        health, now = self.monitor.health, self._now(db)
        fault = health.fault
        if health.checked is None:
            fault = fault or "The monitor is reading the feed for the first time."
        elif time.monotonic() - health.checked > self.patience_seconds and not health.is_finished:
            fault = fault or "The monitor has fallen behind its feed."
        query = "select count(*) from refused_rows where minute > ?"
        strays = db.execute("select * from strays order by minute desc limit 20").fetchall()
        models = [self._model(served) for served in self.monitor.models]
        return views.Status(
            is_current=fault is None,
            fault=fault,
            feed_notices=health.notices[:20],
            refused_rows=db.execute(query, [now - 1440]).fetchone()[0],
            unknown_encounters=db.execute("select count(*) from strays").fetchone()[0],
            strays=[views.Stray(**row) for row in strays],
            minute=now,
            replay_first_minute=None if self.clock else FIRST_MINUTE,
            replay_is_finished=health.is_finished,
            is_synthetic=self.is_synthetic,
            models=models,
            **models[0].model_dump(include={"outcome", "threshold", "alarm_rule"}),
            stale_minutes=self.monitor.scorer.stale_minutes,
        )

    def _model(self, served: Served) -> views.Model:
        predictor, drift = served.model.predictor, []
        for found in served.drift:
            entry = self._entry(served.number, predictor.features[found.position])
            drift.append(views.Drift(**entry, label=label(entry), **found._asdict()))
        rule = alarm_rule(predictor.alarm_rule)
        return views.Model(
            name=served.name,
            outcome=served.outcome,
            threshold=predictor.threshold,
            alarm_rule=rule.description if rule else "a fixed threshold",
            drift=drift[:20] if predictor.spread else None,
            drifted_features=len(drift),
        )

    def _bed(self, db: sqlite3.Connection, stay: sqlite3.Row, status: views.Status) -> views.Bed:
        stay_id, details = stay["stay_id"], json.loads(stay["details"])
        latest = self._latest(stay, status.minute)
        risks = [
            judge(
                stay,
                served,
                db.execute(_NEWEST, [stay_id, served.number]).fetchone(),
                latest,
                status,
            )
            for served in self.monitor.models
        ]
        query = f"select alarm_id from alarms where stay_id = ? and {_IS_OPEN} order by hour"
        age = details.get("age_years")
        return views.Bed(
            stay_id=stay_id,
            encounter_id=stay["encounter_id"],
            **{name: details.get(name) for name in ("bed", "setting", "sex")},
            care_unit=_unit(details),
            age_years=age and min(age, 90),
            start_minute=stay["start_minute"],
            **dict(most_urgent(risks)),
            risks=risks,
            open_alarms=[alarm_id for (alarm_id,) in db.execute(query, [stay_id])],
            latest=latest,
        )

    def _latest(self, stay: sqlite3.Row, now: int) -> Any:
        """As of the last features, with whatever has come since."""
        latest = json.loads(stay["latest"] or "null")
        if has_left(stay, now) or not (fresh := self.monitor.glance.values(stay["encounter_id"])):
            return latest
        latest = latest or {"values": {}, "sofa": None, "sofa_parts": {}}
        for concept, value in fresh.items():
            if value["minute"] >= latest["values"].get(concept, value)["minute"]:
                latest["values"][concept] = value
        return latest

    @cached_property
    def _catalogs(self) -> dict[int, dict[str, dict[str, Any]]]:
        columns = ["feature", "concept", "statistic", "description", "unit"]
        return {
            served.number: {
                entry["feature"]: entry
                for entry in served.catalog.remove(mart="features_first_day")
                .select(columns)
                .to_dicts()
            }
            for served in self.monitor.models
        }

    def _entry(self, model: int, feature: str) -> dict[str, Any]:
        # An earlier model's reason may name a feature that is gone.
        unknown = {"feature": feature, "description": feature, "unit": None}
        return self._catalogs.get(model, {}).get(feature, unknown)

    def _reasons(self, row: sqlite3.Row) -> Any:
        reasons = json.loads(row["reasons"] or "null")
        for reason in reasons or ():
            entry = self._entry(row["model"], reason["feature"])
            is_denied = entry["unit"] == "flag" and reason["value"] == 0
            reason |= entry | {"label": label(entry, not is_denied)}
        return reasons

    def _prediction(self, row: sqlite3.Row) -> views.Prediction:
        read = {"measures": json.loads(row["measures"]), "reasons": self._reasons(row)}
        return views.Prediction(**dict(row) | read | {"model": row["name"]})

    def _alarm(self, db: sqlite3.Connection, row: sqlite3.Row, now: int) -> views.Alarm:
        query = "select * from acknowledgements where alarm_id = ? order by rowid"
        seen = [views.Acknowledgement(**given) for given in db.execute(query, [row["alarm_id"]])]
        return views.Alarm(
            **dict(row) | {"model": row["name"], "reasons": self._reasons(row)},
            care_unit=_unit(json.loads(row["details"])),
            has_left=has_left(row, now),
            acknowledgement=seen[0] if seen else None,
            later_acknowledgements=seen[1:],
        )


def _unit(details: dict[str, Any]) -> str | None:
    return details.get("present_unit") or details.get("care_unit")
