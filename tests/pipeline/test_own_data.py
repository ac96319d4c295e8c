"""A hospital's own data: the project that `sepsismart init` makes, and `events` files.

One build holds three sources: the project's example, and the same patient twice as events, once
under the contract's names and once under a manifest's. The answers are worked from Vincent 1996.
"""

import pytest
from click.testing import CliRunner

from sepsismart import Store
from sepsismart.cli import main

AWKWARD_NAME = "St Mary's {{ 1 }} <b>"

# ICU admission is at minute 600. Creatinine 221 µmol/L is 2.5 mg/dL: 2 renal points, from hour 10.
EVENTS = {
    "encounters.csv": "encounter_id,patient_id\nV1,P1\n",
    "stays.csv": "stay_id,encounter_id,start_minute,end_minute,age_years,sex\n"
    "S1,V1,600,3480,71,F\n",
    "observations.csv": """\
encounter_id,code,event_minute,known_minute,value,unit
V1,Heart_Rate,630,,118,
V1,blood_culture,720,,,
V1,creatinine,1170,1290,221,umol/L
V1,platelets,1170,1215,120,
V1,lactate,1170,1170,<0.5,
V1,mood,1170,,3,
V9,heart_rate,630,,80,
""",
    "intervals.csv": """\
encounter_id,name,route,start_minute,end_minute,rate,rate_unit
V1,Meropenem 1 g,IV,780,780,,
V1,Norepinephrine,IV,1320,1920,0.15,mcg/kg/min
""",
    "attributes.csv": "encounter_id,name,value_text\nV1,ICD10,A41.9\n",
    "outcomes.csv": "stay_id,died_icu,died_hospital\nS1,No,Yes\n",
}
RENAMED = {
    "encounters.csv": f"encounter_id,patient_id,site\nV1,P1,={AWKWARD_NAME}\n",
    "stays.csv": EVENTS["stays.csv"],
    "Befunde.csv": EVENTS["observations.csv"]
    .replace("creatinine", "KREA")
    .replace("known_minute", "Gemeldet")
    .replace(",", ";")
    .replace("0.5", "0,5"),
    "codes.csv": "code,concept\nKREA,creatinine\n",
    "own.yml": f"""\
format_version: 1
adapter: events
source: {AWKWARD_NAME}
feeds: [cultures]
tables:
  observations: {{file: befunde, columns: {{known_minute: {{header: Gemeldet}}}}}}
""",
}

# The rows of docs/teams.md, and a definition by codes, one of which starts with a zero.
ADDED = {
    "seeds/our_concepts.csv": [
        "ferritin,markers,measurement,ng/mL,1,100000,81,96,,false,false,6,0,Ferritin"
    ],
    "seeds/our_units.csv": ["ferritin,ug/dl,10,0,"],
    "seeds/codes_hospital.csv": ["hospital,FERR,ferritin,,"],
    "seeds/our_sepsis_definitions.csv": [
        "sepsis3_course,clinical,any,first,any,72,72,24,24,,threshold,2,48,24,later,A course",
        "listed,codes,,,,,,,,,,,,,none,Our codes",
    ],
    "seeds/our_sepsis_codes.csv": ["listed,icd9,038", "listed,icd10,K35"],
    "example_data/results.csv": ["V1,FERR,2030-01-01 17:30,2030-01-01 19:30,145,ug/dL"],
}


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


@pytest.fixture(scope="module")
def store(built_once):
    def make(folder):
        project = folder / "the ward's [1] project"
        run("init", project)
        for name, rows in ADDED.items():
            with (project / name).open("a") as seed:
                print(*rows, sep="\n", file=seed)
        for name, files in {"events": EVENTS, "renamed": RENAMED}.items():
            (folder / name).mkdir()
            for file, text in files.items():
                (folder / name / file).write_text(text)
        run(
            *("build", "--project", project, "--warehouse", folder / "own.duckdb"),
            *("--source", f"{project / 'hospital.yml'}={project / 'example_data'}"),
            *("--source", f"events={folder / 'events'}"),
            *("--source", f"{folder / 'renamed' / 'own.yml'}={folder / 'renamed'}"),
        )

    with Store(built_once("own-data", make) / "own.duckdb") as store:
        yield store


