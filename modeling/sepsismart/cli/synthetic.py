"""Commands that need no data of the user's."""

from pathlib import Path

import click

from sepsismart.cli import options


@click.command()
@click.option("--dir", "folder", type=options.FOLDER, default="sepsismart-demo", show_default=True)
@click.option(
    "--stays",
    type=click.IntRange(250, 25_000),
    default=1500,
    show_default=True,
    help="Stays in the source that is studied.",
)
def demo(folder: Path, stays: int) -> None:
    """Go from made-up raw files to marts, a study and its report. Works offline."""
    from sepsismart.demo import run_demo

    run_demo(folder, stays, click.echo)


@click.command()
@click.argument("folder", type=options.FOLDER)
@click.option("--stays", type=click.IntRange(1, 250_000), default=500, show_default=True)
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
def synthesize(folder: Path, stays: int, seed: int) -> None:
    """Write made-up patients as raw files. The formats are MIMIC-III, eICU and KSA-style."""
    from sepsismart.synthetic import write_sources

    for kind, path in write_sources(folder, stays, registry_patients=stays, seed=seed).items():
        click.echo(f"--source {kind}={path}")


COMMANDS: list[click.Command] = [demo, synthesize]
