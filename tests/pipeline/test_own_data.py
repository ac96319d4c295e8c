"""A hospital's own data: the project that `sepsismart init` makes, and `events` files.

One build holds three sources: the project's example, and the same patient twice as events, once
under the contract's names and once under a manifest's. The answers are worked from Vincent 1996.
"""

from contextlib import chdir
from datetime import datetime

import pytest
from click.testing import CliRunner

from manual.pages import blocks, commands
from sepsismart import Store
from sepsismart.cli import main

AWKWARD_NAME = "St Mary's {{ 1 }} <b>"
WALK = "walk-through.md"
TYPED = [words for block in blocks(WALK, "sh") for words in commands(block)]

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

# New York's clocks go back at 02:00 on 3 November 2030. The culture is 30 minutes before the dose.
TIMED = {
    "encounters.csv": "encounter_id,patient_id,site\nV1,P1,St Mary\nV2,P2,ST MARY\nV3,P3,St Mary\n",
    "stays.csv": """\
stay_id,encounter_id,start_time,end_time,age_years
S1,V1,2030-11-02 22:00-04,2030-11-05 00:00-05,71
S2,V2,2030-10-31 23:30-04,2030-11-01 12:00-04,71
""",
    "observations.tsv": """\
encounter_id\tcode\tevent_time\tvalue\tunit
V1\tblood_culture\t2030-11-03 01:40-04\t\t
V1\tcreatinine\t2030-11-03 05:00-05\t221 µmol/L H\tmg/dL
V1\tlactate\t2030-11-02 22:30-04\t2,5\t
V1\tpotassium\t2030-11-02 22:30-04\t2,5 L\t
V1\tgcs\t2030-11-02 22:30-04\t≥15\t
V1\tglucose\t2030-11-02 22:30-04\t90 said Ann Smith\t
Total\t\t\t331\t
""",
    "intervals.csv": """\
encounter_id,name,route,start_time,end_time,rate_text,rejection
V1,Meropenem 1 g,IV,2030-11-03 01:10-05,2030-11-03 01:10-05,,
V1,Norepinephrine,IV,2030-11-04 01:00-05,2030-11-04 09:00-05,0.2 mcg/kg/min,
V1,Dopamine,IV,2030-11-04 01:00-05,2030-11-04 09:00-05,5,meant for Ann Smith
""",
    "offsets.yml": "{format_version: 1, adapter: events, source: offsets}",
    "zoned.yml": "{format_version: 1, adapter: events, source: zoned, time_zone: America/New_York}",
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
    "example_data/medications.csv": ["V2,Meropenem,IV,2030-10-27 02:30+02,2030-10-27 03:30,,"],
    "hospital.yml": ["time_zone: Europe/Berlin"],
}


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def walk_through(folder):
    """Follows the page up to its build, and returns that command's source."""
    (folder / "exports").mkdir(parents=True)
    *tables, codes = blocks(WALK, "csv")
    for name, text in zip(("transfers", "results", "medications"), tables, strict=True):
        (folder / "exports" / f"{name}.csv").write_text(text)
    with chdir(folder):
        run(*TYPED[0])
    with (folder / "st_marys.yml").open("a") as draft:
        draft.write(blocks(WALK, "yaml")[0])
    (folder / "exports" / "codes.csv").write_text(codes)
    assert TYPED[1][:2] == ["build", "--source"]
    return "=".join(str(folder / part) for part in TYPED[1][2].split("="))


@pytest.fixture(scope="module")
def store(built_once):
    def make(folder):
        project = folder / "the ward's [1] project"
        run("init", project)
        for name, rows in ADDED.items():
            with (project / name).open("a") as seed:
                print(*rows, sep="\n", file=seed)
        # This model gives local times, which the contract must place in the manifest's zone.
        model = project / "models" / "hospital" / "hospital__intervals.sql"
        model.write_text(
            model.read_text().replace("started_at", "timezone('Europe/Berlin', started_at)")
        )
        for name, files in {"events": EVENTS, "renamed": RENAMED, "timed": TIMED}.items():
            (folder / name).mkdir()
            for file, text in files.items():
                (folder / name / file).write_text(text)
        run(
            *("build", "--project", project, "--warehouse", folder / "own.duckdb"),
            *("--source", f"{project / 'hospital.yml'}={project / 'example_data'}"),
            *("--source", walk_through(folder / "walk")),
            *("--source", f"events={folder / 'events'}"),
            *("--source", f"{folder / 'renamed' / 'own.yml'}={folder / 'renamed'}"),
            *("--source", f"{folder / 'timed' / 'offsets.yml'}={folder / 'timed'}"),
            *("--source", f"{folder / 'timed' / 'zoned.yml'}={folder / 'timed'}"),
        )

    with Store(built_once("own-data", make) / "own.duckdb") as store:
        yield store


