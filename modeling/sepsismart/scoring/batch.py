"""Scores a warehouse into a Parquet file, a range of stays at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

from sepsismart.engine import literal
from sepsismart.errors import SepsismartError
from sepsismart.scoring.model import KEYS, Model, Redefined
from sepsismart.scoring.queries import EVERY_HOUR, features_query
from sepsismart.store import Store
from sepsismart.writing import replacing

FORMAT_VERSION = 1
BATCH_ROWS = 100_000


@dataclass
class Scored:
    """`left_out` gives the cause for each source that the model does not fit."""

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
    reasons: int = 0,
    all_stays: bool = False,
) -> Scored:
    """Writes `source, stay_id, hour, probability, alarm`, and each row's strongest `reasons`.

    An hourly model scores every hour of every stay. A mortality model scores the members of its
    cohort at their prediction time or, with `all_stays`, everyone who reaches that time.
    """
    scored = Scored(Path(out).expanduser())
    _check_target(scored.file)
    model = Model(run_dir)
    with Store(warehouse) as store:
        plans = _plans(store, model, sources, all_stays, scored.left_out)
        frames = (
            _predict(model, rows, reasons)
            for points, marts in plans
            for rows in _batches(store, points, marts)
        )
        if (first := next(frames, None)) is None:
            hint = _EMPTY_COHORT if model.predicts_death and not all_stays else ""
            raise SepsismartError(f"{store.path} has no stay that this model can score.{hint}")
        stamp = {
            "format_version": FORMAT_VERSION,
            "model_fingerprint": model.fingerprint,
            "warehouse_fingerprint": store.fingerprint,
            "is_synthetic": store.is_synthetic,
        }
        _write(chain([first], frames), {k: str(v).lower() for k, v in stamp.items()}, scored)
    return scored


_EMPTY_COHORT = " marts.cohort_attrition says why, and --all-stays scores beyond the cohort."


def _check_target(out: Path) -> None:
    if out.suffix.lower() != ".parquet":
        raise SepsismartError(f"{out} must end in .parquet.")
    if out.name == "predictions.parquet" and (out.parent / "study.yml").exists():
        raise SepsismartError(f"{out} is a study's held-out predictions. Give another --out.")


def _plans(
    store: Store, model: Model, named: Sequence[str], all_stays: bool, left_out: dict[str, str]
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
        points = f"select * from ({_points(model, all_stays)}) where source = {literal(source)}"
        plans.append((points, marts))
    if redefined:
        advice = model.how_to_refit(store.path, [*redefined, *is_timed])
        left_out[redefined[0]] += f" {advice}"
    if left_out and (named or not plans):
        raise SepsismartError("\n".join(left_out.values()))
    return plans


def _points(model: Model, all_stays: bool) -> str:
    if model.is_hourly:
        return EVERY_HOUR
    if model.predictor.training_set == "train_later_sepsis":
        # A model that was saved without its hour has the default of the var landmark_hour.
        return f"{EVERY_HOUR} where hour = {int(model.predictor.hour or 6)}"
    if not model.predicts_death:
        raise SepsismartError(
            f"The model was trained on {model.predictor.training_set}, whose prediction times "
            "are not known. From Python, pass your own rows to `load_final(RUN_DIR).risk`."
        )
    if all_stays:
        return """
            select source, stay_id, hour, stay_key from marts.features_hourly
            where hour = 24
                and stay_key in (select stay_key from marts.features_hourly where hour = 25)
            union all
            select source, stay_id, 0, stay_key from marts.stays where not is_timed
        """
    cohort = "coded" if "_coded_" in model.predictor.training_set else "sepsis"
    return f"""
        select source, stay_id, hour, stay_key
        from clinical.mortality_points inner join marts.stays using (stay_key)
        where cohort = '{cohort}'
    """


def _batches(store: Store, points: str, marts: dict[str, str]) -> Iterator[pl.DataFrame]:
    """Whole stays, since an alarm rule may follow a stay through time."""
    ranges = store.sql(f"""
        select min(stay_key), max(stay_key)
        from (
            select stay_key, sum(count(*)) over (order by stay_key) // {BATCH_ROWS} as batch
            from ({points}) group by stay_key
        )
        group by batch order by batch
    """)
    for first, last in ranges.rows():
        yield store.sql(features_query(points, marts), {"first": first, "last": last})


def _predict(model: Model, rows: pl.DataFrame, reasons: int) -> pl.DataFrame:
    keys, risk = rows.select(KEYS), model.predictor.risk(rows)
    frame = keys.with_columns(
        probability=pl.Series(risk, dtype=pl.Float64),
        alarm=pl.Series(model.predictor.alarms(risk, keys), dtype=pl.Boolean),
    )
    if not reasons:
        return frame
    found = model.reasons(rows, reasons)
    for rank in range(found.features.shape[1]):
        name, effect = f"reason_{rank + 1}", pl.Series(found.effects[:, rank], dtype=pl.Float32)
        columns = {
            name: pl.Series(found.features[:, rank]),
            f"{name}_value": pl.Series(found.values[:, rank], nan_to_null=True),
            f"{name}_shap": effect,
        }
        # A feature that moves nothing is no reason.
        frame = frame.with_columns(
            pl.when(effect != 0).then(values).alias(column) for column, values in columns.items()
        )
    return frame.with_columns(shap_scale=pl.lit(found.scale))


def _write(frames: Iterator[pl.DataFrame], stamp: dict[str, str], scored: Scored) -> None:
    first = next(frames)
    schema = first.to_arrow().schema.with_metadata(stamp)
    with replacing(scored.file) as draft, pq.ParquetWriter(draft, schema) as writer:
        for frame in chain([first], frames):
            writer.write_table(frame.to_arrow())
            scored.rows += frame.height
            scored.alarms += int(frame["alarm"].sum())
