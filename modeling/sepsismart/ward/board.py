"""The ward as it is shown. Staleness is judged when asked, so a stalled monitor cannot hide it."""

import json
import sqlite3
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from sepsismart.estimators.alarms import alarm_rule
from sepsismart.ingest.feed import Clock
from sepsismart.ward import views
from sepsismart.ward.monitor import Monitor
from sepsismart.ward.replay import FIRST_MINUTE
from sepsismart.ward.state import setting
from sepsismart.ward.stay import last_vital_minute

# The next hour's risk is due after 61 minutes.
_OVERDUE_MINUTES = 65
_ORDER = ["alarm", "stale", "waiting", "below_threshold"]
_ALARMS = """
    select alarms.*, minute, probability from alarms inner join predictions using (stay_id, hour)
"""
_OPEN_ALARMS = """
    select alarm_id from alarms
    where stay_id = ? and alarm_id not in (select alarm_id from acknowledgements) order by hour
"""


@dataclass
class Board:
    """A replay has no `clock`: its time is that of the last whole cycle."""

    monitor: Monitor
    clock: Clock | None
    is_synthetic: bool
    patience_seconds: float

    def ward(self) -> views.Ward:
        with self.monitor.state.transaction(write=False) as db:
            status = self._status(db)
            query = "select * from stays where is_active and coalesce(end_minute > ?1, true)"
            if (
                self.clock is None
            ):  # A replay takes in its next admissions before its time moves on.
                query += " and start_minute <= ?1"
            beds = [self._bed(db, s, status) for s in db.execute(query, [status.minute]).fetchall()]
        beds.sort(key=_urgency)
        return views.Ward(status=status, beds=beds)

    def status(self) -> views.Status:
        with self.monitor.state.transaction(write=False) as db:
            return self._status(db)

    def patient(self, stay_id: str) -> views.Patient | None:
        with self.monitor.state.transaction(write=False) as db:
            stay = db.execute("select * from stays where stay_id = ?", [stay_id]).fetchone()
            if stay is None:
                return None
            rows = db.execute(
                "select * from predictions where stay_id = ? order by hour", [stay_id]
            )
            alarms = db.execute(f"{_ALARMS} where stay_id = ? order by hour", [stay_id])
            return views.Patient(
                **dict(self._bed(db, stay, self._status(db))),
                unused=json.loads(stay["unused"]),
                predictions=[self._prediction(row) for row in rows],
                alarms=[_alarm(db, row) for row in alarms],
            )

    def alarms(self, after: int, limit: int) -> list[views.Alarm]:
        query = f"{_ALARMS} where alarm_id > ? order by alarm_id limit ?"
        with self.monitor.state.transaction(write=False) as db:
            return [_alarm(db, row) for row in db.execute(query, [after, limit])]

    def refused_rows(self, limit: int) -> list[views.RefusedRow]:
        query = "select * from refused_rows order by minute desc, rowid desc limit ?"
        with self.monitor.state.transaction(write=False) as db:
            return [views.RefusedRow(**row) for row in db.execute(query, [limit])]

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
            return row and _alarm(db, row)

    def _now(self, db: sqlite3.Connection) -> int:
        if self.clock is None:
            return setting(db, "scored_minute") or FIRST_MINUTE
        return max(self.clock(), setting(db, "minute") or 0)

    def _status(self, db: sqlite3.Connection) -> views.Status:
        health, predictor, now = self.monitor.health, self.monitor.model.predictor, self._now(db)
        fault = health.fault
        if health.checked is None:
            fault = fault or "The monitor is reading the feed for the first time."
        elif time.monotonic() - health.checked > self.patience_seconds and not health.is_finished:
            fault = fault or "The monitor has fallen behind its feed."
        query = "select count(*) from refused_rows where minute > ?"
        rule = alarm_rule(predictor.alarm_rule)
        return views.Status(
            is_current=fault is None,
            fault=fault,
            feed_notices=health.notices[:20],
            refused_rows=db.execute(query, [now - 1440]).fetchone()[0],
            minute=now,
            replay_first_minute=None if self.clock else FIRST_MINUTE,
            replay_is_finished=health.is_finished,
            is_synthetic=self.is_synthetic,
            outcome=task.outcome_in_words if (task := self.monitor.model.task) else None,
            threshold=predictor.threshold,
            alarm_rule=rule.description if rule else "a fixed threshold",
            stale_minutes=self.monitor.stale_minutes,
        )

    def _bed(self, db: sqlite3.Connection, stay: sqlite3.Row, status: views.Status) -> views.Bed:
        stay_id, details = stay["stay_id"], json.loads(stay["details"])
        query = "select * from predictions where stay_id = ? order by hour desc limit 1"
        last = db.execute(query, [stay_id]).fetchone()
        latest = json.loads(stay["latest"] or "null")
        state, explanation = _judge(stay, last, latest, status)
        age = details.get("age_years")
        return views.Bed(
            stay_id=stay_id,
            **{name: details.get(name) for name in ("bed", "care_unit", "sex")},
            age_years=age and min(age, 90),
            start_minute=stay["start_minute"],
            state=state,
            explanation=explanation,
            risk=None if explanation else last["probability"],
            hour=last and last["hour"],
            open_alarms=[alarm_id for (alarm_id,) in db.execute(_OPEN_ALARMS, [stay_id])],
            latest=latest,
        )

    @cached_property
    def _catalog(self) -> dict[str, dict[str, Any]]:
        hourly = self.monitor.features.catalog.remove(mart="features_first_day")
        entries = hourly.select("feature", "description", "unit").iter_rows(named=True)
        return {entry["feature"]: entry for entry in entries}

    def _prediction(self, row: sqlite3.Row) -> views.Prediction:
        reasons = json.loads(row["reasons"] or "null")
        # An earlier model's reason may name a feature that is gone.
        described = reasons and [
            self._catalog.get(r["feature"], {"description": r["feature"], "unit": None}) | r
            for r in reasons
        ]
        read = {"measures": json.loads(row["measures"]), "reasons": described}
        return views.Prediction(**dict(row) | read)


