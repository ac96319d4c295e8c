"""The dictionary as one HTML file: names, meanings and row counts, and no patient's row."""

import re
from collections.abc import Iterable
from typing import Any

from markupsafe import Markup, escape

from sepsismart.dictionary.model import Table
from sepsismart.dictionary.origins import raw_items
from sepsismart.report.page import TEMPLATES
from sepsismart.store import Store

# In the order in which the data passes through them. A user's other schemas follow.
LAYERS = {
    "seeds": "Codes, units, bounds and definitions",
    "staging": "Raw tables, renamed and cast",
    "adapters": "Each source in the input contract",
    "core": "Mapped to concepts, converted and bounded",
    "clinical": "Hours, scores and suspected infection",
    "marts": "What you query",
    "quality": "What became of every raw row",
    "meta": "What the warehouse was built from",
}
_TOPICS = {
    "": "Stays and others",
    "facts": "Admissions, measurements and treatments",
    "cohorts": "Cohorts",
    "labels": "Labels",
    "scores": "Scores",
    "features": "Features",
    "training": "Training sets",
    "registry": "Registries",
}
# Any other seed may be a list of a user's patients.
_SEEDS_SHOWN = ("seeds.concepts", "seeds.sepsis_definitions")


def dictionary_page(tables: list[Table], store: Store | None) -> str:
    topics: dict[str, list[Table]] = {title: [] for title in _TOPICS.values()}
    for table in tables:
        if table.layer == "marts":
            topics.setdefault(_TOPICS.get(table.folder, table.folder.capitalize()), []).append(
                table
            )
    topics["Data quality"] = [table for table in tables if table.layer == "quality"]
    anchors: dict[Table, str] = {}
    for table in sorted(tables, key=lambda table: table.layer != "marts"):
        is_taken = table.name in anchors.values()
        anchors[table] = f"{table.name}-{len(anchors)}" if is_taken else table.name
    contents: dict[str, Any] = {}
    if store is not None:
        contents = {name: store.table(name) for name in _SEEDS_SHOWN if name in store.tables}
    items = raw_items(store) if store else {}
    # Many columns share theirs, and the page draws one only when it is opened.
    origins: dict[tuple[str, tuple[str, ...]], int] = {}
    for column in (column for table in tables for column in table.columns):
        origins.setdefault((column.sql, tuple(column.concepts)), len(origins))
    return TEMPLATES.get_template("dictionary.html").render(
        items=items,
        origins=list(origins),
        origin_of=lambda column: origins[column.sql, tuple(column.concepts)],
        tables=tables,
        topics={title: listed for title, listed in topics.items() if listed},
        layers=LAYERS,
        by_layer=_by_layer,
        anchors=anchors,
        prose=_prose,
        contents={name: frame.sort(frame.columns[0]) for name, frame in contents.items()},
        sources=store.sources if store else None,
        is_synthetic=bool(store and store.is_synthetic),
    )


def _by_layer(tables: Iterable[Table]) -> dict[str, list[Table]]:
    layers: dict[str, list[Table]] = {layer: [] for layer in LAYERS}
    for table in sorted(tables, key=lambda table: table.name):
        layers.setdefault(table.layer, []).append(table)
    return {layer: listed for layer, listed in layers.items() if listed}


def _prose(text: str) -> Markup:
    """Escaped, with what stands in backticks as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
