"""Scores a warehouse into a Parquet file, a range of stays at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

from sepsismart.engine import identifier, literal
from sepsismart.errors import SepsismartError
from sepsismart.progress import counted
from sepsismart.scoring.model import Model, Redefined
from sepsismart.scoring.task_rows import rows_of_task
from sepsismart.store import Store
from sepsismart.studies.sites import require_sites
from sepsismart.writing import replacing

FORMAT_VERSION = 1
BATCH_ROWS = 100_000
_FIRST_RELEASE = Path(__file__).with_name("first_release_candidates.sql")
_EMPTY_COHORT = " marts.cohort_attrition says why, and --all-stays scores beyond the cohort."


@dataclass
class Scored:
    """What `score` wrote.

    Attributes
    ----------
    file : Path
        The Parquet file.
    rows, alarms : int
        How many predictions it holds, and how many of them are at alarm.
    left_out : dict of str
        For each source that the model does not fit, the cause.
    """

    file: Path
    rows: int = 0
    alarms: int = 0
    left_out: dict[str, str] = field(default_factory=dict)


def score(
    run_dir: str | Path,
    warehouse: str | Path = "warehouse.duckdb",
    *,
    out: str | Path,
    sources: Sequence[str] = (),
    sites: Sequence[str] = (),
    reasons: int = 0,
    all_stays: bool = False,
) -> Scored:
    """Apply a study's saved model to a warehouse, and write the risks to a Parquet file.

    An hourly model scores every hour of every stay. A mortality model scores the members of its
    cohort at their prediction time, and a task's model at the task's times. The file has the
    columns `source`, `stay_id`, `hour`, `probability` and `alarm`, and for a task `minute`. Only
    its owner can read it.

    Parameters
    ----------
    run_dir : str or Path
        The folder that the study wrote.
    warehouse : str or Path
        The warehouse whose stays are scored.
    out : str or Path
        The file to write. An earlier one is replaced only if the scoring succeeds.
    sources : list of str, optional
        The sources to score, each of which must have the model's features with the same meaning.
        By default, every source that does is scored, and the others are left out.
    sites : list of str, optional
        The hospitals to score. By default, all.
    reasons : int
        How many of each row's strongest features to add, with their values and SHAP values.
    all_stays : bool
        Whether the model of a cohort scores everyone who reaches its prediction time.

    Returns
    -------
    Scored
        The file, its counts, and the sources that were left out.

    Examples
    --------
    >>> import polars as pl
    >>> scored = score("runs/early", out="scores.parquet", sources=["mimic3"], reasons=1)
    >>> pl.read_parquet(scored.file).columns[:6]
    ['source', 'stay_id', 'hour', 'probability', 'alarm', 'reason_1']
    """
    scored = Scored(Path(out).expanduser())
    _check_target(scored.file)
    model = Model(run_dir)
    with Store(warehouse) as store:
        if model.task:
            batches = rows_of_task(
                store, model, model.task, sources, sites, all_stays, scored.left_out
            )
        else:
            everyone = _at_sites(store, _points(store, model, all_stays), sites)
            plans = _plans(store, model, sources, everyone, scored.left_out)
            batches = (
                rows
                for points, marts in plans
                for rows in _batches(store, points, marts, model.predicts_death)
            )
        frames = (_predict(model, rows, reasons) for rows in counted(batches))
        if (first := next(frames, None)) is None:
            hint = _EMPTY_COHORT if model.predicts_death and not all_stays else ""
            raise SepsismartError(f"{store.path} has no stay that this model can score.{hint}")
        stamp = {
            "format_version": FORMAT_VERSION,
            "model_fingerprint": model.fingerprint,
            "warehouse_fingerprint": store.fingerprint,
            "is_synthetic": store.is_synthetic,
        }
        schema = first.to_arrow().schema.with_metadata(
            {k: str(v).lower() for k, v in stamp.items()}
        )
        with replacing(scored.file) as draft, pq.ParquetWriter(draft, schema) as writer:
            for frame in chain([first], frames):
                writer.write_table(frame.to_arrow())
                scored.rows += frame.height
                scored.alarms += int(frame["alarm"].sum())
    return scored


def _check_target(out: Path) -> None:
    if out.suffix.lower() != ".parquet":
        raise SepsismartError(f"{out} must end in .parquet.")
    if out.name == "predictions.parquet" and (out.parent / "study.yml").exists():
        raise SepsismartError(f"{out} is a study's held-out predictions. Give another --out.")


def _plans(
    store: Store, model: Model, named: Sequence[str], points: str, left_out: dict[str, str]
) -> list[tuple[str, dict[str, str]]]:
    """For each source that fits: the query of its prediction points, and its features' marts."""
    catalog = store.table("feature_catalog")
    query = "select source, bool_or(is_timed) from marts.stays group by source order by source"
    is_timed = dict(store.sql(query).rows())
    plans, redefined = [], []
    for source in dict.fromkeys(named) or is_timed:
        if source not in is_timed:
            raise SepsismartError(f"There is no source '{source}'. Try {', '.join(is_timed)}.")
        try:
            if not (model.predicts_death or is_timed[source]):
                raise SepsismartError(f"The source {source} is a registry, and has no hours.")
            marts = model.locate_features(catalog, source, is_timed[source])
        except SepsismartError as error:
            left_out[source] = str(error)
            redefined += [source] if isinstance(error, Redefined) else []
            continue
        plans.append((f"select * from ({points}) where source = {literal(source)}", marts))
    if redefined:
        advice = model.how_to_refit(store.path, [*redefined, *is_timed])
        left_out[redefined[0]] += f" {advice}"
    if left_out and (named or not plans):
        raise SepsismartError("\n".join(left_out.values()))
    return plans


