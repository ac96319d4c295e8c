"""What a dbt project's files say: its vars, and whether it has changed."""

import difflib
import hashlib
import re
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from sepsismart.bundle import BUNDLE
from sepsismart.errors import SepsismartError

_SET_BY_BUILD = {"extracts", "adapters", "kept_sources"}


@dataclass(frozen=True)
class Project:
    path: Path = BUNDLE

    @cached_property
    def files(self) -> dict[str, bytes]:
        """The content of each file, named `0/...` if it is ours and `1/...` if the user's."""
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
        for name, content in self.files.items():
            digest.update(name.encode() + hashlib.sha256(content).digest())
        return digest.hexdigest()

    @property
    def own_models(self) -> list[str]:
        if self.path == BUNDLE:
            return []
        config = yaml.safe_load(self.files["1/dbt_project.yml"]) or {}
        folders = [self.path / folder for folder in config.get("model-paths", ["models"])]
        files = [file for folder in folders for file in folder.rglob("*")]
        return sorted(file.stem for file in files if file.suffix.lower() in (".sql", ".py"))

    @property
    def reads_environment(self) -> bool:
        """Whether the SQL can change while every file and var stays the same."""
        texts = [text for name, text in self.files.items() if not name.endswith("/profiles.yml")]
        return any(b"env_var" in text for text in texts)

    def models_reading(self, variables: Iterable[str]) -> list[str] | None:
        """Our models that name one of the vars, or a macro that does. None if that is not all."""
        words, models, macros = set(variables), {}, {}
        for name, content in self.files.items():
            text = content.decode(errors="replace")
            if name.startswith("0/dbt_project/models/") and name.endswith(".sql"):
                models[Path(name).stem] = _words(text)
            elif name.startswith("0/dbt_project/macros/"):
                for macro, body in re.findall(r"(?s){%-? macro (\w+)(.*?)endmacro", text):
                    macros[macro] = _words(body)
            elif words & _words(text) and "var(" in text:
                return None
        while callers := {macro for macro, body in macros.items() if words & body} - words:
            words |= callers
        return sorted(model for model, text in models.items() if words & text)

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
            if not any(name.endswith(f"/{adapter}__stays.sql") for name in self.files):
                raise SepsismartError(
                    f"A manifest names the adapter {adapter}, and there is no model "
                    f"{adapter}__stays. If it is in your own dbt project, add --project."
                )

    def check_variables(self, variables: Mapping[str, Any]) -> None:
        """dbt ignores a var that nothing reads, so a typing error would silently change nothing."""
        text = b"\n".join(self.files.values()).decode(errors="replace")
        known = sorted(set(re.findall(r"""\bvar\(\s*['"](\w+)""", text)) - _SET_BY_BUILD)
        for name in variables:
            if name in _SET_BY_BUILD:
                raise SepsismartError(f"The var {name} follows from --source, and cannot be set.")
            if name not in known:
                close = difflib.get_close_matches(name, known, n=1)
                hint = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(known)}."
                raise SepsismartError(f"There is no var '{name}'. {hint}")


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
