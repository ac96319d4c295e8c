"""The rows at which a task's model is applied: its prediction times, with or without a label."""

from collections.abc import Iterator, Sequence

import polars as pl

from sepsismart.errors import SepsismartError
from sepsismart.scoring.model import Model, Redefined
from sepsismart.store import Store
from sepsismart.studies.sites import require_sites, units_at_sites
from sepsismart.tasks import TrainingSet
from sepsismart.tasks.spec import Task


def rows_of_task(
    store: Store,
    model: Model,
    task: Task,
    named: Sequence[str],
    sites: Sequence[str],
    all_stays: bool,
    left_out: dict[str, str],
) -> Iterator[pl.DataFrame]:
    """Whole stays, a few at a time. `left_out` gets the sources that the model does not fit."""
    if strangers := [source for source in named if source not in store.sources]:
        raise SepsismartError(
            f"There is no source '{strangers[0]}'. Try {', '.join(store.sources)}."
        )
    features = model.predictor.features
    training = TrainingSet(store, task, named, features, labelled=False)
    if all_stays:
        key = training.schedule.key
        everyone = f"select source, {key} from {training.schedule.noun}"
        task = task.model_copy(update={"cohort": everyone})
        training = TrainingSet(store, task, named, features, labelled=False)
    require_sites(training.schedule.runs, sites)
    units = units_at_sites(training.schedule, sites)
    entries = {entry["feature"]: entry for entry in training.catalog.iter_rows(named=True)}
    for source in (sources := units["source"].unique().sort()):
        try:
            model.require_same_meaning(entries, source)
        except Redefined as error:
            left_out[source] = f"{error} {model.how_to_refit(store.path, sources.to_list())}"
    if left_out and (named or len(left_out) == len(sources)):
        raise SepsismartError("\n".join(left_out.values()))
    units = units.filter(~pl.col("source").is_in(list(left_out)))
    return (training.rows_of(part) for part in training.groups(units))
