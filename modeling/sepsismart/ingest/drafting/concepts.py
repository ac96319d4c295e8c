"""Suggests the concept of a local code from its name, its unit and its values."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

from sepsismart import strict_yaml
from sepsismart.ingest import words
from sepsismart.ingest.drafting.sample import guesses

# Chosen on MIMIC's dictionaries. docs/vocabulary.md has the accuracy on others.
_LEAST_LIKENESS = 0.7
_LEAST_PLAUSIBLE = 0.8
_SAME_WORD = 0.85
_UNIT_BONUS = 0.05
_CODE_SEEDS = ("standard_codes", "codes_mimic", "codes_mimic4", "codes_eicu")


@dataclass(frozen=True)
class Suggestion:
    concept: str
    reason: str


def suggest(name: str, unit: str | None = None, values: Sequence[float] = ()) -> Suggestion | None:
    """The concept whose name is most alike, of those that the unit and the values allow."""
    found = []
    for concept, (likeness, known_name) in _alike(name).items():
        if (evidence := _evidence(concept, unit, values)) is not None:
            likeness += _UNIT_BONUS * (_unit_key(unit or "") in _units()[concept])
            reason = ", ".join([f"the name is like '{known_name}'", *evidence])
            found.append((likeness, Suggestion(concept, reason)))
    likeness, best = max(found, key=lambda each: each[0], default=(0, None))
    return best if likeness >= _LEAST_LIKENESS else None


def _alike(name: str) -> dict[str, tuple[float, str]]:
    """Each concept that shares a word with the name, with the likeness of its closest name."""
    best = dict[str, tuple[float, str]]()
    telling = set(_words(name)) & {*_vocabulary()["others"].split(), "urine", "venous"}
    # "Sodium (Na)" names its test twice, but "NBP [Diastolic]" needs its brackets.
    for weight, part in [(1, name), (0.85, re.sub(r"[(\[].*", "", name))]:
        written = _words(part)
        for concept, pattern in guesses()["concepts"].items():
            if not telling and re.fullmatch(pattern, "_".join(written)):
                best[concept] = max(best.get(concept, (0, "")), (weight, concept))
        asked = frozenset(map(_known_word, written))
        for concept, known, text in (entry for word in asked for entry in _names().get(word, ())):
            if telling <= known:
                likeness = weight * 2 * len(asked & known) / (len(asked) + len(known))
                # A name with a word of its own, as in "calcium oxalate", is mostly another thing.
                likeness *= 0.9 ** len(asked - known) * (1 if asked == set(written) else 0.95)
                best[concept] = max(best.get(concept, (0, "")), (likeness, text))
    return {concept: best[concept] for concept in _concepts() if concept in best}


def _evidence(concept: str, unit: str | None, values: Sequence[float]) -> list[str] | None:
    """What the unit and the values add, or None if either rules the concept out."""
    units, key = _units()[concept], _unit_key(unit or "")
    if key not in units and any(key in others for others in _units().values()):
        return None
    said = [f"it can be in {unit}" if key in units else f"{unit} is an unknown unit"] * bool(key)
    if not values:
        return said
    low, high = (float(_concepts()[concept][bound]) for bound in ("low", "high"))
    for tried in [key] if key in units else units:
        factor, shift = units[tried]
        share = sum(low <= value * factor + shift <= high for value in values) / len(values)
        if share >= _LEAST_PLAUSIBLE:
            return [*said, f"{share:.0%} of the values are plausible in {tried}"]
    return None


def _words(name: str) -> list[str]:
    spaced = words.fold(re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z])", " ", name))
    fillers = _vocabulary()["fillers"].split()
    return [w for w in re.findall(r"[^\W_]+", spaced) if w not in fillers and not w.isdigit()]


@cache
def _known_word(word: str) -> str:
    """`kreatinine` is `creatinine`. Short words must match exactly."""
    if word in _names() or len(word) < 6:
        return word
    return next(iter(get_close_matches(word, _names(), 1, _SAME_WORD)), word)


def _unit_key(unit: str) -> str:
    return words.unit_key(re.sub(r"\{.*?\}", "", unit))


@cache
def _vocabulary() -> dict[str, Any]:
    return strict_yaml.load(Path(__file__).with_name("concept_names.yml"))


@cache
def _concepts() -> dict[str, dict[str, str]]:
    """Those that an observation can give. Drugs are told by `drug_names.csv`."""
    drugs = {row["concept"] for row in words.seed("ingredients.csv")}
    return {r["concept"]: r for r in words.seed("concepts.csv") if r["concept"] not in drugs}


@cache
def _names() -> dict[str, list[tuple[str, frozenset[str], str]]]:
    """For each word, the names that hold it: each one's concept, words and text."""
    named = {(c, text) for c, row in _concepts().items() for text in (c, row["description"])}
    named |= {(c, text) for c, texts in _vocabulary()["names"].items() for text in texts}
    # An item with a fixed value is only a sign of its concept, and outputs have free-text labels.
    measured = {c for c, row in _concepts().items() if row["kind"] == "measurement"}
    for seed in _CODE_SEEDS:
        for row in words.seed(f"codes/{seed}.csv"):
            if row["concept"] in measured and not row["value"]:
                text = row["code"].split(":")[-1] if seed == "codes_eicu" else row["label"]
                named.add((row["concept"], text))
    by_word = defaultdict(list)
    for concept, text in sorted(named):
        for word in (known := frozenset(_words(text))):
            by_word[word].append((concept, known, text))
    return dict(by_word)


@cache
def _units() -> dict[str, dict[str, tuple[float, float]]]:
    """For each concept, the factor and the shift of each of its units, its own first."""
    units = {c: {_unit_key(row["unit"]): (1.0, 0.0)} for c, row in _concepts().items()}
    for row in words.seed("units.csv"):
        if known := units.get(row["concept"]):
            known[_unit_key(row["unit"])] = float(row["factor"]), float(row["shift"])
    for row in words.seed("unit_spellings.csv"):
        for known in units.values():
            if conversion := known.get(_unit_key(row["unit"])):
                known.setdefault(_unit_key(row["spelling"]), conversion)
    return units
