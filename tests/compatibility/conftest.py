"""Files that the first release really wrote. `write_as_first_release.py` lists them."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from sepsismart.cli import main
from serving.conftest import compiled, files, run_dir, state, train  # noqa: F401

COMMIT = "7746032c8098b148ce95f24b431a56af593a00c4"
HERE = Path(__file__).resolve().parent


@pytest.fixture(scope="session")
def first_release(built_once, unavailable):
    """That commit's files, unpacked from this repository's history."""

    def unpack(folder):
        command = ["git", "-C", HERE.parents[1], "archive", COMMIT]
        archive = shutil.which("git") and subprocess.run(command, capture_output=True)
        if not archive or archive.returncode:
            unavailable(f"needs commit {COMMIT[:7]} in the history: git fetch --unshallow")
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as unpacked:
            unpacked.extractall(folder, filter="data")

    return built_once("first-release", unpack)


@pytest.fixture(scope="session")
def written(built_once, first_release):
    """A user's folder as that release left it. Only read it; `home` is a copy to change."""

    def write(folder):
        command = [sys.executable, HERE / "write_as_first_release.py", first_release]
        paths = os.pathsep.join(str(first_release / part) for part in ("modeling", "tests"))
        environment = os.environ | {"PYTHONPATH": paths}
        run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert run.returncode == 0, (run.stdout + run.stderr)[-4000:]

    return built_once("first-release-files", write)


@pytest.fixture
def home(written, tmp_path, monkeypatch):
    """A copy of `written`, as the working directory."""
    monkeypatch.chdir(shutil.copytree(written, tmp_path / "home", symlinks=True))
    return Path.cwd()


@pytest.fixture(scope="session")
def run():
    """`run("sql", query)` gives the output of today's command, which must end with `status`."""

    def invoke(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return invoke
