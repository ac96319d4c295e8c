"""What a manifest may say: how a source's files are read, and which tables they hold."""

import codecs
from typing import Annotated, Any, Literal, Self

import polars as pl
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

ColumnType = Literal["text", "id", "integer", "number", "timestamp", "date", "boolean"]
Origin = Literal["file_stem", "file_folder", "row_number", "source", "time_zone", "local_start"]
Setting = Literal["ed", "ward", "step_down", "icu", "theatre"]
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


def as_texts(value: Any) -> list[str]:
    # YAML reads a bare yes or no as a boolean, and a bare code as a number.
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str | int | float) for item in items):
        raise ValueError("write a value or a list of values")
    return ["yes" if item is True else "no" if item is False else str(item) for item in items]


def long_form(column: Any) -> Any:
    return {"type": column} if isinstance(column, str) else column


Name = Annotated[str, Field(pattern=r"^[a-z_][a-z0-9_]*$")]
Texts = Annotated[list[str], BeforeValidator(as_texts)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


class Reading(Strict):
    """What a file cannot tell about itself."""

    encoding: str = "utf-8"
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    day_numbers: Literal["excel", "sas"] | None = None
    timestamp_format: str | None = None
    time_zone: str | None = None
    clock_change: Literal["before", "after"] | None = None
    missing: Texts = []

    @field_validator("encoding")
    @classmethod
    def _is_an_encoding(cls, encoding: str) -> str:
        try:
            "".encode(encoding)
            return codecs.lookup(encoding).name.removesuffix("-sig")
        except LookupError:
            raise ValueError(f"{encoding!r} is no encoding; try utf-8, cp949 or cp1252") from None

    @field_validator("time_zone")
    @classmethod
    def _is_a_zone(cls, zone: str | None) -> str | None:
        try:
            pl.Series(dtype=pl.Datetime).dt.replace_time_zone(zone)
        except pl.exceptions.PolarsError:
            raise ValueError(f"{zone!r} is no time zone; write one as Europe/Berlin") from None
        return zone

    def or_say(self, line: str) -> str:
        """The end of a message's advice. Only a manifest has a second way round a fault."""
        return ""


class Column(Strict):
    type: ColumnType
    optional: bool = False
    header: str | None = None
    missing: Texts = []
    holds_numbers: bool = False
    unit: str | None = None
    unit_column: str | None = None
    fills: str | None = None
    precision_column: str | None = None
    ends_day: bool = False
    made_from: Origin | None = Field(default=None, alias="from")


class Table(Strict):
    columns: dict[Name, Annotated[Column, BeforeValidator(long_form)]] = Field(min_length=1)
    optional: bool = False
    file: Texts = []
    folder: str | None = None
    unquoted_tabs: bool = False
    pattern: str | None = Field(default=None, pattern=r"^[^/]")

    @property
    def headers(self) -> dict[str, str]:
        """The header of each column that is read from the file."""
        return {name: c.header or name for name, c in self.columns.items() if not c.made_from}

    @property
    def written(self) -> dict[str, Column]:
        """A time that `fills` a column of minutes is no column of its own."""
        return {name: column for name, column in self.columns.items() if not column.fills}

    @property
    def row_number(self) -> str | None:
        """The column that counts the table's rows through all of its files."""
        return next((n for n, c in self.columns.items() if c.made_from == "row_number"), None)

    @model_validator(mode="after")
    def _names_its_own_columns(self) -> Self:
        for column in self.columns.values():
            for other in (column.unit_column, column.fills, column.precision_column):
                if other and other not in self.columns:
                    raise ValueError(f"there is no column {other}")
        return self


class Feed(Strict):
    """A source has it if one of `tables` has a row, which holds each text of `only_with`.

    With `by_site`, a site has it if its own rows show it, or if it is one of `sites`.
    """

    tables: list[str] = []
    only_with: dict[Name, str] = {}
    by_site: bool = False
    sites: Texts = []


class Manifest(Reading):
    format_version: Literal[1]
    source: str = Field(min_length=1)
    adapter: Name
    description: str = ""

    def or_say(self, line: str) -> str:
        return f", or say `{line}` in the manifest"

    @model_validator(mode="before")
    @classmethod
    def _options_may_stand_under_file(cls, data: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(data.get("file", {}), dict):
            raise ValueError("file: write options, as in `file: {sheet: NAME}`")
        return {key: value for key, value in data.items() if key != "file"} | data.get("file", {})


class TablesManifest(Manifest):
    feeds: dict[FeedName, Feed] = {}
    # The tables are made from messages. `care_units` are those whose names tell no setting.
    messages: Literal["hl7"] | None = None
    care_units: dict[str, Setting] = {}
    # The columns that tie a row to one patient. With them, only changed patients are rebuilt.
    ids: list[Name] = []
    tables: dict[Name, Table] = Field(min_length=1)

    @field_validator("feeds", mode="before")
    @classmethod
    def _a_list_names_complete_feeds(cls, feeds: Any) -> Any:
        return {str(name): {} for name in feeds} if isinstance(feeds, list) else feeds

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.adapter == "meta":
            raise ValueError("adapter: the name meta is reserved")
        for column in self.ids:
            if not any(column in table.written for table in self.tables.values()):
                raise ValueError(f"ids: no table has a column {column}")
        for name, feed in self.feeds.items():
            if unknown := [table for table in feed.tables if table not in self.tables]:
                raise ValueError(f"feeds.{name}: there is no table {unknown[0]}")
            if any(feed.only_with.keys() - self.tables[t].written.keys() for t in feed.tables):
                raise ValueError(f"feeds.{name}.only_with: there is no such column")
        return self
