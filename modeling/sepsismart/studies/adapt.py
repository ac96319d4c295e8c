"""`sepsismart adapt`: a study of a saved model in another hospital, which saves the adapted one."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from sepsismart.errors import SepsismartError
from sepsismart.estimators.hourly.adapted import digest_of, load_source
from sepsismart.estimators.hourly.boosting import ALONE
from sepsismart.store import Store
from sepsismart.store.marts import ranges_of
from sepsismart.studies.runner import StudyRun, run_study
from sepsismart.studies.sites import units_at_sites
from sepsismart.studies.spec import Spec, SpecFile
from sepsismart.studies.study import resolve_spec
from sepsismart.tasks import TrainingSet


def adapt_model(
    run_dir: str | Path,
    *,
    out: str | Path,
    warehouse: str | Path = "warehouse.duckdb",
    source: str | Sequence[str] | None = None,
    sites: Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
    quick: bool = False,
    **options: Any,
) -> StudyRun:
    """Continue a saved early-warning model on another hospital's patients.

    The report compares it, by cross-validation, with the model as it was, the model recalibrated
    and a model of these patients alone. Patients that the model learned from are refused.

    Parameters
    ----------
    run_dir
        The folder of an early-warning study, or of an earlier adaptation.
    sites
        The hospitals of the source to use. By default, all.
    out, warehouse, source, settings, quick, **options
        As for `run_study`.

    Returns
    -------
    StudyRun
        A study whose saved model is the adapted one.

    Examples
    --------
    >>> run = adapt_model("runs/warning", sites=["B"], out="runs/b", quick=True, progress=False)
    >>> list(run.metrics["models"])[:4]
    ['final', 'source_only', 'recalibrated', 'target_only']
    """
    run_dir = Path(run_dir).resolve()
    if Path(out).resolve() == run_dir:
        raise SepsismartError(f"--out is {run_dir}, the model to adapt. Give another folder.")
    predictor, _, inputs = load_source(run_dir)
    spec = _spec({"start": str(run_dir), "digest": digest_of(run_dir)}, list(sites))
    spec["task"] = predictor.task
    with Store(warehouse) as store:
        resolved = resolve_spec(SpecFile(spec), store, source, quick, settings)
        task = store.task(predictor.task, resolved.sources, inputs) if predictor.task else None
        catalog = task.catalog if task else store.table("feature_catalog")
        defined = set(catalog.select("feature", "definition_hash").iter_rows())
        if changed := [n for n in inputs if (n, predictor.definition_hashes[n]) not in defined]:
            raise SepsismartError(
                f"{len(changed)} of the model's features are missing from {warehouse}, or mean "
                f"something else there: {', '.join(changed[:8])}. Build the warehouse with the "
                "version and the --var settings that the model was trained with."
            )
        # Named features are kept even if they are constant here, since the model reads them.
        spec["features"] = {"only": [*_recorded(store, resolved, task, inputs), "*"]}
    return run_study(
        spec, out=out, warehouse=warehouse, source=source, settings=settings, quick=quick, **options
    )


def _recorded(store: Store, spec: Spec, task: TrainingSet | None, names: list[str]) -> list[str]:
    """Those that hold any value at the spec's sites. Each is computed until it has shown one."""
    if task:
        groups = task.groups(units_at_sites(task.schedule, spec.cohort.sites))
        readers = [partial(task.rows_of, units, ()) for units in groups]
    else:
        marts, (table,) = store.marts.at_sites(spec.cohort.sites), spec.training_set
        ranges = ranges_of(marts.sizes(table, spec.sources), len(names))
        readers = [partial(marts.part, table, stays=stays) for stays in ranges]
    unseen = names
    for read in readers:
        part = read(unseen)
        if not (unseen := [name for name in unseen if not part[name].count()]):
            break
    return [name for name in names if name not in unseen]


def _spec(start: dict[str, str], sites: list[str]) -> dict[str, Any]:
    common = {"steps": {"impute": "none", "scale": "none"}, "alarm": "utility"}

    def adapted(method: str) -> dict[str, Any]:
        return {"learner": "adapted_boosting", "params": {**start, "method": method}, **common}

    return {
        "name": "adapted",
        "title": "An early-warning model, adapted to this hospital",
        "training_set": "train_onset",
        "cohort": {"sites": sites},
        "final": adapted("boost"),
        "models": {
            "source_only": adapted("unchanged"),
            "recalibrated": adapted("recalibrate"),
            "target_only": {"learner": "utility_boosting", "params": ALONE, **common},
        },
        "baselines": ["hours_in_icu", "news2", "sofa"],
        "analyses": {"ward": {}, "shap": {"top": 20}, "subgroups": {}},
        "bootstrap": 200,
        "parallel": "threads",
        "quick": {"analyses": {"shap": None, "subgroups": None}, "bootstrap": 50},
    }
