"""SQL that turns a cell's text into its column's type, and tells a missing value from a bad one."""

from sepsismart.engine import literal
from sepsismart.extract.manifest import ColumnType

SQL_TYPES: dict[ColumnType, str] = {
    "text": "varchar",
    "integer": "bigint",
    "number": "double",
    "timestamp": "timestamp",
    "boolean": "boolean",
}
EXPECTED: dict[ColumnType, str] = {
    "integer": "a whole number",
    "number": "a number",
    "timestamp": (
        "a time such as 2020-01-31 14:05:00 (for another spelling, give its `timestamp_format`, "
        "such as '%d/%m/%Y %H:%M', in a manifest)"
    ),
    "boolean": "true or false",
}

# How SQL clients, R, pandas and Excel write a missing value. In free text, NA may be sodium.
_MISSING_TEXT = r"('', 'NULL', '\N')"
_MISSING = r"('', 'null', '\n', 'na', 'nan', 'n/a', '#n/a', 'nat', '<na>', 'none')"

# Spellings in which day and month cannot be confused, beside ISO 8601.
_CLEAR_TIMES = [
    day + time
    for day in ("%d-%b-%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%d.%m.%Y")
    for time in ("", " %H:%M", " %H:%M:%S")
]


def text(cell: str, column: str, decimal_comma: bool) -> str:
    trimmed = f"trim({cell})"
    # trim() and patterns are slow, so cells that plainly need neither take a short cut.
    is_unpadded = f"{cell} >= '!' and not ends_with({cell}, ' ')"
    if column.endswith("id"):
        # pandas writes an id column that has gaps as 100001.0, which would then join to nothing.
        return f"""case
            when {is_unpadded} and {cell} < ':' and not ends_with({cell}, '.0') then {cell}
            when {is_filled(cell)} then regexp_replace({trimmed}, '^(\\d+)\\.0$', '\\1')
        end"""
    if decimal_comma:
        trimmed = f"regexp_replace({trimmed}, '^([<>=+ -]*\\d*),(\\d+ ?%?)$', '\\1.\\2')"
        is_unpadded += f" and not contains({cell}, ',')"
    return f"""case
        when {is_unpadded} and {cell} != 'NULL' and {cell} != '\\N' then {cell}
        when {trimmed} not in {_MISSING_TEXT} then {trimmed}
    end"""


def parsed(cell: str, kind: ColumnType, decimal_comma: bool, time_format: str | None) -> str:
    """NULL both for a missing value and for a bad one."""
    if decimal_comma and kind in ("integer", "number"):
        cell = f"replace({cell}, ',', '.')"
    number = f"try_cast({cell} as double)"
    if kind == "number":
        return f"case when isfinite({number}) then {number} end"
    if kind == "integer":
        # The cast alone would round 1.5 to 2.
        return f"case when {number} = trunc({number}) then try_cast({cell} as bigint) end"
    if kind == "boolean":
        return f"try_cast(regexp_replace(trim({cell}), '^([01])\\.0$', '\\1') as boolean)"
    # A column of dates may stand beside one of times, so the format's date part is tried too.
    formats = [time_format, time_format.split(" %H")[0]] if time_format else _CLEAR_TIMES
    spelled = f"try_strptime(trim({cell}), [{', '.join(map(literal, formats))}])::timestamp"
    iso = f"try_cast({cell} as timestamp)"
    # Both would read 01/02/20 as a day of the first century.
    readings = [
        f"case when {iso} between '1000-01-01' and '9999-12-31' then {iso} end",
        # The filter names the slow reading once. Named twice, DuckDB computes it for every row.
        f"list_filter([{spelled}], lambda t: year(t) between 1000 and 9999)[1]",
    ]
    return f"coalesce({', '.join(reversed(readings) if time_format else readings)})"


def is_filled(cell: str) -> str:
    return f"lower(trim({cell})) not in {_MISSING}"
