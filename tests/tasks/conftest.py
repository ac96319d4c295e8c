import pytest

from sepsismart import Store
from sepsismart.warehouse import build
from tasks import hospital

OUR_FEATURES = {
    "our_double": "2 * lactate_last",
    "our_mean": "heart_rate_mean_3h",
    "our_leak": "(select icu_hours from stays where stay_id = point.stay_id)",
}


@pytest.fixture(scope="session")
def hospital_warehouse(built_once):
    def make(folder):
        sources = {"events": hospital.write(folder / "files")}
        build(sources, folder / "warehouse.duckdb", variables={"features": OUR_FEATURES})

    return built_once("tasks-hospital", make) / "warehouse.duckdb"


@pytest.fixture(scope="session")
def store(hospital_warehouse):
    with Store(hospital_warehouse) as store:
        yield store


@pytest.fixture
def task():
    """`task(**changes)` is a task of the stays that are worked by hand."""
    return lambda **changes: (
        {
            "format_version": 1,
            "cohort": "select source, stay_id from stays "
            "where age_years >= 18 and not regexp_matches(stay_id, '^r[0-9]')",
            "predict": {"from": "2h", "every": "1h"},
            "outcome": {"event": hospital.VASOPRESSOR, "within": "2h"},
            "features": ["lactate_last"],
        }
        | changes
    )
