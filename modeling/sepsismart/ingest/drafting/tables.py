"""Guesses how a folder of tables fits the input contract, or else what its columns' types are."""

import re
from typing import Any

from sepsismart.ingest import manifest, words
from sepsismart.ingest.drafting.concepts import suggest
from sepsismart.ingest.drafting.sample import Sampled, free_name, guesses, slug
from sepsismart.ingest.schema import ColumnType, Reading, Table, TablesManifest

Samples = dict[str, list[Sampled]]
_ENCOUNTER_TIMES = (("admit_time", "start_time"), ("discharge_time", "end_time"))


def as_events(samples: Samples, options: Reading) -> dict[str, dict[str, Any]] | None:
    """Each table of the contract with its file and headers, or None if the files do not fit it."""
    events = manifest.load(manifest.locate(manifest.EVENTS))
    assert isinstance(events, TablesManifest)
    tables: dict[str, dict[str, Any]] = {}
    for name, table in events.tables.items():
        fits = {file: _headers(columns, table, options) for file, columns in samples.items()}
        files = _named(name, fits)
        if name == "encounters" and not files and (files := _named("stays", fits)):
            # The table of stays may name the patients too. Its times are not the encounter's.
            fits = {f: {c: h for c, h in fits[f].items() if "_time" not in c} for f in files}
        if name == "encounters" and not files:
            # So may the table of transfers, whose first and last times are the encounter's.
            files = _named("locations", fits)
            for file in files:
                times = _headers(samples[file], events.tables["locations"], options)
                fits[file] |= {own: times[of] for own, of in _ENCOUNTER_TIMES if of in times}
        if name == "outcomes" and not files:
            file = tables["encounters"]["file"]
            files = [file] * bool(fits[file].keys() & {"died_hospital", "death_time"})
        if len(files) > 1 or not (files or table.optional):
            return None
        if files:
            headers = fits[files[0]]
            own = {
                c: {"header": h}
                for c, h in headers.items()
                if words.word_key(c) != words.word_key(h)
            }
            tables[name] = {"file": files[0], "columns": own}
    return tables


def _named(table: str, fits: dict[str, dict[str, str]]) -> list[str]:
    return [f for f in fits if fits[f] and re.fullmatch(guesses()["tables"][table], slug(f))]


def _headers(columns: list[Sampled], table: Table, options: Reading) -> dict[str, str]:
    """The header of each of the table's columns; nothing, if a required one has none."""
    found = {
        name: column.header
        for name in table.headers
        for column in columns
        if words.word_key(column.header) == words.word_key(name)
    }
    for name, wanted in table.columns.items():
        pattern = guesses()["columns"].get(name)
        for column in columns if pattern and not {name, wanted.fills} & found.keys() else ():
            is_time = not wanted.fills or column_type(column, options) == "timestamp"
            if column.is_named(pattern) and is_time and column.header not in found.values():
                found.setdefault(name, column.header)
    present = {*found, *(table.columns[name].fills for name in found)}
    is_whole = all(name in present or table.columns[name].optional for name in table.headers)
    return found if is_whole else {}


def column_type(column: Sampled, options: Reading) -> ColumnType:
    # An id or a code may have leading zeros, which a number would lose.
    if (
        column.is_named(r"(.*_)?(id|no|code|icd\w*|mrn)")
        or column.texts.str.contains(r"^0\d+$").any()
    ):
        return "text"
    if column.texts.is_empty():
        return "timestamp" if column.is_named(r".*(_at|time|date)") else "text"
    has_units = column.read("number", options).detail("unit").count()
    kinds: list[ColumnType] = (
        ["timestamp", "boolean"] if has_units else ["number", "timestamp", "boolean"]
    )
    return next((kind for kind in kinds if column.share_of(kind, options) == 1), "text")


def own_columns(columns: list[Sampled], options: Reading) -> dict[str, dict[str, Any]]:
    found, taken = {"row_id": {"type": "integer", "from": "row_number"}}, {"row_id"}
    for at, column in enumerate(columns, 1):
        if column.header:
            name = free_name(slug(column.header), f"column_{at}", taken)
            is_same = words.word_key(name) == words.word_key(column.header)
            found[name] = {"type": column_type(column, options)} | (
                {} if is_same else {"header": column.header}
            )
    return found


def likely_concepts(columns: list[Sampled]) -> dict[str, str]:
    """The codes of a long table, or the headers of a wide one, that seem to name a concept."""
    coded = [c for c in columns if c.is_named(f"code|{guesses()['columns']['code']}")]
    names = coded[0].texts.unique().sort()[:500] if coded else [column.header for column in columns]
    found = {name: suggest(name) for name in names}
    return {name: s.concept for name, s in found.items() if s and name.lower() != s.concept}
