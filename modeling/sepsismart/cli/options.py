"""Options that several commands share."""

from pathlib import Path

import click

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

warehouse = click.option(
    "--warehouse",
    type=FILE,
    default="warehouse.duckdb",
    show_default=True,
    help="The DuckDB file that holds the marts.",
)
memory_limit = click.option(
    "--memory-limit", metavar="SIZE", help="Such as 4GB.  [default: half of the machine's memory]"
)
project = click.option(
    "--project",
    type=click.Path(file_okay=False, exists=True, path_type=Path),
    help="Your own dbt project, as `sepsismart init` makes it.",
)
expectations = click.option(
    "--expectations",
    type=click.Path(file_okay=False, exists=True, path_type=Path),
    multiple=True,
    help="A folder of your own suites, to run beside the bundled ones.",
)
