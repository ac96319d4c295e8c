"""Run by the first release's code, to fill the working directory as a user of it would.

project/               from `init`, with a concept of the user's own
raw/, *.yml            three more sources; two have manifests of the user's own
suites/, specs/        copies of a quality suite and of every bundled spec
warehouse.duckdb       all four sources, with its extract cache in warehouse.extracts/
runs/NAME/             a study folder for each of STUDIES
feed/, ward/live/      a monitor's feed and state, with one open and one acknowledged alarm
expected/              what that release answered
"""

import json
import shutil
import sys
from datetime import UTC, datetime
from pathlib import Path
from unittest import mock

import polars as pl
import yaml
from sepsismart.serving.service import Settings, open_board
from sepsismart.serving.views import NewAcknowledgement

import sepsismart
from sepsismart import Store, synthetic
from sepsismart.scoring import score
from sepsismart.studies import run_study
from sepsismart.warehouse import build, scaffold
from serving.wards import NOON, Files, observed, risk_is_heart_rate

RELEASE = Path(sys.argv[1])
SOURCES = {
    "mimic3": "raw/mimic3",
    "our_registry.yml": "raw/registry",
    "st_marys.yml": "raw/exports",
    "project/hospital.yml": "project/example_data",
}
EXPORTS = {
    "encounters": "encounter_id,patient_id\nV1,P1\n",
    "stays": "stay_id,encounter_id,start_minute,end_minute,age_years,sex\nS1,V1,600,3480,71,F\n",
    "observations": (
        "encounter_id,code,event_minute,known_minute,value,unit\nV1,heart_rate,630,,118,\n"
        "V1,blood_culture,720,,,\nV1,KREA,1170,1290,221,umol/L\n"
    ),
    "intervals": (
        "encounter_id,name,route,start_minute,end_minute,rate,rate_unit\n"
        "V1,Meropenem 1 g,IV,780,780,,\nV1,Norepinephrine,IV,1320,1920,0.15,mcg/kg/min\n"
    ),
    "codes": "code,concept\nKREA,creatinine\n",
}
RAW = {"impute": "none", "scale": "none"}
STUDIES = {
    "onset": {
        "sources": ["mimic3"],
        "training_set": "train_onset",
        "final": {"learner": "lightgbm", "params": {"n_estimators": 20}, "steps": RAW},
    },
    "mortality": {
        "sources": ["mimic3"],
        "training_set": "train_mortality_hospital",
        "features": {"only": ["age_years", "lactate_max", "heart_rate_max", "sofa"]},
        "final": {"learner": "logistic"},
    },
    "registry": {
        "sources": ["our_registry"],
        "training_set": "train_mortality_hospital",
        "final": {"base": [{"learner": "logistic"}, {"learner": "xgboost", "steps": RAW}]},
    },
}


def write_inputs():
    scaffold.init(Path("project"))
    with Path("project/seeds/our_concepts.csv").open("a") as seed:
        seed.write("ferritin,markers,measurement,ng/mL,1,100000,81,96,,false,false,6,0,Ferritin\n")
    with Path("project/seeds/our_drug_names.csv").open("a") as seed:
        seed.write("%merrem%,antibiotic,3\n")
    synthetic.write_mimic3(synthetic.simulate(80, seed=0), Path("raw/mimic3"))
    synthetic.write_ksa(synthetic.simulate_ksa(300, seed=0), Path("raw/registry"))
    registry = (RELEASE / "extracts" / "ksa.yml").read_text()
    Path("our_registry.yml").write_text(registry.replace("source: ksa", "source: our_registry"))
    Path("raw/exports").mkdir()
    for table, text in EXPORTS.items():
        Path(f"raw/exports/{table}.csv").write_text(text)
    Path("st_marys.yml").write_text(
        "format_version: 1\nadapter: events\nsource: st_marys\n"
        "feeds: [cultures, medications, infusions]\n"
    )
    Path("suites").mkdir()
    shutil.copy(RELEASE / "expectations" / "prevalence.yml", "suites/our_rates.yml")
    shutil.copytree(RELEASE / "modeling" / "sepsismart" / "studies" / "specs", "specs")


def write_studies():
    small = {"split": {"folds": 2, "inner_folds": 2}, "analyses": {}, "bootstrap": 20}
    for name, study in STUDIES.items():
        spec = {"name": name, "baselines": [], **small, **study}
        spec["final"] |= {"calibrate": name == "registry", "alarm": 0.1}
        Path(f"specs/our-{name}.yml").write_text(yaml.safe_dump(spec))
        # So few patients have too few cases for a useful model, and these tests need none.
        with mock.patch("sepsismart.studies.splits._require_both_classes"):
            run_study(f"specs/our-{name}.yml", out=f"runs/{name}", jobs=1)
        score(f"runs/{name}", out=f"expected/{name}.parquet", reasons=int(name == "onset"))
    score("runs/mortality", out="expected/all_stays.parquet", all_stays=True)


def write_monitor():
    files = Files(Path("feed"))
    for name, bed in [("a", "1"), ("b", "2")]:
        files.admit(name, NOON - 130, bed=bed)
        rates = [(NOON - 100, 80), (NOON - 20, 130)]
        files.add(
            "observations",
            *(observed(name, at, "heart_rate", r, event_id=f"{name}{r}") for at, r in rates),
        )
    # Rows with no event_id are known by their cells, so today's reader must type them alike.
    Path("feed/observations-typed.csv").write_text(
        "Encounter ID;Event Minute;Code;Value;Unit\n"
        "a;2025-12-31T12:10+01:00;crystalloid;12,50;mL\na;2025-12-31 11:15:30Z;lactate;<0,5;\n"
        f"a;{NOON - 40};other_output; 50.0 ;\na;{NOON - 40};blood_culture;;\n"
    )
    drip = {"encounter_id": "a", "name": "Norepinephrine", "start_minute": NOON - 90}
    files.add("intervals", drip | {"rate": "0.10", "rate_unit": "mcg/kg/min", "is_order": "no"})
    files.add("attributes", {"encounter_id": "a", "name": "icd10", "value_text": "A41.9"})
    moment = datetime.fromtimestamp(60 * (NOON - 30), UTC)
    pl.DataFrame([observed("b", moment, "map", 61.0)]).write_parquet("feed/observations.parquet")
    with open_board(Settings(Path("runs/onset")), lambda: NOON) as board:
        risk_is_heart_rate(board.monitor).cycle()
        board.acknowledge(1, NewAcknowledgement(name="Ana", note="Seen"))
        patients = {name: board.patient(name).model_dump() for name in "ab"}
    Path("expected/patients.json").write_text(json.dumps(patients))


def write_row_counts():
    with Store("warehouse.duckdb") as store:
        counts = {name: store.table(name).height for name in store.tables}
    Path("expected/row_counts.json").write_text(json.dumps(counts))


if __name__ == "__main__":
    assert Path(sepsismart.__file__).is_relative_to(RELEASE)
    write_inputs()
    build(SOURCES, "warehouse.duckdb", project=Path("project"))
    write_studies()
    write_monitor()
    write_row_counts()
