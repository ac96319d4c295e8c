"""A feed of a FHIR R4 server, through the SQL of the `fhir` adapter.

Each look asks what has changed since the last. A search shows neither a deletion nor a transaction
that committed late, so each patient's record is also read whole now and then.
"""

import hashlib
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import polars as pl
from dateutil.parser import isoparse

from sepsismart.ingest.feed import Clock, Cursor, FeedAway, Look, Position, Row, wall_minute
from sepsismart.ingest.feed_rows import TIME_COLUMN, feed_options, feed_rows, text_rows
from sepsismart.ward.features import LiveTables
from sepsismart.ward.fhir_client import FhirClient, Resource
from sepsismart.ward.fhir_records import EVERYONE, Key, Records, key_of, owner_of

REREAD_MINUTES = 15
_OVERLAP = timedelta(seconds=60)
# A culture counts from three days before its admission.
_LOOK_BACK = timedelta(days=4)
_PART_MINUTES, _IDS_A_SEARCH = 360, 50
_NEEDED = ("Encounter", "Patient", "Observation")
_FACTS = (
    "Encounter",
    "Observation",
    "DiagnosticReport",
    "MedicationRequest",
    "MedicationAdministration",
    "Procedure",
)
_REFERRED_TO = ("Patient", "Specimen", "Medication", "Location", "Organization")
_OPEN = ("arrived", "triaged", "in-progress", "onleave")
_OUTPATIENT = ("AMB", "VR", "HH", "FLD", "PRENC")
# The cursor by which the next look knows that the monitor stored this one.
_RECEIPT = "receipt"


@dataclass
class _Patient:
    since: datetime
    read_minute: int | None = None
    encounters: set[str] = field(default_factory=set)
    is_in_hospital: bool = True


