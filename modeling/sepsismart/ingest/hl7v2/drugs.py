"""RAS and RDE: drugs that were given, and drugs that were ordered."""

import re
from collections.abc import Iterator
from typing import Any

from sepsismart.ingest.hl7v2.message import Message, Refusal, Segment, is_date
from sepsismart.ingest.hl7v2.results import (
    DELETED,
    NEXT_INGREDIENT,
    Fact,
    code_of,
    number_in,
    unit_of,
)

# ORC-1.
_CANCELLED = ("CA", "CR", "OC")
_STOPPED = ("DC", "DR", "OD", "HD", "HR", "OH")
_PER_TIME = {"S1": "s", "M1": "min", "H1": "h", "D1": "day"}
_IS_RATE = re.compile(r"/(s|sec|min|minute|h|hr|hour|d|day)$", re.IGNORECASE)
_IS_VOLUME = re.compile(r"(ml|l|cc)\b", re.IGNORECASE)


def _drug(segment: Segment, field: int, route: Segment) -> dict[str, Any]:
    if not (code := code_of(segment, field)):
        raise Refusal(f"{segment.name}-{field}, the drug, is empty")
    return {"code": code, "name": segment(field, 2) or code, "route": route(1) or route(1, 2)}


def _dose(segment: Segment, amount: int, unit: str) -> dict[str, Any]:
    if not (number := number_in(segment, amount)):
        return {}
    kind = "rate" if _IS_RATE.search(unit) else "amount"
    return {kind: float(number), f"{kind}_unit": unit}


def _ingredients(
    drug: dict[str, Any], dose: dict[str, Any], order: Message
) -> list[dict[str, Any]]:
    """A mixture becomes its additives, each named with its base as a ready-made bag would be.

    The dose is of the whole, so it goes to one of them, and the others run at an unknown dose.
    """
    components = order.every("RXC")
    base = next((f" in {c(2, 2) or c(2)}" for c in components if c(1).upper() == "B"), "")
    additives = {
        code_of(c, 2): (c(2, 2) or c(2)) + base for c in components if c(1).upper() != "B" and c(2)
    }
    named = [drug | {"code": code, "name": name} for code, name in additives.items()]
    if not named or drug["code"] in additives:
        return [drug | dose, *(other for other in named if other["code"] != drug["code"])]
    is_volume = _IS_VOLUME.match(dose.get("rate_unit") or dose.get("amount_unit") or "")
    return [named[0] | (dose if is_volume or len(named) == 1 else {}), *named[1:]]


def _as_checked(order: Message) -> Message:
    """What precedes RXE is the order as it was placed, before the pharmacy checked it."""
    names = [segment.name for segment in order.segments]
    return order.part(order.segments[names.index("RXE") if "RXE" in names else 0 :])


def administrations(message: Message, sent: int) -> Iterator[Fact]:
    if not message.every("RXA"):
        raise Refusal("it has no RXA segment")
    for order in message.groups("ORC"):
        number = order.first("ORC")(3) or order.first("ORC")(2)
        for given in order.every("RXA"):
            if (start := order.minute(given, 3)) is None:
                raise Refusal("RXA-3, the time of the dose, is empty")
            later = order.part(order.segments[order.segments.index(given) :])
            drug, unit = _drug(given, 5, later.first("RXR")), unit_of(given, 7)
            if given(12) and not _IS_RATE.search(unit):
                unit += f"/{_PER_TIME.get(given(12).upper(), given(12))}"
            values: dict[str, Any] = {"start_minute": start, "known_minute": sent}
            values |= {"end_minute": order.minute(given, 4) or start, "item": number}
            values |= {"precision_minutes": 1440 if is_date(given, 3) else None}
            if given(21) == "D" or order.first("ORC")(1) in _CANCELLED:
                values["rejection"] = DELETED
            elif given(20) in ("RE", "NA"):
                values["rejection"] = "not given"
            for part in _ingredients(drug, _dose(given, 6, unit), _as_checked(order)):
                yield Fact("intervals", f"given|{number}|{part['code']}", start, part | values)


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
        checked = _as_checked(order)
        timing = checked.first("TQ1")
        start, end = (
            order.minute(timing, 7 + n)
            or order.minute(encoded, 1, 4 + n)
            or order.minute(common, 7, 4 + n)
            for n in (0, 1)
        )
        drug = _drug(encoded, 2, checked.first("RXR"))
        parts = _ingredients(drug, _dose(encoded, 3, unit_of(encoded, 5)), checked)
        values = {"start_minute": start or acted, "end_minute": end, "known_minute": sent}
        subject = f"order|{number or drug['code']}"
        for part in parts:
            if any("PRN" in text for text in (timing(3), timing(9), encoded(1, 2), common(7, 2))):
                part["name"] += " PRN"
            row = part | values | {"is_order": True} | change
            yield Fact("intervals", subject, start or acted, row, amends=bool(number))
            subject += NEXT_INGREDIENT
        if number:  # A changed order may have lost an additive.
            yield Fact("intervals", subject, acted, {"end_minute": acted}, amends=True)
