"""The `deep` extra, which a study does without when it is absent."""

from importlib.util import find_spec

from sepsismart.errors import SepsismartError

HOW_TO_GET = (
    "They need the deep extra: pip install '.[deep]' in the checkout, or add [deep] to the "
    "name that you installed. It brings torch, and ctgan under the Business Source License 1.1."
)


class MissingExtra(SepsismartError):
    """Raised by a learner or resampler whose library is absent. The study goes on without it."""


def has(*libraries: str) -> bool:
    return all(find_spec(library) for library in libraries)


def require(*libraries: str) -> None:
    if not has(*libraries):
        raise MissingExtra(HOW_TO_GET)
