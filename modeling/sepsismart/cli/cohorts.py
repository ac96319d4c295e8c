"""Commands that describe a cohort."""

import sys
from pathlib import Path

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


COMMANDS: list[click.Command] = [table1]
