"""What a dbt project's files say: its vars, and whether it has changed."""

import difflib
import hashlib
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from sepsismart.bundle import BUNDLE
from sepsismart.errors import SepsismartError

_SET_BY_BUILD = {"extracts", "adapters"}


@dataclass(frozen=True)
class Project:
    path: Path = BUNDLE

    @cached_property
    def _files(self) -> dict[str, bytes]:
        if not (self.path / "dbt_project.yml").is_file():
            raise SepsismartError(f"{self.path} has no dbt_project.yml. See `sepsismart init`.")
        files = {}
        for number, root in enumerate(dict.fromkeys([BUNDLE, self.path])):
            try:
                config = yaml.safe_load((root / "dbt_project.yml").read_bytes()) or {}
            except yaml.YAMLError as error:
                raise SepsismartError(f"{root / 'dbt_project.yml'} is not YAML: {error}") from error
            paths = list(root.glob("*.yml"))
            for kind in ("model", "macro", "seed", "test"):
                for folder in config.get(f"{kind}-paths", [f"{kind}s"]):
                    paths += (root / folder).rglob("*.*")
            for path in sorted(filter(Path.is_file, paths)):
                files[f"{number}/{path.relative_to(root).as_posix()}"] = path.read_bytes()
        return files

    @property
    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for name, content in self._files.items():
            digest.update(name.encode() + hashlib.sha256(content).digest())
        return digest.hexdigest()

    def install_package(self) -> None:
        """Gives a user's project the installed release of ours, with no need for `dbt deps`."""
        if self.path == BUNDLE:
            return
        package = self.path / "dbt_packages" / "sepsismart"
        if package.is_symlink():
            package.unlink()
        shutil.rmtree(package, ignore_errors=True)
        shutil.copytree(BUNDLE / "dbt_project", package / "dbt_project")
        shutil.copyfile(BUNDLE / "dbt_project.yml", package / "dbt_project.yml")

    def check_adapters(self, adapters: list[str]) -> None:
        for adapter in adapters:
            if not any(name.endswith(f"/{adapter}__stays.sql") for name in self._files):
                raise SepsismartError(
                    f"A manifest names the adapter {adapter}, and there is no model "
                    f"{adapter}__stays. If it is in your own dbt project, add --project."
                )

    def check_variables(self, variables: Mapping[str, Any]) -> None:
        """dbt ignores a var that nothing reads, so a typing error would silently change nothing."""
        text = b"\n".join(self._files.values()).decode(errors="replace")
        known = sorted(set(re.findall(r"""\bvar\(\s*['"](\w+)""", text)) - _SET_BY_BUILD)
        for name in variables:
            if name in _SET_BY_BUILD:
                raise SepsismartError(f"The var {name} follows from --source, and cannot be set.")
            if name not in known:
                close = difflib.get_close_matches(name, known, n=1)
                hint = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(known)}."
                raise SepsismartError(f"There is no var '{name}'. {hint}")
