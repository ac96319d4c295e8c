"""The scores against mimic-code's on the MIMIC-III demo, with the causes in docs/scores.md."""

import polars as pl
import pytest
from polars import col

SHORT_STAY = col("icu_hours") < 24
OTHER_URINE = col("daily_urine").ne_missing(col("urine_output"))
OTHER_GCS = col("gcs_min") != col("gcs_min_reference")
# The reference subtracts calendar years, so it can be one year older.
AGE_ON_AN_EDGE = col("age_years").cast(pl.Int64).is_in([23, 39, 53, 59, 69, 74, 77, 79])
# The reference shows no ratio, but a different one needs a gas drawn on ventilation.
VENTILATED_GAS = col("pf_ratio_ventilated_min").is_not_null()
LOW_BUN_POINT = col("bun_max").is_between(7.5, 17, closed="left") & (col("creatinine_max") < 1.2)

# What can make a stay's score differ.
CAUSES = {
    "lods": [
        *(SHORT_STAY, OTHER_URINE, OTHER_GCS, VENTILATED_GAS, LOW_BUN_POINT),
        col("urine_output").is_null(),
    ],
    "sapsii": [
        *(SHORT_STAY, OTHER_URINE, OTHER_GCS, AGE_ON_AN_EDGE, VENTILATED_GAS),
        col("admission_type") != "medical",
    ],
    "oasis": [
        *(SHORT_STAY, OTHER_URINE, OTHER_GCS, AGE_ON_AN_EDGE),
        col("ventilation_max").fill_null(0) != col("ventilated"),
        col("map_min_reference") < 15,
        col("resp_rate_max") >= 70,
    ],
    "qsofa": [OTHER_GCS, col("gcs_min") == 14],
    "sirs": [
        # Rounding puts its 100.4 F just over 38 C.
        col("temperature_max") == 38,
        (col("temperature_max") - col("temperature_max_reference")).abs() > 0.01,
    ],
}

CHARLSON_1987 = {
    1: "myocardial_infarction congestive_heart_failure peripheral_vascular cerebrovascular_disease "
    "dementia chronic_pulmonary rheumatic_disease ulcer_disease mild_liver_disease "
    "diabetes_without_organ_damage",
    2: "paralysis renal_disease diabetes_with_organ_damage malignancy",
    3: "severe_liver_disease",
    6: "metastatic_cancer aids",
}


@pytest.fixture(scope="module")
def compared(shared, real_store):
    reference = pl.read_csv(
        shared / "reference" / "mimic3_first_day.csv", schema_overrides={"stay_id": pl.String}
    )
    ours = real_store.sql("""
        select
            scores.*,
            worst.* exclude (stay_key),
            age_years,
            admission_type,
            elixhauser_van_walraven,
            coalesce(not is_principal_only, false) as has_secondary_arrhythmia,
            is_septic::integer as angus
        from marts.scores_first_day as scores
        join clinical.first_day_values as worst using (stay_key)
        join clinical.admission_context using (stay_key)
        join marts.comorbidities using (stay_key)
        join marts.label_sepsis using (stay_key)
        left join (from clinical.stay_conditions where condition = 'cardiac_arrhythmia')
            using (stay_key)
        where scores.source = 'mimic3' and clock = 'event' and definition = 'angus'""")
    both = ours.with_columns(col(pl.Decimal).cast(pl.Float64)).join(
        reference, on="stay_id", suffix="_reference"
    )
    assert both.height == 136
    return both


@pytest.mark.parametrize("score", CAUSES)
def test_each_difference_has_a_cause(compared, score):
    differing = compared.filter(col(score).ne_missing(col(f"{score}_reference")))
    assert differing.filter(~pl.any_horizontal(CAUSES[score]).fill_null(False)).is_empty()
    assert differing.height < compared.height / 2


def test_van_walraven_differs_by_arrhythmia_alone(compared):
    expected = compared["elixhauser_van_walraven_reference"] + 5 * compared[
        "has_secondary_arrhythmia"
    ].cast(pl.Int64)
    assert compared["elixhauser_van_walraven"].to_list() == expected.to_list()


def test_angus_agrees_in_every_stay(compared):
    assert compared["angus"].to_list() == compared["angus_reference"].to_list()


def test_charlson_is_its_weighted_flags_with_the_graver_form_alone(real_store):
    rows = real_store.table("comorbidities").drop_nulls("charlson")
    assert rows.height >= 136
    for row in rows.iter_rows(named=True):
        row["mild_liver_disease"] &= not row["severe_liver_disease"]
        row["diabetes_without_organ_damage"] &= not row["diabetes_with_organ_damage"]
        row["malignancy"] &= not row["metastatic_cancer"]
        points = [w for w, names in CHARLSON_1987.items() for name in names.split() if row[name]]
        assert row["charlson"] == sum(points)


def test_a_source_with_no_codes_has_unknown_comorbidities(real_store):
    rows = real_store.table("comorbidities").filter(source="hou2020")
    assert rows.height == 4559
    assert rows.drop("stay_key", "source", "stay_id").null_count().min_horizontal().item() == 4559
