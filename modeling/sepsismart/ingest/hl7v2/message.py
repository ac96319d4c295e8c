"""One HL7 v2 message, cut down to the fields that we read, so that no name or address goes on."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo
from typing import Any

import hl7

LARGEST_MESSAGE = 1_000_000
TOO_LARGE = f"the message is over {LARGEST_MESSAGE:,} bytes"
_LONGEST_VALUE = 200
_READ = {
    "MSH": {1, 2, 3, 4, 7, 9, 10, 11, 12, 15, 21},
    "EVN": {1, 2, 6},
    "PID": {3, 7, 8, 18, 29, 30},
    "PV1": {2, 3, 4, 19, 36, 44, 45},
    "MRG": {1, 3, 5},
    "DG1": {2, 3, 15},
    "ORC": {1, 2, 3, 7, 9, 15},
    "OBR": {2, 3, 4, 7, 15, 24, 25, 26, 29},
    "OBX": {2, 3, 4, 5, 6, 8, 11, 14},
    "SPM": {4, 17},
    "RXA": {3, 4, 5, 6, 7, 12, 20, 21},
    "RXE": {1, 2, 3, 5},
    "RXC": {1, 2},
    "RXR": {1},
    "TQ1": {3, 7, 8, 9},
}
# Of a message that was refused, a field may hold anything. These few are safe to keep.
_KEPT_ASIDE = {
    "MSH": {1, 2, 3, 4, 7, 9, 10, 11, 12},
    "EVN": {1, 2, 6},
    "PV1": {2, 3, 19, 44, 45},
    "ORC": {1, 2, 3, 9},
    "OBR": {2, 3, 4, 7},
    "OBX": {2, 3, 4, 5, 6, 11, 14},
    "RXA": {3, 4, 5, 6, 7},
    "RXE": {2, 3, 5},
}
_HEADER = re.compile(r"MSH([^\w\s])((?:(?!\1)[^\w\s]){4,5})\1")
_TIME = re.compile(r"(\d{8}(?:\d\d){0,3})(?:\.\d+)?([+-](?:0\d|1[0-4])[0-5]\d)?")


class Refusal(Exception):
    """Why a message is not taken. It names a field and never quotes one, so it is safe to show.

    The sender is told `outcome`, the last letter of MSA-1, and `error`, from HL7's table 0357.
    """

    outcome, error = "E", "102^Data type error"


class Unsupported(Refusal):
    outcome, error = "R", "200^Unsupported message type"


class NotStored(Refusal):
    outcome, error = "R", "207^Application internal error"


def decoded(data: bytes) -> str:
    """In the character set of MSH-18. A byte that does not fit is most often in a name."""
    fields = data.lstrip().split(b"\r", 1)[0].split(b"|", 18)
    latin = re.match(rb"8859/(15|[1-9])\b", fields[17]) if len(fields) > 17 else None
    return data.decode(f"iso8859-{int(latin[1])}" if latin else "utf-8-sig", "replace").strip()


def cut_down(text: str, wanted: dict[str, set[int]] = _READ) -> str:
    header = _HEADER.match(text)
    bar, lines = header[1] if header else "|", []
    for line in re.split(r"[\r\n]+", text):
        name, *fields = line.strip().split(bar)
        if name in wanted:
            first = 2 if name == "MSH" else 1
            kept = (field * (n in wanted[name]) for n, field in enumerate(fields, first))
            lines.append(bar.join([name, *kept]).rstrip(bar))
    return "\r".join(lines)


def kept_aside(text: str) -> str:
    """Enough to find the message at its sender and to see its fault, less any free text."""
    kept = cut_down(text[:20_000], _KEPT_ASIDE)
    return re.sub(r"(OBX(.)\2(?!NM\2|SN\2)(?:(?:(?!\2).)*\2){3})(?:(?!\2)[^\r])*", r"\1", kept)


class Segment:
    """A segment that the message lacks has only empty fields."""

    def __init__(self, name: str, fields: Any = ()) -> None:
        self.name, self._fields = name, fields

    def __call__(self, field: int, component: int = 1, part: int = 1, repeat: int = 1) -> str:
        node = self._fields[field] if field < len(self._fields) else ""
        for position in (repeat, component, part):
            if isinstance(node, str):
                node = node * (position == 1)
            else:
                node = node[position - 1] if position <= len(node) else ""
        value = str(node).strip()[:_LONGEST_VALUE]
        if value and (mark := self._fields.esc) in value:
            # The library would log the text of any other escape.
            known = f"{re.escape(mark)}[FSTRE]{re.escape(mark)}"
            value = re.sub(known, lambda found: hl7.util.unescape(self._fields, found[0]), value)
        return "" if value == '""' else value

    def repeats(self, field: int) -> range:
        return range(1, 1 + len(self._fields[field] if field < len(self._fields) else ""))


class Message:
    """`zone` places times that have no offset. Of an hour that it repeats, the one nearer to the
    minute `near` is meant."""

    def __init__(self, text: str, zone: tzinfo | None = None, near: int = 0) -> None:
        self.text, self._zone, self._near = cut_down(text), zone, near
        if not (header := _HEADER.match(self.text)) or len(set(header[2])) < len(header[2]):
            raise Refusal("it does not begin with an MSH segment and its delimiters")
        self.segments = [Segment(str(fields[0]), fields) for fields in hl7.parse(self.text)]
        self.header = self.segments[0]
        self.kind, self.event = self.header(9), self.header(9, 2) or self.first("EVN")(1)
        self.has_offset = bool(re.search(r"[+-]", self.header(7)))

    def first(self, name: str) -> Segment:
        return next((found for found in self.segments if found.name == name), Segment(name))

    def every(self, name: str) -> list[Segment]:
        return [found for found in self.segments if found.name == name]

    def groups(self, head: str) -> Iterator["Message"]:
        """The runs of segments that each begin with `head`, or else the whole message."""
        starts = [at for at, found in enumerate(self.segments) if found.name == head] or [0]
        # Results about the patient or a specimen stand before any order.
        if head in ("SPM", "OBR") and starts[0]:
            starts.insert(0, 0)
        for start, end in zip(starts, [*starts[1:], None], strict=True):
            yield self.part(self.segments[start:end])

    def part(self, segments: list[Segment]) -> "Message":
        part = object.__new__(Message)
        vars(part).update(vars(self), segments=segments)
        return part

    def check_header(self) -> int:
        """Returns the minute at which the message was sent."""
        if sum(segment.name == "MSH" for segment in self.segments) > 1:
            raise Refusal("it has a second MSH segment; send each message in a frame of its own")
        for field, what in ((7, "time"), (9, "type"), (10, "control id")):
            if not self.header(field):
                raise Refusal(f"MSH-{field}, the message's {what}, is empty")
        self._near = self.minute(self.header, 7) or 0
        if self.has_offset and self._zone is None:
            # The standard: the offset of MSH-7 is the default for the whole message.
            self._zone = hl7.parse_datetime(self.header(7)).tzinfo
        return self._near

    def second(self, segment: Segment, field: int, component: int = 1) -> int | None:
        """Since 1970, in UTC."""
        if not (text := segment(field, component)):
            return None
        try:
            time = hl7.parse_datetime(text) if _TIME.fullmatch(text) else None
        except ValueError:
            time = None
        if time is None or not 1900 < time.year < 2500:
            raise Refusal(f"{segment.name}-{field} is not a time of the form YYYYMMDDHHMMSS")
        if time.tzinfo:
            return int(time.timestamp())
        if self._zone is None:
            raise Refusal(
                f"{segment.name}-{field} has no UTC offset, and the monitor has no --time-zone"
            )
        either = (int(time.replace(tzinfo=self._zone, fold=fold).timestamp()) for fold in (0, 1))
        return min(either, key=lambda second: abs(second - 60 * self._near))

    def minute(self, segment: Segment, field: int, component: int = 1) -> int | None:
        second = self.second(segment, field, component)
        return second and second // 60


def is_date(segment: Segment, field: int) -> bool:
    return bool(re.fullmatch(r"\d{8}([+-]\d{4})?", segment(field)))


def _header(text: str) -> Segment:
    try:
        return Message(re.split(r"[\r\n]", text[:2000])[0]).header
    except Refusal:
        return Segment("MSH")


def control_id(text: str) -> str:
    return _header(text)(10)


def acknowledgement(text: str, refusal: Refusal | None) -> bytes:
    """A sender that asks for commit acknowledgements in MSH-15 gets CA, CE or CR."""
    header = _header(text)

    def echo(field: int, component: int = 1) -> str:
        return _ESCAPES.escape(header(field, component))

    code = ("C" if header(15) in ("AL", "ER", "SU") else "A") + (
        refusal.outcome if refusal else "A"
    )
    now, cause = datetime.now(UTC), _ESCAPES.escape(str(refusal or ""))
    lines = [
        f"MSH|^~\\&|sepsismart||{echo(3)}|{echo(4)}|{now:%Y%m%d%H%M%S%z}||ACK^{echo(9, 2)}^ACK|"
        f"{hl7.generate_message_control_id()}|{echo(11) or 'P'}|{echo(12) or '2.5'}",
        f"MSA|{code}|{echo(10)}|{cause}".rstrip("|"),
    ]
    if refusal:
        lines.append(f"ERR|||{refusal.error}^HL70357|E||||{cause}")
    return "".join(f"{line}\r" for line in lines).encode()


_ESCAPES = hl7.parse("MSH|^~\\&|")
