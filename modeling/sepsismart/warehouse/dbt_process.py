"""The script of dbt's process. It parses the project at once, and builds when stdin says what."""

import gc
import json
import re
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from sepsismart.processes import end_with_parent

_FIRST_WORD = re.compile(r"(?:\s+|--.*\n)*+(?:select|with\s+(?!recursive)\w+)\b", re.IGNORECASE)


def at_first_word(inject: Callable[[str, Any], str], sql: str, ctes: Any) -> str:
    """To add ephemeral models to a query's start dbt would parse all of it, a tenth of its time."""
    end = start.end() if (start := _FIRST_WORD.match(sql)) else len(sql)
    return inject(sql[:end], ctes) + sql[end:]


def main(parent: str, *options: str) -> int:
    end_with_parent(int(parent))
    # dbt keeps millions of objects alive, which the collector would otherwise walk again and again.
    gc.set_threshold(200_000, 20, 20)
    from dbt.cli.main import dbtRunner  # isort: skip
    from dbt import compilation
    from dbt.contracts.graph.manifest import Manifest

    compilation.inject_ctes_into_sql = partial(at_first_word, compilation.inject_ctes_into_sql)
    parsed = dbtRunner().invoke(["parse", *options])
    if not isinstance(parsed.result, Manifest):
        print(parsed.exception)
        return 2
    gc.freeze()
    print("parsed", flush=True)
    if not (order := sys.stdin.readline()):
        return 2
    built = dbtRunner(parsed.result).invoke(["build", *options, *json.loads(order)])
    if built.exception:
        print(built.exception)
    return 0 if built.success else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
