"""Fixtures that the whole suite shares. A dbt build is slow, so each is made once per test run."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

from sepsismart import Store
from sepsismart.bundle import BUNDLE
from sepsismart.extract.manifest import bundled_kinds
from sepsismart.warehouse import build

REPOSITORY = Path(__file__).resolve().parents[1]

REAL_SOURCES = {
    "mimic3": "mimic-iii-demo",
    "mimic4": "mimic-iv-demo",
    "eicu": "eicu-demo",
    "hou2020": "hou2020/12967_2020_2620_MOESM1_ESM.csv",
    "support2": "support2/support2.csv",
}


@pytest.fixture(scope="session")
def unavailable():
    """Call it with a reason to skip a test on a laptop, and to fail it in CI."""
    return pytest.fail if os.environ.get("CI") == "true" else pytest.skip


@pytest.fixture(scope="session")
def shared(unavailable):
    """The folder of open data sets and reference answers, which lies beside the checkout."""
    folder = Path(os.environ.get("SEPSISMART_SHARED", REPOSITORY.parent / "shared"))
    if not (folder / "data").is_dir():
        unavailable(f"needs the open data sets in {folder}")
    return folder


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """`built_once(name, make)` returns a folder that `make(folder)` has filled, once a test run.

    With SEPSISMART_TEST_CACHE set to a folder, what is built there is kept between runs.
    """
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    base = Path(os.environ.get("SEPSISMART_TEST_CACHE", base / "built"))
    base.mkdir(parents=True, exist_ok=True)

    def get(name, make):
        folder, done = base / name, base / f"{name}.done"
        with FileLock(base / f"{name}.lock"):
            if not (done.exists() and folder.exists()):
                done.unlink(missing_ok=True)
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                make(folder)
                done.touch()
        return folder

    return get


@pytest.fixture(scope="session")
def real_sources(shared):
    """Every real source but the Challenge data, which is too large to build on every run."""
    kinds = bundled_kinds()
    return {kind: shared / "data" / path for kind, path in REAL_SOURCES.items() if kind in kinds}


@pytest.fixture(scope="session")
def real_warehouse(built_once, real_sources):
    folder = built_once("real", lambda folder: build(real_sources, folder / "warehouse.duckdb"))
    return folder / "warehouse.duckdb"


@pytest.fixture(scope="session")
def demo_warehouse(built_once):
    """The bundled synthetic extract, built by plain `dbt build` as in a fresh clone."""

    def make(folder):
        shutil.copytree(BUNDLE / "extracts" / "demo", folder / "extracts" / "demo")
        places = ["--project-dir", BUNDLE, "--profiles-dir", BUNDLE]
        outputs = ["--target-path", folder / "target", "--log-path", folder / "logs"]
        command = [sys.executable, "-m", "dbt.cli.main", "build", *places, *outputs]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert run.returncode == 0, run.stdout[-4000:]

    return built_once("demo", make) / "warehouse.duckdb"


@pytest.fixture(scope="session")
def real_store(real_warehouse):
    with Store(real_warehouse) as store:
        yield store


@pytest.fixture(scope="session")
def demo_store(demo_warehouse):
    with Store(demo_warehouse) as store:
        yield store
