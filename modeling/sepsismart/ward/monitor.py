"""The monitor's two jobs: taking in what each feed has, and computing the beds that are due."""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

from sepsismart.ingest.feed import Feed, FeedAway
from sepsismart.ingest.hl7v2.ledger import SPAN_MINUTES
from sepsismart.ward import journal
from sepsismart.ward.glance import Glance
from sepsismart.ward.pruning import prune
from sepsismart.ward.scorer import Occasion, Scorer
from sepsismart.ward.served import OUTDATED

log = logging.getLogger("sepsismart.ward")

_SCORING = 0
_SCORING_INTERVAL = 0.2
# These bound the memory of one run of the feature models, and how long a result waits behind it.
_ENCOUNTERS_A_RUN = 25
_HOURS_A_RUN = 2000
_ROWS_AN_HOUR = 100
# After results, the monitor rests for this share of their CPU time, while more gather.
_REST = 0.5
# Readings never stop coming, so they get a fifth of the time at most.
_READINGS_REST = 4

_CHANGED = "encounter_id in (select encounter_id from changes where minute <= :now)"
# A change may also have cleared what kept a stay's hours from being scored.
_HOURLY = f":now > coalesce(next_minute, 0) or (problem is not null and {_CHANGED})"
# The size of an encounter's record, in hours of a usual one.
_HOURS = f"""
    select max(
        (select (?2 - min(start_minute)) / 60 from stays where encounter_id = ?1 and is_active),
        (select count(*) / {_ROWS_AN_HOUR} from facts where encounter_id = ?1)
    )
"""
_WITH_READINGS = f"""
    problem is null and exists (
        select 1 from facts
        where encounter_id = stays.encounter_id and table_name = 'observations'
            and (json_extract(body, '$.is_unverified') is 1) = 1
            and due_minute between :now - {2 * SPAN_MINUTES} and :now
    )
"""


@dataclass(frozen=True)
class Health:
    """`checked` is when the last whole look began, on the monotonic clock."""

    checked: float | None = None
    fault: str | None = None
    notices: list[str] = field(default_factory=list)
    is_finished: bool = False


