"""A feature's name in plain words, short enough for a figure or a form."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

SCORES = {
    "sofa": "SOFA",
    "sofa2": "SOFA-2",
    "qsofa": "qSOFA",
    "news2": "NEWS2",
    "sirs": "SIRS",
    "lods": "LODS",
    "oasis": "OASIS",
    "sapsii": "SAPS II",
    "saps3": "SAPS 3",
}
_NAMED = {
    "age_years": "Age",
    "is_male": "Male sex",
    "hours_in_icu": "Time in the ICU",
    "hours_in_hospital": "Time in hospital",
    "hours_in_hospital_before_icu": "Time in hospital before the ICU",
    **SCORES,
}
_CONCEPTS = {"urine_output": "Urine output", "inr": "INR", "pf_ratio": "PaO2/FiO2"}
_STATISTICS = {
    "min": "lowest",
    "max": "highest",
    "last": "latest",
    "sum": "total",
    "sd": "variability",
    "count": "times measured",
    "hours_since": "time since measured",
    "hours_since_first": "time since first measured",
    "change_previous": "latest change",
    "change_stay": "change from the stay's mean",
    "share_stay": "how often measured",
}
_ASIDE = re.compile(r";| by (cuff|pulse)| as (known|a share)| where it")
_UNITS = {"C": "°C", "10^9/L": "10⁹/L", "10^12/L": "10¹²/L", "flag": "", "ratio": "", "pH": ""}


def plain_names(catalog: Mapping[str, Mapping[str, Any]], features: list[str]) -> dict[str, str]:
    """Features that would read alike keep their column's name beside it."""
    names = {name: _plain_name(name, catalog[name]) for name in features}
    counts = Counter(names.values())
    return {name: text if counts[text] == 1 else f"{text} [{name}]" for name, text in names.items()}


def plain_unit(unit: str | None) -> str:
    return _UNITS.get(unit or "", unit or "")


def _plain_name(name: str, entry: Mapping[str, Any]) -> str:
    if name in _NAMED:
        return _NAMED[name]
    description = (entry.get("description") or name).replace("_", " ")
    concept, statistic = entry.get("concept"), entry.get("statistic")
    if not concept:
        return _ASIDE.split(description)[0]
    subject = _CONCEPTS.get(concept) or _ASIDE.split(description.partition(": ")[0])[0]
    # The name has the window too, as in max_12h.
    if name.startswith(f"{concept}_{statistic}"):
        statistic = name.removeprefix(f"{concept}_")
    if not statistic:
        return subject
    window = ""
    if statistic not in _STATISTICS and (
        match := re.fullmatch(r"(.+)_(stay|(\d+)(\w))", statistic)
    ):
        statistic, unit = match[1], {"m": "min"}.get(match[4], match[4])
        window = f" in {match[3]} {unit}" if match[3] else " so far"
    if entry.get("unit") == "flag" and statistic in ("max", "last"):
        return f"{subject}{window}{', lately' * (statistic == 'last')}"
    return f"{subject}, {_STATISTICS.get(statistic, statistic.replace('_', ' '))}{window}"
