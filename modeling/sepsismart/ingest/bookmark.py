"""How far a feed's file has been read, and whether what was read still stands."""

import os
import time
from pathlib import Path

from isal.isal_zlib import crc32
from pydantic import BaseModel

from sepsismart.ingest.files import checksum

# The coarsest file systems keep times to two seconds, so a second edit within them leaves no trace.
SETTLING_SECONDS = 2.5


class Bookmark(BaseModel):
    """`checksum` covers all `offset` bytes that were read. `stamp` was first seen at `since`."""

    stamp: list[int] | None = None
    since: float = 0
    is_settled: bool = False
    offset: int = 0
    checksum: int = 0
    line: int = 0
    has_more: bool = True
    is_first_pass: bool = True
    notice: str | None = None

    def checked(self, file: Path, status: os.stat_result) -> "Bookmark":
        """This bookmark if the file was at most appended to, and otherwise one at its start."""
        # A program can keep a file's size and restore its mtime, but cannot set its ctime.
        stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
        now = time.time()
        if stamp != self.stamp:
            seen = {"stamp": stamp, "since": now, "is_settled": False, "has_more": True}
        elif not self.is_settled and abs(now - self.since) > SETTLING_SECONDS:
            seen = {"stamp": stamp, "is_settled": True, "has_more": True}
        else:
            return self.model_copy()
        is_intact = checksum(file, self.offset) == self.checksum
        return (self if is_intact else Bookmark()).model_copy(update=seen)

    def advance(self, data: bytes, lines: int) -> None:
        self.offset, self.line = self.offset + len(data), self.line + lines
        self.checksum = crc32(data, self.checksum)
