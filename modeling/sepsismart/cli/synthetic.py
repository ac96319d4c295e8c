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
@click.argument("target", metavar="FOLDER|mllp://HOST:PORT")
@click.option("--stays", type=click.IntRange(1, 250_000), default=500, show_default=True)
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
@click.option("--hl7", is_flag=True, help="Write HL7 v2 messages instead.")
@click.option("--fhir", is_flag=True, help="Write a FHIR bulk export instead.")
@click.option("--omop", is_flag=True, help="Write the OMOP CDM's tables instead.")
@click.option(
    "--beds", type=click.IntRange(1, 1000), default=16, show_default=True, help="Of a played ward."
)
@click.option(
    "--minutes", type=click.FloatRange(0), help="How long to play.  [default: until interrupted]"
)
def synthesize(
    target: str, stays: int, seed: int, beds: int, minutes: float | None, **formats: bool
) -> None:
    """Write made-up patients as raw files, or play a ward of them as HL7.

    The files' formats are MIMIC-III, eICU and KSA-style.
    """
    from sepsismart import synthetic
    from sepsismart.ingest.hl7v2.address import SCHEMES
    from sepsismart.synthetic.ward import play_ward

    if target.startswith(SCHEMES):
        play_ward(target, beds, seed, minutes, click.echo)
        return
    folder = Path(target)
    writers = {
        "hl7": synthetic.write_hl7,
        "fhir": synthetic.write_fhir,
        "omop": synthetic.write_omop,
    }
    if written := {kind: folder / kind for kind in writers if formats[kind]}:
        cohort = synthetic.simulate(stays, seed)
        for kind, path in written.items():
            writers[kind](cohort, path)
    else:
        written = synthetic.write_sources(folder, stays, stays, seed)
    click.echo("Wrote made-up patients. Give any of these to `sepsismart build`:", err=True)
    for kind, path in written.items():
        click.echo(f"--source {kind}={path}")


COMMANDS: list[click.Command] = [demo, synthesize]