def test_every_stay_arrives_under_its_source_s_name(store):
    assert store.sql("select source, stay_id, site, sex from stays order by 1, 2").rows() == [
        (AWKWARD_NAME, "S1", f"={AWKWARD_NAME}", "female"),
        ("events", "S1", "events", "female"),
        ("hospital", "S1", "hospital", "female"),
        ("hospital", "S2", "hospital", "male"),
    ]


@pytest.mark.parametrize("source", ["hospital", "events"])
def test_sepsis_follows_from_the_culture_the_antibiotic_and_the_organs(store, source):
    where = "where source = ? and stay_id = 'S1'"
    label = f"select is_septic, suspicion_minute, onset_minute from label_sepsis {where}"
    assert store.sql(f"{label} and definition = 'sepsis3'", [source]).rows() == [(True, 120, 600)]
    sofa = f"select renal, coagulation, cardiovascular, sofa from sofa_hourly {where} and hour = 14"
    assert store.sql(sofa, [source]).rows() == [(2, 1, 4, 7)]


@pytest.mark.parametrize("source", ["hospital", "events", AWKWARD_NAME])
def test_a_result_is_a_feature_once_it_is_reported(store, source):
    points = {"source": [source] * 2, "stay_id": ["S1"] * 2, "hour": [11.9, 12.0]}
    features = store.features_at(points)
    assert features["creatinine_last"].to_list() == [None, pytest.approx(2.5, abs=0.01)]
    assert features["age_years"].to_list() == [71, 71]


def test_events_are_read_as_people_write_them(store):
    values = (
        "select heart_rate_last, lactate_last from features_hourly where source = ? and hour = ?"
    )
    for source in ("events", AWKWARD_NAME):
        assert store.sql(values, [source, 1]).row(0)[0] == 118
        assert store.sql(values, [source, 10]).row(0)[1] == 0.5
    deaths = store.sql(
        "select died_icu, died_hospital from label_mortality where source = 'events'"
    )
    assert deaths.rows() == [(False, True)]


def test_with_no_table_of_drugs_sepsis_cannot_be_told(store):
    query = "select is_septic, reason from label_sepsis where source = ? and definition = 'sepsis3'"
    [(is_septic, reason)] = store.sql(query, [AWKWARD_NAME]).rows()
    assert is_septic is None
    assert reason


def test_every_row_of_the_events_is_accounted_for(store):
    assert store.sql("""
        select status, sum(raw_rows)::int from quality.row_accounting
        where source = 'events' and origin = 'observations' group by 1 order by 1
    """).rows() == [("kept", 5), ("rejected", 1), ("unmapped", 1)]


def test_the_project_s_own_mart_stands_beside_ours(store):
    units = store.sql("from sepsis_by_unit where source = 'hospital' order by care_unit")
    assert units.rows() == [("hospital", "medical", 1, 1), ("hospital", "surgical", 1, 0)]


def test_the_project_adds_a_concept_and_definitions_by_its_own_seeds(store):
    point = {"source": ["hospital"], "stay_id": ["S1"], "hour": [12]}
    # Creatinine and platelets are counted. An added test must not change what the count means.
    features = store.features_at(point, ["ferritin_last", "labs_count_24h"])
    assert features.row(0)[3:] == (1450, 2)
    # S1 had one dose, which is no course. S2 has the code K35.2.
    assert store.sql("""
        select definition, list(is_septic order by stay_id) from label_sepsis
        where source = 'hospital' and definition in ('sepsis3_course', 'listed')
        group by 1 order by 1
    """).rows() == [("listed", [False, True]), ("sepsis3_course", [False, False])]


def test_init_never_writes_over_existing_work(tmp_path):
    (tmp_path / "dbt_project.yml").write_text("mine")
    assert "not empty" in CliRunner().invoke(main, ["init", str(tmp_path)]).output
    assert (tmp_path / "dbt_project.yml").read_text() == "mine"
