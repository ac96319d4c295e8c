"""What a dbt project's files say: its vars, and whether it has changed."""

import difflib
import hashlib
import json
import re
import shutil
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from sepsismart.bundle import BUNDLE
from sepsismart.errors import SepsismartError

_SET_BY_BUILD = {"extracts", "adapters", "kept_sources", "last_keys"}
_SET_BY_BUILD |= {"views_in_duckdb", "listed_extracts"}


def digest(value: Any) -> str:
    """The SHA-256 of a value's JSON."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


class Project:
    """The bundled dbt project, or the user's own at `path`, which has ours as a package."""

    def __init__(self, path: str | Path | None = None) -> None:
        self.path = Path(path).expanduser().resolve() if path else BUNDLE
        if not (self.path / "dbt_project.yml").is_file():
            raise SepsismartError(f"{self.path} has no dbt_project.yml. See `sepsismart init`.")

    @cached_property
    def files(self) -> dict[str, bytes]:
        """The content of each file, named `0/...` if it is ours and `1/...` if the user's."""
        return self.files_of("model", "macro", "seed", "test")

    def files_of(self, *kinds: str) -> dict[str, bytes]:
        """The settings at the project's root, and the files of these kinds."""
        files = {}
        for number, root in enumerate(dict.fromkeys([BUNDLE, self.path])):
            paths, settings = list(root.glob("*.yml")), _settings(root)
            for kind in kinds:
                for folder in settings.get(f"{kind}-paths", [f"{kind}s"]):
                    paths += (root / folder).rglob("*.*")
            for path in sorted(filter(Path.is_file, paths)):
                files[f"{number}/{path.relative_to(root).as_posix()}"] = path.read_bytes()
        return files

    @property
    def fingerprint(self) -> str:
        return fingerprint_of(self.files)

    @property
    def reads_environment(self) -> bool:
        """Whether the SQL can change while every file and var stays the same."""
        texts = [text for name, text in self.files.items() if not name.endswith("/profiles.yml")]
        return any(b"env_var" in text for text in texts)

    def install_package(self) -> None:
        """Gives a user's project the installed release of ours, with no need for `dbt deps`."""
        if self.path != BUNDLE:
            folder = _settings(self.path).get("packages-install-path", "dbt_packages")
            copy_package(self.path / folder / "sepsismart")

    def check_adapters(self, adapters: Iterable[str]) -> None:
        for adapter in adapters:
            if not any(f"/{adapter}__" in name for name in self.files):
                raise SepsismartError(
                    f"A manifest names the adapter {adapter}, and there is no model "
                    f"{adapter}__encounters. If it is in your own dbt project, add --project."
                )

    def check_variables(self, variables: Mapping[str, Any]) -> None:
        """dbt ignores a var that nothing reads, so a typing error would silently change nothing."""
        text = b"\n".join(self.files.values()).decode(errors="replace")
        known = sorted(set(re.findall(r"""\bvar\(\s*['"](\w+)""", text)) - _SET_BY_BUILD)
        for name in variables:
            if name in _SET_BY_BUILD:
                raise SepsismartError(f"The var {name} follows from --source, and cannot be set.")
            if name == "sepsismart_schema_prefix":
                raise SepsismartError(f"The var {name} is for plain dbt, and cannot be set.")
            if name not in known:
                close = difflib.get_close_matches(name, known, n=1)
                hint = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(known)}."
                raise SepsismartError(f"There is no var '{name}'. {hint}")


def fingerprint_of(files: Mapping[str, bytes]) -> str:
    hasher = hashlib.sha256()
    for name, content in files.items():
        hasher.update(name.encode() + hashlib.sha256(content).digest())
    return hasher.hexdigest()


def copy_package(folder: Path) -> None:
    if folder.is_symlink():
        folder.unlink()
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(BUNDLE / "dbt_project", folder / "dbt_project")
    shutil.copyfile(BUNDLE / "dbt_project.yml", folder / "dbt_project.yml")


def _settings(root: Path) -> dict[str, Any]:
    try:
        return yaml.safe_load((root / "dbt_project.yml").read_bytes()) or {}
    except yaml.YAMLError as error:
        raise SepsismartError(f"{root / 'dbt_project.yml'} is not YAML: {error}") from error
