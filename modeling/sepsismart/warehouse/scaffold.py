"""A new dbt project that uses ours as a package."""

import shutil
from pathlib import Path

import yaml

from sepsismart.bundle import BUNDLE, origin, requirement
from sepsismart.errors import SepsismartError
from sepsismart.warehouse.project import Project, copy_package

_TEMPLATE = Path(__file__).with_name("template")
_VENDORED = "vendor/sepsismart"
_LOCAL_ORIGIN = """\
# CI cannot reach this path. Replace the line by `sepsismart @ git+https://HOST/REPOSITORY@COMMIT`,
# or by the path of a wheel that you commit, such as `./vendor/sepsismart-0.1.0-py3-none-any.whl`.
"""


def init(folder: Path) -> None:
    # A folder that holds only .git is new too.
    if folder.exists() and {entry.name for entry in folder.iterdir()} - {".git"}:
        raise SepsismartError(f"{folder} is not empty. Choose a new folder.")
    for_pip, package = _this_release()
    try:
        shutil.copytree(_TEMPLATE, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        # Under its real name, it would apply to our own repository and wheel.
        (folder / "gitignore").rename(folder / ".gitignore")
        shutil.copyfile(BUNDLE / "profiles.yml", folder / "profiles.yml")
        (folder / "requirements.txt").write_text(f"{for_pip}\n", encoding="utf-8")
        (folder / "packages.yml").write_text(yaml.safe_dump({"packages": [package]}))
        if "local" in package:
            (folder / _VENDORED).mkdir(parents=True)
    except OSError as error:
        raise SepsismartError(f"Cannot write into {folder}: {error.strerror}.") from error
    install(folder)


def install(folder: Path) -> None:
    """Copies the installed release's dbt package into a project."""
    try:
        Project(folder).install_package()
        if (folder / _VENDORED).is_dir():
            copy_package(folder / _VENDORED)
    except OSError as error:
        raise SepsismartError(f"Cannot write into {folder}: {error.strerror}.") from error


def _this_release() -> tuple[str, dict[str, str]]:
    """How pip and `dbt deps` get it.

    With no Git address that another machine could reach, the project keeps a copy of the package.
    """
    found = origin()
    is_local, vcs = found.get("url", "").startswith("file:"), found.get("vcs_info", {})
    package = {"local": _VENDORED}
    if vcs.get("vcs") == "git" and not is_local:
        package = {"git": found["url"], "revision": vcs["commit_id"]}
    return f"{_LOCAL_ORIGIN if is_local else ''}{requirement()}", package
