"""YAML that people write: manifests and specs. A repeated or unknown key is an error."""

import re
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from sepsismart.errors import SepsismartError

MAX_BYTES = 256_000

Model = TypeVar("Model", bound=BaseModel)


class _Loader(yaml.SafeLoader):
    def compose_node(self, parent: Any, index: Any) -> Any:
        # Aliases of aliases would let a small file stand for a huge one.
        if self.check_event(yaml.AliasEvent):
            raise yaml.MarkedYAMLError(
                problem="aliases (*name) are not supported; write the value out",
                problem_mark=self.peek_event().start_mark,
            )
        return super().compose_node(parent, index)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"the key '{key.value}' is repeated", problem_mark=key.start_mark
                    )
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def load(path: Path) -> dict[str, Any]:
    """The mapping that a YAML file holds."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SepsismartError(f"{path} is over the limit of {MAX_BYTES // 1000} kB for YAML.")
        content = path.read_bytes()
        _refuse_false_spaces(content.decode(errors="replace"), path)
        data = yaml.load(content, _Loader)
    except OSError as error:
        raise SepsismartError(f"Cannot read {path}: {error.strerror}.") from error
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        is_tab = "'\\t'" in str(error.problem)
        problem = "it has a tab. Indent with spaces" if is_tab else error.problem
        raise SepsismartError(f"{path}{line}: {problem}.") from error
    except yaml.YAMLError as error:
        raise SepsismartError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except RecursionError as error:
        raise SepsismartError(f"{path} is nested too deeply.") from error
    except ValueError as error:
        raise SepsismartError(f"{path} has a value that cannot be read: {error}.") from error
    if not isinstance(data, dict):
        raise SepsismartError(f"{path} must hold lines of the form `key: value`.")
    return data


def _refuse_false_spaces(text: str, path: Path) -> None:
    """Text that is pasted from a web page or a document has spaces that YAML takes for letters."""
    space = "[\u00a0\u2002-\u200b\u202f\u3000]"
    beside_key = rf"[ -]*{space}|[^#\"']*?(\w ?{space}+:|[:,{{\[] ?{space})"
    for number, line in enumerate(text.splitlines(), 1):
        if re.match(beside_key, line) and not re.match(r"[ -]*description: \w", line):
            raise SepsismartError(
                f"{path}, line {number}: a no-break space or another special space stands beside a "
                "key or a value. Type a plain space in its place."
            )


def validate(model: type[Model], data: Any, path: Path) -> Model:
    """`data` as a `model`, or an error that names each key at fault."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A mistyped key explains why another is missing, so it comes first.
        ordered = sorted(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        faults = [_in_plain_words(fault) for fault in ordered[:5]]
        raise SepsismartError(f"{path}: {'; '.join(faults)}.") from error


def _in_plain_words(fault: Any) -> str:
    where = [str(part) for part in fault["loc"] if part != "[key]"]
    what = {
        "extra_forbidden": "unknown key",
        "missing": "this key is required",
        "model_type": "write lines of the form `key: value` under it",
        "dict_type": "write lines of the form `key: value` under it",
    }.get(fault["type"], fault["msg"].removeprefix("Value error, "))
    if fault["type"] == "string_pattern_mismatch" and "a-z0-9_" in fault["ctx"]["pattern"]:
        what = "a name may hold only lower-case letters, digits and _"
    return f"{'.'.join(where)}: {what.replace('Input should', 'it should')}".removeprefix(": ")
