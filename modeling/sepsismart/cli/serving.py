"""Commands that use a trained model."""

import os
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from sepsismart.cli import options


@click.command()
@click.argument("run_dir", type=options.FOLDER)
@options.warehouse
@click.option("--out", type=options.FILE, required=True, help="The Parquet file to write.")
@click.option("--source", "sources", multiple=True, help="[default: each that the model fits]")
@click.option("--site", "sites", multiple=True, help="Score only this hospital of the source.")
@click.option(
    "--reasons",
    type=click.IntRange(0, 50),
    default=0,
    is_flag=False,
    flag_value=3,
    metavar="[N]",
    help="Add each row's N strongest features by SHAP value; 3 if no N is given.",
)
@click.option("--all-stays", is_flag=True, help="Score mortality beyond the model's cohort.")
def score(run_dir: Path, warehouse: Path, **choices: Any) -> None:
    """Score a warehouse with the model in a study's folder."""
    from sepsismart import scoring

    scored = scoring.score(run_dir, warehouse, **choices)
    for cause in scored.left_out.values():
        click.echo(f"Left out: {cause}", err=True)
    click.echo(f"Wrote {scored.rows:,} predictions, {scored.alarms:,} at alarm, to {scored.file}")


def _care_units(_context: object, _option: object, given: tuple[str, ...]) -> dict[str, str]:
    settings = click.Choice(["ed", "ward", "step_down", "icu", "theatre"], case_sensitive=False)
    pairs = [pair.rpartition("=") for pair in given]
    if not all(unit for unit, _, _ in pairs):
        raise click.BadParameter("write a unit and its setting, as in 7W=icu.")
    return {unit.strip(): settings.convert(word.strip(), None, None) for unit, _, word in pairs}


@click.command()
@click.argument("run_dir", type=options.FOLDER, nargs=-1, required=True)
@click.option(
    "--feed",
    multiple=True,
    metavar="FOLDER|mllp://HOST:PORT|https://FHIR_SERVER|postgresql://...",
    help="Where events arrive; repeat it for several.  [default: $SEPSISMART_FEED, or else feed]",
)
@click.option(
    "--allow-sender",
    "senders",
    multiple=True,
    metavar="ADDRESS",
    help="An IP address or network that may send HL7; no other then can.",
)
@click.option(
    "--sender-authority",
    type=options.FILE,
    help="A PEM file of the authority whose certificate an mllps:// sender must show.",
)
@click.option(
    "--care-unit",
    "care_units",
    multiple=True,
    metavar="UNIT=SETTING",
    callback=_care_units,
    help="The setting of an HL7 unit whose name does not tell it, as in 7W=icu.",
)
@click.option(
    "--time-zone", metavar="ZONE", help="Such as Europe/Berlin, for times with no UTC offset."
)
@click.option(
    "--replay",
    type=options.FILE,
    is_flag=False,
    flag_value="warehouse.duckdb",
    metavar="[WAREHOUSE]",
    help="Play a warehouse as the feed; warehouse.duckdb if none is named.",
)
@click.option("--warehouse", type=options.FILE, help="Another way to name the warehouse to replay.")
@click.option(
    "--beds", type=click.IntRange(1, 1000), default=16, show_default=True, help="Of a replay."
)
@click.option(
    "--step",
    type=click.IntRange(1, 10_080),
    default=60,
    show_default=True,
    help="The minutes that a replay advances in each cycle.",
)
@click.option("--source", help="The source to replay, or whose code seeds a live feed uses.")
@click.option(
    "--state",
    type=options.FOLDER,
    help="Keeps predictions and acknowledgements.  [default: in ward/]",
)
@options.project
@click.option(
    "--interval",
    type=click.FloatRange(0.1, 600),
    help="Seconds from one look at a feed to the next.  [default: each kind's own]",
)
@click.option(
    "--stale-minutes",
    type=click.IntRange(1, 480),
    default=120,
    show_default=True,
    help="A bed with no vital sign for longer shows no risk.",
)
@click.option(
    "--keep-days",
    type=click.IntRange(7),
    help="Delete a patient's measurements and hourly risks this long after discharge.  "
    "[default: keep everything]",
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="Any address but loopback needs a token of your own in SEPSISMART_TOKEN.",
)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--allow-host", multiple=True, metavar="NAME", help="A host name that visitors use.")
@click.option(
    "--certificate",
    type=options.FILE,
    help="A PEM file with a key and its chain, for HTTPS and mllps://.",
)
def serve(
    host: str,
    port: int,
    allow_host: tuple[str, ...],
    warehouse: Path | None,
    **choices: Any,
) -> None:
    """Score a live ward with one or several models, and show it on a local page."""
    from sepsismart.ward import require_extra

    require_extra("fastapi", "uvicorn")
    from sepsismart.ward.access import TOKEN_VARIABLE, Access

    context = click.get_current_context()
    given = {
        n for n in context.params if context.get_parameter_source(n) == ParameterSource.COMMANDLINE
    }
    if {"feed", "replay"} <= given:
        raise click.UsageError("Give --feed or --replay, not both.")
    if "replay" not in given and (stray := sorted(given & {"warehouse", "beds", "step"})):
        raise click.UsageError(f"--{stray[0]} belongs to --replay.")
    choices["replay"] = warehouse or choices["replay"]
    choices["feed"] = choices["feed"] or os.environ.get("SEPSISMART_FEED") or "feed"
    access = Access(host, allow_host, os.environ.get(TOKEN_VARIABLE))

    from sepsismart.ward import server, service

    server.serve(service.Settings(**choices), access, port)


COMMANDS: list[click.Command] = [score, serve]
