"""Commands that fill the store and query it."""

import shlex
import signal
import sys
from pathlib import Path
from typing import Any

import click

from sepsismart.cli import options


def _pairs(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
    pairs = [text.partition("=")[::2] for text in given]
    for text, (name, value) in zip(given, pairs, strict=True):
        if not name or not value:
            # An address may hold a password.
            shown = "a value" if set(text) & set(":@") else f"'{text}'"
            raise click.BadParameter(f"{shown} is not of the form {option.metavar}.")
    return pairs


_sources = click.option(
    "--source",
    "sources",
    metavar="KIND=PATH",
    multiple=True,
    required=True,
    callback=_pairs,
    help="A source and where its files are. KIND is mimic3, mimic4, eicu, challenge2019, ksa, "
    "hou2020, support2, events, fhir, omop, meds, clif, hl7, or the path of your own manifest. "
    "PATH may be a postgresql:// address. Repeat it for more sources.",
)


@click.command()
@_sources
@options.warehouse
@options.memory_limit
def extract(sources: list[tuple[str, str]], warehouse: Path, memory_limit: str | None) -> None:
    """Convert raw files to Parquet. Plain `dbt build` can then follow."""
    from sepsismart.warehouse import extract_for_dbt

    root = extract_for_dbt(sources, warehouse, memory_limit=memory_limit)
    click.echo(f"Extracted into {root}")


@click.command()
@_sources
@options.warehouse
@options.memory_limit
@click.option(
    "--var",
    "variables",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_pairs,
    help="A dbt var, such as a choice of definition.",
)
@options.project
@options.expectations
@click.option(
    "--materialize",
    metavar="MART",
    multiple=True,
    help="Store a wide mart, such as train_onset, as a table. It is otherwise computed when read.",
)
@click.option("--as-of", metavar="TIME", help="Build from only what was known at this time.")
@click.option(
    "--engine",
    type=click.Choice(["duckdb", "spark"]),
    default="duckdb",
    show_default=True,
    help="What runs the SQL. Either way, the result is one DuckDB file.",
)
def build(warehouse: Path, variables: list[tuple[str, str]], **choices: Any) -> None:
    """Build the marts from raw files. The warehouse changes only if every step succeeds."""
    import yaml

    from sepsismart import Store
    from sepsismart import warehouse as building

    # A scheduler's polite kill should end dbt and clear the work folder, as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        values = {name: yaml.safe_load(value) for name, value in variables}
    except yaml.YAMLError as error:
        raise click.BadParameter("a value is not valid YAML.", param_hint="--var") from error
    built = building.build(warehouse=warehouse, variables=values, **choices)
    with Store(built.warehouse) as store:
        stays = store.sql(
            "select source, count(*) from marts.stays group by source order by source"
        )
    counts = ", ".join(f"{count:,} from {source}" for source, count in stays.rows())
    click.echo(f"Built {warehouse}. Stays: {counts or 'none'}.")
    for finding in built.findings:
        click.secho(finding, fg="yellow")


@click.command()
@click.argument("query")
@options.warehouse
@click.option(
    "--out",
    type=options.FILE,
    help="Write the whole result to a .csv, .parquet or .xlsx file.",
)
def sql(query: str, warehouse: Path, out: Path | None) -> None:
    """Query the warehouse, read-only. Marts need no schema; a QUERY of - is read from stdin.

    A terminal gets a table, and a pipe gets every row as CSV.
    """
    from sepsismart.export import show

    show(warehouse, sys.stdin.read() if query == "-" else query, out)


@click.command()
@click.argument(
    "name", type=click.Choice(["mimic3-demo", "mimic4-demo", "eicu-demo", "challenge2019"])
)
@click.argument("folder", metavar="DIR", type=options.FOLDER)
@click.option("--mirror", metavar="URL", help="A server with PhysioNet's layout, to use instead.")
def download(name: str, folder: Path, mirror: str | None) -> None:
    """Fetch an open data set from PhysioNet. Run it again to resume."""
    from sepsismart import download as downloading

    source = shlex.quote(f"{downloading.download(name, folder, mirror).kind}={folder}")
    click.echo(f"Next: sepsismart build --source {source}")


@click.command()
@click.argument("path", metavar="FILE_OR_FOLDER", type=click.Path(path_type=Path))
@click.option("--out", type=options.FILE, help="A new .yml file. By default, the draft is printed.")
@click.option("--encoding", default="utf-8", show_default=True, help="That of the text files.")
def manifest(path: Path, out: Path | None, encoding: str) -> None:
    """Draft a manifest from your own registry, or folder of tables."""
    from sepsismart.ingest.drafting import REVIEW, draft_manifest
    from sepsismart.writing import write_bytes

    if out and out.exists():
        raise click.ClickException(f"{out} exists, and may hold your edits. Give another --out.")
    draft = draft_manifest(path, encoding)
    if not out:
        click.echo(draft, nl=False)
        return
    write_bytes(out, draft.encode())
    click.echo(f"Wrote {out}. Check its {draft.count(REVIEW)} lines that are marked `review`.")
    click.echo(f"Next: sepsismart build --source {shlex.quote(f'{out}={path}')}")


@click.command()
@click.argument("standard", type=click.Choice(["meds", "clif"]))
@click.argument("folder", metavar="DIR", type=options.FOLDER)
@options.warehouse
@options.memory_limit
@click.option("--source", metavar="NAME", help="The source to write, if there are several.")
def export(standard: str, folder: Path, **choices: Any) -> None:
    """Write a source's facts into a new folder, as MEDS or as CLIF 2.1."""
    from sepsismart import standards

    for file, rows in standards.export(standard, folder, **choices).items():
        click.echo(f"{file:<48} {rows:,} rows")
    click.echo(f"Wrote {folder}. It holds patients' records.")


COMMANDS: list[click.Command] = [download, manifest, extract, build, sql, export]
