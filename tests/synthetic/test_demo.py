"""The demo's whole run is in the packaging tests, from an installed wheel."""

import pytest
from click.testing import CliRunner

from sepsismart.cli import main


@pytest.mark.parametrize("name", ["warehouse.duckdb", "study"])
def test_the_demo_leaves_a_users_own_work_alone(tmp_path, name):
    (tmp_path / name).write_text("mine")
    result = CliRunner().invoke(main, ["demo", "--dir", str(tmp_path)])
    assert result.exit_code == 1 and "is not the demo's own" in result.output
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
