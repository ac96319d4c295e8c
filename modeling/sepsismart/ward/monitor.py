"""One cycle: look at the feed, rebuild the stays that need it, and score the hours that ended."""

import json
import logging
import sqlite3
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

import duckdb
import numpy as np
import polars as pl

from sepsismart.errors import SepsismartError
from sepsismart.ingest.feed import Feed, FeedAway
from sepsismart.scoring.model import Model
from sepsismart.ward import journal
from sepsismart.ward.features import LiveFeatures
from sepsismart.ward.pruning import prune
from sepsismart.ward.state import State
from sepsismart.ward.stay import SHOWN_CONCEPTS, SOFA_PARTS, Stay, plain_number

log = logging.getLogger("sepsismart.ward")

REASONS = 5
_ENCOUNTERS_A_BUILD = 50
_UNUSED_CODES = 20
_OUTDATED = "The model's features have changed, so it must be fitted again. The log says how."


@dataclass(frozen=True)
class Health:
    """`checked` is when the last whole cycle began, on the monotonic clock."""

    checked: float | None = None
    fault: str | None = None
    notices: list[str] = field(default_factory=list)
    is_finished: bool = False


class Monitor:
    def __init__(
        self,
        model: Model,
        feed: Feed,
        state: State,
        features: LiveFeatures,
        stale_minutes: int,
        keep_days: int | None = None,
    ) -> None:
        self.model, self.feed, self.state, self.features = model, feed, state, features
        self.stale_minutes, self.keep_days, self.health = stale_minutes, keep_days, Health()
        shown = {f"{c}_last": "features_hourly" for c in SHOWN_CONCEPTS}
        shown |= {f"{c}_hours_since": "features_window" for c in SHOWN_CONCEPTS}
        shown |= {f"sofa{p}": "features_window" for p in ["", *(f"_{p}" for p in SOFA_PARTS)]}
        self._shown = list(shown)
        self.marts, self._is_outdated = shown, False
        try:
            self.marts |= model.locate_features(features.catalog, features.source, True)
        except SepsismartError as error:
            refusal = (
                f"{error} If your own dbt project built that data, name it with --project. "
                "Otherwise build warehouse.duckdb with this release. "
                f"{model.how_to_refit(Path('warehouse.duckdb'))}"
            )
            # After an upgrade the past alarms stay open to view, until a refitted model takes over.
            if not state.has_model(model.fingerprint):
                raise SepsismartError(refusal) from None
            log.warning("No risk can be given. %s", refusal)
            self.health, self._is_outdated = Health(fault=_OUTDATED), True
        else:
            state.bind(model.fingerprint, features.definitions)

    def run(self, stop: threading.Event, interval: float) -> None:
        """Cycles until stopped. Any fault is shown, and the next cycle takes up the same work."""
        while not stop.is_set() and not self.health.is_finished:
            began = time.monotonic()
            try:
                has_more = self.cycle()
            except Exception as error:  # Its message might quote a patient's values.
                cause = getattr(error, "sqlite_errorname", getattr(error, "strerror", None))
                self._report(f"A cycle failed: {cause or type(error).__name__}.")
                has_more = False
            stop.wait(0 if has_more else interval - (time.monotonic() - began))

    def cycle(self) -> bool:
        """Returns whether the feed has more to give at once."""
        if self._is_outdated:
            return False
        began = time.monotonic()
        with self.state.transaction(write=False) as db:
            position = journal.position(db)
        try:
            look = self.feed.look(position)
        except FeedAway as away:
            # Hours that end meanwhile wait for their facts, and are scored when those can be read.
            self._report(str(away))
            return False
        with self.state.transaction() as db:
            refused = journal.take(db, look)
        if refused:
            log.warning("%d row(s) of the feed were refused. The page says why.", refused)
        if look.is_partial:
            return True
        with self.state.transaction() as db:
            encounters = _due(db, look.minute)
        for start in range(0, len(encounters), _ENCOUNTERS_A_BUILD):
            self._update(encounters[start : start + _ENCOUNTERS_A_BUILD], look.minute)
        with self.state.transaction() as db:
            db.execute("replace into settings values ('scored_minute', ?)", [look.minute])
            if self.keep_days is not None:
                prune(db, look.minute, self.keep_days)
        if self.health.fault:
            log.info("The monitor is working again.")
        self.health = Health(began, None, look.notices, look.is_last)
        return False

    def _report(self, fault: str) -> None:
        if fault != self.health.fault:
            log.warning("%s Trying again.", fault)
        self.health = Health(self.health.checked, fault)

    def _update(self, encounters: list[str], now: int) -> None:
        with self.state.transaction(write=False) as db:
            tables = journal.snapshot(db, encounters, now)
            stays = [Stay(db, row, now) for row in _active_stays(db, encounters)]
        try:
            hours, unused = self.features.build(tables, self.marts)
        except (duckdb.Error, SepsismartError) as error:
            if len(encounters) > 1:  # One patient's rows must not stop the ward.
                self._update(encounters[: len(encounters) // 2], now)
                self._update(encounters[len(encounters) // 2 :], now)
                return
            for stay in stays:
                stay.problem = f"Its rows make the feature models fail ({type(error).__name__})."
        else:
            self._score(stays, hours, tables)
            for stay in stays:
                own = unused.filter(encounter_id=stay.encounter_id).drop("encounter_id")
                stay.unused = own.head(_UNUSED_CODES).to_dicts()
        with self.state.transaction() as db:
            for stay in stays:
                stay.save(db)
            done = [(encounter_id, now) for encounter_id in encounters]
            db.executemany("delete from changes where encounter_id = ? and minute <= ?", done)

    def _score(
        self, stays: list[Stay], hours: pl.DataFrame, tables: dict[str, pl.DataFrame]
    ) -> None:
        by_stay = hours.partition_by("stay_id", as_dict=True)
        charted = set(tables["observations"]["encounter_id"].unique())
        admitted = set(tables["encounters"].filter(pl.col("rejection").is_null())["encounter_id"])
        scored, inputs = [], []
        for stay in stays:
            rows = by_stay.get((stay.stay_id,))
            if rows is None:
                stay.problem = stay.why_it_has_no_hours(stay.encounter_id in admitted)
                continue
            stay.latest = stay.measures(rows.select("hour", *self._shown).row(-1, named=True))
            # Until its record has come, scoring a stay would fix its past hours as empty.
            if stay.encounter_id not in charted and not stay.is_over:
                stay.problem = "Nothing has been charted yet."
                continue
            rows = rows.filter(pl.col("hour") <= stay.last_whole_hour)
            if not (new := rows.filter(pl.col("hour") > stay.scored_hour)).is_empty():
                scored.append((stay, new))
                inputs.append(rows if self.model.predictor.needs_rows else new)
        if scored:
            risk = self.model.predictor.risk(pl.concat(inputs))
            ends = np.cumsum([rows.height for rows in inputs])
            for (stay, new), end in zip(scored, ends, strict=True):
                self._predict(stay, new, risk[end - new.height : end])
            self._explain(scored)

    def _predict(self, stay: Stay, new: pl.DataFrame, risk: np.ndarray) -> None:
        if not np.isfinite(risk).all():
            raise SepsismartError("the model gave a risk that is no number")
        alarms = self.model.predictor.alarms(risk)
        shown = new.select("hour", *self._shown).iter_rows(named=True)
        for row, probability, alarm in zip(shown, risk.tolist(), alarms.tolist(), strict=True):
            stay.add(row, probability, alarm, self.stale_minutes)

    def _explain(self, scored: list[tuple[Stay, pl.DataFrame]]) -> None:
        """For each stay's newest hour, and each hour that opens an alarm."""
        chosen = [
            (prediction, new[index])
            for stay, new in scored
            for index, prediction in enumerate(stay.new)
            if prediction.opens_alarm or prediction is stay.new[-1]
        ]
        found = self.model.reasons(pl.concat([row for _, row in chosen]), REASONS)
        for (prediction, _), row in zip(chosen, found.iter_rows(named=True), strict=True):
            names = [f"reason_{rank + 1}" for rank in range(REASONS)]
            prediction.reasons = [
                {
                    "feature": row[name],
                    "value": plain_number(row[f"{name}_value"]),
                    "effect": row[f"{name}_shap"],
                    "scale": row["shap_scale"],
                }
                for name in names
                if row.get(name)
            ]


def _due(db: sqlite3.Connection, now: int) -> list[str]:
    """Active encounters with a change, or with an hour that has ended and is not scored."""
    active = "select encounter_id from stays where is_active"
    db.execute(f"delete from changes where minute <= ? and encounter_id not in ({active})", [now])
    query = f"""
        select encounter_id from changes where minute <= :now
        union
        {active} and :now > coalesce(next_minute, 0)
    """
    return sorted(encounter_id for (encounter_id,) in db.execute(query, {"now": now}))


def _active_stays(db: sqlite3.Connection, encounters: list[str]) -> list[sqlite3.Row]:
    query = (
        "select * from stays where is_active and encounter_id in (select value from json_each(?))"
    )
    return db.execute(query, [json.dumps(encounters)]).fetchall()
