"""Walking the graph of a dbt manifest."""

from collections.abc import Callable, Iterable, Mapping


def reach(
    start: Iterable[str],
    edges: Mapping[str, list[str]],
    is_open: Callable[[str], bool] = lambda key: True,
) -> set[str]:
    """The nodes of `start`, and all that `edges` lead to through open nodes."""
    found = list(start)
    seen = set(found)
    for key in found:
        new = [other for other in edges.get(key, ()) if other not in seen and is_open(other)]
        found += new
        seen.update(new)
    return seen
