"""Commands that make training sets and features."""

from pathlib import Path

import click

from sepsismart.cli import options


@click.command()
@click.argument("name", metavar="FILE.yml|NAME")
@click.option("--out", type=options.FILE, required=True, help="The .parquet file to write.")
@click.option("--source", "sources", multiple=True, metavar="NAME", help="Only this source.")
@options.warehouse
@options.memory_limit
def task(
    name: str, out: Path, sources: tuple[str, ...], warehouse: Path, memory_limit: str | None
) -> None:
    """Write a task's training set, after proving that nothing in it looks ahead.

    NAME is vasopressor, kidney_injury, dic, sic, length_of_stay, or a train_* mart.
    """
    from sepsismart import Store

    with Store(warehouse, memory_limit) as store:
        training = store.task(name, sources)
        training.write(out)
        click.echo(f"Wrote {out}. {training.summary}")


@click.command()
@click.argument("points", type=options.FILE)
@click.option("--columns", metavar="A,B", help="The features.  [default: the catalog's]")
@click.option("--out", type=options.FILE, required=True, help="A .csv or .parquet file to write.")
@click.option("--encoding", default="utf-8", show_default=True, help="That of a text file.")
@options.warehouse
@options.memory_limit
def features(
    points: Path,
    columns: str | None,
    out: Path,
    encoding: str,
    warehouse: Path,
    memory_limit: str | None,
) -> None:
    """Add to your own points the features that were known at each.

    POINTS is a CSV, xlsx or Parquet file with stay_id or encounter_id, and minute, hour or time.
    """
    from sepsismart import Store, strict_yaml
    from sepsismart.export import write_features
    from sepsismart.ingest.points import read_points
    from sepsismart.ingest.schema import Reading

    if out.resolve() == points.resolve():
        raise click.ClickException(f"{out} holds the points. Give another --out.")
    frame = read_points(points, strict_yaml.validate(Reading, {"encoding": encoding}, points))
    with Store(warehouse, memory_limit) as store:
        write_features(store, frame, (columns or "").replace(",", " ").split() or None, out)
    click.echo(f"Wrote {out}, with {frame.height:,} points.")


COMMANDS: list[click.Command] = [task, features]
