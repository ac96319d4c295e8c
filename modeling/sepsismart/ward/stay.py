"""An active stay during one cycle: what was shown before, and what is to be added."""

import json
import math
import sqlite3
from dataclasses import dataclass
from typing import Any

VITAL_SIGNS = ("heart_rate", "map", "sbp", "resp_rate", "temperature", "spo2")
SHOWN_CONCEPTS = (*VITAL_SIGNS, "lactate", "gcs")
SOFA_PARTS = ("respiration", "coagulation", "liver", "cardiovascular", "cns", "renal")


def last_vital_minute(measures: dict[str, Any]) -> int | None:
    values = measures["values"]
    return max((values[c]["minute"] for c in VITAL_SIGNS if c in values), default=None)


def plain_number(value: Any) -> float | None:
    """Without the noise that a 32-bit 36.6 would show."""
    return None if value is None or math.isnan(value) else float(f"{value:.6g}")


@dataclass
class Prediction:
    hour: int
    probability: float
    alarm: bool
    opens_alarm: bool
    is_stale: bool
    measures: dict[str, Any]
    reasons: list[dict[str, Any]] | None = None


class Stay:
    def __init__(self, db: sqlite3.Connection, row: sqlite3.Row, now: int) -> None:
        self.stay_id, self.encounter_id, self.now = row["stay_id"], row["encounter_id"], now
        self.start, self.end = row["start_minute"], row["end_minute"]
        query = "select hour, alarm from predictions where stay_id = ? order by hour desc limit 1"
        last = db.execute(query, [self.stay_id]).fetchone()
        self.scored_hour = last["hour"] if last else -1
        self._is_at_alarm = bool(last and last["alarm"])
        # An hour includes its last minute, so it has ended only once that minute is over.
        self.last_whole_hour = (now - 1 - self.start) // 60
        first_hour = json.loads(row["details"]).get("first_hour", 1)
        self.is_over = self.end is not None and self.last_whole_hour >= max(
            first_hour, math.ceil((self.end - self.start) / 60)
        )
        self.new: list[Prediction] = []
        self.latest: dict[str, Any] | None = None
        self.unused: list[dict[str, Any]] = []
        self.problem: str | None = None

    def measures(self, row: dict[str, Any]) -> dict[str, Any]:
        values = {
            concept: {
                "value": plain_number(row[f"{concept}_last"]),
                "minute": self.start + round(60 * (row["hour"] - age)),
            }
            for concept in SHOWN_CONCEPTS
            if (age := row[f"{concept}_hours_since"]) is not None
        }
        parts = {part: row[f"sofa_{part}"] for part in SOFA_PARTS}
        is_measured = any(points is not None for points in parts.values())
        return {"values": values, "sofa": row["sofa"] if is_measured else None, "sofa_parts": parts}

    def add(self, row: dict[str, Any], probability: float, alarm: bool, stale_minutes: int) -> None:
        measures, minute = self.measures(row), self.start + 60 * row["hour"]
        charted = last_vital_minute(measures)
        is_stale = charted is None or minute - charted > stale_minutes
        opens_alarm, self._is_at_alarm = alarm and not self._is_at_alarm, alarm
        self.new.append(
            Prediction(row["hour"], probability, alarm, opens_alarm, is_stale, measures)
        )

    def why_it_has_no_hours(self, has_encounter: bool) -> str:
        if not has_encounter:
            return "The feed has no row in encounters for this stay."
        if self.start > self.now:
            return "Its start lies in the future. Check the feed's time zone."
        return "It ends before it starts, or has lasted longer than a stay can."

    def save(self, db: sqlite3.Connection) -> None:
        for new in self.new:
            db.execute(
                "insert into predictions values (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [
                    *(self.stay_id, new.hour, self.start + 60 * new.hour, self.now),
                    *(new.probability, new.alarm, new.is_stale, json.dumps(new.measures)),
                    None if new.reasons is None else json.dumps(new.reasons),
                ],
            )
            if new.opens_alarm:
                query = "insert into alarms (stay_id, hour) values (?, ?)"
                db.execute(query, [self.stay_id, new.hour])
        db.execute(
            """
            update stays set is_active = ?, next_minute = ?, problem = ?, latest = ?, unused = ?
            where stay_id = ?
            """,
            [
                *(not self.is_over, self.start + 60 * (self.last_whole_hour + 1), self.problem),
                *(self.latest and json.dumps(self.latest), json.dumps(self.unused), self.stay_id),
            ],
        )
