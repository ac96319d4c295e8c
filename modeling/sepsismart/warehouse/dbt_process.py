"""The script of dbt's process. It parses the project at once, and builds when stdin says what."""

import gc
import json
import sys
from pathlib import Path

from sepsismart.processes import end_with_parent


def main(parent: str, templates: str, *options: str) -> int:
    end_with_parent(int(parent))
    # dbt keeps millions of objects alive, which the collector would otherwise walk again and again.
    gc.set_threshold(200_000, 20, 20)
    from dbt.cli.main import dbtRunner  # isort: skip
    from dbt.contracts.graph.manifest import Manifest

    from sepsismart.dbt_shortcuts import take_shortcuts

    project, variables = (options[options.index(name) + 1] for name in ("--project-dir", "--vars"))
    take_shortcuts(Path(project), json.loads(variables).get("adapters"), Path(templates))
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
