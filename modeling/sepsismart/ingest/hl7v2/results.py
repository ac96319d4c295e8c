"""ORU and OUL: results, cultures, and the readings of bedside devices."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from sepsismart.ingest.hl7v2.message import Message, Refusal, Segment, is_date

DELETED = "deleted by its sender"
# Each further ingredient of an order has one more of these at the end of its subject.
NEXT_INGREDIENT = "\t"
_SYSTEMS = {"LN": "LOINC", "LOINC": "LOINC", "MDC": "MDC", "RXNORM": "RxNorm", "RXN": "RxNorm"}
_SYSTEMS |= {"ATC": "ATC", "WC": "ATC"}
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?")
# OBX-11: deleted, sent for the wrong patient, or not obtainable after all.
_WITHDRAWN = ("D", "W", "X")
# OBX-8 in IHE PCD: the device itself does not vouch for the value.
_UNSOUND = {"INV", "QUES", "NAV", "CAL", "TEST", "DEMO"}
_CULTURE = re.compile(r"cultur|(bacteria|fungus|microorganism) identified", re.IGNORECASE)
_ORGANISM = re.compile(r"cultur|identif|organism|isolate", re.IGNORECASE)
_INTERPRETATIONS = ("S", "I", "R")
_SPECIMENS = {"BLD": "Blood", "BLDV": "Blood", "BLDA": "Blood", "UR": "Urine", "SPT": "Sputum"}


class Fact(NamedTuple):
    """A row, less its encounter. Another with the same `subject` and `minute` is its correction.

    One that `amends` may have moved its time. A device's reading has its `second`.
    """

    table: str
    subject: str
    minute: int
    values: dict[str, Any]
    amends: bool = False
    second: int | None = None


def code_of(segment: Segment, field: int) -> str:
    """A standard code, in either of the field's two places, outranks a local one."""
    for at in (1, 4):
        if segment(field, at) and (system := _SYSTEMS.get(segment(field, at + 2).upper())):
            return f"{system}/{segment(field, at)}"
    return segment(field) or segment(field, 2)


def unit_of(segment: Segment, field: int) -> str:
    given = segment(field) or segment(field, 2)
    if segment(field, 6) == "UCUM":
        return segment(field, 4)
    if given.isdigit() and (segment(field, 3) == "MDC" or segment(field, 2).startswith("MDC_")):
        return f"MDC/{given}"
    # In a local code such as 43^mg/hr, the text is the unit.
    return segment(field, 2) or given if given.isdigit() else given


def number_in(segment: Segment, field: int) -> str:
    if (text := segment(field)) and not _NUMBER.fullmatch(text):
        raise Refusal(f"{segment.name}-{field} is not a number")
    return text


def results(message: Message, sent: int) -> Iterator[Fact]:
    # In an OUL, a specimen precedes its orders. In an ORU it follows its order's results.
    names = [segment.name for segment in message.segments if segment.name in ("SPM", "OBR")]
    specimen_leads = names[:1] == ["SPM"]
    cultures: list[_Order] = []
    for group in message.groups("SPM") if specimen_leads else [message]:
        for order in group.groups("OBR"):
            specimen = (group if specimen_leads else order).first("SPM")
            read = _Order(order, specimen, sent)
            yield from read.facts(cultures)
            cultures += [read] * read.is_culture


def results_of_a_visit(message: Message, sent: int, admitted: int) -> Iterator[Fact]:
    """Those in an ADT message, such as a weight. A faulty one must not cost the admission.

    Every update repeats them, so one with no time is the admission's, and never looks fresh.
    """
    order = _Order(message, Segment("SPM"), sent, 60 * admitted)
    for result in message.every("OBX"):
        try:
            yield from filter(None, [order.result(result)])
        except Refusal as refusal:
            values = {"code": code_of(result, 3) or "OBX", "event_minute": admitted}
            values |= {"known_minute": sent, "rejection": str(refusal)}
            yield Fact("observations", f"refused|{values['code']}", admitted, values)


