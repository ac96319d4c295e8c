"""First-day SOFA and values against mimic-code's, on the MIMIC-III demo."""

import polars as pl
import pytest

# Each cause in docs/definitions.md, as a fact about the stay. No other stay may differ.
CAUSES = {
    "respiration": "has_pure_oxygen or has_setting_on_a_gas",
    "coagulation": "false",
    "liver": "false",
    "cardiovascular": "false",
    "cns": "has_incomplete_gcs",
    "renal": """icu_hours < 24 or daily_urine is null and urine_output_reference < 500
        or urine_output_sum != urine_output_reference
        or daily_urine >= 500 and urine_output_sum < 500""",
}
FIRST_DAY = """from core.observations join core.stays using (encounter_key)
    where stay_key = scores.stay_key and event_minute - start_minute between -600 and 1440"""


@pytest.fixture(scope="module")
def compared(shared, real_store):
    reference = pl.read_csv(
        shared / "reference" / "mimic3_first_day.csv", schema_overrides={"stay_id": pl.String}
    ).with_columns(respiration="respiration_corrected", urine_output_reference="urine_output")
    ours = real_store.sql(f"""
        select
            *,
            exists (select 1 {FIRST_DAY} and code = '190' and value = 100) as has_pure_oxygen,
            exists (
                select 1 {FIRST_DAY}
                    and concept in ('peep', 'tidal_volume') and origin = 'labevents'
            ) as has_setting_on_a_gas,
            exists (
                select 1 {FIRST_DAY} and concept in ('gcs_eye', 'gcs_motor', 'gcs_verbal')
                group by event_minute having count(distinct concept) < 3
            ) as has_incomplete_gcs
        from marts.scores_first_day as scores join clinical.first_day_values using (stay_key)
        where source = 'mimic3' and clock = 'event'""")
    both = ours.join(reference, on="stay_id", suffix="_reference")
    assert both.height == 136
    return both


@pytest.mark.parametrize("component", CAUSES)
def test_each_component_agrees_but_for_its_causes(compared, component):
    differs = compared[component].fill_null(0) != compared[f"{component}_reference"].fill_null(0)
    assert differs.mean() <= 0.1
    explained = compared.sql(f"select coalesce(({CAUSES[component]}), false) as e from self")["e"]
    assert compared.filter(differs & ~explained)["stay_id"].to_list() == []


@pytest.mark.parametrize(
    "value", ["heart_rate_max", "creatinine_max", "bilirubin_max", "platelets_min", "bun_max"]
)
def test_first_day_values_agree(compared, value):
    ours, theirs = (
        compared[c].cast(pl.Float64).fill_null(0) for c in (value, f"{value}_reference")
    )
    assert ((ours - theirs).abs() < 0.01).mean() >= 0.95
