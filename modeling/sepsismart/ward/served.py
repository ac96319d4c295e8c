"""One of the monitor's models, and whether the live features are like those it learned from."""

import json
import logging
import math
import sqlite3
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from sepsismart.errors import SepsismartError
from sepsismart.estimators.fitted import inputs_of, pipelines_of
from sepsismart.estimators.spread import MARKS, Drift, drifted, marks_of
from sepsismart.ingest.settings import setting_named
from sepsismart.scoring.model import Model
from sepsismart.ward.features import LiveFeatures
from sepsismart.ward.state import State

log = logging.getLogger("sepsismart.ward")

DRIFT_MINUTES = 1440
OUTDATED = "The model's features have changed, so it must be fitted again. The log says how."


@dataclass
class Served:
    """It reads silence in `feeds` as "not given", and one device value every `grain` minutes."""

    model: Model
    name: str
    feeds: tuple[str, ...]
    grain: int
    number: int = 0
    features: list[str] = field(default_factory=list)
    catalog: pl.DataFrame = field(default_factory=pl.DataFrame)
    is_outdated: bool = False
    drift: list[Drift] = field(default_factory=list)

    @property
    def outcome(self) -> str | None:
        return self.model.task.outcome_in_words if self.model.task else None

    @cached_property
    def hours(self) -> range:
        """The hours of a stay that the model learned from, if its task limits them."""
        predict = self.model.task and self.model.task.predict
        if not predict or self.model.predictor.key != "stay_id":
            return range(sys.maxsize)
        [(first, last)] = predict.spans
        return range(math.ceil(first / 60), sys.maxsize if last is None else last // 60 + 1)

    def covers(self, stay: sqlite3.Row) -> bool:
        """A model says nothing about a patient in a kind of bed that it did not learn from."""
        if self.model.predictor.key == "stay_id":
            return bool(stay["kind"] != "location")
        setting = json.loads(stay["details"]).get("setting") or "icu"
        learned = self.model.study.provenance.settings
        return learned is None or setting_named(setting) in learned

    def prepare(self, features: LiveFeatures, state: State) -> None:
        self.features, self.catalog = list(self.model.predictor.features), features.catalog
        try:
            self.catalog = features.catalog_for(self.model)
            self.model.locate_features(self.catalog, features.source, True)
        except SepsismartError as error:
            refusal = (
                f"{error} If your own dbt project built that data, name it with --project. "
                "Otherwise build warehouse.duckdb with this release. "
                f"{self.model.how_to_refit(Path('warehouse.duckdb'))}"
            )
            # After an upgrade the past alarms stay open to view, until a refitted model takes over.
            if not state.has_model(self.model.fingerprint):
                raise SepsismartError(refusal) from None
            log.warning("%s can give no risk. %s", self.name, refusal)
            self.is_outdated = True

    def marks(self, rows: pl.DataFrame) -> list[bytes]:
        """What `judge_drift` needs of each row. A model that recorded no spread needs nothing."""
        predictor = self.model.predictor
        if not predictor.spread:
            return []
        found = marks_of(predictor.spread, predictor.matrix(rows))
        return [np.packbits(row).tobytes() for row in found]

    def judge_drift(self, db: sqlite3.Connection, now: int) -> None:
        predictor, patients = self.model.predictor, defaultdict(list)
        query = "select encounter_id, marks from samples where model = ? and minute > ?"
        for encounter_id, marks in db.execute(query, [self.number, now - DRIFT_MINUTES]):
            bits = np.unpackbits(np.frombuffer(marks, np.uint8))
            patients[encounter_id].append(bits[: len(MARKS) * len(predictor.features)])
        each = [np.reshape(rows, (len(rows), -1, len(MARKS))) for rows in patients.values()]
        used = sorted({at for part in pipelines_of(predictor.model) for at in inputs_of(part)})
        self.drift = drifted(predictor.spread, each, used) if each else []