class Monitor:
    """`feeds` are by their numbers in the state. `parts` has their health, and that of scoring."""

    def __init__(
        self, feeds: dict[int, Feed], scorer: Scorer, glance: Glance, keep_days: int | None = None
    ) -> None:
        self.feeds, self.scorer, self.glance, self.keep_days = feeds, scorer, glance, keep_days
        self.models, self.state = scorer.models, scorer.state
        self.parts = dict.fromkeys([*feeds, _SCORING], Health())
        self._is_outdated = all(served.is_outdated for served in self.models)
        self._rests_until, self._scored_minute = dict.fromkeys(Occasion, 0.0), 0
        self._with_readings: set[str] = set()

    @property
    def health(self) -> Health:
        """Risks are as current as the oldest look that they were computed from."""
        faults = [OUTDATED] * self._is_outdated + [part.fault for part in self.parts.values()]
        return replace(
            self.parts[_SCORING],
            fault=next(filter(None, faults), None),
            notices=[notice for part in self.parts.values() for notice in part.notices],
        )

    def cycle(self) -> bool:
        """Reads each feed, then scores what is due. Returns whether a feed has more at once."""
        has_more = [self.take(number, shows_rows=False) for number in self.feeds]
        if not any(has_more):
            self.score()
        return any(has_more)

    def threads(
        self, stop: threading.Event, interval: float | None, in_turn: bool
    ) -> list[threading.Thread]:
        """Each feed has its own, so that neither a slow feed nor scoring delays another's rows.

        A replay's clock would run ahead of the scoring, so there they work `in_turn`.
        """
        jobs: list[tuple[int, Callable[[], bool], float]] = [
            (
                number,
                self.cycle if in_turn else partial(self.take, number),
                interval or feed.interval,
            )
            for number, feed in self.feeds.items()
        ]
        if not in_turn:
            jobs.append((_SCORING, partial(self.score, may_rest=True), _SCORING_INTERVAL))
        return [threading.Thread(target=self._repeat, args=(stop, *job)) for job in jobs]

    def _repeat(
        self, stop: threading.Event, part: int, job: Callable[[], bool], interval: float
    ) -> None:
        """Any fault is shown, and the next turn takes up the same work."""
        while not stop.is_set() and not self.health.is_finished:
            began, has_more = time.monotonic(), False
            try:
                has_more = job()
            except Exception as error:  # Its message might quote a patient's values.
                cause = getattr(error, "sqlite_errorname", getattr(error, "strerror", None))
                self._report(part, f"A cycle failed: {cause or type(error).__name__}.")
            spent = time.monotonic() - began
            # A feed that is slow to read, or a job that fails, takes at most half of the time.
            is_held_back = part != _SCORING or self.parts[part].fault
            stop.wait(0 if has_more else max(interval - spent, spent if is_held_back else 0))

    def take(self, number: int, shows_rows: bool = True) -> bool:
        """One look at one feed. Returns whether it has more to give at once."""
        if self._is_outdated:
            return False
        began = time.monotonic()
        with self.state.transaction(write=False) as db:
            position = journal.position(db, number)
        try:
            look = self.feeds[number].look(position)
        except FeedAway as away:
            # Hours that end meanwhile wait for their facts, and are scored when those can be read.
            self._report(number, str(away))
            return False
        with self.state.transaction() as db:
            taken = journal.take(db, look, number)
        if taken.refused:
            log.warning("%d row(s) or message(s) were refused. The page says why.", taken.refused)
        self.glance.note(
            taken if shows_rows else replace(taken, observations=[]), look.readings, look.minute
        )
        if not look.is_partial:
            self._recover(number, Health(began, None, look.notices, look.is_last))
        return look.is_partial

    def score(self, may_rest: bool = False) -> bool:
        """Computes the beds that are due by the minute up to which every feed has been read.

        Beds that have only new readings take one run at a time.
        So a result does not wait for them all.
        """
        looks = [self.parts[number] for number in self.feeds]
        checked = [look.checked for look in looks if look.checked is not None]
        if len(checked) < len(looks):
            return False
        with self.state.transaction(write=False) as db:
            now = min(journal.last_minute(db, number) or 0 for number in self.feeds)
            hourly = _encounters(db, _HOURLY, now)
            is_new_span = now // SPAN_MINUTES != self._scored_minute // SPAN_MINUTES
            if is_new_span and self.scorer.gives_interim_risks:
                self._with_readings |= _encounters(db, _WITH_READINGS, now)
        for run in self._runs(hourly, now):
            self._update(run, now, Occasion.HOUR)
        if not may_rest or time.monotonic() >= self._rests_until[Occasion.RESULT]:
            with self.state.transaction(write=False) as db:
                changed = _encounters(db, f"{_CHANGED} and not ({_HOURLY})", now)
            for run in self._runs(changed, now):
                self._update(run, now, Occasion.RESULT)
        if not may_rest or time.monotonic() >= self._rests_until[Occasion.READINGS]:
            for run in islice(self._runs(self._with_readings, now), 1 if may_rest else None):
                self._update(run, now, Occasion.READINGS)
        if hourly or now != self._scored_minute:
            with self.state.transaction() as db:
                db.execute("replace into settings values ('scored_minute', ?)", [now])
                self.scorer.judge_drift(db, now)
                prune(db, now, self.keep_days)
            self._scored_minute = now
        is_finished = all(look.is_finished for look in looks)
        self._recover(_SCORING, Health(min(checked), is_finished=is_finished))
        return False

    def _update(self, encounters: list[str], now: int, occasion: Occasion) -> None:
        serial, began = self.glance.serial, time.thread_time()
        self.scorer.update(encounters, now, occasion)
        self.glance.forget(encounters, serial, now)
        if occasion is not Occasion.HOUR:
            self._with_readings -= set(encounters)
            rest = _REST if occasion is Occasion.RESULT else _READINGS_REST
            self._rests_until[occasion] = time.monotonic() + rest * (time.thread_time() - began)

    def _runs(self, encounters: set[str], now: int) -> Iterator[list[str]]:
        run, hours = list[str](), 0
        for encounter_id in sorted(encounters):
            with self.state.transaction(write=False) as db:
                hours += db.execute(_HOURS, [encounter_id, now]).fetchone()[0] or 0
            run.append(encounter_id)
            if len(run) == _ENCOUNTERS_A_RUN or hours >= _HOURS_A_RUN:
                yield run
                run, hours = [], 0
        if run:
            yield run

    def _report(self, part: int, fault: str) -> None:
        if fault != self.parts[part].fault:
            log.warning("%s Trying again.", fault)
        self.parts[part] = Health(self.parts[part].checked, fault)

    def _recover(self, part: int, health: Health) -> None:
        was_faulty, self.parts[part] = self.parts[part].fault, health
        if was_faulty and not self.health.fault:
            log.info("The monitor is working again.")


def _encounters(db: sqlite3.Connection, condition: str, now: int) -> set[str]:
    query = f"select encounter_id from stays where is_active and ({condition})"
    return {encounter_id for (encounter_id,) in db.execute(query, {"now": now})}
