"""The ward monitor: a feed of events in, hourly risks, alarms and a page out."""

from importlib.util import find_spec

from sepsismart.bundle import how_to_install
from sepsismart.errors import SepsismartError


def require_extra(*libraries: str) -> None:
    if missing := [library for library in libraries if not find_spec(library)]:
        raise SepsismartError(
            f"The monitor needs {' and '.join(missing)}, from the `ward` extra. "
            + how_to_install("ward")
        )
