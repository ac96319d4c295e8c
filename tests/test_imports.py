"""Imports run one way, in the order of docs/contributing.md."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).resolve().parents[1] / "modeling" / "sepsismart"

# Each may import from the lines above its own.
LAYERS = [
    "errors bundle dbt_plugin processes progress",
    "engine strict_yaml writing",
    "report estimators",
    "registry",
    "extract",
    "warehouse download synthetic",
    "store",
    "export quality dictionary studies",
    "scoring demo",
    "ward",
    "cli",
    "__main__",
]
RANKS = {name: rank for rank, names in enumerate(LAYERS) for name in names.split()}


@pytest.fixture(scope="module")
def imports():
    """Each module, with those of ours that it imports anywhere, late imports included."""
    files = {
        ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
        for path in PACKAGE.rglob("*.py")
        if path != PACKAGE / "__init__.py"
    }
    found = {}
    for module, path in files.items():
        found[module] = set()
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom | ast.Import):
                assert not getattr(node, "level", 0), f"{module} has a relative import"
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for name in (prefix + alias.name for alias in node.names):
                    if name.startswith("sepsismart."):
                        name = name.removeprefix("sepsismart.").replace("Store", "store")
                        found[module].add(name if name in files else name.rpartition(".")[0])
        found[module].discard("")
    return found


def part_of(module):
    return module if module in RANKS else module.partition(".")[0]


def test_a_part_imports_only_from_the_layers_before_it(imports):
    assert {part_of(module) for module in imports} - set(RANKS) == set()
    upward = [
        f"{module} imports {other}"
        for module, others in imports.items()
        for other in others
        if part_of(other) != part_of(module) and RANKS[part_of(other)] >= RANKS[part_of(module)]
    ]
    assert upward == []


def test_no_modules_import_each_other_in_a_circle(imports):
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports) > 100


def test_the_command_line_starts_without_a_heavy_library():
    code = "import sys, sepsismart.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"dbt", "duckdb", "matplotlib", "numpy", "polars", "sklearn"} & set(loaded)
