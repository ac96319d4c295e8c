"""Manifests say which files a source has, and which of their columns are read, as what type."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from sepsismart import strict_yaml
from sepsismart.bundle import BUNDLE
from sepsismart.errors import SepsismartError

MANIFESTS = BUNDLE / "extracts"
REGISTRY = "registry"
EVENTS = "events"

Name = Annotated[str, Field(pattern=r"^[a-z_][a-z0-9_]*$")]
ColumnType = Literal["text", "integer", "number", "timestamp", "boolean"]
FeedName = Literal[
    "cultures",
    "medications",
    "infusions",
    "fluids",
    "ventilation",
    "renal_replacement",
    "untestable_verbal",
    "diagnoses",
]


def plain_header(text: str) -> str:
    """`Known Minute` and `known_minute` are the same header."""
    return "_".join(text.lower().split())


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Column(_Strict):
    type: ColumnType
    optional: bool = False
    header: str | None = None
    made_from: Literal["file_stem", "file_folder", "row_number", "source"] | None = Field(
        None, alias="from"
    )


class Table(_Strict):
    columns: dict[Name, Column] = Field(min_length=1)
    optional: bool = False
    file: list[str] = []
    folder: str | None = None
    pattern: str | None = Field(None, pattern=r"^[^/]")

    @field_validator("columns", mode="before")
    @classmethod
    def _types_stand_for_columns(cls, columns: Any) -> Any:
        if not isinstance(columns, dict):
            return columns
        return {name: _long_form(column) for name, column in columns.items()}

    @field_validator("file", mode="before")
    @classmethod
    def _one_name_stands_for_a_list(cls, file: Any) -> Any:
        return [file] if isinstance(file, str) else file

    @property
    def headers(self) -> dict[str, str]:
        """The plain header of each column that is read from the file."""
        return {
            name: plain_header(column.header or name)
            for name, column in self.columns.items()
            if column.made_from is None
        }


class Feed(_Strict):
    tables: list[str] = []
    by_site: bool = False


class Manifest(_Strict):
    format_version: Literal[1]
    source: str = Field(min_length=1)
    adapter: Name
    description: str = ""
    encoding: Literal["utf-8", "utf-16", "latin-1"] = "utf-8"
    timestamp_format: str | None = None
    feeds: dict[FeedName, Feed] = {}
    tables: dict[Name, Table] = Field(min_length=1)

    @field_validator("feeds", mode="before")
    @classmethod
    def _a_list_names_complete_feeds(cls, feeds: Any) -> Any:
        return {str(name): {} for name in feeds} if isinstance(feeds, list) else feeds

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.adapter == "meta":
            raise ValueError("adapter: the name meta is reserved")
        for name, feed in self.feeds.items():
            if unknown := [table for table in feed.tables if table not in self.tables]:
                raise ValueError(f"feeds.{name}: there is no table {unknown[0]}")
        return self


def _long_form(column: Any) -> Any:
    return {"type": column} if isinstance(column, str) else column


def bundled_kinds() -> dict[str, Path]:
    return {path.stem: path for path in sorted(MANIFESTS.glob("*.yml"))}


def locate(kind: str | Path) -> Path:
    """The manifest that KIND stands for: a bundled one by its name, or the user's by its path."""
    kinds = bundled_kinds()
    if str(kind).lower() in kinds:
        return kinds[str(kind).lower()]
    if Path(kind).expanduser().is_file():
        return Path(kind).expanduser()
    raise SepsismartError(
        f"'{kind}' is neither a kind of source ({', '.join(kinds)}) nor a manifest file."
    )


def is_registry(path: Path) -> bool:
    return strict_yaml.load(path).get("adapter") == REGISTRY


def load(path: Path) -> Manifest:
    """A user's manifest for a bundled adapter need only say how it differs from the bundled one."""
    data = strict_yaml.load(path)
    bundled = bundled_kinds().get(str(data.get("adapter")))
    if bundled is not None and bundled != path:
        data = _overlay(strict_yaml.load(bundled), data, path)
    return strict_yaml.validate(Manifest, data, path)


def _overlay(base: dict[str, Any], own: dict[str, Any], path: Path) -> dict[str, Any]:
    adapter, tables = base["adapter"], base["tables"]
    if adapter != EVENTS and own.get("source", base["source"]) != base["source"]:
        raise SepsismartError(f"{path}: the source of the {adapter} adapter is {base['source']}.")

    def entries(given: Any, known: dict[str, Any], where: str) -> dict[str, Any]:
        if not isinstance(given, dict):
            raise SepsismartError(f"{path}: {where} must hold lines of the form `key: value`.")
        if unknown := [name for name in given if name not in known]:
            raise SepsismartError(
                f"{path}: {where}: the {adapter} adapter has no '{unknown[0]}'. "
                f"It has {', '.join(known)}."
            )
        return given

    for name, table in entries(own.get("tables", {}), tables, "tables").items():
        entries(table, dict.fromkeys(Table.model_fields), f"tables.{name}")
        columns, where = tables[name]["columns"], f"tables.{name}.columns"
        for column, given in entries(table.get("columns", {}), columns, where).items():
            kept, changed = _long_form(columns[column]), _long_form(given)
            if not isinstance(changed, dict) or changed.get("type", kept["type"]) != kept["type"]:
                raise SepsismartError(f"{path}: {where}.{column} must keep type {kept['type']}.")
            # A header that the user names must be there, even for an optional column.
            columns[column] = kept | ({"optional": False} if "header" in changed else {}) | changed
        tables[name] |= ({"optional": False} if "file" in table else {}) | table
        tables[name]["columns"] = columns
    return base | own | {"tables": tables}
