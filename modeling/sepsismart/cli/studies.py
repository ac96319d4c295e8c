"""Commands that run studies."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from sepsismart.cli import options
from sepsismart.errors import SepsismartError

_NAME = click.argument("name", metavar="NAME|SPEC.yml")


def _run_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(
        [
            click.option(
                "--source",
                multiple=True,
                metavar="KIND",
                help="The source to study, if the warehouse has several. Repeat it to pool them.",
            ),
            options.warehouse,
            click.option(
                "--out",
                required=True,
                type=options.FOLDER,
                help="The folder for the results.",
            ),
            click.option(
                "--set",
                "settings",
                multiple=True,
                metavar="KEY=VALUE",
                callback=lambda context, parameter, pairs: _settings(pairs),
                help="Change one key of the spec, as in --set split.by=site.",
            ),
            click.option("--quick", is_flag=True, help="Run the spec's smaller version."),
            click.option("--overwrite", is_flag=True, help="Replace other results in the folder."),
            click.option("--jobs", type=click.IntRange(1), help="Cores to use.  [default: all]"),
        ]
    ):
        command = option(command)
    return command


def _settings(pairs: tuple[str, ...]) -> dict[str, Any]:
    import yaml

    settings: dict[str, Any] = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        *parents, last = key.strip().split(".")
        try:
            node = settings
            for parent in parents:
                node = node.setdefault(parent, {})
            node[last] = yaml.safe_load(text)
        except (yaml.YAMLError, TypeError, AttributeError):
            equals = ""
        if not equals or not text.strip():
            raise click.BadParameter(f"'{pair}' is not KEY=VALUE with a YAML value.")
    return settings


def _run(function: Callable[..., Any], name: str | Path, arguments: dict[str, Any]) -> None:
    try:
        run = function(name, **arguments)
    except KeyboardInterrupt:
        raise SepsismartError("Interrupted. The same command resumes from here.") from None
    click.echo(f"{run.summary}\nReport: {run.report}")


@click.command()
@_NAME
@click.option("--task", metavar="FILE.yml|NAME", help="A task to study, in place of its own rows.")
@_run_options
def study(name: str, **arguments: Any) -> None:
    """Run a study: fit, validate, and write a report and a model.

    NAME is a bundled study; `sepsismart spec` lists them. An interrupted study resumes.
    """
    from sepsismart.studies import run_study

    _run(run_study, name, arguments)


@click.command()
@_NAME
@_run_options
def audit(name: str, **arguments: Any) -> None:
    """Go from a paper's protocol to ours, one change at a time. Saves no model."""
    from sepsismart.studies import audit_study

    _run(audit_study, name, arguments)


@click.command()
@click.argument("run_dir", type=options.FOLDER)
@click.option("--site", "sites", multiple=True, help="Use only this hospital of the source.")
@_run_options
def adapt(run_dir: Path, **arguments: Any) -> None:
    """Adapt a saved early-warning model to your hospital.

    It needs none of the data that the model learned from, and writes a study folder, whose report
    compares the adapted model with the original.
    """
    from sepsismart.studies import adapt_model

    _run(adapt_model, run_dir, arguments)


@click.command()
@click.argument("run_dir", type=options.FOLDER)
@click.argument("per_100_days", metavar="N", type=float)
@options.warehouse
@click.option("--out", required=True, type=options.FOLDER, help="The folder for the new model.")
@click.option("--source", "sources", multiple=True, help="[default: each that the model fits]")
@click.option("--site", "sites", multiple=True, help="Use only this hospital of the source.")
@click.option("--overwrite", is_flag=True, help="Replace other results in the folder.")
def budget(run_dir: Path, **arguments: Any) -> None:
    """Keep a model's alarms to at most N per 100 patient-days.

    It sets the threshold from your own patients' risks, needs no labels, and writes a copy of the
    model with a report on whether the budget holds.
    """
    from sepsismart.scoring import set_budget

    _run(set_budget, run_dir, arguments)


@click.command()
@click.argument("name", required=False)
def spec(name: str | None) -> None:
    """Print a bundled study's spec, to copy and change. Without NAME, list the studies."""
    from sepsismart.studies.spec import bundled_names, spec_path

    if name is None:
        click.echo("\n".join(bundled_names()))
    else:
        click.echo(spec_path(name).read_bytes(), nl=False)


COMMANDS: list[click.Command] = [study, audit, adapt, budget, spec]
