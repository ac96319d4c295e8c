"""The open samples of FHIR and OMOP, beside the raw MIMIC-IV files that they were made from."""

from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

import polars as pl
import pytest

from standards.queries import accounting

# MIMIC's times have no zone, and its FHIR edition places them in New York.
CLOCKS = {"mimic4": "UTC", "fhir_demo": "America/New_York"}


def _on_clock(zone, minute):
    return datetime.fromtimestamp(60 * minute, ZoneInfo(zone)).replace(tzinfo=None)


@pytest.fixture(scope="module")
def both(standards_store, real_store, shared):
    """`both(query)` has its rows from the raw files and from FHIR, under MIMIC's ids and clock."""
    file = shared / "data" / "mimic-iv-demo-fhir" / "fhir" / "MimicEncounter.ndjson.gz"
    number = pl.col("identifier").list.first().struct.field("value")
    numbers = dict(pl.read_ndjson(file).select("id", number).rows())

    def rows(store, source, query):
        found = store.sql(query, [source]).with_columns(pl.col("encounter_id").replace(numbers))
        # Polars knows no summer time after 2099.
        local = pl.col("^.*_minute$").map_elements(partial(_on_clock, CLOCKS[source]), pl.Datetime)
        admitted = found.filter(pl.col("encounter_id").is_in(list(numbers.values())))
        return set(admitted.with_columns(local).rows())

    return lambda query: (
        rows(real_store, "mimic4", query),
        rows(standards_store, "fhir_demo", query),
    )


def facts(table, columns, where):
    return f"""select encounter_id, concept, {columns} from core.{table} as facts
        join (select encounter_key, encounter_id from core.encounters) using (encounter_key)
        where source = ? and status != 'rejected' and {where}"""


def test_fhir_has_the_same_stays_and_deaths(both):
    raw, fhir = both("""
        select encounter_id, start_minute, end_minute, admitted_at, care_unit, sex, died_hospital
        from core.stays join core.outcomes using (stay_key) where source = ?""")
    assert len(raw) == 140
    assert fhir == raw


def test_fhir_has_the_same_cultures_and_urine(both):
    concepts = "('culture', 'blood_culture', 'screen', 'culture_positive', 'urine_output')"
    raw, fhir = both(facts("observations", "event_minute, value", f"concept in {concepts}"))
    assert len(raw) > 8000
    assert fhir == raw


def test_fhir_has_the_same_susceptibilities(both):
    raw, fhir = both("""
        select encounter_id, organism, antibiotic, interpretation
        from marts.susceptibilities where source = ?""")
    assert len(raw) > 500
    assert fhir == raw


def test_fhir_has_the_same_orders(both):
    raw, fhir = both(facts("intervals", "start_minute, end_minute", "is_order"))
    assert len(raw) > 800
    assert fhir == raw


def test_fhir_has_the_same_inputs(both):
    """The FHIR edition times a single dose by its end, and has no dosing weights."""
    given = "origin in ('inputevents', 'procedureevents') or item_code like 'MIMIC-IV/%'"
    known = f"({given}) and concept not in ('other_input', 'heparin', 'insulin')"
    vasopressors = "select concept from seeds.concepts where family = 'vasopressors'"
    dose = f"case when concept in ({vasopressors}) then rate end"
    raw, fhir = both(facts("intervals", f"end_minute, volume, {dose}", known))
    assert len(raw) > 9000
    assert fhir == raw


def test_omop_has_the_same_stays(standards_store, real_store, shared):
    """OMOP has only transfers. MIMIC's own list of stays splits or leaves out a few of them."""
    query = "select admitted_at, care_unit, age_years, sex from marts.stays where source = ?"
    raw, omop = real_store.sql(query, ["mimic4"]), standards_store.sql(query, ["omop_demo"])
    assert len(set(raw.rows()) & set(omop.rows())) >= 0.95 * max(raw.height, omop.height)


@pytest.mark.parametrize("source", ["omop_demo", "synthea"])
def test_every_unit_of_the_omop_samples_is_known(standards_store, shared, source):
    counts = accounting(standards_store, source, "measurement")
    assert counts["used as given"] > 90
    assert "unknown unit" not in counts
