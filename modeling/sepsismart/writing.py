"""Writing a user's file: whole or not at all, and with nothing that a spreadsheet would run."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sepsismart.errors import SepsismartError

_FORMULA = re.compile(r"[\t\r]|\s*([=@]|[+-](?![\d.]+$))")


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """A path to write. It becomes `out` when the block ends, so a failure spares the old file."""
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out.absolute().parent) as folder:
            draft = Path(folder, out.name)
            yield draft
            draft.replace(out)
    except OSError as error:
        raise SepsismartError(f"Cannot write {out}: {error.strerror or error}.") from error


def write_bytes(out: Path, content: bytes) -> None:
    with replacing(out) as draft:
        draft.write_bytes(content)


def inert(cell: str) -> str:
    """A spreadsheet would run text such as =1+1, unless an apostrophe precedes it."""
    return f"'{cell}" if _FORMULA.match(cell) else cell
