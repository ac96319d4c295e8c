"""An active stay during one cycle: what was shown before, and what is to be added."""

import json
import math
import sqlite3
from dataclasses import dataclass
from typing import Any

import polars as pl

from sepsismart.ward.served import DRIFT_MINUTES, Served

VITAL_SIGNS = ("heart_rate", "map", "sbp", "resp_rate", "temperature", "spo2")
SHOWN_CONCEPTS = (*VITAL_SIGNS, "lactate", "gcs")
SOFA_PARTS = ("respiration", "coagulation", "liver", "cardiovascular", "cns", "renal")
NOT_CHARTED = "Nothing has been charted yet."
# A bed whose discharge was never sent may have been open for years.
_LONGEST_PAST_HOURS = 720
SHOWN_FEATURES = [
    *(
        f"{concept}_{statistic}"
        for concept in SHOWN_CONCEPTS
        for statistic in ("last", "hours_since")
    ),
    *(f"sofa_{part}" for part in SOFA_PARTS),
    "sofa",
]


def last_vital_minute(measures: dict[str, Any]) -> int | None:
    values = measures["values"]
    return max((values[c]["minute"] for c in VITAL_SIGNS if c in values), default=None)


def plain_number(value: Any) -> float | None:
    """Without the noise that a 32-bit 36.6 would show."""
    return None if value is None or math.isnan(value) else float(f"{value:.6g}")


@dataclass
class Prediction:
    model: int
    hour: int
    minute: int
    probability: float
    alarm: bool
    opens_alarm: bool
    is_stale: bool
    reasons: list[dict[str, Any]] | None = None
    marks: bytes | None = None


