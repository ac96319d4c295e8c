"""Work that dbt's process can leave out. It is a quarter of the time of a small build.

Each shortcut wraps one of dbt 1.11's functions. None changes the manifest or any SQL.
"""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial, partialmethod
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
from dbt import compilation
from dbt.parser import read_files
from dbt_common.clients.jinja import MacroFuzzEnvironment
from dbt_common.dataclass_schema import dbtClassMixin
from dbt_common.events.base_types import EventLevel
from dbt_common.events.event_manager import EventManager

from sepsismart.bundle import BUNDLE

_FIRST_WORD = re.compile(r"(?:\s+|--.*\n)*+(?:select|with\s+(?!recursive)\w+)\b", re.IGNORECASE)
_VERSIONS = f"{version('jinja2')} {version('dbt-common')}"


def take_shortcuts(project: Path, adapters: Collection[str] | None, templates: Path) -> None:
    """`templates` is a folder in which compiled Jinja is kept."""
    kept = jinja2.FileSystemBytecodeCache(str(templates))
    shortcuts: list[tuple[Any, str, Callable[..., Any]]] = [
        (compilation, "inject_ctes_into_sql", lambda usual: partial(at_first_word, usual)),
        (read_files, "filesystem_search", lambda usual: partial(_in_use, usual, adapters)),
        (MacroFuzzEnvironment, "compile", lambda usual: partialmethod(_compiled, usual, kept)),
        (MacroFuzzEnvironment, "parse", _parsed_once),
        (EventManager, "fire_event", lambda usual: partialmethod(_unless_debug, usual)),
    ]
    # The bundled files are the same for every user, and plain dbt validates them in our tests.
    if project == BUNDLE:
        shortcuts.append((dbtClassMixin, "validate", lambda _: staticmethod(lambda data: None)))
    for owner, name, wrap in shortcuts:
        setattr(owner, name, wrap(getattr(owner, name)))


def at_first_word(inject: Callable[[str, Any], str], sql: str, ctes: Any) -> str:
    """To add ephemeral models to a query's start, dbt would parse all of the query."""
    end = start.end() if (start := _FIRST_WORD.match(sql)) else len(sql)
    return inject(sql[:end], ctes) + sql[end:]


def _in_use(
    search: Callable[..., list[Any]], adapters: Collection[str] | None, project: Any, *rest: Any
) -> list[Any]:
    """dbt would parse the other adapters' models only to find them disabled."""

    def is_needed(file: Any) -> bool:
        layer, adapter, *_ = *Path(file.relative_path).parts, ""
        is_adapters = layer in ("staging", "adapters") and adapter != "all"
        return adapters is None or not is_adapters or adapter in adapters

    files = search(project, *rest)
    return list(filter(is_needed, files)) if project.project_name == "sepsismart" else files


def _compiled(
    environment: jinja2.Environment,
    usual: Callable[..., Any],
    kept: jinja2.BytecodeCache,
    source: str,
) -> Any:
    # The subclass compiles plain settings too, such as a profile's, and those must not be kept.
    if type(environment) is not MacroFuzzEnvironment:
        return usual(environment, source)
    bucket = kept.get_bucket(environment, source, _VERSIONS, source)
    if bucket.code is None:
        bucket.code = usual(environment, source)
        with suppress(OSError):
            kept.set_bucket(bucket)
    return bucket.code


def _parsed_once(usual: Callable[..., Any]) -> Callable[..., Any]:
    """dbt parses each macro for its arguments, and again for the macros that it calls."""
    trees: dict[str, Any] = {}

    def parse(environment: jinja2.Environment, source: str) -> Any:
        if source not in trees:
            trees[source] = usual(environment, source)
        return trees[source]

    return parse


def _unless_debug(
    manager: EventManager, usual: Callable[..., None], event: Any, level: Any = None, **rest: Any
) -> None:
    """dbt would write out each of these messages before it drops them."""
    if (level or event.level_tag()) != EventLevel.DEBUG:
        usual(manager, event, level, **rest)
