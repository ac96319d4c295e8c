"""ORU and OUL: results, cultures, and the readings of bedside devices."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from sepsismart.ingest.hl7v2.message import Message, Refusal, Segment, is_date

DELETED = "deleted by its sender"
_SYSTEMS = {"LN": "LOINC", "LOINC": "LOINC", "MDC": "MDC", "RXNORM": "RxNorm", "RXN": "RxNorm"}
_SYSTEMS |= {"ATC": "ATC", "WC": "ATC"}
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?")
# OBX-11: deleted, sent for the wrong patient, or not obtainable after all.
_WITHDRAWN = ("D", "W", "X")
# OBX-8 in IHE PCD: the device itself does not vouch for the value.
_UNSOUND = {"INV", "QUES", "NAV", "CAL", "TEST", "DEMO"}
_CULTURE = re.compile(r"cultur|(bacteria|fungus|microorganism) identified", re.IGNORECASE)
_ORGANISM = re.compile(r"cultur|identif|organism|isolate", re.IGNORECASE)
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
    for group in message.groups("SPM") if specimen_leads else [message]:
        for order in group.groups("OBR"):
            specimen = (group if specimen_leads else order).first("SPM")
            yield from _Order(order, specimen, sent).facts()


class _Order:
    def __init__(self, order: Message, specimen: Segment, sent: int) -> None:
        self.order, self.specimen, self.sent = order, specimen, sent
        self.request = order.first("OBR")
        self.number = self.request(3) or self.request(2)
        self.is_cancelled = self.request(25) == "X"

    def facts(self) -> Iterator[Fact]:
        title = self.request(4, 2) or self.request(4)
        if _CULTURE.search(title):
            yield from self._cultures(title)
            return
        for result in self.order.every("OBX"):
            if fact := self._result(result):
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
        return self.order.second(self.order.header, 7) or 0, None

    def _result(self, result: Segment) -> Fact | None:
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

    def _cultures(self, title: str) -> Iterator[Fact]:
        second, precision = self._time(Segment("OBX"))
        source, field = (self.specimen, 4) if self.specimen(4) else (self.request, 15)
        kind = _SPECIMENS.get(source(field)) or source(field, 1, 2) or source(field, 2)
        is_blood = "blood" in f"{kind} {title}".lower()
        drawn: dict[str, Any] = {
            "specimen": "Blood culture" if is_blood else f"{kind} {title}".strip(),
            "specimen_id": self.number,
            "event_minute": second // 60,
            "known_minute": self.sent,
            "precision_minutes": precision,
            "rejection": DELETED if self.is_cancelled else None,
        }
        is_named = bool(self.number)
        yield Fact("microbiology", f"{self.number}|{title}|", second // 60, drawn, is_named)
        for result in self.order.every("OBX"):
            is_withdrawn = result(11).upper() in _WITHDRAWN
            organism = result(5, 2) or result(5)
            if _ORGANISM.search(result(3, 2) or result(3)) and (organism or is_withdrawn):
                grown = drawn | {"organism": organism}
                grown |= {"rejection": DELETED} if is_withdrawn else {}
                subject = f"{self.number}|{code_of(result, 3)}|{result(4)}"
                yield Fact("microbiology", subject, second // 60, grown, is_named)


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
