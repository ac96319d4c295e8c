"""Commands that show whether a warehouse can be trusted, and why it says what it says."""

from pathlib import Path

import click

from sepsismart.cli import options
from sepsismart.errors import SepsismartError


@click.command()
@options.warehouse
@click.option(
    "--out",
    type=options.FOLDER,
    default="runs/check",
    show_default=True,
    help="The folder for quality.html.",
)
@options.expectations
@click.option("--leakage", is_flag=True, help="Prove that no feature looks ahead, on a sample.")
@click.option(
    "--sample",
    type=click.IntRange(1, 100_000),
    default=100,
    show_default=True,
    help="Stays of each source for --leakage.",
)
@options.project
@options.memory_limit
def check(
    warehouse: Path,
    out: Path,
    expectations: tuple[Path, ...],
    leakage: bool,
    sample: int,
    project: Path | None,
    memory_limit: str | None,
) -> None:
    """Write a page on the data's quality. Exits with 1 if there is any finding."""
    from sepsismart import Store
    from sepsismart.quality import check_store
    from sepsismart.quality.leakage import prove
    from sepsismart.quality.page import check_page
    from sepsismart.report.page import Note
    from sepsismart.tasks.proof import features_of_project, prove_features
    from sepsismart.writing import write_bytes

    with Store(warehouse, memory_limit) as store:
        results, leaks = check_store(store, expectations), False
        proof = prove(store, sample, project, memory_limit) if leakage else None
        page = out / "quality.html"
        verdict = Note(str(proof), "good" if proof.holds else "bad") if proof else None
        write_bytes(page, check_page(store, results, verdict).encode(), shareable=True)
        try:
            values = prove_features(store, list(features_of_project(store))).values
            own = f"No look-ahead in {values:,} values of your own features." * bool(values)
        except SepsismartError as error:
            own, leaks = str(error), True
    for finding in results.findings:
        click.secho(str(finding), fg="yellow")
    if proof:
        click.secho(str(proof), fg=None if proof.holds else "red")
    if own:
        click.secho(own, fg="red" if leaks else None)
    met = sum(each.passed for each in results.verdicts)
    click.echo(f"{met} of {len(results.verdicts)} expectations are met. Wrote {page}")
    if results.findings or leaks or (proof and not proof.holds):
        raise SystemExit(1)


@click.command()
@click.argument("old", type=options.FILE)
@click.argument("new", type=options.FILE)
@click.option("--markdown", is_flag=True, help="Markdown for a pull request, with no stay's id.")
@click.option(
    "--stays", type=options.FILE, help="Write every changed stay to this .csv or .parquet file."
)
def diff(old: Path, new: Path, markdown: bool, stays: Path | None) -> None:
    """Compare two warehouses: cohorts, labels, onsets and features."""
    from sepsismart import engine
    from sepsismart.export import write_file
    from sepsismart.quality import diff as diffs
    from sepsismart.quality.terminal import show

    changes = diffs.diff(old, new)
    if stays:
        connection = engine.connect()
        connection.register("stays", changes.stays)
        write_file(connection.sql("from stays"), stays)
    if markdown:
        click.echo(changes.markdown())
    else:
        show(changes.blocks())


@click.command()
@click.argument("source")
@click.argument("stay_id")
@options.warehouse
@click.option("--definition", default="sepsis3", show_default=True)
@click.option(
    "--plot", type=options.FILE, help="Draw the stay's timeline in this .png or .svg file."
)
def explain(source: str, stay_id: str, warehouse: Path, definition: str, plot: Path | None) -> None:
    """Say why a stay is or is not septic, and what became of it. Each fact names its source row.

    STAY_ID may be an encounter_id, for the episodes of an admission in any setting.
    """
    from sepsismart import Store
    from sepsismart.quality import explain as explanations
    from sepsismart.quality.admission import explain_admission, is_only_an_admission
    from sepsismart.quality.course import course
    from sepsismart.quality.terminal import show
    from sepsismart.quality.timeline import timeline
    from sepsismart.writing import write_bytes

    if plot and plot.suffix.lower() not in (".png", ".svg"):
        raise SepsismartError(f"{plot} must end in .png or .svg.")
    with Store(warehouse) as store:
        if is_only_an_admission(store, source, stay_id):
            if plot:
                raise SepsismartError(f"--plot draws a stay, and {stay_id} is an admission.")
            return show(explain_admission(store, source, stay_id, definition))
        explanation = explanations.explain(store, source, stay_id, definition)
        show([*explanation.blocks(), *course(store, source, stay_id)])
    if plot:
        figure = timeline(explanation)
        if plot.suffix.lower() == ".png" and not figure.png:
            raise SepsismartError("No font here has all the plot's letters. Write an .svg file.")
        write_bytes(plot, figure.png if plot.suffix.lower() == ".png" else figure.svg)
        click.echo(f"\nWrote {plot}")
    elif explanation.sofa.height:
        click.echo("\nFor a timeline, add --plot FILE.png")


COMMANDS: list[click.Command] = [check, diff, explain]
