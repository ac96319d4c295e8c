"""The care setting that a unit's name tells, by the very macro that a build uses."""

from functools import lru_cache
from types import SimpleNamespace
from typing import Any

import jinja2

from sepsismart import engine
from sepsismart.bundle import BUNDLE


def macro_source() -> str:
    return (BUNDLE / "dbt_project" / "macros" / "settings.sql").read_text("utf-8")


@lru_cache(1000)
def setting_named(text: str) -> str | None:
    package = SimpleNamespace()
    macros: Any = jinja2.Template(macro_source()).make_module({"sepsismart": package})
    vars(package).update(vars(macros))
    with engine.connect() as connection:
        return connection.execute(f"select {macros.setting_named('$1')}", [text]).fetchall()[0][0]
