"""Importing a library without a heavy module that it would load only because it is installed."""

import importlib
import sys
from typing import Any


def import_without(name: str, unwanted: str) -> Any:
    """The module `name`. While it is imported, `unwanted` seems absent unless already loaded."""
    modules: dict[str, Any] = sys.modules
    modules.setdefault(unwanted, None)
    try:
        return importlib.import_module(name)
    finally:
        if modules.get(unwanted) is None:
            modules.pop(unwanted, None)
