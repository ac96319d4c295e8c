"""The command that describes the warehouse."""

import webbrowser
from contextlib import nullcontext
from pathlib import Path

import click
from click.core import ParameterSource

from sepsismart.cli import options

_FILE_NAME = "dictionary.html"


@click.command()
@options.warehouse
@options.project
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help=f"Write this .html file, or {_FILE_NAME} in this folder, and open no browser.",
)
def docs(warehouse: Path, project: Path | None, out: Path | None) -> None:
    """Open the data dictionary. It is one offline page, with columns, units and lineage."""
    from sepsismart import Store
    from sepsismart.dictionary import describe_project
    from sepsismart.warehouse.project import Project
    from sepsismart.writing import write_bytes

    page = out if out and out.suffix.lower() == ".html" else (out or Path("runs")) / _FILE_NAME
    named = click.get_current_context().get_parameter_source("warehouse") != ParameterSource.DEFAULT
    with Store(warehouse) if named or warehouse.exists() else nullcontext() as store:
        if store is None:
            click.echo(f"There is no {warehouse}, so the feature columns are left out.", err=True)
        click.echo("Reading the SQL", err=True)
        write_bytes(page, describe_project(Project(project), store).encode(), shareable=True)
    click.echo(f"Wrote {page}")
    if out is None:
        webbrowser.open(page.resolve().as_uri())


COMMANDS: list[click.Command] = [docs]
