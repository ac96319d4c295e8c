"""Commands that describe a cohort."""

import sys
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from sepsismart.cli import options


@click.command()
@click.argument("query")
@options.warehouse
@click.option("--by", metavar="COLUMN", help="The column whose values are the groups to compare.")
@click.option(
    "--usual/--no-usual",
    default=True,
    show_default=True,
    help="Add age, sex, severity and outcomes, if the query has source and stay_id.",
)
@click.option("--out", type=options.FILE, help="Write the table to a .html, .xlsx or .csv file.")
def table1(query: str, warehouse: Path, by: str | None, usual: bool, out: Path | None) -> None:
    """Describe the rows of a query, as a paper's Table 1. A QUERY of - is read from stdin."""
    from sepsismart import Store
    from sepsismart.export import write_file
    from sepsismart.quality.terminal import show
    from sepsismart.report.page import Note, Section, Table, cell, render_page
    from sepsismart.table_one import CAPTION, table_one
    from sepsismart.writing import write_bytes

    if out and out.suffix.lower() not in (".html", ".xlsx", ".csv"):
        raise click.ClickException(f"{out} must end in .html, .xlsx or .csv.")
    with Store(warehouse) as store:
        frame = table_one(store, sys.stdin.read() if query == "-" else query, by, usual)
        # A category's heading, and its levels' tests, are blank and not unknown.
        rows = [{k: "" if v is None else v for k, v in row.items()} for row in frame.to_dicts()]
        table = Table("table_one", CAPTION, rows)
        if out is None:
            lines = [{k: cell(v).replace("\n", "; ") for k, v in row.items()} for row in rows]
            return show([Table("table_one", CAPTION, lines)])
        if out.suffix.lower() == ".html":
            note = [Note("The warehouse holds synthetic data.", "warning")] * store.is_synthetic
            sections = [Section("Characteristics", [*note, table])]
            page = render_page("Table 1", f"Warehouse {store.fingerprint[:12]}", sections)
            write_bytes(out, page.encode())
        else:
            store.connection.register("table_one", frame)
            write_file(store.connection.sql("from table_one"), out)
    click.echo(f"Wrote {out}")


_MONTH = click.DateTime(["%Y-%m"])


@click.command()
@options.warehouse
@click.option("--out", type=options.FILE, required=True, help="The .html file to write.")
@click.option("--source", help="Only this source. By default each has its own sections.")
@click.option("--site", help="Only this hospital.")
@click.option("--definition", default="sepsis3", show_default=True)
@click.option("--since", type=_MONTH, metavar="YYYY-MM", help="The first month.")
@click.option("--until", type=_MONTH, metavar="YYYY-MM", help="The last month.")
@click.option(
    "--least",
    type=click.IntRange(1),
    default=11,
    show_default=True,
    help="The smallest count that is shown, other than zero.",
)
def surveillance(
    warehouse: Path, out: Path, since: datetime | None, until: datetime | None, **choices: Any
) -> None:
    """Write one offline page for a sepsis committee. It hides small counts."""
    from sepsismart import Store
    from sepsismart.surveillance import LEAST, surveillance_page
    from sepsismart.writing import write_bytes

    if out.suffix.lower() != ".html":
        raise click.ClickException(f"{out} must end in .html. A browser can print it as a PDF.")
    first, last = (month.date() if month else None for month in (since, until))
    with Store(warehouse) as store:
        page = surveillance_page(store, since=first, until=last, **choices)
    write_bytes(out, page.encode(), shareable=choices["least"] >= LEAST)
    click.echo(f"Wrote {out}")


COMMANDS: list[click.Command] = [table1, surveillance]
