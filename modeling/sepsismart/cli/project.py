"""The command that readies a clone of a user's dbt project."""

from pathlib import Path

import click

from sepsismart.cli import options


@click.command()
@click.argument("folder", metavar="[DIR]", type=options.FOLDER, default=".")
def deps(folder: Path) -> None:
    """Install the dbt package in your own project. Plain dbt can then run there."""
    from sepsismart.warehouse import scaffold

    scaffold.install(folder)
    click.echo(f"Installed the dbt package in {folder / 'dbt_packages'}")


COMMANDS: list[click.Command] = [deps]
