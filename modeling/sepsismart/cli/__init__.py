"""The `sepsismart` command. Commands import their work when they run, to keep `--help` quick."""

import atexit
import gc
from typing import Any

import click

from sepsismart.cli import (
    codes,
    cohorts,
    docs,
    project,
    quality,
    serving,
    store,
    studies,
    synthetic,
    tasks,
)
from sepsismart.errors import SepsismartError


class _PlainErrors(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SepsismartError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_PlainErrors)
@click.version_option(package_name="sepsismart")
def main() -> None:
    """Turn ICU tables into Sepsis-3 labels, hourly features and models, on your own machine."""
    # Python's last collection walks every imported library, which is a tenth of a short command.
    atexit.register(gc.freeze)


for module in (store, cohorts, tasks, project, codes, docs, synthetic, quality, studies, serving):
    for command in module.COMMANDS:
        main.add_command(command)
