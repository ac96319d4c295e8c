"""The words, and the units, that a registry's cells may use."""

import csv
import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache

from sepsismart.bundle import BUNDLE

MISSING = {"", "na", "n/a", "n.a.", "#n/a", "nan", "null", ".", "-", "--", "?", "\u2013", "\u2014"}
# These can be an answer in a category ("none", "unknown"), so a declared level comes first.
MISSING_WORDS = {"none", "unknown", "missing", "nd", "not done", "not measured", "not available"}

FLAG = {
    "yes": ["y", "true", "t", "1", "예", "유"],
    "no": ["n", "false", "f", "0", "아니오", "아니요", "무"],
}
SEX = {
    "female": ["f", "woman", "여", "여자", "여성"],
    "male": ["m", "man", "남", "남자", "남성"],
}


def fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def word_key(text: str) -> str:
    """Makes `Heart Rate`, `heart_rate` and `HeartRate` one word, and `1.0` and `1` one code."""
    folded = fold(text)
    if number := re.fullmatch(r"(-?\d+)[.,]0+", folded):
        return number[1]
    return re.sub(r"[\s_]|(?<=\w)-|(?<=\D)\.", "", folded)


def levels_of(
    kind: str, role: str | None, declared: Mapping[str, Sequence[str]]
) -> Mapping[str, Sequence[str]]:
    usual = FLAG if kind == "flag" else SEX if role == "sex" else {}
    # Declared codes replace the usual ones: where 1 is no and 2 is yes, 0 must not read as no.
    return {**dict.fromkeys(usual, ()), **declared} if declared else usual


def level_by_spelling(levels: Mapping[str, Sequence[str]]) -> dict[str, str]:
    found: dict[str, str] = {}
    for level, spellings in levels.items():
        for spelling in (level, *spellings):
            if found.setdefault(word_key(spelling), level) != level:
                raise ValueError(f"{spelling!r} stands for two levels")
    return found


def unit_key(unit: str) -> str:
    return re.sub(r"[\s°^]", "", fold(unit)).replace("\u03bc", "u")


def _seed(name: str) -> list[dict[str, str]]:
    with (BUNDLE / "dbt_project" / "seeds" / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@cache
def concept_units() -> dict[str, list[str]]:
    """Each measured concept with the units that the core converts, its own first."""
    conversions = _seed("units.csv")
    units = {}
    for row in _seed("concepts.csv"):
        if row["kind"] in ("measurement", "amount"):
            others = [unit["unit"] for unit in conversions if unit["concept"] == row["concept"]]
            units[row["concept"]] = [row["unit"], *others]
    return units


def known_unit(concept: str, typed: str) -> str | None:
    """The seed's spelling of a typed unit."""
    return next((u for u in concept_units()[concept] if unit_key(u) == unit_key(typed)), None)


def shown(cell: str) -> str:
    """A cell for a message: a small number, a date or a code. Other text may name a patient."""
    number = r"[-+<>]?\d{1,4}([.,]\d{1,3}){0,2}"
    date = r"\d{1,4}[-./]\d{1,2}[-./]\d{1,4}([ T][\d:.]{4,15})?"
    return repr(cell) if re.fullmatch(rf"{number}|{date}|[ -~]{{1,3}}|\w", cell) else "the text"
