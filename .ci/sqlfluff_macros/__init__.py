"""The project's real macros, for sqlfluff to render models with and no database.

Where a macro would query a seed, it gets a few sample rows: every feature column is alike.
"""

from pathlib import Path
from types import SimpleNamespace

import jinja2

_SAMPLE_ROWS = [
    {
        "feature": f"lactate_{statistic}",
        "concept": "lactate",
        "family": "gases",
        "kind": "measurement",
        "statistic": statistic,
        "window_hours": 6,
        "feed": "fluids",
        "condition": f"condition_{statistic}",
        "definition": "sepsis3",
    }
    for statistic in ("max", "last", "hours_since", "hours_since_first")
]


class _Returned(Exception):
    """How dbt's `return` leaves a macro."""


def _return(value):
    raise _Returned(value)


def _callable(macro):
    def call(*arguments, **keywords):
        try:
            return macro(*arguments, **keywords)
        except _Returned as returned:
            return returned.args[0]

    return call


def _load():
    macros = SimpleNamespace()
    builtins = {
        "sepsismart": macros,
        "return": _return,
        "execute": False,
        "ref": lambda name: name,
        "var": lambda name, default=None: default,
        "escape_single_quotes": str,
        "adapter": SimpleNamespace(
            dispatch=lambda name, package: getattr(macros, f"duckdb__{name}"), quote=str
        ),
    }
    environment = jinja2.Environment(extensions=["jinja2.ext.do"])
    for path in (Path(__file__).resolve().parents[2] / "dbt_project" / "macros").glob("*.sql"):
        source = path.read_text().split("{% materialization")[0]
        for name, macro in vars(environment.from_string(source, builtins).module).items():
            if isinstance(macro, jinja2.runtime.Macro):
                setattr(macros, name, _callable(macro))
    macros.rows_of = lambda query: _SAMPLE_ROWS
    return vars(macros) | {name: builtins[name] for name in ("var", "escape_single_quotes")}


globals().update(_load())
