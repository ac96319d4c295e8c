"""Where the dbt project, the manifests and the suites lie, and where this release came from."""

import json
import shlex
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries them inside the package; a checkout has them at its root.
BUNDLE = _PACKAGE / "_bundle" if (_PACKAGE / "_bundle").is_dir() else _PACKAGE.parents[1]


def origin() -> dict[str, Any]:
    """What the installer recorded (PEP 610). It is empty for a release from an index."""
    return dict(json.loads(distribution("sepsismart").read_text("direct_url.json") or "{}"))


def requirement(name: str = "sepsismart") -> str:
    """How pip gets this very release. The name may have extras."""
    if not (found := origin()):
        return f"{name}=={distribution('sepsismart').version}"
    if vcs := found.get("vcs_info"):
        return f"{name} @ {vcs['vcs']}+{found['url']}@{vcs['commit_id']}"
    return f"{name} @ {found['url']}"


def how_to_install(extra: str) -> str:
    """The command that adds an extra. It may name a private address, so it enters no report."""
    if origin().get("dir_info", {}).get("editable"):
        return f"In the checkout, run: pip install --editable '.[{extra}]'"
    return f"Run: pip install {shlex.quote(requirement(f'sepsismart[{extra}]'))}"
