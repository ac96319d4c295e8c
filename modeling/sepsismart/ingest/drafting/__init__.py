"""Drafts a manifest from a user's own file or folder. Every guess is marked for review."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl
import yaml

from sepsismart import strict_yaml
from sepsismart.errors import SepsismartError
from sepsismart.ingest import files, manifest
from sepsismart.ingest.address import may_hold_password
from sepsismart.ingest.drafting import tables
from sepsismart.ingest.drafting.codes import draft_codes
from sepsismart.ingest.drafting.registry import guess_columns
from sepsismart.ingest.drafting.sample import Sampled, free_name, fullest, sample, slug
from sepsismart.ingest.header import find_header, open_sheets
from sepsismart.ingest.schema import Reading, TablesManifest

REVIEW = "# review:"
_REGISTRY_BLOCKS = 25


class _Options(Reading):
    def or_say(self, line: str) -> str:
        return ", or give its --encoding, such as cp949 or cp1252" * line.startswith("encoding")


def draft_manifest(path: str | Path, encoding: str = "utf-8") -> str:
    """Drafts a manifest for a registry's file, or for a folder or a workbook of several tables.

    Parameters
    ----------
    path
        A CSV, xlsx or Parquet file, or a folder of such files.
    encoding
        That of the text files.

    Returns
    -------
    str
        The manifest as YAML. Each guess ends with a comment that starts `# review:`.

    Examples
    --------
    >>> from tempfile import mkdtemp
    >>> file = Path(mkdtemp(), "ward.csv")
    >>> _ = file.write_text("Age,Creat\\n71,180\\n54,95\\n")
    >>> print(draft_manifest(file).splitlines()[-1].partition("  #")[0])
      creatinine: {header: Creat, known: baseline, unit: umol/l}
    """
    if may_hold_password(path):
        raise SepsismartError(
            "A manifest is drafted from files. Export a few hundred rows of each table, under its "
            "own name, and draft from those. The same manifest then reads the database."
        )
    path = Path(path).expanduser()
    options = strict_yaml.validate(_Options, {"encoding": encoding}, Path("--encoding"))
    source = free_name(
        slug(files.stem(path) or path.resolve().name), "own", set(manifest.bundled_kinds())
    )
    try:
        lines = _lines(path, source, options)
    except OSError as error:
        raise SepsismartError(f"Cannot read {error.filename}: {error.strerror}.") from error
    head = ["# A draft. Check each line that is marked `review`.", "format_version: 1"]
    own = [_line("encoding", options.encoding)] * (options.encoding != "utf-8")
    return "\n".join([*head, *own, *lines, ""])


def suggest_codes(path: Path, encoding: str, headers: dict[str, str | None]) -> pl.DataFrame:
    options = strict_yaml.validate(_Options, {"encoding": encoding}, Path("--encoding"))
    try:
        return draft_codes(path.expanduser(), options, headers)
    except OSError as error:
        raise SepsismartError(f"Cannot read {error.filename}: {error.strerror}.") from error


def _lines(path: Path, source: str, options: Reading) -> list[str]:
    if path.is_dir() and (adapter := _public_database(path)):
        return [_line("adapter", adapter, "the files have the names of this database's tables")]
    found = files.data_files(path) if path.is_dir() else []
    found = [file for file in found if file.suffix.lower() != ".txt"] or found
    if len(found) > 1:
        sheets = {str(files.stem(file)): fullest(open_sheets(file, options)) for file in found}
        return _tables(
            {name: sample(sheet, [], 1) for name, sheet in sheets.items()}, source, options
        )
    every = open_sheets(files.one_file(path), options)
    if len(every) > 2 and every[0].name:
        with suppress(SepsismartError):
            samples = {sheet.name: sample(sheet, [], 1) for sheet in every}
            if tables.as_events(samples, options):
                return _tables(samples, source, options)
    sheet = fullest(every)
    others = [other for other in every if other.name != sheet.name]
    chosen = [_line("sheet", sheet.name, "the fullest of the workbook's sheets")] * bool(others)
    return [*chosen, *_registry(sample(sheet, others, _REGISTRY_BLOCKS), source, options)]


def _public_database(folder: Path) -> str | None:
    for kind, path in manifest.bundled_kinds().items():
        known = manifest.load(path)
        if isinstance(known, TablesManifest) and known.adapter != manifest.EVENTS:
            with suppress(SepsismartError):
                found = {n: files.SourceFolder(folder).find(n, t) for n, t in known.tables.items()}
                # MIMIC's releases share their tables' names, but not their columns'.
                for name in filter(found.get, found):
                    find_header(open_sheets(found[name][0], known), known.tables[name], known)
                return kind
    return None


def _registry(columns: list[Sampled], source: str, options: Reading) -> list[str]:
    guessed = guess_columns(columns, options)
    if not any(guess.entry for guess in guessed):
        raise SepsismartError("None of the columns holds numbers, flags or categories.")
    lines = [
        _line("source", source),
        _line("adapter", manifest.REGISTRY),
        _line(
            "time_zero", {"description": "entry into the registry"}, "when the baseline was known"
        ),
        _line("all_septic", False, "true if every patient has sepsis"),
    ]
    for column, guess in zip(columns, guessed, strict=True):
        if guess.entry and guess.name == "date":
            lines += _date_options([column], options)
    lines.append("columns:")
    for name, entry, remark in guessed:
        lines.append(
            f"  {_line(name, entry, remark)}" if entry else f"  # Left out, as it {remark}: {name}"
        )
    return lines


def _date_options(columns: list[Sampled], options: Reading) -> list[str]:
    problems = " ".join(
        p for c in columns for p in c.read("date", options).detail("problem").drop_nulls()[:9]
    )
    if "could be" in problems:
        return [
            f"# date_order: dmy  {REVIEW} the dates could be dmy or mdy. Say which, without the #"
        ]
    if any(c.texts.str.contains(r"^[12]\d{4}$").all() and len(c.texts) for c in columns):
        return [_line("day_numbers", "sas", "the dates seem to count days from 1960")]
    return []


def _tables(samples: tables.Samples, source: str, options: Reading) -> list[str]:
    events = tables.as_events(samples, options)
    timed = [
        c for cs in samples.values() for c in cs if tables.column_type(c, options) == "timestamp"
    ]
    advice = "the files do not fit the input contract, so they need the SQL of `sepsismart init`"
    lines = [
        _line("source", source, "the name that the marts show"),
        _line("adapter", manifest.EVENTS) if events else _line("adapter", source, advice),
        *[f"# time_zone: Europe/Berlin  {REVIEW} name the hospital's zone, without the #"]
        * bool(timed),
        *_date_options(timed, options),
        "tables:",
    ]
    taken = set[str]()
    own = events or {
        free_name(slug(file), "table", taken): {
            "file": file,
            "columns": tables.own_columns(columns, options),
        }
        for file, columns in samples.items()
    }
    for name, table in own.items():
        lines += [
            f"  {name}:",
            f"    {_line('file', table['file'], 'its table' if events else '')}",
        ]
        lines += ["    columns:"] * bool(table["columns"])
        for column, entry in table["columns"].items():
            remark = "its meaning" if events else "its type" * ("from" not in entry)
            lines.append(f"      {_line(column, entry, remark)}")
        if (
            concepts := tables.likely_concepts(samples[table["file"]])
            if not events or name == "observations"
            else {}
        ):
            lines.append(f"    {REVIEW} likely concepts, as code,concept for your map of codes")
            lines += [
                f"    #   {' '.join(code.split())},{concept}" for code, concept in concepts.items()
            ]
    unused = samples.keys() - {table["file"] for table in own.values()}
    return lines + [
        f"  {REVIEW} left out, as it fits no table: {' '.join(file.split())}"
        for file in sorted(unused)
    ]


def _line(key: str, value: Any, remark: str = "") -> str:
    text = yaml.safe_dump(
        {key: value}, default_flow_style=True, allow_unicode=True, width=10**6, sort_keys=False
    )
    return text.strip()[1:-1] + (f"  {REVIEW} {remark}" if remark else "")
