"""The scores that a model has to beat. Each is known by its row's time, and shown at its best."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from sepsismart.errors import SepsismartError
from sepsismart.estimators.alarms import alarm_rule
from sepsismart.store import Store
from sepsismart.studies.columns import (
    FIRST_DAY,
    FIRST_DAY_HOUR,
    LATER,
    REQUIRED,
    UNLISTED,
    Columns,
    values_at,
)
from sepsismart.studies.spec import Spec

BASELINE = "baseline_"
BEDSIDE_SCORES = ["news2", "qsofa", "sirs", "sofa"]
# No bundled source records the reason for admission, the site of surgery or the kind of infection,
# so our SAPS 3 runs low, and beating it would show little. A registry's own is complete.
_INCOMPLETE = "saps3"
_ROW = ["source", "stay_id", "hour"]


@dataclass
class Baselines:
    """`values` go with the cohort's rows. `rising` names those that are known to rise with risk."""

    values: list[pl.Series] = field(default_factory=list)
    rising: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def load_baselines(store: Store, spec: Spec, rows: pl.DataFrame, columns: Columns) -> Baselines:
    """A baseline is a stay's score, a score of the row's hour, or a column of the training set.

    A stay's score covers its first day. It comes first for rows at the end of that day.
    At other hours it is given only to the rows that follow that day.
    """
    of_stays = _scores_of_stays(store, spec.sources)
    stay_scores = set(of_stays["score"])
    is_timed = rows["is_timed"]
    is_at_first_day = (rows["hour"].filter(is_timed) == FIRST_DAY_HOUR).all()
    has_hours = is_timed.any() and "marts.features_window" in store.tables
    hourly = store.columns("features_window") if has_hours else []
    names = spec.baselines
    if names is None:
        scores = stay_scores - {_INCOMPLETE} if is_timed.any() else stay_scores
        names = sorted({*(scores if is_at_first_day else ()), *BEDSIDE_SCORES})

    of_hours = values_at(
        store, rows, [name for name in names if name in hourly and name not in _ROW]
    )

    def of_training_set(name: str) -> pl.Series:
        parts = store.marts.parts(
            spec.training_set[0], [*dict.fromkeys([*_ROW, name])], spec.sources
        )
        return rows.select(_ROW).join(pl.concat(parts), on=_ROW, how="left", maintain_order="left")[
            name
        ]

    def find(name: str) -> pl.Series:
        is_own = name not in stay_scores
        if is_own and (columns.unusable.get(name) == LATER or name in set(REQUIRED) - {"hour"}):
            raise SepsismartError(
                f"'{name}' cannot be a baseline: it is no score that is known at the prediction "
                "time. Remove it from the spec's baselines."
            )
        # The mart comes before the column, which may hold a first-day score under the same name.
        if name in of_hours and (is_own or not is_at_first_day):
            return of_hours[name]
        if is_own and name in columns.names and columns.unusable.get(name) != FIRST_DAY:
            return of_training_set(name)
        scores = of_stays.filter(score=name)
        joined = rows.join(scores, on=_ROW[:2], how="left", maintain_order="left")
        is_known = ~pl.col("is_timed") | (pl.col("hour") >= pl.col("from_hour"))
        return joined.select(pl.when(is_known).then("value")).to_series()

    found, absent, too_late = Baselines(), [], []
    for name in names:
        values = find(name).cast(pl.Float64).fill_nan(None)
        if not values.is_null().all():
            found.values.append(values.alias(BASELINE + name))
            found.rising += [name] * (name in {*stay_scores, *BEDSIDE_SCORES})
        elif name in stay_scores:
            too_late.append(name)
        elif spec.baselines is not None:
            absent.append(name)
    own = [name for name in names if name not in stay_scores and name not in of_hours]
    if trusted := [name for name in own if columns.unusable.get(name) == UNLISTED]:
        found.notes.append(f"Baselines that feature_catalog cannot date: {', '.join(trusted)}.")
    if absent:
        found.notes.append(f"Baselines that this data lacks: {', '.join(absent)}.")
    if too_late:
        found.notes.append(f"Baselines that no row knew in time: {', '.join(too_late)}.")
    if _INCOMPLETE in found.rising and is_timed.any():
        found.notes.append(
            "Our SAPS 3 lacks inputs in the bundled sources, and so is a weak rival."
        )
    return found


def fit_baseline(
    train: pl.DataFrame, test: pl.DataFrame, name: str, rule: str | float
) -> tuple[np.ndarray, dict[str, Any]]:
    """A score becomes a risk by logistic regression, and alarms by the same `rule` as `final`."""
    scored = train.select(name, "label").drop_nulls()
    score, y = scored[name].to_numpy(), scored["label"].to_numpy()
    if len(np.unique(y)) < 2:
        return np.full(test.height, np.nan), {"threshold": 1, "slope": 0}
    centre, spread = score.mean(), score.std() or 1
    # Its slight penalty keeps the fit finite where a score separates a few patients.
    # A score has few values, so a million hours come down to a few weighted rows.
    values, labels, counts = scored.group_by(name, "label").len().sort(name, "label").to_numpy().T
    model = LogisticRegression().fit(((values - centre) / spread)[:, None], labels, counts)
    slope = model.coef_[0, 0] / spread

    def risk_of(rows: pl.DataFrame) -> np.ndarray:
        return expit(model.intercept_[0] + slope * (rows[name].to_numpy() - centre))

    threshold = y.mean() if isinstance(rule, str) else rule
    if chooser := alarm_rule(rule):
        # In a whole stay, an hour without the score stays silent.
        judged = train if chooser.follows_stays else train.drop_nulls(name)
        threshold = chooser.choose(judged, risk_of(judged))
    return risk_of(test), {"threshold": threshold, "slope": slope}


def _scores_of_stays(store: Store, sources: list[str]) -> pl.DataFrame:
    """Each holds from the end of the first day, or from when the source says that it was known."""
    if (baselines := store.marts.rows("baselines")) is None:
        texts = dict.fromkeys(["source", "stay_id", "score"], pl.String)
        return pl.DataFrame(schema={**texts, "value": pl.Float64, "from_hour": pl.Float64})
    return store.sql(
        f"select source, stay_id, score, value, greatest({FIRST_DAY_HOUR}, known_minute / 60)"
        f" as from_hour from {baselines} where value is not null and list_contains(?, source)",
        [sources],
    )
