"""The same models on a Spark cluster of two executors, on loopback."""

import json
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from click.testing import CliRunner

from sepsismart import SepsismartError
from sepsismart.cli import main
from sepsismart.studies import run_study
from sepsismart.warehouse import build, spark

# With so few rows, compiling code for each query would take far longer than running it.
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=256m"
CLUSTER = f"""
spark.master local-cluster[2,1,1024]
spark.driver.host 127.0.0.1
spark.scheduler.minRegisteredResourcesRatio 1
spark.cores.max 2
spark.sql.shuffle.partitions 2
spark.sql.adaptive.enabled false
spark.sql.codegen.wholeStage false
spark.sql.codegen.factoryMode NO_CODEGEN
spark.sql.constraintPropagation.enabled false
spark.driver.extraJavaOptions {QUICK_JVM}
spark.executor.extraJavaOptions {QUICK_JVM}
"""


@pytest.fixture(scope="module")
def cluster(built_once, three_sources, unavailable):
    """A folder with the warehouse that the cluster built, and the logs of its executors."""
    if not (find_spec("pyspark") and shutil.which("java")):
        unavailable("needs the spark extra and Java")

    def make(folder):
        (folder / "spark-defaults.conf").write_text(CLUSTER)
        # The workers write into Spark's home, so it gets one outside the installed package.
        for part in ("bin", "jars", "python"):
            (folder / part).symlink_to(Path(find_spec("pyspark").origin).with_name(part))
        environment = {"SPARK_CONF_DIR": folder, "SPARK_HOME": folder}
        environment |= {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_SCALA_VERSION": "2.13"}
        arguments = ["build", "--engine=spark", f"--warehouse={folder / 'warehouse.duckdb'}"]
        arguments += [f"--source={kind}={path}" for kind, path in three_sources[0].items()]
        result = CliRunner(env={name: str(value) for name, value in environment.items()}).invoke(
            main, [*arguments, "--memory-limit=2GB"], catch_exceptions=False
        )
        assert result.exit_code == 0, result.output

    return built_once("spark", make)


def test_spark_builds_the_same_marts_as_duckdb(cluster, three_sources, assert_same_marts):
    # Spark does single-precision arithmetic in double precision, which can move the last digit.
    assert_same_marts(cluster / "warehouse.duckdb", three_sources[1], rel_tol=1e-6, abs_tol=0)


def test_both_executors_did_work(cluster):
    logs = [log.read_text() for log in (cluster / "work").rglob("stderr")]
    assert sum("Finished task" in log for log in logs) == 2


def test_a_study_reads_spark_s_marts(cluster, three_sources, tmp_path):
    spec = tmp_path / "study.yml"
    spec.write_text("name: small\ntraining_set: train_mortality_28d\nfinal: {learner: logistic}\n")

    def metrics(warehouse, out):
        run_study(spec, source="ksa", warehouse=warehouse, out=out)
        return json.loads((out / "metrics.json").read_text())["models"]["final"]["auroc"]

    on_spark = metrics(cluster / "warehouse.duckdb", tmp_path / "spark")
    assert on_spark == metrics(three_sources[1], tmp_path / "duckdb")


def test_without_the_extra_the_error_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setattr(spark, "find_spec", lambda name: None)
    with pytest.raises(SepsismartError, match="needs the `spark` extra"):
        build({"mimic3": tmp_path}, tmp_path / "warehouse.duckdb", engine="spark")


def test_with_spark_installed_the_suites_do_not_end_a_script():
    script = "from sepsismart.warehouse.checks import run_suites as r; r(None, {}); print('on')"
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (ended.stdout, ended.stderr) == ("on\n", "")
