"""Fixtures that the whole suite shares. A dbt build is slow, so each is made once per test run."""

import os
import shutil
import subprocess
import sys
import tarfile
from itertools import islice
from pathlib import Path

import pytest
from filelock import FileLock

from postgres_server import running
from sepsismart import Store
from sepsismart.bundle import BUNDLE
from sepsismart.ingest import manifest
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
def shared_folder():
    return Path(os.environ.get("SEPSISMART_SHARED", REPOSITORY.parent / "shared"))


@pytest.fixture(scope="session")
def shared(unavailable, shared_folder):
    """The folder of open data sets and reference answers, which lies beside the checkout."""
    if not (shared_folder / "data").is_dir():
        unavailable(f"needs the open data sets in {shared_folder}")
    return shared_folder


@pytest.fixture(scope="session", autouse=True)
def run_folder(tmp_path_factory):
    """A folder that all workers share. SEPSISMART_TEST_CACHE names one that outlasts the run."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    base = Path(os.environ.get("SEPSISMART_TEST_CACHE", base / "built"))
    base.mkdir(parents=True, exist_ok=True)
    os.environ["XDG_CACHE_HOME"] = str(base / "cache")
    return base


@pytest.fixture(scope="session")
def built_once(run_folder):
    """`built_once(name, make)` returns a folder that `make(folder)` has filled, once a test run."""

    def get(name, make):
        folder, done = run_folder / name, run_folder / f"{name}.done"
        with FileLock(run_folder / f"{name}.lock"):
            if not (done.exists() and folder.exists()):
                done.unlink(missing_ok=True)
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                make(folder)
                done.touch()
        return folder

    return get


@pytest.fixture(scope="session")
def challenge_records(shared, built_once):
    """`challenge_records(n)` is a folder with n real records of each hospital, or all for None."""

    def get(count):
        def make(folder):
            for path in (shared / "data" / "challenge-2019").glob("*.tar.xz"):
                with tarfile.open(path, "r|xz") as archive:
                    for member in islice((m for m in archive if m.name.endswith(".psv")), count):
                        archive.extract(member, folder, filter="data")

        return built_once(f"challenge_{count or 'all'}", make)

    return get


@pytest.fixture(scope="session")
def real_sources(shared, challenge_records):
    """Every real source, and a sample of the Challenge data, too large to build on every run."""
    whole = {kind: shared / "data" / path for kind, path in REAL_SOURCES.items()}
    return whole | {"challenge2019": challenge_records(100)}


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


@pytest.fixture(scope="session")
def server(unavailable):
    """PostgreSQL, for the monitor's feed and for builds."""
    with running(unavailable) as server:
        yield server


@pytest.fixture
def only_own_manifests(monkeypatch, tmp_path):
    """Saves writing every bundled adapter's empty tables, which most of these tests never read."""
    monkeypatch.setattr(manifest, "MANIFESTS", tmp_path / "no-manifests")
