"""Options that several commands share."""

from pathlib import Path

import click

warehouse = click.option(
    "--warehouse",
    type=click.Path(dir_okay=False, path_type=Path),
    default="warehouse.duckdb",
    show_default=True,
    help="The DuckDB file that holds the marts.",
)
