"""Finds a source's manifest, and lays a user's own over the bundled one that it starts from."""

from pathlib import Path
from typing import Any

from sepsismart import strict_yaml
from sepsismart.bundle import BUNDLE
from sepsismart.errors import SepsismartError
from sepsismart.ingest.registry_schema import RegistryManifest
from sepsismart.ingest.schema import Table, TablesManifest, long_form

MANIFESTS = BUNDLE / "extracts"
REGISTRY = "registry"
EVENTS = "events"
OWN_MANIFEST = "sepsismart.yml"


def bundled_kinds() -> dict[str, Path]:
    return {path.stem: path for path in sorted(MANIFESTS.glob("*.yml"))}


def locate(kind: str | Path, data: object = None) -> Path:
    """The manifest that KIND stands for: a bundled one by its name, or the user's by its path.

    One that lies among the `data`, and starts from that bundled one, takes its place.
    """
    kinds = bundled_kinds()
    own = data / OWN_MANIFEST if isinstance(data, Path) and str(kind).lower() in kinds else None
    if own and own.is_file():
        if (adapter := strict_yaml.load(own).get("adapter")) != str(kind).lower():
            raise SepsismartError(f"{own} says `adapter: {adapter}`, but the kind given is {kind}.")
        return own
    path = kinds.get(str(kind).lower(), Path(kind).expanduser())
    if not path.is_file():
        raise SepsismartError(
            f"'{kind}' is neither a kind of source ({', '.join(kinds)}) nor a manifest file."
        )
    return path


def load(path: Path) -> TablesManifest | RegistryManifest:
    data = strict_yaml.load(path)
    if data.get("adapter") == REGISTRY or "extends" in data or "columns" in data:
        return strict_yaml.validate(RegistryManifest, _extended(data, path), path)
    bundled = bundled_kinds().get(str(data.get("adapter")))
    if bundled is not None and bundled != path:
        data = _overlaid(strict_yaml.load(bundled), data, path)
    return strict_yaml.validate(TablesManifest, data, path)


def _extended(own: dict[str, Any], path: Path) -> dict[str, Any]:
    """A registry's columns merge with those that it `extends`, and one set to null is dropped."""
    if "extends" not in own:
        return own
    parent = bundled_kinds().get(str(own.pop("extends")))
    base = strict_yaml.load(parent) if parent else {}
    if base.get("adapter") != REGISTRY:
        raise SepsismartError(f"{path}: `extends` must name a bundled registry, such as ksa.")
    columns = base["columns"]
    for name, change in _entries(own.get("columns", {}), None, f"{path}: columns").items():
        inherited = columns.pop(name, {})
        if change is not None:
            columns[name] = inherited | change if isinstance(change, dict) else change
    return base | own | {"columns": columns}


def _overlaid(base: dict[str, Any], own: dict[str, Any], path: Path) -> dict[str, Any]:
    """A bundled adapter's models need its tables and types, so only their names can change."""
    adapter, tables = base["adapter"], base.get("tables")
    if tables is None:
        raise SepsismartError(f"{path}: write `adapter: registry` and `extends: {own['adapter']}`.")
    names_its_source = all("source" in table["columns"] for table in tables.values())
    if not names_its_source and own.get("source", base["source"]) != base["source"]:
        raise SepsismartError(f"{path}: the source of the {adapter} adapter is {base['source']}.")
    for name, table in _entries(own.get("tables", {}), tables, f"{path}: tables").items():
        _entries(table, Table.model_fields, f"{path}: tables.{name}")
        columns, where = tables[name]["columns"], f"{path}: tables.{name}.columns"
        for column, given in _entries(table.get("columns", {}), columns, where).items():
            kept, changed = long_form(columns[column]), long_form(given)
            if not isinstance(changed, dict) or changed.get("type", kept["type"]) != kept["type"]:
                raise SepsismartError(f"{where}.{column} must keep type {kept['type']}.")
            # A header that the user names must be there, even for an optional column.
            columns[column] = kept | ({"optional": False} if "header" in changed else {}) | changed
        tables[name] |= ({"optional": False} if "file" in table else {}) | table
        tables[name]["columns"] = columns
    return base | own | {"tables": tables}


def _entries(given: Any, known: dict[str, Any] | None, where: str) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise SepsismartError(f"{where} must hold lines of the form `key: value`.")
    if known and (unknown := [name for name in given if name not in known]):
        raise SepsismartError(f"{where} has no '{unknown[0]}'. It has {', '.join(known)}.")
    return given
