"""The same models on a Spark cluster on loopback, whose executor is a process of its own."""

import json
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import duckdb
import polars as pl
import pytest
from click.testing import CliRunner
from polars.testing import assert_frame_equal

from sepsismart import SepsismartError, Store
from sepsismart.cli import main
from sepsismart.ingest import pieces
from sepsismart.studies import run_study
from sepsismart.synthetic import simulate, write_fhir, write_omop
from sepsismart.synthetic.sources import write_sources
from sepsismart.warehouse import build, spark
from sepsismart.warehouse.scaffold import init
from standards import clif_cases, meds_cases

CLUSTER = """
spark.master local-cluster[1,2,1024]
spark.driver.host 127.0.0.1
spark.scheduler.minRegisteredResourcesRatio 1
spark.cores.max 2
spark.driver.extraJavaOptions -XX:+UseSerialGC -Xmn700m
spark.executor.extraJavaOptions -XX:+UseSerialGC -Xmn400m -XX:TieredStopAtLevel=1
"""


def sources_in(folder):
    """Sources of eight kinds. OMOP's measurements are a Parquet file of several row groups."""
    sources, cohort = write_sources(folder, 20, 120, seed=2), simulate(4, seed=22)
    write_fhir(cohort, folder / "fhir")
    write_omop(cohort, folder / "omop")
    [text] = (folder / "omop").glob("measurement.*")
    rows = pl.read_csv(text, infer_schema=False)
    rows.write_parquet(folder / "omop" / "measurement.parquet", row_group_size=rows.height // 4)
    text.unlink()
    init(folder / "project")
    return sources | {
        "fhir": folder / "fhir",
        "omop": folder / "omop",
        "meds": meds_cases.write(folder / "meds"),
        "clif": clif_cases.write(folder / "clif"),
        folder / "project" / "hospital.yml": folder / "project" / "example_data",
    }


@pytest.fixture(scope="module")
def cluster(built_once, unavailable):
    """A folder with a warehouse from each engine, and the logs of the executors."""
    if not (find_spec("pyspark") and shutil.which("java")):
        unavailable("needs the spark extra and Java")

    def make(folder):
        sources = sources_in(folder)
        build(sources, folder / "duckdb.duckdb", project=folder / "project")
        (folder / "spark-defaults.conf").write_text(CLUSTER)
        # Spark sends each of Hadoop's settings with every task. These hide 800 that it never reads.
        for name in ("yarn", "mapred", "hdfs"):
            (folder / f"{name}-default.xml").write_text("<configuration/>")
        # The workers write into Spark's home, so it gets one outside the installed package.
        for part in ("bin", "jars", "python"):
            (folder / part).symlink_to(Path(find_spec("pyspark").origin).with_name(part))
        environment = {"SPARK_CONF_DIR": folder, "SPARK_HOME": folder}
        environment |= {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_SCALA_VERSION": "2.13"}
        arguments = ["build", "--engine=spark", f"--warehouse={folder / 'spark.duckdb'}"]
        arguments += [f"--source={kind}={path}" for kind, path in sources.items()]
        arguments += [f"--project={folder / 'project'}", "--memory-limit=3GB"]
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(pieces, "ROWS_OF_A_RANGE", 1)
            result = CliRunner(env={k: str(v) for k, v in environment.items()}).invoke(
                main, arguments, catch_exceptions=False
            )
        assert result.exit_code == 0, result.output

    return built_once("spark", make)


@pytest.fixture(scope="module")
def stores(cluster):
    with Store(cluster / "spark.duckdb") as on_spark, Store(cluster / "duckdb.duckdb") as on_duckdb:
        yield on_spark, on_duckdb


def test_spark_builds_the_same_marts_as_duckdb(cluster, stores, assert_same_marts):
    assert len(stores[0].sources) == 8
    assert "marts.sepsis_by_unit" in stores[0].tables
    # Spark does single-precision arithmetic in double precision, which can move the last digit.
    assert_same_marts(cluster / "spark.duckdb", cluster / "duckdb.duckdb", rel_tol=1e-6, abs_tol=0)
    assert stores[0].table("meta.inputs").equals(stores[1].table("meta.inputs"))
    assert stores[0].table("quality.expectations").height > 5


def test_the_executor_did_work_in_the_extraction_and_in_the_models(cluster):
    logs = [log.read_text() for log in (cluster / "work").rglob("stderr")]
    assert sum("Finished task" in log for log in logs) == 2
    assert len(list((cluster / "spark.extracts/current/omop/measurement").iterdir())) >= 4


def test_the_tables_stay_in_sorted_files_that_any_client_reads(cluster):
    [folder] = (cluster / "spark.tables").glob("*/")
    assert not any(path.stat().st_mode & 0o077 for path in [folder, *folder.rglob("*")])
    for table, keys in [
        ("main/stored_observations", ["encounter_key"]),
        ("main/stored_derived_facts", ["encounter_key"]),
        ("marts/sofa_hourly", ["source", "stay_id", "hour"]),
        ("marts/label_sepsis", ["source", "stay_id"]),
    ]:
        rows = pl.read_parquet(folder / table / "*.parquet", columns=keys)
        assert rows.height > 100 and rows.equals(rows.sort(keys))
    with duckdb.connect(cluster / "spark.duckdb", read_only=True) as client:
        stored = client.sql("select distinct schema_name from duckdb_tables() where estimated_size")
        assert sorted(stored.fetchall()) == [("meta",), ("quality",)]
        assert client.sql("select count(map_min) from marts.features_hourly").fetchall()[0][0] > 100


@pytest.mark.parametrize("task", ["mortality_30d", {"mart": "onset", "features": ["sofa"]}])
def test_a_task_reads_spark_s_tables(stores, task):
    on_spark, on_duckdb = (store.training_set(task, source="mimic3") for store in stores)
    assert on_spark.height > 2
    assert_frame_equal(on_spark, on_duckdb, rel_tol=1e-6)


def test_a_study_reads_spark_s_marts(cluster, tmp_path):
    spec = tmp_path / "study.yml"
    spec.write_text("name: small\ntraining_set: train_mortality_28d\nfinal: {learner: logistic}\n")

    def auroc(engine):
        run_study(spec, source="ksa", warehouse=cluster / f"{engine}.duckdb", out=tmp_path / engine)
        metrics = json.loads((tmp_path / engine / "metrics.json").read_text())
        return metrics["models"]["final"]["auroc"]

    assert auroc("spark") == auroc("duckdb")


def test_without_the_extra_the_error_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setattr(spark, "find_spec", lambda name: None)
    with pytest.raises(SepsismartError, match="needs the `spark` extra"):
        build({"mimic3": tmp_path}, tmp_path / "warehouse.duckdb", engine="spark")


def test_with_spark_installed_the_suites_do_not_end_a_script():
    script = "from sepsismart.warehouse.checks import run_suites as r; r(None, {}); print('on')"
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (ended.stdout, ended.stderr) == ("on\n", "")
