"""What the dictionary says of a table and of a column."""

from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass
class Column:
    """`source` is the registry that the meaning is true of, where there are several."""

    name: str
    type: str
    meaning: str = ""
    unit: str = ""
    source: str | None = None
    is_treatment: bool = False
    is_known_later: bool = False
    sql: str = ""
    concepts: list[str] = field(default_factory=list)


@dataclass(eq=False)
class Table:
    """`relation` is None for a step that the warehouse does not keep, and `rows` if not built."""

    name: str
    layer: str
    folder: str = ""
    description: str = ""
    relation: str | None = None
    rows: int | None = None
    file: str = ""
    package: str = ""
    sql: str = ""
    compiled: str = ""
    columns: list[Column] = field(default_factory=list)
    parents: list["Table"] = field(default_factory=list, repr=False)
    children: list["Table"] = field(default_factory=list, repr=False)

    def ancestors(self) -> Iterator["Table"]:
        """Nearest first."""
        found = list(self.parents)
        for table in found:
            yield table
            found += [parent for parent in table.parents if parent not in found]
