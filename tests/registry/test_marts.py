"""Made-up registries through dbt, in one build, and the two published ones."""

from datetime import datetime

import pandas as pd
import pytest

from registry.typed import PATIENT, as_text, manifest, save
from sepsismart import Store
from sepsismart.warehouse import build

AWKWARD = 'O\'Neil "{{ 7 * 7 }}" <b>=1+1</b>; --'

# id: (died, discharge_day, antibiotic_days, life_sustaining_treatment), and death by day 28.
OUTCOMES = {
    "died_on_day_0": (("1", "0", "0", "0"), True),
    "died_on_day_28": (("1", "28", "10", "0"), True),
    "died_on_day_29": (("1", "29", "10", "1"), False),
    "died_on_no_known_day": (("1", "", "10", "0"), None),
    "left_on_day_29": (("0", "29", "2", "1"), False),
    "left_after_day_28": (("0", ">28", "2", "1"), False),
    "left_on_day_28_untreated": (("0", "28", "2", "0"), None),
    "left_after_8_days_of_antibiotics": (("0", "10", "8", "0"), False),
    "left_after_7_days_of_antibiotics": (("0", "10", "7", "0"), None),
    "left_on_life_support": (("0", "10", "8", "1"), None),
    "left_with_support_unknown": (("0", "10", "8", ""), None),
    "no_outcome": (("", "10", "8", "0"), None),
}
OUTCOME_HEADERS = ("died", "discharge_day", "antibiotic_days", "life_sustaining_treatment")
OTHERS = {
    "aged_18": {"age": "18", "covid19": "1"},
    "aged_19": {"age": "19"},
    "aged_95": {"age": "95"},
    "age_unknown": {"age": ""},
    "covid": {"covid19": "1"},
    "covid_unknown": {"covid19": ""},
    "implausible": {"sofa": "99", "lactate_mmol_l": "400", "infection_site": ""},
    "unlisted_site": {"infection_site": "bone"},
    "two_sites": {"infection_site": "lung; UTI"},
    "misdated": {"sepsis_date": "2205-03-25"},
    AWKWARD: {"hospital": AWKWARD},
}
ROWS = [
    PATIENT | {"patient_id": name} | dict(zip(OUTCOME_HEADERS, cells, strict=True))
    for name, (cells, _) in OUTCOMES.items()
] + [PATIENT | {"patient_id": name} | cells for name, cells in OTHERS.items()]

SI_COLUMNS = {
    "covid19": None,
    "temperature": {"unit": "°F"},
    "albumin": {"unit": "g/L"},
    "crp": {"unit": "mg/L"},
    "creatinine_max": {"header": "크레아티닌", "known": "baseline", "unit_header": "unit"},
    "order": {"known": "baseline", "description": AWKWARD},
}
SI_CELLS = {"temperature_c": "101,3", "albumin_g_dl": "28", "crp_mg_dl": "<5"}
SI_CELLS |= {"크레아티닌": "176,8", "unit": "umol/L", "order": "1"}


@pytest.fixture(scope="module")
def store(built_once):
    def make(folder):
        typed = folder / "it's {{ typed }}.csv"
        text = as_text([row | SI_CELLS for row in reversed(ROWS)], ";").replace(".", ",")
        typed.write_bytes(f"패혈증\n\n{text}".encode("cp949"))
        steps = [{"description": AWKWARD, "column": "infection_site", "is": ["urinary", "other"]}]
        options = {"encoding": "cp949"}
        own = manifest(folder, "own", file=options, columns=SI_COLUMNS, eligibility=steps)
        sources = {"ksa": save(folder / "ksa.csv", ROWS), own: typed}
        marts = "+cohort_registry +features_registry +registry_retrospective +registry_catalog"
        build(sources, folder / "warehouse.duckdb", select=f"{marts} +label_mortality +stays")

    with Store(built_once("registries", make) / "warehouse.duckdb") as opened:
        yield opened


def by_id(store, table, column, source="ksa"):
    return dict(store.table(table).filter(source=source).select("stay_id", column).rows())


def test_every_row_reaches_stays(store):
    assert set(by_id(store, "stays", "site")) == {*OUTCOMES, *OTHERS}
    assert by_id(store, "stays", "age_years")["aged_95"] == 90
    assert set(by_id(store, "stays", "period").values()) == {"2021", None}
    admitted = by_id(store, "stays", "admitted_at")
    assert (admitted["covid"], admitted["misdated"]) == (datetime(2021, 3, 25), None)


