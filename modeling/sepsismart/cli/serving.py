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


@click.command()
@click.argument("run_dir", type=options.FOLDER)
@click.option(
    "--feed",
    envvar="SEPSISMART_FEED",
    default="feed",
    show_default=True,
    show_envvar=True,
    metavar="FOLDER|postgresql://...",
    help="Where events arrive.",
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
    default=5,
    show_default=True,
    help="Seconds from one cycle to the next.",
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
    "--certificate", type=options.FILE, help="A PEM file with a key and its chain, for HTTPS."
)
def serve(
    host: str,
    port: int,
    allow_host: tuple[str, ...],
    certificate: Path | None,
    warehouse: Path | None,
    **choices: Any,
) -> None:
    """Score a ward every hour, and show it on a local page."""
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
    access = Access(host, allow_host, os.environ.get(TOKEN_VARIABLE))

    from sepsismart.ward import server, service

    server.serve(service.Settings(**choices), access, port, certificate)


COMMANDS: list[click.Command] = [score, serve]
