"""What the command line loads before it runs a command. `make lint` checks the layers."""

import subprocess
import sys


def test_the_command_line_starts_without_a_heavy_library():
    code = "import sys, sepsismart.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"dbt", "duckdb", "matplotlib", "numpy", "pyarrow", "pydantic"} & set(loaded)
    assert not {"pandas", "polars", "sklearn"} & set(loaded)
