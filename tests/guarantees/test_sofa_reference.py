"""First-day SOFA and values against mimic-code's, on the MIMIC-III demo."""

import polars as pl
import pytest

# How many stays differ, by the causes that docs/definitions.md lists.
DIFFERENCES = {
    "respiration": 3,
    "coagulation": 0,
    "liver": 0,
    "cardiovascular": 0,
    "cns": 1,
    "renal": 4,
}


@pytest.fixture(scope="module")
def compared(shared, real_store):
    reference = pl.read_csv(
        shared / "reference" / "mimic3_first_day.csv", schema_overrides={"stay_id": pl.String}
    ).with_columns(respiration="respiration_corrected")
    ours = real_store.sql("""
        select * from marts.scores_first_day join clinical.first_day_values using (stay_key)
        where source = 'mimic3' and clock = 'event'""")
    both = ours.join(reference, on="stay_id", suffix="_reference")
    assert both.height == 136
    return both


@pytest.mark.parametrize("component", DIFFERENCES)
def test_each_component_agrees(compared, component):
    differs = compared[component].fill_null(0) != compared[f"{component}_reference"].fill_null(0)
    assert differs.mean() <= 0.1
    assert differs.sum() <= DIFFERENCES[component]


@pytest.mark.parametrize(
    "value", ["heart_rate_max", "creatinine_max", "bilirubin_max", "platelets_min", "bun_max"]
)
def test_first_day_values_agree(compared, value):
    ours, theirs = (
        compared[c].cast(pl.Float64).fill_null(0) for c in (value, f"{value}_reference")
    )
    assert ((ours - theirs).abs() < 0.01).mean() >= 0.95
