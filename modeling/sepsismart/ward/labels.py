"""A few words for a feature, as they would be said at a bedside."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from sepsismart.studies.labels import plain_names

_OF_THE_HOUR = ("min", "max", "mean", "median", "sum")


@cache
def _words() -> dict[str, dict[str, Any]]:
    return yaml.safe_load(Path(__file__).with_suffix(".yml").read_text("utf-8"))


def label(entry: Mapping[str, Any], is_so: bool = True) -> str:
    """`entry` is the feature's row of the catalog. A flag's label says whether it `is_so`."""
    feature, concept = entry["feature"], entry.get("concept")
    names, flags = _words()["names"], _words()["flags"].get(concept or feature)
    if short := flags[not is_so] if flags else names.get(concept or feature):
        if not concept:
            return short
        entry = {**entry, "description": short}
    text = re.sub(r", (latest|lately)$", "", plain_names({feature: entry}, [feature])[feature])
    if feature.removeprefix(f"{concept}_") in _OF_THE_HOUR:
        text += " in the last hour"
    # A capital that begins an abbreviation stays.
    return text if is_so or flags else "No " + re.sub(r"^.(?=[a-z])", lambda c: c[0].lower(), text)
