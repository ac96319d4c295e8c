"""RAS and RDE: drugs that were given, and drugs that were ordered."""

import re
from collections.abc import Iterator
from typing import Any

from sepsismart.ingest.hl7v2.message import Message, Refusal, Segment, is_date
from sepsismart.ingest.hl7v2.results import DELETED, Fact, code_of, number_in, unit_of

# ORC-1.
_CANCELLED = ("CA", "CR", "OC")
_STOPPED = ("DC", "DR", "OD", "HD", "HR", "OH")
_PER_TIME = {"S1": "s", "M1": "min", "H1": "h", "D1": "day"}
_IS_RATE = re.compile(r"/(s|sec|min|minute|h|hr|hour|d|day)$", re.IGNORECASE)


def _drug(segment: Segment, field: int, route: Segment) -> dict[str, Any]:
    if not (code := code_of(segment, field)):
        raise Refusal(f"{segment.name}-{field}, the drug, is empty")
    return {"code": code, "name": segment(field, 2) or code, "route": route(1) or route(1, 2)}


def _dose(segment: Segment, amount: int, unit: str) -> dict[str, Any]:
    if not (number := number_in(segment, amount)):
        return {}
    kind = "rate" if _IS_RATE.search(unit) else "amount"
    return {kind: float(number), f"{kind}_unit": unit}


def administrations(message: Message, sent: int) -> Iterator[Fact]:
    if not message.every("RXA"):
        raise Refusal("it has no RXA segment")
    for order in message.groups("ORC"):
        number = order.first("ORC")(3) or order.first("ORC")(2)
        for given in order.every("RXA"):
            if (start := order.minute(given, 3)) is None:
                raise Refusal("RXA-3, the time of the dose, is empty")
            later = order.part(order.segments[order.segments.index(given) :])
            values, unit = _drug(given, 5, later.first("RXR")), unit_of(given, 7)
            if given(12) and not _IS_RATE.search(unit):
                unit += f"/{_PER_TIME.get(given(12).upper(), given(12))}"
            values |= _dose(given, 6, unit) | {"start_minute": start, "known_minute": sent}
            values |= {"end_minute": order.minute(given, 4) or start, "item": number}
            values |= {"precision_minutes": 1440 if is_date(given, 3) else None}
            if given(21) == "D" or order.first("ORC")(1) in _CANCELLED:
                values["rejection"] = DELETED
            elif given(20) in ("RE", "NA"):
                values["rejection"] = "not given"
            yield Fact("intervals", f"given|{number}|{values['code']}", start, values)


def orders(message: Message, sent: int) -> Iterator[Fact]:
    for order in message.groups("ORC"):
        common, encoded = order.first("ORC"), order.first("RXE")
        number = common(2) or common(3)
        acted = order.minute(common, 15) or order.minute(common, 9) or sent
        change: dict[str, Any] = {}
        if common(1) in _CANCELLED:
            change = {"rejection": DELETED}
        elif common(1) in _STOPPED:
            change = {"end_minute": acted}
        if change and number:
            yield Fact("intervals", f"order|{number}", acted, change, amends=True)
            continue
        if encoded not in order.segments:
            raise Refusal("an order has no RXE segment")
        # What precedes RXE is the order as it was placed, before the pharmacy checked it.
        checked = order.part(order.segments[order.segments.index(encoded) :])
        timing = checked.first("TQ1")
        start, end = (
            order.minute(timing, 7 + n)
            or order.minute(encoded, 1, 4 + n)
            or order.minute(common, 7, 4 + n)
            for n in (0, 1)
        )
        values = _drug(encoded, 2, checked.first("RXR")) | _dose(encoded, 3, unit_of(encoded, 5))
        if any("PRN" in text for text in (timing(3), timing(9), encoded(1, 2), common(7, 2))):
            values["name"] += " PRN"
        values |= {"start_minute": start or acted, "end_minute": end, "known_minute": sent}
        subject = f"order|{number or values['code']}"
        values |= {"is_order": True} | change
        yield Fact("intervals", subject, start or acted, values, amends=bool(number))