class FhirFeed:
    interval = 10.0

    def __init__(
        self, address: str, clock: Clock = wall_minute, time_zone: str | None = None
    ) -> None:
        self._client, self._clock = FhirClient(address), clock
        self._options = feed_options(time_zone)
        self.identity = hashlib.sha256(self._client.base.encode()).hexdigest()
        self._records = Records(time_zone)
        self._adapter: LiveTables | None = None
        self._types: set[str] = set()
        self._patients: dict[str, _Patient] = {}
        self._since: datetime | None = None
        self._lately: list[Resource] = []
        self._absent: set[Key] = set()
        self._receipt = ""
        self._given: set[str] = set()

    def use(self, adapter: LiveTables) -> None:
        """Takes the compiled adapter, which lies in a state that is opened after its feeds."""
        self._adapter = adapter

    def close(self) -> None:
        self._client.close()
        self._records.close()
        if self._adapter:
            self._adapter.close()

    def look(self, position: Position) -> Look:
        look = Look(max(self._clock(), position.minute or 0), is_mirror=True)
        if position.cursors.get(_RECEIPT) == Cursor(self._receipt):
            self._let_go(position)
        else:
            self._records.changed |= self._given
        try:
            self._fetch(position, look.minute)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise FeedAway("The FHIR server's answer does not have the shape of FHIR R4.") from None
        if lacking := [kind for kind in (*_FACTS, *_REFERRED_TO) if kind not in self._types]:
            look.notices.append(f"The FHIR server has no {', '.join(lacking)}.")
        changed = self._records.changed
        self._given = set(self._patients) if EVERYONE in changed else changed & set(self._patients)
        self._give(position, look)
        self._records.changed = set()
        return look

    def _let_go(self, position: Position) -> None:
        """Forgets those who have left, once the monitor has scored their last hour."""
        scored = set(position.encounters)
        left = {
            name
            for name, patient in self._patients.items()
            if not patient.is_in_hospital and not patient.encounters & scored
        }
        if left:
            self._records.remove(self._records.keys_of(left))
            self._patients = {n: p for n, p in self._patients.items() if n not in left}

    def _fetch(self, position: Position, now: int) -> None:
        last = datetime.fromtimestamp(60 * (position.minute or now), UTC)
        if self._since is None:
            self._types = self._client.types()
            if lacking := [kind for kind in _NEEDED if kind not in self._types]:
                raise FeedAway(f"The FHIR server has no {lacking[0]}, which the monitor needs.")
        # Stays that began and ended while nobody was looking are scored too.
        updated = _updated_since(self._since or last - _OVERLAP)
        encounters = list(self._client.search("Encounter", updated))
        # The server's own clock stamps its resources, and may differ from ours.
        asked_at = self._client.answered_at or datetime.fromtimestamp(60 * now, UTC)
        if self._since is None:
            own = {cursor.encounter_id for cursor in position.cursors.values()} - {""}
            self._follow(self._client.search("Encounter", {"status": ",".join(_OPEN)}), last)
            self._follow(self._by_id("Encounter", own), last, is_known=True)
        self._follow((one for one in encounters if one not in self._lately), last)
        if self._since is not None:
            for kind in filter(self._types.__contains__, (*_FACTS, *_REFERRED_TO)):
                found = encounters if kind == "Encounter" else self._client.search(kind, updated)
                self._records.put(filter(self._is_wanted, found))
        self._read_whole(now)
        self._resolve_references()
        self._since, self._lately = asked_at - _OVERLAP, encounters

    def _follow(
        self, encounters: Iterable[Resource], last: datetime, is_known: bool = False
    ) -> None:
        for encounter in encounters:
            start, end = (_day(encounter.get("period", {}).get(name)) for name in ("start", "end"))
            is_current = encounter.get("status") in _OPEN or (end and end > last - _LOOK_BACK)
            is_outpatient = encounter.get("class", {}).get("code") in _OUTPATIENT and not any(
                "period" in place for place in encounter.get("location", [])
            )
            if (name := owner_of(encounter)) and (is_known or (is_current and not is_outpatient)):
                since = (start or last) - _LOOK_BACK
                patient = self._patients.setdefault(name, _Patient(since))
                if since < patient.since:
                    patient.since, patient.read_minute = since, None

    def _is_wanted(self, resource: Resource) -> bool:
        key = key_of(resource)
        return owner_of(resource) in self._patients or key in self._records or key in self._absent

    def _read_whole(self, now: int) -> None:
        """Every new patient, and of the others the one whose turn is longest overdue."""
        turns = {n: p.read_minute for n, p in self._patients.items() if p.read_minute is not None}
        overdue = sorted(
            (minute, n) for n, minute in turns.items() if minute <= now - REREAD_MINUTES
        )
        for name in [*self._patients.keys() - turns, *(name for _, name in overdue[:1])]:
            criteria = {"patient": name} | _updated_since(self._patients[name].since)
            kinds = filter(self._types.__contains__, _FACTS)
            found = [one for kind in kinds for one in self._client.search(kind, criteria)]
            found = [one for one in found if owner_of(one) == name]
            # What a reference led to may be older, so it is gone only if its id finds nothing.
            unseen = self._records.keys_of([name]) - set(map(key_of, found))
            found += self._by_key(unseen)
            self._records.put(found)
            self._records.remove(unseen - set(map(key_of, found)))
            self._records.changed |= {name} - turns.keys()
            self._patients[name].read_minute = now

    def _resolve_references(self) -> None:
        while wanted := set(self._records.missing()) - self._absent:
            self._records.put(self._by_key(wanted))
            self._absent |= {key for key in wanted if key not in self._records}

    def _by_key(self, keys: set[Key]) -> Iterator[Resource]:
        for kind in {key.kind for key in keys} & self._types:
            yield from self._by_id(kind, {key.id for key in keys if key.kind == kind})

    def _by_id(self, kind: str, ids: set[str]) -> Iterator[Resource]:
        ordered = sorted(ids)
        for first in range(0, len(ordered), _IDS_A_SEARCH):
            some = ordered[first : first + _IDS_A_SEARCH]
            yield from self._client.search(kind, {"_id": ",".join(some)})

    def _give(self, position: Position, look: Look) -> None:
        """Adds the parts of the changed patients' rows that differ from what the monitor has."""
        assert self._adapter is not None
        tables = self._records.contract_rows(self._adapter, self._given) if self._given else {}
        admissions = defaultdict[str, dict[str, int | None]](dict)
        for row in tables["encounters"].iter_rows(named=True) if tables else ():
            admissions[row["patient_id"]][row["encounter_id"]] = row["discharge_minute"]
        for name in self._given:
            ends, patient = admissions[name], self._patients[name]
            patient.encounters = set(ends)
            patient.is_in_hospital = any(end is None or end > look.minute for end in ends.values())
        present = {
            place
            for table, rows in tables.items()
            for place in self._give_table(table, rows, position, look)
        }
        unchanged = {""}.union(
            *(p.encounters for n, p in self._patients.items() if n not in self._given)
        )
        for place, cursor in position.cursors.items():
            if place not in present and cursor.encounter_id not in unchanged:
                look.reread.add(place)
                look.cursors[place] = None
        if self._given or not self._receipt:
            self._receipt = uuid.uuid4().hex
            look.cursors[_RECEIPT] = Cursor(self._receipt)

    def _give_table(
        self, table: str, rows: pl.DataFrame, position: Position, look: Look
    ) -> set[str]:
        """Returns every part that there is."""
        if "rejection" in rows and "event_id" in rows:
            dangling = rows.filter(pl.col("rejection").str.contains("^refers to .* missing$"))
            faults = dangling.select("event_id", "rejection").iter_rows()
            look.rows.append(
                [Row(table, at, None, {"event_id": at}, fault) for at, fault in faults]
            )
        part = pl.col(TIME_COLUMN[table]) // _PART_MINUTES if table in TIME_COLUMN else pl.lit(0)
        rows = rows.drop_nulls("encounter_id")
        rows = rows.with_columns(
            place=pl.format("{}:{}:{}", pl.lit(table), "encounter_id", part.fill_null(0)),
            line=rows.hash_rows(),
        )
        sums = rows.group_by("place", "encounter_id").agg((pl.col("line") // 2**24).sum())
        parts = {place: Cursor(digest, encounter) for place, encounter, digest in sums.iter_rows()}
        changed = {place: now for place, now in parts.items() if position.cursors.get(place) != now}
        if changed:
            texts = rows.filter(pl.col("place").is_in(list(changed))).with_columns(line=None)
            typed = text_rows(table, texts.cast(pl.String), self._options)
            look.rows.append(feed_rows(table, typed, look.minute))
            look.reread |= changed.keys()
            look.cursors |= changed
        return set(parts)


def _updated_since(time: datetime) -> dict[str, str]:
    return {"_lastUpdated": f"ge{time.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"}


def _day(time: object) -> datetime | None:
    try:
        return isoparse(str(time)[:10]).replace(tzinfo=UTC)
    except ValueError:
        return None