class _Order:
    def __init__(self, order: Message, specimen: Segment, sent: int, undated: int = 0) -> None:
        self.order, self.specimen, self.sent, self._undated = order, specimen, sent, undated
        self.request = order.first("OBR")
        self.number = self.request(3) or self.request(2)
        self.is_cancelled = self.request(25) == "X"
        self.title = self.request(4, 2) or self.request(4)
        self.is_culture = bool(_CULTURE.search(self.title))

    def facts(self, earlier_cultures: list["_Order"]) -> Iterator[Fact]:
        """Susceptibilities may have an order of their own, which names its culture's result."""
        parent = self.request(29, 2) or self.request(29)
        parents = [
            culture
            for culture in earlier_cultures
            if self.request(26) and parent in ("", culture.number, culture.request(2))
        ]
        culture = parents[-1] if parents else self if self.is_culture else None
        if culture is self:
            yield from self._cultures()
        for result in self.order.every("OBX"):
            is_tested = result(8).upper() in _INTERPRETATIONS
            if culture and is_tested and (found := self._susceptibility(culture, result)):
                yield found
            elif (is_tested or culture is not self) and (fact := self.result(result)):
                yield fact

    def _time(self, result: Segment, is_device: bool = False) -> tuple[int, int | None]:
        """The second of the draw or of the reading, and its precision if that is a day.

        Laboratories often put the time of the analysis in OBX-14, so a specimen's time outranks it.
        """
        places = [(self.specimen, 17), (result, 14), (self.request, 7)]
        if self.request(15) and not is_device:
            places.insert(1, (self.request, 7))
        for segment, field in places:
            if second := self.order.second(segment, field):
                return second, 1440 if is_date(segment, field) else None
        return self._undated or self.order.second(self.order.header, 7) or 0, None

    def result(self, result: Segment) -> Fact | None:
        code, status = code_of(result, 3), result(11).upper()
        is_device = code.startswith("MDC/") or "PCD" in self.order.header(21)
        is_unsound = any(result(8, repeat=n) in _UNSOUND for n in result.repeats(8))
        is_withdrawn = status in _WITHDRAWN or self.is_cancelled or is_unsound
        value = "" if is_withdrawn else _value(result)
        if not (value or is_withdrawn):
            return None
        if not code:
            raise Refusal("OBX-3, the code of a result, is empty")
        second, precision = self._time(result, is_device)
        values: dict[str, Any] = {"code": code, "value": value, "unit": unit_of(result, 6)}
        values |= {"event_minute": second // 60, "known_minute": self.sent}
        values |= {"rejection": DELETED} if is_withdrawn else {}
        if is_device:
            return Fact("observations", code, second // 60, values, second=second)
        subject = f"{self.number}|{code}|{result(4)}"
        values |= {"precision_minutes": precision, "item": f"{self.number}|{result(4)}"}
        amends = bool(self.number) and (status in ("C", "D", "W") or self.is_cancelled)
        return Fact("observations", subject, second // 60, values, amends)

    def _drawn(self) -> dict[str, Any]:
        second, precision = self._time(Segment("OBX"))
        source, field = (self.specimen, 4) if self.specimen(4) else (self.request, 15)
        kind = _SPECIMENS.get(source(field)) or source(field, 1, 2) or source(field, 2)
        is_blood = "blood" in f"{kind} {self.title}".lower()
        return {
            "specimen": "Blood culture" if is_blood else f"{kind} {self.title}".strip(),
            "specimen_id": self.number,
            "event_minute": second // 60,
            "known_minute": self.sent,
            "precision_minutes": precision,
            "rejection": DELETED if self.is_cancelled else None,
        }

    def _isolates(self) -> list[Segment]:
        return [
            result
            for result in self.order.every("OBX")
            if _ORGANISM.search(result(3, 2) or result(3))
            and result(8).upper() not in _INTERPRETATIONS
        ]

    def _fact(self, subject: str, values: dict[str, Any], is_withdrawn: bool = False) -> Fact:
        row = self._drawn() | values | ({"rejection": DELETED} if is_withdrawn else {})
        subject = f"{self.number}|{subject}"
        return Fact("microbiology", subject, row["event_minute"], row, bool(self.number))

    def _cultures(self) -> Iterator[Fact]:
        yield self._fact(f"{self.title}|", {})
        for result in self._isolates():
            is_withdrawn = result(11).upper() in _WITHDRAWN
            if (organism := result(5, 2) or result(5)) or is_withdrawn:
                subject = f"{code_of(result, 3)}|{result(4)}"
                yield self._fact(subject, {"organism": organism}, is_withdrawn)

    def _susceptibility(self, culture: "_Order", result: Segment) -> Fact | None:
        """Of the isolate with its sub-id, or of the only one."""
        sub_id, isolates = self.request(26, 2) or result(4).partition(".")[0], culture._isolates()
        meant = [one for one in isolates if one(4).partition(".")[0] == sub_id] or isolates
        if len(meant) != 1:
            return None
        values = {"organism": meant[0](5, 2) or meant[0](5), "interpretation": result(8).upper()}
        values["antibiotic"] = re.split(r" \[| susc| by | MIC\b", result(3, 2) or result(3))[0]
        is_withdrawn = result(11).upper() in _WITHDRAWN or self.is_cancelled
        return culture._fact(f"{code_of(result, 3)}|{meant[0](4)}", values, is_withdrawn)


def _value(result: Segment) -> str:
    """Reports and waveforms are left out: they are no measurement, and may name the patient."""
    match result(2).upper():
        case "NM":
            # Laboratories send "<0.5" as a number too.
            if result(5) and not _NUMBER.fullmatch(result(5).lstrip("<>= ")):
                raise Refusal("OBX-5 is not a number, though OBX-2 says NM")
            return result(5)
        case "SN":
            return "".join(result(5, component) for component in (1, 2, 3, 4)).removeprefix("=")
        case "CE" | "CWE" | "CNE":
            return result(5, 2) or result(5)
        case "ST" | "IS" | "ID" | "":
            return result(5)
        case "TX" | "FT" if _NUMBER.fullmatch(result(5)):
            return result(5)
    return ""
