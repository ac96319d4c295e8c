"""ADT: who is in which bed, and so which encounter any other message is about."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from sepsismart.ingest.hl7v2.ledger import Ledger
from sepsismart.ingest.hl7v2.message import Message, Refusal, Segment, is_date
from sepsismart.ingest.hl7v2.results import Fact, results_of_a_visit
from sepsismart.ingest.settings import setting_named

_ARRIVALS = ("A01", "A04")
_MOVES = (*_ARRIVALS, "A02", "A06", "A07", "A08", "A17")
_CANCELS = ("A11", "A12", "A13", "A23")
_PATIENT_MERGES = ("A18", "A30", "A34", "A36", "A39", "A40", "A47")
_VISIT_MERGES = ("A06", "A07", "A35", "A36", "A40", "A41", "A42", "A49", "A50")
_VISIT_MOVES = ("A44", "A45")
# PV1-36.
_DIED = ("20", "40", "41", "42")
_URGENCY = {"E": "emergency", "U": "emergency", "A": "emergency", "C": "elective", "R": "elective"}
# What was measured in the day before an admission belongs to it.
_LEAD_MINUTES = 1440
_TABLES = ("encounters", "locations", "outcomes", "attributes")


@dataclass
class Visit:
    """Each of `moves` is a minute, its ADT event, and a unit, a bed and a setting."""

    encounter_id: str
    patient_id: str
    admitted: int
    discharged: int | None = None
    is_cancelled: bool = False
    moves: list[list[Any]] = field(default_factory=list)
    person: dict[str, Any] = field(default_factory=dict)
    outcome: dict[str, Any] = field(default_factory=dict)
    attributes: dict[str, dict[str, Any]] = field(default_factory=dict)

    def facts(self) -> Iterator[Fact]:
        if self.is_cancelled:
            return
        span = {"admit_minute": self.admitted, "discharge_minute": self.discharged}
        yield Fact("encounters", "", 0, {"patient_id": self.patient_id} | span | self.person)
        moves = [next(same) for _, same in groupby(self.moves, key=lambda move: move[2:])]
        ends = [*(move[0] for move in moves[1:]), self.discharged]
        for (start, _, unit, bed, setting), end in zip(moves, ends, strict=False):
            end = min(filter(None, (end, self.discharged)), default=None)
            if setting and (end is None or end > start):
                place = {"care_unit": unit, "bed": bed, "setting": setting}
                yield Fact(
                    "locations", "", start, place | {"start_minute": start, "end_minute": end}
                )
        if self.discharged and self.outcome:
            yield Fact("outcomes", "", 0, self.outcome)
        for subject, values in self.attributes.items():
            yield Fact("attributes", subject, 0, values)


def _identifier(segment: Segment, field: int) -> str:
    """The medical record number, or else the first id that is no social security number."""
    ids = [(segment(field, 5, repeat=n), segment(field, repeat=n)) for n in segment.repeats(field)]
    usable = [(kind != "MR", name) for kind, name in ids if name and kind != "SS"]
    return min(usable, key=lambda found: found[0], default=(True, ""))[1]


def _bed(visit: Segment) -> str:
    return "-".join(filter(None, (visit(3, 2), visit(3, 3))))


class Visits:
    """`settings` gives the care setting of units whose names do not tell it."""

    def __init__(self, ledger: Ledger, settings: Mapping[str, str]) -> None:
        self._ledger, self._db = ledger, ledger.db
        self._settings = {unit.casefold(): setting for unit, setting in settings.items()}

    def encounter_of(self, message: Message, minute: int) -> str:
        """By the visit's number, or the patient's, or else the bed."""
        person, visit = message.first("PID"), message.first("PV1")
        patient = self._current("patient", _identifier(person, 3))
        found = self._named(message, patient) or (None if visit(19) else self._at(patient, minute))
        if found:
            return found.encounter_id
        # These rows wait for the admission that names them.
        if visit(19) or patient:
            return self._current("visit", visit(19)) or f"patient {patient}"
        if len(inside := self._ledger.occupant(visit(3), _bed(visit), minute)) == 1:
            return inside[0]
        raise Refusal("PID-3 and PV1-19 are empty, and PV1-3 is not a bed with one patient")

    def apply(self, message: Message, sent: int) -> None:
        event = message.first("EVN")
        if not message.event:
            raise Refusal("MSH-9 names no event")
        for group in message.groups("PID"):
            self._merge(group)
            if message.event in (*_MOVES, *_CANCELS, "A03"):
                minute = message.minute(event, 6) or message.minute(event, 2) or sent
                self._change(group, minute, sent)

    def _patient(self, message: Message) -> str:
        if not (patient := _identifier(message.first("PID"), 3)):
            raise Refusal("PID-3, the patient's id, is empty")
        return self._current("patient", patient)

    def _change(self, message: Message, minute: int, sent: int) -> None:
        patient, given, event = self._patient(message), message.first("PV1"), message.event
        number = self._current("visit", given(19) or message.first("PID")(18))
        visit = self._named(message, patient)
        if visit is None and not given(19) and not (number and event in _ARRIVALS):
            visit = self._at(patient, minute, or_last=event == "A13")
        is_placed = visit is None and event != "A02"
        if visit is None:
            if event in _CANCELS:
                return
            admitted = message.minute(given, 44) or minute
            visit = Visit(number or f"{patient}-{admitted}", patient, admitted)
            self._ledger.move(f"patient {patient}", visit.encounter_id, admitted - _LEAD_MINUTES)
            if is_placed:
                self._move(visit, given, admitted, event)
            if event == "A08":
                visit.discharged = message.minute(given, 45)
        if event == "A03":
            visit.discharged = message.minute(given, 45) or minute
        elif event in _CANCELS:
            self._cancel(visit, given, event)
        elif not is_placed and (event != "A08" or not visit.discharged):
            if visit.is_cancelled and event in _ARRIVALS:
                minute = visit.admitted = message.minute(given, 44) or minute
                visit.is_cancelled, visit.moves = False, []
            self._move(visit, given, minute, event)
        _describe(visit, message, sent)
        for fact in results_of_a_visit(message, sent, visit.admitted):
            self._ledger.add(visit.encounter_id, fact)
        self._save(visit)

    def _move(self, visit: Visit, given: Segment, minute: int, event: str) -> None:
        unit, kind = given(3), given(2).upper()
        setting = self._settings.get(unit.casefold()) or (unit and setting_named(unit)) or None
        if kind == "E" and setting is None:
            setting = "ed"
        elif kind in ("O", "R") and event != "A01":  # An outpatient has no bed on a ward.
            setting = setting if setting in ("ed", "icu") else None
        elif unit or _bed(given):
            setting = setting or "ward"
        elif setting is None:
            return
        place = [unit, _bed(given), setting]
        earlier = [move for move in visit.moves if move[0] <= minute]
        if not earlier or earlier[-1][2:] != place or event in ("A01", "A02"):
            visit.moves.insert(len(earlier), [minute, event, *place])
            visit.admitted = min(visit.admitted, minute)

    def _cancel(self, visit: Visit, given: Segment, event: str) -> None:
        events = [move[1] for move in visit.moves]
        if event == "A13":
            visit.discharged, visit.outcome = None, {}
        elif event == "A12":
            # PV1-3 is where the patient is once more, which we may not have been told before.
            if events and events[-1] not in _ARRIVALS:
                minute, _, unit, bed, _ = visit.moves.pop()
                if (given(3), _bed(given)) != (unit, bed):
                    self._move(visit, given, minute, "A08")
        elif event == "A11" and "A01" in events[1:] and given(2).upper() != "E":
            # The admission of a patient who had been registered, and who is now back there.
            del visit.moves[events.index("A01", 1) :]
        else:
            visit.is_cancelled = True

    def _merge(self, message: Message) -> None:
        for merge in message.every("MRG"):
            patient = self._patient(message)
            old = self._current("patient", _identifier(merge, 1))
            if message.event in _PATIENT_MERGES and old not in ("", patient):
                self._retire("patient", old, patient)
                self._ledger.move(f"patient {old}", f"patient {patient}")
                for visit in self._load("patient_id", old):
                    visit.patient_id = patient
                    self._save(visit)
                for visit in self._load("patient_id", patient):
                    if not (visit.discharged or visit.is_cancelled):
                        since = visit.admitted - _LEAD_MINUTES
                        self._ledger.move(f"patient {patient}", visit.encounter_id, since)
            new = message.first("PV1")(19) if merge(5) else message.first("PID")(18)
            retired, new = (self._current("visit", name) for name in (merge(5) or merge(3), new))
            if message.event in _VISIT_MOVES:
                for visit in self._load("encounter_id", retired):
                    visit.patient_id = patient
                    self._save(visit)
            elif message.event in _VISIT_MERGES and retired and new and retired != new:
                self._merge_visits(retired, new, patient)

    def _merge_visits(self, old: str, new: str, patient: str) -> None:
        self._retire("visit", old, new)
        self._ledger.move(old, new)
        for retired in self._load("encounter_id", old):
            [kept] = self._load("encounter_id", new) or [Visit(**asdict(retired) | {"moves": []})]
            kept.encounter_id, kept.patient_id = new, patient
            kept.admitted = min(kept.admitted, retired.admitted)
            kept.moves = sorted(retired.moves + kept.moves, key=lambda move: move[0])
            retired.is_cancelled = True
            self._save(retired)
            self._save(kept)

    def _retire(self, kind: str, old: str, new: str) -> None:
        self._db.execute("update aliases set new = ? where kind = ? and new = ?", [new, kind, old])
        self._db.execute("replace into aliases values (?, ?, ?)", [kind, old, new])

    def _current(self, kind: str, name: str) -> str:
        query = "select new from aliases where kind = ? and old = ?"
        return (self._db.execute(query, [kind, name]).fetchone() or [name])[0]

    def _named(self, message: Message, patient: str) -> Visit | None:
        person = message.first("PID")
        number = self._current("visit", message.first("PV1")(19) or person(18))
        for visit in self._load("encounter_id", number):
            ids = (self._current("patient", person(3, repeat=n)) for n in person.repeats(3))
            if patient not in ("", visit.patient_id) and visit.patient_id not in ids:
                raise Refusal("its visit number is that of another patient than PID-3")
            return visit
        return None

    def _at(self, patient: str, minute: int, or_last: bool = False) -> Visit | None:
        fitting = [
            visit
            for visit in self._load("patient_id", patient)
            if not visit.is_cancelled
            and visit.admitted - _LEAD_MINUTES <= minute
            and (or_last or minute <= (visit.discharged or minute))
        ]
        return max(fitting, key=lambda v: (v.admitted <= minute, v.admitted), default=None)

    def _load(self, column: str, value: str) -> list[Visit]:
        found = self._db.execute(f"select record from visits where {column} = ?", [value])
        return [Visit(**json.loads(record)) for (record,) in found]

    def _save(self, visit: Visit) -> None:
        values = [visit.encounter_id, visit.patient_id, json.dumps(asdict(visit))]
        self._db.execute("replace into visits values (?, ?, ?)", values)
        self._ledger.restate(visit.encounter_id, visit.facts(), _TABLES)


def _describe(visit: Visit, message: Message, sent: int) -> None:
    """What any ADT message may add. The date of birth becomes an age, and is not kept."""
    person, given = message.first("PID"), message.first("PV1")
    if born := re.match(r"(\d{4})(\d{4})?", person(7)):
        admitted = datetime.fromtimestamp(60 * visit.admitted, UTC)
        years = admitted.year - int(born[1]) - (f"{admitted:%m%d}" < (born[2] or ""))
        visit.person["age_years"] = float(min(years, 90)) if 0 <= years < 125 else None
    if sex := {"F": "female", "M": "male"}.get(person(8).upper()):
        visit.person["sex"] = sex
    if given(36) or person(30):
        died = message.minute(person, 29)
        has_died = given(36) in _DIED or (
            person(30) == "Y" and (died or 0) <= (visit.discharged or sent)
        )
        visit.outcome = {"died_hospital": has_died, "death_minute": died}
        if died and is_date(person, 29):
            visit.outcome["death_precision_minutes"] = 1440
        elif has_died and not died:
            visit.outcome["death_minute"] = visit.discharged
    if urgency := _URGENCY.get(given(4).upper()):
        known = visit.admitted if message.event in _ARRIVALS else sent
        values = {"name": "admission_urgency", "value_text": urgency, "known_minute": known}
        visit.attributes.setdefault(urgency, values)
    for coded in message.every("DG1"):
        if coded(3) and (
            system := re.match(r"I(?:CD)?-?(9|10)", (coded(3, 3) or coded(2)).upper())
        ):
            visit.attributes[coded(3)] = {"name": f"icd{system[1]}", "value_text": coded(3)}
