import pytest

from features.patients import (
    NEWS,
    NEWS2_CASES,
    NORMAL,
    RANDOM_STAYS,
    SECOND,
    WARD,
    WORKED,
    random_facts,
)
from sepsismart import Store
from sepsismart.warehouse import build, scaffold
from sources.raw_events import Events

OWN = {"double_lactate": {"sql": "2 * lactate_max_12h", "unit": "mmol/L"}}


@pytest.fixture(scope="session")
def warehouse(built_once):
    def make(folder):
        db = Events()
        for stay in RANDOM_STAYS:
            db.stay(stay)
        for stay, concept, event, known, value in random_facts():
            db.chart(stay, event, concept, value, entered=known)

        db.stay(WORKED, end=600, age_years=71)
        db.of(WORKED, "stays", stay_id=SECOND, start_minute=2000, end_minute=3000, age_years=71)
        db.lab(WORKED, -50, "lactate", 4.0, entered=-30)
        db.lab(WORKED, 40, "lactate", 3.0, entered=85)
        db.lab(WORKED, 1200, "lactate", 9.0)
        db.lab(WORKED, 1200, "lactate", 1.9, entered=1300)
        db.lab(WORKED, 100, "platelets", 45)
        db.give(WORKED, 70, "Norepinephrine", 100, rate=0.2, rate_unit="mcg/kg/min")
        db.of(WARD, "encounters", patient_id=WARD, admit_minute=1000, discharge_minute=9000)
        db.lab(WARD, 1500, "lactate", 2.5)
        db.give(WARD, 2000, "Ceftriaxone", 6000, route="IV", is_order=True)

        db.stay(NEWS, end=4000, discharge=4000)
        for hour, (concept, value, _) in enumerate(NEWS2_CASES, 1):
            for name, normal in (NORMAL | {concept: value}).items():
                db.chart(NEWS, 60 * hour, name, normal)
        sources = {"events": db.write(folder / "events")}
        scaffold.init(folder / "project")
        columns = ["lactate_last", "lactate_max_2h"]
        for key, minute in [("stay_id", 85), ("encounter_id", 145)]:
            (folder / "project" / "models" / f"by_{key}.sql").write_text(f"""
                with points as (select 'events' as source, '{WORKED}' as {key}, {minute} as minute)
                {{{{ sepsismart.features_at('points', {columns}, '{key}') }}}}
            """)
        build(
            sources,
            folder / "warehouse.duckdb",
            project=folder / "project",
            variables={"features": OWN},
            materialize=["features_window"],
        )

    return built_once("any_minute", make) / "warehouse.duckdb"


@pytest.fixture(scope="session")
def store(warehouse):
    with Store(warehouse) as store:
        yield store
