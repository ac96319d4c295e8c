import pytest

from sepsismart import Store
from sepsismart.warehouse import build
from sources import cases
from sources.cases import Stay

# The made-up stays begin at 08:00.
MIDNIGHT = -480


def test_a_stay_in_both_input_tables_gets_no_double_dose(metavision):
    assert metavision.hours(Stay.BOTH_SYSTEMS, "crystalloid_sum") == {1: 500}


def test_a_rewritten_order_was_never_given(metavision):
    assert metavision.hours(Stay.REWRITTEN, "crystalloid_sum") == {}


def test_a_date_only_order_pairs_by_day_and_records_its_precision(metavision):
    columns = "suspicion_minute, precision_minutes"
    assert metavision.label(Stay.DATED_ORDER, columns) == (MIDNIGHT, 1440)
    assert metavision.label(Stay.TIMED_DOSE, columns) == (300, 1)


def test_a_date_only_order_is_known_at_the_end_of_its_day(metavision):
    assert min(metavision.hours(Stay.DATED_ORDER, "antibiotic_max")) == 16


def test_only_a_set_error_flag_rejects_a_row(metavision):
    assert metavision.hours(Stay.FLAGGED, "heart_rate_max") == {2: 80, 3: 80}


def test_a_venous_gas_is_no_pao2(metavision):
    assert metavision.hours(Stay.VENOUS, "pao2_min") == {2: 90}


def test_a_laboratory_result_is_known_after_its_concepts_lag(metavision):
    delays = "known_minute - event_minute"
    assert metavision.core("observations", Stay.EMERGENCY_ROOM, delays) == [81]
    assert metavision.core("observations", Stay.VENOUS, delays) == [2, 2]


@pytest.mark.parametrize(("policy", "totals"), [("lowest_verbal", [3, 3]), ("omit", [])])
def test_the_other_policies_for_an_intubated_coma_score(tmp_path, policy, totals):
    sources = {"mimic3": cases.mimic3().write(tmp_path / "mimic3")}
    warehouse = tmp_path / "warehouse.duckdb"
    build(sources, warehouse, variables={"intubated_gcs": policy}, select="+encounter_facts")
    with Store(warehouse) as store:
        query = "select value from main.stored_facts where concept = 'gcs' and only_clock = 'event'"
        assert store.sql(query)["value"].to_list() == totals
