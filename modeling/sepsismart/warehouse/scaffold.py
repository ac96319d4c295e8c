"""A new dbt project that uses ours as a package."""

import shutil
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
runs/

# Made by dbt
dbt_packages/
logs/
target/
package-lock.yml
"""


def init(folder: Path) -> None:
    # A folder that holds only .git is new too.
    if folder.exists() and {entry.name for entry in folder.iterdir()} - {".git"}:
        raise SepsismartError(f"{folder} is not empty. Choose a new folder.")
    try:
        shutil.copytree(_TEMPLATE, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        shutil.copyfile(BUNDLE / "profiles.yml", folder / "profiles.yml")
        (folder / ".gitignore").write_text(_IGNORED)
        (folder / "packages.yml").write_text(
            "# Only `dbt deps` reads this path; `sepsismart build` installs the package itself.\n"
            + yaml.safe_dump({"packages": [{"local": str(BUNDLE)}]})
        )
        Project(folder.resolve()).install_package()
    except OSError as error:
        raise SepsismartError(f"Cannot write into {folder}: {error.strerror}.") from error