def _urgency(bed: views.Bed) -> tuple[bool, bool, int, float, str]:
    rank = _ORDER.index(bed.state)
    return bed.state != "alarm", not bed.open_alarms, rank, -(bed.risk or 0), bed.stay_id


def _judge(
    stay: sqlite3.Row, last: sqlite3.Row | None, latest: Any, status: views.Status
) -> tuple[Any, str | None]:
    """A bed's state and, unless its risk is current, why not."""
    now, end = status.minute, stay["end_minute"]
    if not stay["is_active"] or (end is not None and end <= now):
        return "left", "The patient has left the unit."
    if not status.is_current:
        return "stale", status.fault
    if stay["problem"]:
        return "stale", stay["problem"]
    if latest is not None:
        charted = last_vital_minute(latest)
        if charted is None:
            return "stale", "No recent vital sign is known."
        if now - charted > status.stale_minutes:
            return (
                "stale",
                f"No vital sign for {(now - charted) // 60} h {(now - charted) % 60} min.",
            )
    if last is None:
        return "waiting", "The first risk comes when the first hour ends."
    if now - last["minute"] > _OVERDUE_MINUTES:
        return "stale", "The last risk is over an hour old."
    if last["is_stale"]:
        return "stale", "The last risk rested on no recent vital sign. The next comes on the hour."
    return "alarm" if last["alarm"] else "below_threshold", None


def _alarm(db: sqlite3.Connection, row: sqlite3.Row) -> views.Alarm:
    query = "select * from acknowledgements where alarm_id = ? order by rowid"
    seen = [views.Acknowledgement(**given) for given in db.execute(query, [row["alarm_id"]])]
    first = seen[0] if seen else None
    return views.Alarm(**row, acknowledgement=first, later_acknowledgements=seen[1:])
