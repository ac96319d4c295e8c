"""A suite is a YAML file: one query that profiles the warehouse, and expectations of its rows."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from sepsismart import strict_yaml
from sepsismart.bundle import BUNDLE
from sepsismart.errors import SepsismartError

_SUFFIXES = (".yml", ".yaml")


class Expectation(BaseModel):
    """`type` and `kwargs` are those of Great Expectations."""

    model_config = ConfigDict(extra="forbid")

    type: str
    kwargs: dict[str, Any] = {}
    description: str
    # Said once for each row at fault, whose columns fill its {placeholders}.
    message: str | None = None
    severity: Literal["finding", "failure"] = "finding"


class Suite(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format_version: Literal[1]
    query: str
    expectations: list[Expectation] = Field(min_length=1)


def load_suites(folders: Iterable[Path] = (), *, bundled: bool = True) -> dict[Path, Suite]:
    """The suites in `folders`, and ours. A file replaces an earlier one of the same name."""
    paths: dict[str, Path] = {}
    for folder in [BUNDLE / "expectations", *folders] if bundled else folders:
        found = sorted(path for path in folder.glob("*") if path.suffix.lower() in _SUFFIXES)
        if not found:
            raise SepsismartError(f"{folder} holds no suite. A suite is a .yml file.")
        paths |= {path.stem: path for path in found}
    return {
        path: strict_yaml.validate(Suite, strict_yaml.load(path), path) for path in paths.values()
    }
