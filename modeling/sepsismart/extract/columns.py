"""A column of text to its type. `cells` has the rules; a plainly written column skips their SQL."""

import math
from dataclasses import dataclass
from datetime import datetime

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from sepsismart.extract import cells
from sepsismart.extract.manifest import ColumnType

ARROW_TYPES: dict[str, pa.DataType] = {
    "text": pa.string(),
    "integer": pa.int64(),
    "number": pa.float64(),
    "timestamp": pa.timestamp("us"),
    "boolean": pa.bool_(),
}


@dataclass
class BadCell(Exception):
    """`row` counts from 0 in its block, and `texts` is that row."""

    column: str
    value: str
    row: int
    texts: dict[str, str]


@dataclass(frozen=True)
class ColumnReader:
    connection: duckdb.DuckDBPyConnection
    has_decimal_commas: bool
    time_format: str | None

    def read(self, block: pa.Table, position: int, name: str, kind: ColumnType) -> pa.Array:
        column = block[f"c{position}"]
        texts = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        if kind == "text":
            return self._text(texts.dictionary_encode(), name)
        if (plain := self._cast_if_plain(texts, kind)) is not None:
            return plain
        encoded = texts.dictionary_encode()
        parsed = cells.parsed("cell", kind, self.has_decimal_commas, self.time_format)
        distinct = self._select(
            encoded.dictionary,
            f"({parsed})::{cells.SQL_TYPES[kind]} as value, "
            f"value is null and {cells.is_filled('cell')} as is_bad",
        )
        if pc.any(distinct["is_bad"]).as_py():
            row = pc.index(distinct["is_bad"].take(encoded.indices), True).as_py()
            raise BadCell(name, texts[row].as_py(), row, block.slice(row, 1).to_pylist()[0])
        return distinct["value"].take(encoded.indices)

    def _text(self, texts: pa.DictionaryArray, name: str) -> pa.Array:
        irregular = r"^$|\D" if name.endswith("id") else r"^$|^[^!-~]| $|^NULL$|^\\N$"
        irregular += "|," if self.has_decimal_commas else ""
        if not pc.any(pc.match_substring_regex(texts.dictionary, irregular)).as_py():
            return texts
        cleaned = self._select(texts.dictionary, cells.text("cell", name, self.has_decimal_commas))
        return cleaned.column(0).combine_chunks().dictionary_encode().take(texts.indices)

    def _cast_if_plain(self, texts: pa.Array, kind: ColumnType) -> pa.Array | None:
        if kind == "boolean" or (kind == "timestamp" and self.time_format):
            return None
        try:
            # A cast that fails is slow, so a few cells are tried first.
            texts[:200].cast(ARROW_TYPES[kind])
            values = texts.cast(ARROW_TYPES[kind])
        except pa.ArrowInvalid:
            return None
        if kind == "number":
            is_plain = math.isfinite(pc.sum(values, min_count=0).as_py())
        elif kind == "timestamp":
            is_plain = not pc.any(pc.less(values, pa.scalar(datetime(1000, 1, 1)))).as_py()
        else:
            # Arrow would read 0x1F as a number.
            digits = texts.buffers()[2].to_pybytes()
            is_plain = b"x" not in digits and b"X" not in digits
        return values if is_plain else None

    def _select(self, distinct: pa.Array, expressions: str) -> pa.Table:
        with self.connection.cursor() as cursor:
            texts = cursor.from_arrow(pa.table({"cell": distinct}))
            return texts.select(expressions).to_arrow_table()
