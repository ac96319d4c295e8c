"""The script of dbt's process. It parses the project at once, and builds when stdin says what."""

import gc
import json
import sys


def main() -> int:
    # dbt keeps millions of objects alive, which the collector would otherwise walk again and again.
    gc.set_threshold(200_000, 20, 20)
    from dbt.cli.main import dbtRunner
    from dbt.contracts.graph.manifest import Manifest

    parsed = dbtRunner().invoke(["parse", *sys.argv[1:]])
    if not isinstance(parsed.result, Manifest):
        print(parsed.exception)
        return 2
    if not (options := sys.stdin.readline()):
        return 2
    built = dbtRunner(parsed.result).invoke(["build", *sys.argv[1:], *json.loads(options)])
    if built.exception:
        print(built.exception)
    return 0 if built.success else 1


if __name__ == "__main__":
    sys.exit(main())