def _points(store: Store, model: Model, all_stays: bool) -> str:
    training_set = model.predictor.training_set
    every_hour = (
        f"select source, stay_id, hour, stay_key from {store.marts.rows('features_hourly')}"
    )
    if model.is_hourly:
        return every_hour
    if training_set == "train_later_sepsis" and model.predictor.hour is not None:
        return f"{every_hour} where hour = {int(model.predictor.hour)}"
    if not model.predicts_death:
        raise SepsismartError(
            f"The model was trained on {training_set}, whose prediction times "
            "are not known. From Python, pass your own rows to `load_final(RUN_DIR).risk`."
        )
    cohort = "coded" if "_coded_" in training_set else "sepsis"
    members = store.marts.rows("mortality_points")
    points = f"select stay_key, hour from {members} where cohort = '{cohort}'"
    if all_stays:
        points = "from clinical.mortality_candidates"
        if "clinical.mortality_candidates" not in store.tables:
            points = _FIRST_RELEASE.read_text(encoding="utf-8")
    return (
        f"select source, stay_id, hour, stay_key from ({points}) join marts.stays using (stay_key)"
    )


def _at_sites(store: Store, points: str, sites: Sequence[str]) -> str:
    if not sites:
        return points
    require_sites(store.sql("select distinct site from marts.stays"), sites)
    there = f"from marts.stays where site in ({', '.join(map(literal, sites))})"
    return f"from ({points}) semi join ({there}) using (stay_key)"


def _batches(
    store: Store, points: str, marts: dict[str, str], is_of_stays: bool
) -> Iterator[pl.DataFrame]:
    """Whole stays, since an alarm rule may follow a stay through time."""
    ranges = store.sql(f"""
        select min(stay_key), max(stay_key)
        from (
            select stay_key, sum(count(*)) over (order by stay_key) // {BATCH_ROWS} as batch
            from ({points}) group by stay_key
        )
        group by batch order by batch
    """)
    # A stay's features are stored, and those of an hour are computed.
    stored = marts if is_of_stays else {}
    columns = "".join(f", {mart}.{identifier(name)}" for name, mart in stored.items())
    joins = " ".join(
        f"left join marts.{mart} using (stay_key)" for mart in sorted({*stored.values()})
    )
    query = f"""
        select points.source, points.stay_id, points.hour{columns} from ({points}) as points {joins}
        where stay_key between ? and ? order by stay_key, points.hour
    """
    for stays in ranges.rows():
        rows = store.sql(query, stays)
        yield rows if is_of_stays else store.features_at(rows, list(marts))


def _predict(model: Model, rows: pl.DataFrame, reasons: int) -> pl.DataFrame:
    key = "encounter_id" if "encounter_id" in rows.columns else "stay_id"
    keys = rows.select("source", key, "hour", *["minute"] * bool(model.task))
    risk = model.predictor.risk(rows.with_columns(stay_id=key))
    frame = keys.with_columns(
        probability=pl.Series(risk, dtype=pl.Float64),
        alarm=pl.Series(model.predictor.alarms(risk), dtype=pl.Boolean),
    )
    return frame.hstack(model.reasons(rows, reasons)) if reasons else frame
