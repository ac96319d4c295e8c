import shutil

import duckdb
import pytest
from click.testing import CliRunner

from sepsismart.cli import main


@pytest.fixture(scope="session")
def run():
    def invoke(*arguments):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    return invoke


@pytest.fixture
def edited(demo_warehouse, tmp_path):
    """A copy of the demo warehouse, changed by some SQL."""

    def edit(sql):
        copy = shutil.copy(demo_warehouse, tmp_path / "edited.duckdb")
        with duckdb.connect(copy) as connection:
            connection.execute(sql)
        return copy

    return edit
