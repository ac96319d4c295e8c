"""The generator's patients give the same labels and features, whichever format carries them."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from standards.formats import COHORT

OWN = ["source", "stay_key", "encounter_key", "encounter_id", "patient_id", "site"]


def mart(store, name, source):
    rows = store.sql(f"select * from marts.{name} where source = ?", [source])
    rows = rows.drop(OWN, strict=False).with_columns(pl.col("stay_id").str.strip_suffix("-1"))
    return rows.sort(c for c in ("stay_id", "hour", "definition") if c in rows.columns)


@pytest.mark.parametrize("source", ["fhir", "bundles", "omop"])
def test_labels_are_those_that_were_planted(standards_store, source):
    labels = mart(standards_store, "label_sepsis", source).filter(definition="sepsis3")
    deaths = mart(standards_store, "label_mortality", source)
    assert 0 < COHORT.truth["is_septic"].sum() < COHORT.truth.height
    for found, columns in [
        (labels, ["stay_id", "is_septic"]),
        (deaths, ["stay_id", "died_icu", "died_hospital"]),
    ]:
        assert found.select(columns).rows() == COHORT.truth.select(columns).rows()


@pytest.mark.parametrize(
    "name",
    [
        "stays",
        "label_sepsis",
        "label_mortality",
        "comorbidities",
        "scores_first_day",
        "features_static",
        "features_hourly",
    ],
)
def test_omop_equals_fhir_without_times_of_issue(standards_store, name):
    omop, fhir = (mart(standards_store, name, source) for source in ("omop", "bundles"))
    assert omop["stay_id"].n_unique() == COHORT.stays.height
    assert_frame_equal(omop, fhir)


def test_times_of_issue_move_no_label(standards_store):
    issued, bare = (mart(standards_store, "label_sepsis", source) for source in ("fhir", "bundles"))
    columns = ["stay_id", "definition", "is_septic", "onset_minute"]
    assert_frame_equal(issued.select(columns), bare.select(columns))


def test_fhir_knows_each_value_when_mimic_does(standards_store):
    """In MIMIC-III only the bedside has entry times."""
    concepts = ["heart_rate", "sbp", "dbp", "map", "spo2", "urine_output"]
    stays = COHORT.truth.filter("is_metavision")["stay_id"].to_list()
    fhir, mimic = (
        mart(standards_store, "features_hourly", source)
        .filter(pl.col("stay_id").is_in(stays))
        .select("stay_id", "hour", f"^({'|'.join(concepts)})(_.*)?$")
        for source in ("fhir", "mimic3")
    )
    assert fhir.width > 15 and fhir["heart_rate_last"].count() > 100
    assert_frame_equal(fhir, mimic)


@pytest.mark.parametrize("source", ["fhir", "bundles", "omop"])
def test_nothing_needs_a_mapping(standards_store, source):
    lost = standards_store.sql(
        "select distinct reason from quality.row_accounting where source = ? and status != 'kept'",
        [source],
    )
    # The generator plants impossible values, eye drops, a drug of no interest and shared units.
    assert set(lost["reason"]) <= {
        "below the plausible range",
        "above the plausible range",
        "not a systemic route",
        "left out on purpose",
        "repeated, or replaced by a later version",
    }
