"""A clock that tests move, and a folder that they chart into."""

import csv

import polars as pl

from sepsismart.estimators.fitted import Predictor
from sepsismart.ward import journal
from sepsismart.ward.state import State

NOON = 29_453_040  # 2025-12-31 12:00 UTC, in minutes since 1970
FEW = ["heart_rate_last", "heart_rate_max", "heart_rate_max_6h", "lactate_max", "hours_in_hospital"]


class Clock:
    minute = NOON

    def __call__(self):
        return self.minute


class Files:
    def __init__(self, folder):
        self.folder, self.written = folder, 0
        folder.mkdir(parents=True, exist_ok=True)

    def add(self, table, *rows):
        """Writes a new file, whose name sorts after the earlier ones."""
        self.written += 1
        path = self.folder / f"{table}-{self.written:04}.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
            writer.writeheader()
            writer.writerows(rows)
        return path

    def admit(self, name, minute, **details):
        self.add("encounters", {"encounter_id": name, "patient_id": name})
        self.add(
            "stays", {"stay_id": name, "encounter_id": name, "start_minute": minute, **details}
        )

    def chart(self, name, minute, **values):
        self.add("observations", *(observed(name, minute, *item) for item in values.items()))


def observed(name, minute, code, value, **more):
    return {"encounter_id": name, "event_minute": minute, "code": code, "value": value, **more}


class Reader:
    """A feed and the journal without the model, for tests of what is taken in."""

    def __init__(self, feed, folder):
        self.feed, self.state = feed, State(folder, "feed")

    def read(self):
        while True:
            with self.state.transaction() as db:
                self.look = self.feed.look(journal.position(db))
                journal.take(db, self.look)
            if not self.look.is_partial:
                return self

    def rows(self, table, *columns, encounter="a"):
        with self.state.transaction() as db:
            frame = journal.snapshot(db, [encounter], self.look.minute)[table]
        return frame.select(columns).sort(columns).rows()

    def values(self):
        return sorted(float(value) for (value,) in self.rows("observations", "value"))

    def mark_scored(self, stay_id):
        with self.state.transaction() as db:
            db.execute("insert into predictions values (?, 1, 0, 0, 0, 0, 0, '', '', 1)", [stay_id])


def stored(state, query):
    with state.transaction(write=False) as db:
        return [tuple(row) for row in db.execute(query)]


def risk_is_heart_rate(monitor):
    """A model whose answers a test can work out: 1/1000 a beat, so an alarm from 100 a minute.

    Few of its features are computed, which saves half of the time.
    """
    for served in monitor.models:
        predictor = served.model.predictor
        absent = [pl.lit(None).alias(name) for name in predictor.features if name not in FEW]
        served.features, predictor.threshold = FEW, 0.1
        predictor.matrix = lambda rows, of=predictor, absent=absent: Predictor.matrix(
            of, rows.with_columns(absent)
        )
        predictor.risk = lambda rows: (
            rows["heart_rate_last"].fill_null(0).cast(float).to_numpy() / 1000
        )
    return monitor
