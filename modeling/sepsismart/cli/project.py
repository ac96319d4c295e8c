"""Commands for a user's own dbt project."""

import shlex
from pathlib import Path

import click

from sepsismart.cli import options


@click.command()
@click.argument("folder", metavar="DIR", type=options.FOLDER)
def init(folder: Path) -> None:
    """Start a dbt project for your own tables. It has sepsismart as a package."""
    from sepsismart.warehouse import scaffold

    scaffold.init(folder)
    click.echo(f"Next: cd {shlex.quote(str(folder))}")
    click.echo("      sepsismart build --project . --source hospital.yml=example_data")


@click.command()
@click.argument("folder", metavar="[DIR]", type=options.FOLDER, default=".")
def deps(folder: Path) -> None:
    """Install the dbt package in your own project. Plain dbt can then run there."""
    from sepsismart.warehouse import scaffold

    scaffold.install(folder)
    click.echo(f"Installed the dbt package in {folder / 'dbt_packages'}")


COMMANDS: list[click.Command] = [init, deps]
