"""Reads numbers as people type them, and refuses those that could mean two things."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

_TYPED = re.compile(
    r"(?P<bound><=|>=|[<>≤≥])?\s*(?P<sign>[-+\u2212\u2013])?\s*"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,]|[ '\u2019](?=[0-9]{3}(?![0-9])))*)"
    r"(?P<exponent>[eE][-+]?[0-9]{1,3})?\s*(?P<unit>.*)"
)
_PLAIN = {mark: re.compile(rf"[0-9]*(?:[{mark}][0-9]*)?") for mark in ".,"}
_GROUPED = {
    mark: re.compile(rf"[1-9][0-9]{{0,2}}(?:[{group} '\u2019][0-9]{{3}})+(?:[{mark}][0-9]*)?")
    for mark, group in ((".", ","), (",", "."))
}


class Number(NamedTuple):
    value: float
    bound: str | None = None
    unit: str | None = None


def _match(text: str) -> re.Match[str] | None:
    # A power of ten in a unit would otherwise lose its height, and join the digits before it.
    text = re.sub("[⁰¹²³⁴-⁹]+", r"^\g<0>", text)
    return _TYPED.fullmatch(unicodedata.normalize("NFKC", text).strip())


def _readings(typed: re.Match[str]) -> dict[str, float]:
    """The value under each decimal mark that makes sense of the digits."""
    digits, exponent = typed["digits"], typed["exponent"] or ""
    sign = "" if typed["sign"] in (None, "+") else "-"
    return {
        mark: float(sign + re.sub(rf"[^0-9{mark}]", "", digits).replace(",", ".") + exponent)
        for mark in ".,"
        if _PLAIN[mark].fullmatch(digits) or (not exponent and _GROUPED[mark].fullmatch(digits))
    }


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The marks that these cells prove to be decimal: 1,5 does, and 1,500 does not."""
    marks: set[str] = set()
    for text in texts:
        if (typed := _match(text)) and len(readings := _readings(typed)) == 1:
            marks.update(readings)
    return marks


def read_number(text: str, decimal: str | None) -> Number:
    typed = _match(text)
    readings = _readings(typed) if typed else {}
    if not typed or not readings or not all(map(math.isfinite, readings.values())):
        raise ValueError("is not a number. Correct it, or list it under `missing` in the manifest")
    values = set(readings.values())
    if len(values) > 1 and decimal is None:
        raise ValueError(
            f"could be {min(values):g} or {max(values):g}. Name the decimal mark in the manifest, "
            'as in `file: {decimal: ","}`'
        )
    value = readings[decimal] if decimal in readings else values.pop()
    return Number(value, typed["bound"], typed["unit"] or None)
