import pytest

from sepsismart.errors import SepsismartError
from sepsismart.warehouse import build
from sources.raw_files import write_record


def test_only_the_files_own_hours_exist(challenge):
    assert challenge.rows("marts.features_hourly", "p000002", "hour") == list(range(5, 21))


def test_every_row_is_trained_on_with_its_own_label(challenge):
    labels = challenge.rows("marts.train_onset", "p000002", "hour, label")
    assert labels == [(hour, int(hour >= 11)) for hour in range(5, 21)]
    assert challenge.rows("marts.train_onset", "p000003", "label") == [1] * 8


def test_onset_is_six_hours_after_the_label_turns_on(challenge):
    columns = "is_septic, onset_minute"
    assert challenge.label("p000002", columns, "reported") == (True, 17 * 60)
    assert challenge.label("p000003", columns, "reported") == (True, None)
    assert challenge.label("p000001", columns, "reported") == (False, None)


def test_sepsis3_cannot_be_told(challenge):
    is_septic, reason = challenge.label("p000002", "is_septic, reason")
    assert is_septic is None
    assert reason


def test_a_laboratory_value_has_no_lag(challenge):
    assert challenge.hours("p000001", "creatinine_max") == {5: 2}


def test_fio2_is_repaired_or_rejected(challenge):
    assert challenge.hours("p000001", "fio2_max") == {1: 40, 2: 40}


def test_ionized_calcium_leaves_the_total(challenge):
    assert challenge.hours("p100001", "ionized_calcium_max") == {1: 1.1, 2: 1.198}
    assert challenge.hours("p100001", "calcium_max") == {3: 8.6}
    assert challenge.hours("p000001", "calcium_max") == {5: 5}


def test_stays(challenge):
    columns = "site, age_years, sex, care_unit, hospital_admission_minute"
    assert challenge.one("marts.stays", "p000001", columns) == ("A", 60, "female", "MICU", -60)
    assert challenge.one("marts.stays", "p000002", columns) == ("A", 60, "female", None, -750)
    assert challenge.one("marts.stays", "p000003", columns) == ("A", 60, "male", None, -60)
    assert challenge.one("marts.stays", "p100001", columns) == ("B", 90, "female", "SICU", -60)


def test_treatments_are_unknown_and_not_absent(challenge):
    assert challenge.at("p000001", 3, "vasopressor_max, antibiotic_max") == (None, None)


def test_a_file_with_a_missing_hour_is_refused_by_name(tmp_path):
    write_record(tmp_path / "records" / "p000007.psv", [1, 2, 4])
    sources = {"challenge2019": tmp_path / "records"}
    with pytest.raises(SepsismartError, match=r"p000007\.psv: ICULOS"):
        build(sources, tmp_path / "warehouse.duckdb", select="+challenge2019_records")
