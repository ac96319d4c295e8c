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


DEFINITIONS = {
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


@pytest.mark.parametrize("concept", ["creatinine", "heart_rate"])
def test_a_step_is_from_the_value_before_and_lasts_as_long_as_the_value(real_store, concept):
    rows = real_store.sql(
        f"select source, stay_id, {concept}_last as value, {concept}_change_previous as step"
        " from features_hourly join features_window using (source, stay_id, hour)"
        " order by source, stay_id, hour"
    ).with_columns(pl.col("value", "step").forward_fill().shift().over(STAY).name.prefix("old_"))
    value, old = pl.col("value"), pl.col("old_value")
    moved, unmoved = rows.filter(value != old), rows.filter(value == old)
    assert moved.height > 1000
    np.testing.assert_allclose(moved["step"], moved["value"] - moved["old_value"], atol=1e-4)
    # The same value is either carried forward, or was measured again.
    assert ((unmoved["step"] == 0) | unmoved["step"].eq_missing(unmoved["old_step"])).all()
    assert rows.filter(value.is_null() | old.is_null())["step"].is_null().all()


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


def test_the_wide_views_can_be_joined_whole(demo_store):
    joined = demo_store.sql("""
        from features_hourly join features_window using (source, stay_id, hour, stay_key)
        where hour = 6""")
    widths = [len(demo_store.columns(mart)) for mart in ("features_hourly", "features_window")]
    stays = demo_store.sql("select count(*) from sofa_hourly where hour = 6").item()
    assert joined.shape == (stays, sum(widths) - 4)
