"""The script of a Spark driver. It reads lists of pickled calls, and answers with their results."""

import os
import pickle
import sys

from sepsismart.processes import end_with_parent


def run(call: bytes) -> bytes:
    return pickle.dumps(pickle.loads(call)())


def main(parent: str) -> None:
    end_with_parent(int(parent))
    # Java inherits the standard output, so the answers go by a copy of it.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    from pyspark import SparkConf, SparkContext

    settings = [
        ("spark.ui.enabled", "false"),
        ("spark.ui.showConsoleProgress", "false"),
        # Spark gives each call one core.
        ("spark.executorEnv.POLARS_MAX_THREADS", "1"),
    ]
    context = SparkContext(appName="sepsismart extract", conf=SparkConf().setAll(settings))
    while True:
        calls = pickle.load(sys.stdin.buffer)
        pickle.dump(context.parallelize(calls, len(calls)).map(run).collect(), answers)
        answers.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