def test_every_stay_arrives_under_its_source_s_name(store):
    assert store.sql(
        "select source, stay_id, site, sex from stays where sex is not null order by 1, 2"
    ).rows() == [
        (AWKWARD_NAME, "S1", f"={AWKWARD_NAME}", "female"),
        ("events", "S1", "events", "female"),
        ("exports", "V1-1", "exports", "female"),
        ("exports", "V3-1", "exports", "male"),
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


@pytest.mark.parametrize("source", ["offsets", "zoned"])
def test_offsets_keep_events_in_order_across_a_change_of_the_clocks(store, source):
    query = """
        select culture_minute, antibiotic_minute from label_sepsis
        where source = ? and stay_id = 'S1' and definition = 'sepsis3'
    """
    assert store.sql(query, [source]).rows() == [(220, 250)]


def test_the_calendar_is_the_hospital_s_own(store):
    query = """
        select source, stay_id, admitted_at, onset_at
        from stays join label_sepsis using (source, stay_id) where definition = 'sepsis3'
    """
    found = {row[:2]: row[2:] for row in store.sql(query).rows()}
    assert found["events", "S1"] == (None, None)
    assert found["offsets", "S2"] == found["zoned", "S2"] == (datetime(2030, 10, 31, 23, 30), None)
    # The onset is 8 hours after 22:00, on a night with an extra hour that only a zone knows of.
    assert found["zoned", "S1"][1] == datetime(2030, 11, 3, 5)
    assert found["offsets", "S1"][1] == datetime(2030, 11, 3, 6)
    assert found["hospital", "S1"] == (datetime(2030, 1, 1, 8), datetime(2030, 1, 1, 18))


def test_an_adapter_s_local_time_that_comes_twice_is_named(store):
    query = "select raw_rows from quality.row_accounting where reason like '%zone repeats%'"
    assert store.sql(query).rows() == [(1,)]


def test_a_cell_s_unit_flag_and_bound_are_read(store):
    names = ["creatinine", "lactate", "potassium", "gcs", "norepinephrine", "glucose"]
    hours = store.table("features_hourly").filter(source="zoned", stay_id="S1")
    assert [hours[f"{name}_last"].max() for name in names] == pytest.approx(
        [2.5, 2.5, 2.5, 15, 0.2, None], abs=0.01
    )


def test_sites_merge_and_no_reason_holds_a_cell_s_text(store):
    assert set(store.table("stays").filter(source="zoned")["site"]) == {"St Mary"}
    for table in ("quality.row_accounting", "quality.rejected_values"):
        assert "smith" not in store.table(table).write_csv().lower()


def test_the_walk_through_ends_as_it_says_after_five_lines(store, tmp_path):
    assert len((blocks(WALK, "yaml")[0] + blocks(WALK, "csv")[-1]).splitlines()) == 5
    query = f"{TYPED[2][1]} and source = 'exports'"
    assert run("sql", query, "--warehouse", store.path) == blocks(WALK, "text")[0]
    CliRunner().invoke(main, [*TYPED[3], "--warehouse", str(store.path), "--out", str(tmp_path)])
    page = (tmp_path / "quality.html").read_text()
    assert "diagnoses, fluids, renal replacement, ventilation" in page


def test_the_rows_of_a_table_of_transfers_make_one_encounter(store):
    query = """
        select admitted_at, discharged_at, died_hospital from encounters
        where source = 'exports' order by encounter_id limit 2
    """
    assert store.sql(query).rows() == [
        (datetime(2030, 1, 1, 6, 10), datetime(2030, 1, 9, 14), False),
        (datetime(2030, 1, 2, 10), datetime(2030, 1, 8, 3, 20), True),
    ]


def test_init_never_writes_over_existing_work(tmp_path):
    (tmp_path / "dbt_project.yml").write_text("mine")
    assert "not empty" in CliRunner().invoke(main, ["init", str(tmp_path)]).output
    assert (tmp_path / "dbt_project.yml").read_text() == "mine"