def test_the_28_day_rule(store):
    labels = by_id(store, "label_mortality", "died_28d")
    assert {name: labels[name] for name in OUTCOMES} == {n: o[1] for n, o in OUTCOMES.items()}
    assert by_id(store, "label_mortality", "died_30d")["left_after_8_days_of_antibiotics"] is None


def test_cohorts_do_the_excluding(store):
    excluded = by_id(store, "registry_exclusions", "step")
    assert excluded == {"aged_18": 1, "age_unknown": 1, "covid": 2}
    members = set(by_id(store, "cohort_registry", "patient_id"))
    assert members == {*OUTCOMES, *OTHERS} - set(excluded)
    assert set(by_id(store, "cohort_registry", "patient_id", "own")) == {
        "unlisted_site",
        "two_sites",
    }


def test_a_typed_file_in_si_units_gives_the_clean_marts(store):
    for table in ("features_registry", "registry_retrospective", "label_mortality", "stays"):
        rows = store.table(table).drop("stay_key", "creatinine_max", "order", strict=False)
        clean, typed = (
            rows.filter(source=source).drop("source").sort("stay_id") for source in ("ksa", "own")
        )
        assert clean.height == len(ROWS)
        assert typed.equals(clean)
    assert by_id(store, "features_registry", "crp")["covid"] == 5
    creatinine = by_id(store, "features_registry", "creatinine_max", "own")["covid"]
    assert creatinine == pytest.approx(176.8 / 88.4, abs=1e-3)


def test_implausible_and_empty_cells_are_null_and_never_zero(store):
    features = store.table("features_registry").filter(source="ksa")
    columns = "sofa", "lactate", "infection_site_respiratory", "infection_site_other"
    assert features.filter(stay_id="implausible").select(columns).row(0) == (None,) * 4
    assert features.filter(stay_id="unlisted_site").select(columns).row(0) == (8, 4.125, 0, 1)


def test_several_codes_in_a_cell_each_count(store):
    row = store.table("features_registry").filter(source="ksa", stay_id="two_sites")
    sites = [f"infection_site_{site}" for site in ("respiratory", "urinary", "abdominal")]
    assert row.select(sites).row(0) == (1, 1, 0)


def test_later_columns_are_no_features(store):
    later = {"discharge_day", "antibiotic_days", "life_sustaining_treatment", "icu_admission"}
    assert not (later | {"died", "saps3"}) & set(store.table("features_registry").columns)
    catalog = store.table("registry_catalog").filter(source="ksa")
    assert later <= set(catalog.filter(known_at="later")["feature"])
    assert catalog.filter(feature="crp")["unit"].item() == "mg/L"


def test_awkward_text_stays_text(store):
    assert by_id(store, "stays", "site")[AWKWARD] == AWKWARD
    assert by_id(store, "registry_exclusions", "description", "own")["covid"] == AWKWARD
    assert store.table("registry_catalog").filter(feature="order")["description"].item() == AWKWARD


def test_hou2020_is_the_papers_cohort(real_store):
    assert real_store.table("stays").filter(source="hou2020").height == 4559
    cohort = real_store.training_set("train_mortality_30d", source="hou2020")
    dead = cohort.filter(label=1)["age_years"]
    assert (cohort.height, dead.len()) == (4240, 783)
    assert round(100 * cohort["is_male"].mean(), 2) == 58.11
    assert (round(dead.mean(), 2), round(dead.std(), 2)) == (68.72, 15.06)
    later = cohort.join(real_store.table("registry_retrospective"), on=["source", "stay_id"])
    assert (later["icu_los"] >= 1).sum() == 3836
    assert not {"icu_los", "elixhauser_hospital", "crystalloid_bolus"} & set(cohort.columns)


def test_support2_counts_from_day_3(shared, real_store):
    raw = pd.read_csv(shared / "data/support2/support2.csv")
    septic = raw[raw["dzgroup"] == "ARF/MOSF w/Sepsis"]
    assert real_store.table("stays").filter(source="support2").height == len(raw) == 9105
    cohort = real_store.training_set("train_mortality_28d", source="support2")
    assert cohort.height == len(septic) == 3515
    assert cohort["label"].sum() == septic["death"][septic["d.time"] <= 3 + 28].sum()
    risks = real_store.table("baselines").filter(source="support2", score="support_risk_2m")
    assert risks["value"].mean() == pytest.approx(1 - raw["surv2m"].mean())


def test_one_column_spans_sources(real_store):
    rows = real_store.training_set("train_mortality_30d", columns=["source", "lactate_max"])
    assert {"hou2020", "mimic3"} <= set(rows.drop_nulls("lactate_max")["source"])