class Stay:
    def __init__(self, db: sqlite3.Connection, row: sqlite3.Row, now: int) -> None:
        self.stay_id, self.encounter_id, self.now = row["stay_id"], row["encounter_id"], now
        self.start, self.end, self.kind = row["start_minute"], row["end_minute"], row["kind"]
        self._row, self._details = row, json.loads(row["details"])
        query = """
            select model, max(hour) filter (where is_whole), max(hour) filter (where alarm) from (
                select model, hour, alarm, true as is_whole from predictions where stay_id = ?1
                union all
                select model, hour, alarm, false from interim_predictions where stay_id = ?1
            )
            group by model"""
        last = db.execute(query, [self.stay_id]).fetchall()
        self._scored_hour = {model: hour for model, hour, _ in last if hour is not None}
        self._alarm_hour = {model: hour for model, _, hour in last if hour is not None}
        # An hour includes its last minute, so it has ended only once that minute is over.
        self.last_whole_hour = (now - 1 - self.start) // 60
        self._first_hour = self._details.get("first_hour", 1)
        if self.kind == "location":
            self._first_hour = max(self._first_hour, self.last_whole_hour - _LONGEST_PAST_HOURS + 1)
        if self.end is None or self.kind == "location":
            self.is_over = self.end is not None and now > self.end
        else:  # As in a build, an ICU stay has a row for the hour in which it ends.
            self.is_over = self.last_whole_hour >= max(
                self._first_hour, math.ceil((self.end - self.start) / 60)
            )
        self.hours, self.admitted = range(0), self.start
        self.new: list[Prediction] = []
        self.unused: list[dict[str, Any]] = []
        self.problem: str | None = None
        self._measures: dict[int, dict[str, Any]] = {}

    def place(self, timelines: pl.DataFrame, is_charted: bool) -> None:
        """Takes its hours from its encounter's timelines, or else says why it has none."""
        whole = timelines.filter(pl.col("stay_id").is_null())["start_minute"]
        own = timelines.filter(stay_id=self.stay_id).drop_nulls("first_hour")
        if whole.is_empty():
            self.problem = "The feed has no row in encounters for this stay."
        elif self.start > self.now:
            self.problem = "Its start lies in the future. Check the feed's time zone."
        elif self.kind == "location" and whole[0] is None:
            self.problem = "Its encounter has no time of admission."
        elif self.kind != "location" and own.is_empty():
            self.problem = "It ends before it starts, or has lasted longer than a stay can."
        else:
            self.admitted = whole[0]
            if self.kind != "location":
                self.hours = range(own["first_hour"][0], own["last_hour"][0] + 1)
            elif self.is_over:
                self.hours = range(self._first_hour, (self.end - self.start) // 60 + 1)
            else:
                self.hours = range(self._first_hour, max(1, self.last_whole_hour + 1) + 1)
            # Until its record has come, scoring a stay would fix its past hours as empty.
            if not is_charted and not self.is_over:
                self.problem = NOT_CHARTED

    def new_hours(self, served: Served) -> range:
        if self.problem or served.is_outdated or not served.covers(self._row):
            return range(0)
        scored_hour = self._scored_hour.get(served.number, -1)
        first = max(self.hours.start, served.hours.start, scored_hour + 1)
        return range(first, min(self.hours.stop, served.hours.stop, self.last_whole_hour + 1))

    @property
    def minutes_past_hour(self) -> int:
        return self.now - self.start - 60 * self.last_whole_hour

    def has_interim_risk(self, served: Served) -> bool:
        """Whether the model has scored every whole hour, and the patient is still here."""
        is_here = not self.problem and (self.end is None or self.end > self.now)
        is_scored = self._scored_hour.get(served.number) == self.last_whole_hour
        return is_here and is_scored and not served.is_outdated and served.covers(self._row)

    def shown_hours(self, models: list[Served]) -> list[int]:
        """The present hour, and those that any of `models` is about to score."""
        return sorted(set(self.hours[-1:]).union(*map(self.new_hours, models)))

    def measure(self, hour: int, row: dict[str, Any]) -> None:
        values = {
            concept: {
                "value": plain_number(row[f"{concept}_last"]),
                "minute": self.start + round(60 * (hour - age)),
            }
            for concept in SHOWN_CONCEPTS
            if (age := row[f"{concept}_hours_since"]) is not None
        }
        parts = {part: row[f"sofa_{part}"] for part in SOFA_PARTS}
        sofa = row["sofa"] if any(points is not None for points in parts.values()) else None
        self._measures[hour] = {"values": values, "sofa": sofa, "sofa_parts": parts}

    def add(
        self, model: int, minute: int, probability: float, alarm: bool, stale_minutes: int
    ) -> Prediction:
        """`minute` counts from the stay's start."""
        hour, minute = math.ceil(minute / 60), self.start + minute
        charted = last_vital_minute(self._measures[hour])
        is_stale = charted is None or minute - charted > stale_minutes
        opens_alarm = alarm and self._alarm_hour.get(model, -2) < hour - 1
        if alarm:
            self._alarm_hour[model] = hour
        if minute < self.now:
            self._scored_hour[model] = hour
        self.new.append(Prediction(model, hour, minute, probability, alarm, opens_alarm, is_stale))
        return self.new[-1]

    def save(self, db: sqlite3.Connection, is_scored: bool) -> None:
        into = "insert into predictions" if is_scored else "replace into interim_predictions"
        for new in self.new:
            reasons = None if new.reasons is None else json.dumps(new.reasons)
            db.execute(
                f"{into} values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [
                    *(self.stay_id, new.hour, new.minute, self.now, new.probability, new.alarm),
                    *(new.is_stale, json.dumps(self._measures[new.hour]), reasons, new.model),
                ],
            )
            if new.opens_alarm:
                values = [self.stay_id, new.hour, new.model, self._details.get("bed")]
                db.execute(
                    "insert or ignore into alarms values (null, ?, ?, ?, ?, ?, ?, ?)",
                    [*values, new.minute, new.probability, reasons],
                )
            if new.marks and new.minute > self.now - DRIFT_MINUTES:
                values = [new.model, self.encounter_id, new.minute, new.marks]
                db.execute("insert into samples values (?, ?, ?, ?)", values)
        latest = json.dumps(self._measures[max(self._measures)]) if self._measures else None
        values = [self.problem, latest, json.dumps(self.unused), self.stay_id]
        db.execute("update stays set problem = ?, latest = ?, unused = ? where stay_id = ?", values)
        if is_scored:
            query = "delete from interim_predictions where stay_id = ? and (hour < ? or ?)"
            db.execute(query, [self.stay_id, self.last_whole_hour, self.is_over])
            next_minute = self.start + 60 * (self.last_whole_hour + 1)
            if self.kind == "location" and self.end is not None:
                next_minute = min(next_minute, self.end)
            # A stay that a feed has changed meanwhile remains due.
            db.execute(
                "update stays set is_active = ?, next_minute = ? where stay_id = ? and details = ?",
                [not self.is_over, next_minute, self.stay_id, self._row["details"]],
            )
