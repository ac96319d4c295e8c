"""The SQL windows on the real demos, against the same definitions in Polars."""

import numpy as np
import polars as pl
import pytest

STAY = ["source", "stay_id"]


def day(expression, statistic, **options):
    return getattr(expression, f"rolling_{statistic}")(24, min_samples=1, **options)


def so_far(expression):
    return expression.fill_null(0).cum_sum() / expression.cum_count()


def first_hour_of(expression):
    return pl.when(expression.is_not_null()).then("hour").cum_min().forward_fill()


def step(concept):
    """A value is new where its age is not the last hour's plus one."""
    value, age = pl.col(f"{concept}_last"), pl.col(f"{concept}_hours_since")
    is_new = value.is_not_null() & ((age.diff() - 1).abs() > 1e-3).fill_null(True)
    change = pl.when(is_new).then(value - value.forward_fill().shift()).forward_fill()
    return pl.when(value.is_not_null()).then(change)


DEFINITIONS = {
    "creatinine_change_previous": step("creatinine"),
    "heart_rate_change_previous": step("heart_rate"),
    "heart_rate_sd_24h": day(pl.col("heart_rate_mean"), "std", ddof=0),
    "heart_rate_count_24h": day(pl.col("heart_rate_max").is_not_null().cast(int), "sum"),
    "heart_rate_change_6h": pl.col("heart_rate_last").diff(6),
    "heart_rate_change_stay": pl.col("heart_rate_last") - so_far(pl.col("heart_rate_mean")),
    "lactate_max_stay": pl.col("lactate_max").cum_max().forward_fill(),
    "lactate_min_24h": day(pl.col("lactate_min"), "min"),
    "lactate_share_stay": pl.col("lactate_max").cum_count() / pl.col("hour").cum_count(),
    "lactate_hours_since_first": pl.col("hour") - first_hour_of(pl.col("lactate_last")),
    "sf_ratio": pl.col("spo2_last") / (pl.col("fio2_last") / 100),
}


@pytest.mark.parametrize("feature", DEFINITIONS)
def test_a_window_equals_its_definition(real_store, feature):
    inputs = set(DEFINITIONS[feature].meta.root_names()) - {"hour"}
    rows = real_store.sql(
        f"select source, stay_id, hour, {feature}, "
        + ", ".join(f"{name}::double as {name}" for name in inputs)
        + " from marts.features_hourly join marts.features_window using (source, stay_id, hour)"
        " order by source, stay_id, hour"
    )
    expected = rows.select(DEFINITIONS[feature].over(STAY)).to_series().cast(float)
    assert rows[feature].count() > 1000
    np.testing.assert_allclose(rows[feature].cast(float), expected, rtol=1e-5, atol=0.006)


def test_later_sepsis_is_one_row_of_each_stay_still_at_risk(real_store):
    rows = real_store.sql("select source, stay_id, label from marts.train_later_sepsis")
    at_risk = real_store.sql(
        "select source, stay_id, max(label) as label from marts.train_onset"
        # Some Challenge records start after hour 6, or are positive with no known onset.
        " group by all having bool_or(hour = 6) and (max(label) = 0 or count(onset_minute) > 0)"
    )
    assert rows["label"].sum() > 0
    assert sorted(rows.rows()) == sorted(at_risk.rows())


def test_only_a_purely_surgical_unit_counts_as_surgical(real_store):
    query = """
        select distinct care_unit, in_surgical_unit
        from stays join features_static using (source, stay_id)
    """
    found = dict(real_store.sql(query).rows())
    assert found.pop(None) is None
    assert None not in found.values()
    expected = {"SICU": 1, "Trauma SICU (TSICU)": 1, "MICU": 0, "Med-Surg ICU": 0}
    assert {unit: found[unit] for unit in expected} == expected
