"""The words and the units that a cell or a header may use."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache

from sepsismart.bundle import BUNDLE

# In free text only these are missing, since NA may be sodium, or a hospital's initials.
NULLS = {"", "NULL", "\\N"}
MISSING_IDS = {"", "null", "\\n", "na", "n/a", "n.a.", "#n/a", "nan", "nat", "<na>", "none"}
MISSING_IDS |= {".", "-", "--", "?", "\u2013", "\u2014"}
MISSING = MISSING_IDS | {"unknown", "missing", "nd", "not done", "not measured", "not available"}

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


@lru_cache(maxsize=10_000)
def word_key(text: str) -> str:
    """Makes `Heart Rate`, `heart_rate` and `HeartRate` one word, and `1.0` and `1` one code."""
    folded = fold(text)
    if number := re.fullmatch(r"(-?\d+)[.,]0+", folded):
        return number[1]
    return re.sub(r"[\s_]|(?<=\w)-|(?<=\D)\.", "", folded)


def usual_spellings(names: Iterable[str]) -> dict[str, str]:
    """Makes `St. Mary's` and `ST MARYS` one name, spelled as it most often is."""
    counts = Counter(names)
    ranked = sorted(counts, key=lambda name: (-counts[name], name))
    keys = {name: re.sub(r"(?<!\d)[.'\u2019]", "", fold(name)) for name in counts}
    usual = {keys[name]: name for name in reversed(ranked)}
    return {name: usual[keys[name]] for name in counts}


def shown(cell: str) -> str:
    """A cell for a message: a small number, a date or a code. Other text may name a patient."""
    number = r"[-+<>]?\d{1,5}([.,]\d{1,3}){0,2}"
    date = r"\d{1,4}[-./]\d{1,2}[-./]\d{1,4}([ T][\d:.]{4,15})?"
    cell = cell.strip().removesuffix("e0")
    return repr(cell) if re.fullmatch(rf"{number}|{date}|[ -~]{{1,3}}|\w", cell) else "the text"


def unit_key(unit: str) -> str:
    return re.sub(r"[\s°^]", "", fold(unit)).replace("\u03bc", "u")


@cache
def seed(name: str) -> list[dict[str, str]]:
    with (BUNDLE / "dbt_project" / "seeds" / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@cache
def concept_units() -> dict[str, list[str]]:
    """Each measured concept of the marts, with the units that the core converts, its own first."""
    others = seed("units.csv")
    return {
        row["concept"]: [
            row["unit"],
            *(u["unit"] for u in others if u["concept"] == row["concept"]),
        ]
        for row in seed("concepts.csv")
        if row["kind"] in ("measurement", "amount") and int(row["window_level"]) >= 0
    }


def known_unit(concept: str, typed: str) -> str | None:
    """The seed's spelling of a typed unit."""
    return next((u for u in concept_units()[concept] if unit_key(u) == unit_key(typed)), None)
