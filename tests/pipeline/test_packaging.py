"""The installed product: what ships, and that it runs outside the checkout with no network.

Only sepsismart itself is installed; its dependencies are those of the test environment.
"""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]

MAY_SHIP = re.compile(
    r"""
    sepsismart-[\d.]+\.dist-info/.+
    | sepsismart/(?!_bundle/).+\.(py|sql|yml|html|css|js)
    | sepsismart/warehouse/template/(README\.md|gitignore|seeds/.+\.csv|example_data/.+)
    | sepsismart/_bundle/(
        (dbt_project|profiles)\.yml
        | dbt_project/(models|macros|tests)/.+\.(sql|yml|md)
        | dbt_project/seeds/.+\.(csv|yml)
        | dbt_project/seeds/codes/LOINC_short_license\.txt
        | extracts/\w+\.yml
        | extracts/demo/(.+\.parquet|truth\.csv)
        | expectations/.+\.(yml|json)
    )
    """,
    re.VERBOSE,
)

# Python imports sitecustomize as it starts, so this reaches dbt's process and every worker too.
NO_NETWORK = """
import os, socket, sys

def note(line):
    with open(os.environ["NETWORK_LOG"], "a") as log:
        print(line, file=log)

def forbid(event, arguments):
    is_lookup = event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr")
    is_send = event in ("socket.connect", "socket.sendto", "socket.sendmsg")
    if is_lookup or (is_send and arguments[0].family != socket.AF_UNIX):
        note(f"network {event} {arguments}")
        raise OSError("the network is forbidden in this test")

note("watching " + " ".join(sys.orig_argv[1:5]).replace("\\n", " "))
sys.addaudithook(forbid)
"""


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-2000:]
    return result.stdout


def files_of(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A repository of the working tree, with what a user's own runs would have left in it."""
    folder = tmp_path_factory.mktemp("checkout")
    listing = run(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=REPOSITORY
    )
    for name in filter(lambda name: (REPOSITORY / name).is_file(), listing.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPOSITORY / name, folder / name)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    run("git", *author, "commit", "--no-gpg-sign", "-m", "Snapshot", cwd=folder)
    for leftover in ("warehouse.duckdb", "extracts/w.extracts/0.parquet", "LABEVENTS.csv"):
        (folder / leftover).parent.mkdir(exist_ok=True)
        (folder / leftover).write_text("patient data")
    return folder


@pytest.fixture(scope="module")
def wheel(checkout):
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", cwd=checkout)
    return next((checkout / "dist").glob("*.whl"))


@pytest.fixture(scope="module")
def install(tmp_path_factory, unavailable):
    uv = shutil.which("uv", path=Path(sys.executable).parent) or shutil.which("uv")
    if uv is None:
        unavailable("needs uv")

    def install_into_a_new_folder(requirement):
        target = tmp_path_factory.mktemp("installed")
        options = ["--no-deps", "--no-build-isolation", "--no-index", "--no-cache", "--no-config"]
        places = ["--python", sys.executable, "--target", target]
        run(uv, "pip", "install", *options, *places, requirement, cwd=target)
        return target

    return install_into_a_new_folder


def test_the_wheel_holds_only_code_and_made_up_data(wheel):
    with zipfile.ZipFile(wheel) as archive:
        assert [name for name in archive.namelist() if not MAY_SHIP.fullmatch(name)] == []
        assert sum(entry.file_size for entry in archive.infolist()) < 5_000_000


def test_a_git_url_installs_the_very_same_files_as_the_wheel(checkout, wheel, install):
    from_git, from_wheel = install(f"git+{checkout.as_uri()}"), install(wheel)
    assert files_of(from_git / "sepsismart") == files_of(from_wheel / "sepsismart")
    environment = os.environ | {"PYTHONPATH": str(from_git)}
    run(from_git / "bin" / "sepsismart", "init", "project", cwd=from_git, env=environment)
    assert str(checkout.parent) not in (from_git / "project" / "packages.yml").read_text()
    assert (from_git / "project" / ".gitignore").is_file()


def test_installed_it_builds_studies_and_checks_with_no_network(wheel, install, tmp_path):
    installed, log = install(wheel), tmp_path / "network.log"
    (installed / "sitecustomize.py").write_text(NO_NETWORK)
    before = files_of(installed)
    environment = os.environ | {"PYTHONPATH": str(installed), "NETWORK_LOG": str(log)}
    # Libraries that report usage often keep quiet in CI, or when told to; users set neither.
    for name in ("CI", "DO_NOT_TRACK", "GX_ANALYTICS_ENABLED", "PYTEST_CURRENT_TEST"):
        environment.pop(name, None)
    options = {"cwd": tmp_path, "env": environment}
    where = run(
        sys.executable, "-c", "from sepsismart.bundle import BUNDLE; print(BUNDLE)", **options
    )
    assert Path(where.strip()).is_relative_to(installed)

    command, demo = installed / "bin" / "sepsismart", tmp_path / "demo"
    run(command, "demo", "--dir", demo, "--stays", "250", **options)
    run(command, "check", "--warehouse", demo / "warehouse.duckdb", "--out", "checked", **options)

    assert list(demo.rglob("report.html"))
    assert list((tmp_path / "checked").glob("*.html"))
    assert files_of(installed) == before
    notes = log.read_text().splitlines()
    assert any("dbt_process.py" in note for note in notes)
    assert [note for note in notes if not note.startswith("watching")] == []
