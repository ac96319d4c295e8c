"""The command that suggests concepts for a hospital's own codes."""

from pathlib import Path

import click

from sepsismart.cli import options


@click.command()
@click.argument("path", metavar="FILE", type=click.Path(path_type=Path))
@click.option("--out", type=options.FILE, required=True, help="A new .csv or .xlsx file.")
@click.option("--code", metavar="HEADER", help="The column of codes, if it is not found by itself.")
@click.option("--name", metavar="HEADER", help="The column of their names.")
@click.option("--unit", metavar="HEADER", help="The column of units.")
@click.option("--value", metavar="HEADER", help="The column of results.")
@click.option("--encoding", default="utf-8", show_default=True, help="That of a text file.")
def suggest(path: Path, out: Path, encoding: str, **headers: str | None) -> None:
    """Draft a map of your own codes, from a table of results or a dictionary of tests."""
    from sepsismart import engine
    from sepsismart.export import write_file
    from sepsismart.ingest.drafting import suggest_codes

    if out.exists():
        raise click.ClickException(f"{out} exists, and may hold your edits. Give another --out.")
    draft = suggest_codes(path, encoding, headers)
    connection = engine.connect()
    connection.register("draft", draft)
    write_file(connection.sql("from draft"), out)
    suggested = draft["suggested"].count()
    click.echo(f"Wrote {out}: {suggested:,} of {draft.height:,} codes have a suggestion.")
    click.echo("Next: copy each one that is right into `concept`, and save the file as codes.csv.")


COMMANDS: list[click.Command] = [suggest]
