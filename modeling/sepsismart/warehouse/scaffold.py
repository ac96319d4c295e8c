"""A new dbt project that uses ours as a package."""

import json
import shutil
from importlib.metadata import distribution
from pathlib import Path

import yaml

from sepsismart.bundle import BUNDLE
from sepsismart.errors import SepsismartError
from sepsismart.warehouse.project import Project

_TEMPLATE = Path(__file__).with_name("template")

_IGNORED = """\
# Patient data
*.duckdb
*.duckdb.*
*.extracts/
spark-warehouse/
runs/

# Made by dbt
dbt_packages/
logs/
metastore_db/
derby.log
.user.yml
target/
package-lock.yml
"""
_LOCAL_ORIGIN = """\
# CI cannot reach this path. Replace the line by `sepsismart @ git+https://HOST/REPOSITORY@COMMIT`,
# or by the path of a wheel that you commit, such as `./vendor/sepsismart-0.1.0-py3-none-any.whl`.
"""


def init(folder: Path) -> None:
    # A folder that holds only .git is new too.
    if folder.exists() and {entry.name for entry in folder.iterdir()} - {".git"}:
        raise SepsismartError(f"{folder} is not empty. Choose a new folder.")
    try:
        shutil.copytree(_TEMPLATE, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        shutil.copyfile(BUNDLE / "profiles.yml", folder / "profiles.yml")
        (folder / ".gitignore").write_text(_IGNORED)
        (folder / "requirements.txt").write_text(_requirements(), encoding="utf-8")
        (folder / "packages.yml").write_text(
            "# Only `dbt deps` reads this path. `sepsismart deps` works on any machine.\n"
            + yaml.safe_dump({"packages": [{"local": str(BUNDLE)}]})
        )
    except OSError as error:
        raise SepsismartError(f"Cannot write into {folder}: {error.strerror}.") from error
    install(folder)


def install(folder: Path) -> None:
    """Copies the installed release's dbt package into a project."""
    try:
        Project(folder).install_package()
    except OSError as error:
        raise SepsismartError(f"Cannot write into {folder}: {error.strerror}.") from error


def _requirements() -> str:
    """This very release, from where the installer recorded that it came (PEP 610)."""
    installed = distribution("sepsismart")
    origin = json.loads(installed.read_text("direct_url.json") or "null")
    if origin is None:
        return f"sepsismart=={installed.version}\n"
    url = origin["url"]
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    return f"{_LOCAL_ORIGIN if origin['url'].startswith('file:') else ''}sepsismart @ {url}\n"
