"""What every feed hands to the monitor."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

Clock = Callable[[], int]


def wall_minute() -> int:
    """The clock of a live feed: whole minutes since 1970, in UTC."""
    return int(time.time() // 60)


class FeedAway(Exception):
    """The feed cannot be read for now. The message is safe to log and to show."""


class Row(NamedTuple):
    """`values` has the cells that are filled. With a `fault` they are the text as it came."""

    table: str
    place: str
    line: int | None
    values: dict[str, Any]
    fault: str | None = None


class Cursor(NamedTuple):
    """How far a feed has read one place: a file, or part of one encounter's rows in a table."""

    value: Any
    encounter_id: str = ""


@dataclass(frozen=True)
class Position:
    """Where the last whole look ended, and the encounters that are still being scored."""

    minute: int | None
    encounters: list[str]
    cursors: dict[str, Cursor]


@dataclass
class Look:
    """What is new in a feed at `minute`.

    A cursor of None forgets its place. Places in `reread` are given from their start; in a
    `mirror`, their rows that are not given again are withdrawn. A `partial` look has more to come,
    and the places in `resumed` continue a reading that such a look began from their start.
    `readings` are observations to show and not to store: a device's, before they are reduced.
    """

    minute: int
    rows: list[Iterable[Row]] = field(default_factory=list)
    cursors: dict[str, Cursor | None] = field(default_factory=dict)
    reread: set[str] = field(default_factory=set)
    resumed: set[str] = field(default_factory=set)
    readings: list[dict[str, Any]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    is_mirror: bool = False
    is_partial: bool = False
    is_last: bool = False


class Feed(Protocol):
    """`interval` is the usual number of seconds from one look to the next."""

    interval: float

    def look(self, position: Position) -> Look: ...

    def close(self) -> None: ...
