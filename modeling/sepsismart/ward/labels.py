"""A few words for a feature, as they would be said at a bedside."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml

_LONGEST_DESCRIPTION = 45
_STATISTIC = re.compile(r"(\w+?)(?:_(\d+)([mhd]))?")
_UNITS = {"m": "min", "h": "h", "d": "d"}


@cache
def _words() -> dict[str, dict[str, Any]]:
    return yaml.safe_load(Path(__file__).with_suffix(".yml").read_text("utf-8"))


def label(entry: Mapping[str, Any], is_so: bool = True) -> str:
    """`entry` is the feature's row of the catalog. A flag's label says whether it `is_so`."""
    feature, concept, words = entry["feature"], entry.get("concept"), _words()
    subject = concept or feature
    name = words["names"].get(subject) or subject.replace("_", " ").capitalize()
    described = entry.get("description") or feature
    if entry.get("mart") == "task" and not concept and subject not in words["names"]:
        name = (
            described if described != feature and len(described) <= _LONGEST_DESCRIPTION else name
        )
    yes, no = words["flags"].get(subject) or (name, f"No {name[0].lower()}{name[1:]}")
    name = no if not is_so else yes if subject in words["flags"] else name
    if not concept or not (parts := _STATISTIC.fullmatch(feature.removeprefix(f"{concept}_"))):
        return name
    statistic, count, unit = parts.groups()
    if entry.get("unit") == "flag" and statistic == "max":
        statistic = "sum"
    elif statistic == "last" and count:
        statistic = "last_window"
    pattern = words["statistics"].get(statistic, "{name}, " + statistic.replace("_", " "))
    return pattern.format(name=name, window=f"{count} {_UNITS[unit]}" if count else "the last hour")
