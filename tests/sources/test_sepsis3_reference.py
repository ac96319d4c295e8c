"""The published Sepsis-3 rule against mimic-code. docs/sources.md explains each cause."""

from collections import Counter

import polars as pl
import pytest

# Each cause as a fact about our own evidence. The first that holds is the stay's cause.
CAUSES = {
    "an order that stops before it starts": """not is_septic and exists (
        select 1 from core.intervals join core.stays using (encounter_key)
        where stay_key = labels.stay_key and concept = 'antibiotic'
            and reason = 'ends before it starts'
            and intervals.start_minute between stays.start_minute and stays.end_minute)""",
    "no order starts in the stay": """is_septic and not exists (
        select 1 from clinical.antibiotics join marts.stays on timeline_key = stay_key
        where stay_key = labels.stay_key and origin = 'prescriptions'
            and start_minute between 0 and icu_discharge_minute)""",
    "suspicion a day or more before the stay": "is_septic and suspicion_minute <= -1440",
    "a laboratory result from before the stay": """is_septic and exists (
        select 1 from marts.sepsis_evidence as evidence
        where stay_key = labels.stay_key and definition = 'sepsis3_any_culture'
            and kind = 'organ'
            and origin = 'labevents' and points > 0 and event_minute < 0)""",
}


@pytest.fixture(scope="module")
def compared(shared, real_store):
    reference = pl.read_csv(shared / "reference" / "mimic4_sepsis3.csv")
    cases = " ".join(f"when {condition} then '{cause}'" for cause, condition in CAUSES.items())
    ours = real_store.sql(f"""
        select stay_id::bigint as stay_id, is_septic, suspicion_minute, case {cases} end as cause
        from marts.label_sepsis as labels
        where source = 'mimic4' and definition = 'sepsis3_any_culture'""")
    return ours.join(reference, on="stay_id", suffix="_reference")


def test_at_least_95_percent_of_stays_agree(compared):
    assert compared.height == 140
    assert (compared["is_septic"] == compared["is_septic_reference"]).sum() >= 0.95 * 140


def test_every_difference_has_its_documented_cause(compared):
    differing = compared.filter(pl.col("is_septic").ne_missing(pl.col("is_septic_reference")))
    assert Counter(differing["cause"]) == {
        "an order that stops before it starts": 1,
        "no order starts in the stay": 3,
        "suspicion a day or more before the stay": 2,
        "a laboratory result from before the stay": 1,
    }
