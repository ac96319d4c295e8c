"""The concepts on request: worked cases, and the real demos against their raw files."""

import duckdb
import pytest

from sepsismart.ingest.words import seed
from sources.concept_cases import Stay
from sources.queries import Source

ON_REQUEST = {row["concept"] for row in seed("concepts.csv") if row["window_level"] == "-1"}

# Each concept of ricu's dictionary that is neither a label nor a column of `stays` or `treatments`.
RICU = """
    abx=antibiotic adh_rate=vasopressin alb=albumin alp alt ast avpu basos=basophils be=base_excess
    bicar=bicarbonate bili=bilirubin bili_dir=bilirubin_direct bmi=body_mass_index bnd=bands bun
    ca=calcium cai=ionized_calcium ck=creatine_kinase ckmb=ck_mb cl=chloride cort=steroid
    crea=creatinine crp dbp dobu_rate=dobutamine dopa_rate=dopamine egcs=gcs_eye eos=eosinophils
    epi_rate=epinephrine esr etco2 ett_gcs=gcs_untestable fgn=fibrinogen fio2 gcs glu=glucose hba1c
    hbco=carboxyhemoglobin hct=hematocrit height hgb=hemoglobin hr=heart_rate inr_pt=inr ins=insulin
    k=potassium lact=lactate lymph=lymphocytes map mch mchc mcv mech_vent=ventilation
    methb=methemoglobin mews mg=magnesium mgcs=gcs_motor na=sodium neut=neutrophils news=news2
    norepi_rate=norepinephrine o2sat=spo2 pafi=pf_ratio pco2=paco2 ph phn_rate=phenylephrine
    phos=phosphate plt=platelets po2=pao2 pt ptt qsofa rass rbc rdw resp=resp_rate safi=sf_ratio
    samp=culture sao2 sbp sirs sofa spo2 supp_o2=oxygen_device tco2=total_co2 temp=temperature
    tgcs=gcs tnt=troponin_t tri=troponin_i urine=urine_output vaso_ind=vasopressor vgcs=gcs_verbal
    wbc weight
"""


def at(store, stay, minutes, feature):
    points = {"source": ["events"] * len(minutes), "stay_id": [str(stay.value)] * len(minutes)}
    return store.features_at(points | {"minute": minutes}, [feature])[feature].to_list()


@pytest.mark.parametrize(
    ("stay", "feature", "expected"),
    [
        # 96 mg/h at 80 kg.
        (Stay.SEDATED, "propofol_last", {60: 0, 120: 20, 410: 0}),
        # Propofol runs on after the fentanyl stops. Neither a push nor an epidural is sedation.
        (Stay.SEDATED, "sedation_last", {60: 0, 71: 1, 205: 1, 410: 0, 610: 0, 750: 0}),
        (Stay.SEDATED, "heparin_last", {930: 0}),
        (Stay.SEDATED, "delirium_drug_max_1d", {990: None, 1000: 1}),
        (Stay.SEDATED, "rass_min_24h", {79: None, 600: -4, 1560: -2}),
        (Stay.SEDATED, "rass_last", {600: 1}),
        # A bare level of 1 may be a plain cannula or a high flow.
        (Stay.SUPPORTED, "high_flow_last", {30: 0, 90: 1, 150: 0, 1000: None}),
        (Stay.SUPPORTED, "noninvasive_ventilation_last", {90: 0, 150: 1, 210: 0}),
        (Stay.SUPPORTED, "plateau_pressure_last", {1100: 24, 1200: 26}),
        (Stay.SUPPORTED, "ventilation_last", {1050: 0, 1100: 1}),
        (Stay.SUPPORTED, "code_status_last", {5: None, 999: 0, 1000: 1, 2000: 2}),
        (Stay.SUPPORTED, "comfort_care_last", {1000: 0, 2000: 1}),
        # Subbe 2001: 2 + 2 + 1 + 2 + 1, and then only the 3 of an unresponsive patient.
        (Stay.SCORED, "mews", {20: None, 30: 8, 90: 3}),
        (Stay.SCORED, "body_mass_index", {30: 25}),
    ],
)
def test_a_concept_is_a_feature_by_its_name(misleading_store, stay, feature, expected):
    found = at(misleading_store, stay, list(expected), feature)
    assert found == [value and pytest.approx(value, rel=1e-4) for value in expected.values()]


def test_what_was_given_is_in_treatments_and_an_order_is_not(misleading_store):
    rows = Source(misleading_store, "events").rows(
        "marts.treatments", Stay.SEDATED, "ingredient, class, dose", "class != 'vasopressor'"
    )
    assert rows == [
        ("fentanyl", "opioid", 50),
        ("propofol", "sedative", 20),
        ("quetiapine", "antipsychotic", 25),
    ]


def test_every_oxygen_device_says_whether_it_is_a_high_flow():
    terms = {(row["concept"], row["term"]) for row in seed("text_values.csv") if row["value"]}
    assert [t for c, t in terms if c == "oxygen_device" and ("high_flow", t) not in terms] == []


def test_no_mart_and_no_default_list_holds_a_concept_on_request(misleading_store):
    catalog = misleading_store.table("feature_catalog")
    marts = catalog.filter(catalog["concept"].is_in(ON_REQUEST))["mart"]
    assert set(marts) == {"features_on_request"} and len(marts) == len(ON_REQUEST)
    point = {"source": ["events"], "stay_id": [str(Stay.SEDATED.value)], "hour": [2]}
    by_default = misleading_store.describe_features(misleading_store.features_at(point).columns[3:])
    assert not set(by_default["concept"]) & ON_REQUEST


def test_each_of_ricus_concepts_is_a_feature(misleading_store):
    kinds = {row["concept"]: row["kind"] for row in seed("concepts.csv")}
    assert len(kinds) >= 170
    names = {pair.split("=")[-1] for pair in RICU.split()}
    features = [n + {None: "", "amount": "_sum"}.get(kinds.get(n), "_max") for n in sorted(names)]
    described = misleading_store.describe_features(features)
    assert described["feature"].to_list() == features and "unknown" not in described["unit"]


@pytest.mark.parametrize(
    ("concept", "item"), [("rass", 228096), ("plateau_pressure", 224696), ("icp", 220765)]
)
def test_mimics_values_are_those_of_the_raw_file(real_store, raw_charts, concept, item):
    found = real_store.sql(
        "select value from marts.measurements where source = 'mimic4' and code = ? and concept = ?",
        [str(item), concept],
    )["value"].sort()
    row = next(row for row in seed("concepts.csv") if row["concept"] == concept)
    raw = raw_charts.filter(itemid=item)["valuenum"].drop_nulls().sort()
    plausible = raw.filter(raw.is_between(float(row["low"]), float(row["high"])))
    assert found.to_list() == pytest.approx(plausible.to_list()) and len(found) > 0.95 * len(raw)


@pytest.fixture(scope="module")
def raw_charts(shared):
    file = shared / "data" / "mimic-iv-demo" / "icu" / "chartevents.csv.gz"
    return duckdb.sql("select itemid, valuenum from read_csv(?)", params=[str(file)]).pl()


def test_the_three_databases_agree_on_each_concepts_scale(real_store):
    """A wrong item or unit would set one database's median apart from the others'."""
    apart = real_store.sql(
        """
        select concept from (
            select concept, median(value) as middle
            from marts.measurements where list_contains(?, concept) and value > 0
            group by concept, source having count(distinct encounter_id) >= 10
        )
        group by concept having max(middle) > 2.5 * min(middle) order by concept
        """,
        [sorted(ON_REQUEST)],
    )
    # Lipase differs severalfold between assays, and ferritin spans three decades.
    assert apart["concept"].to_list() == ["ferritin", "lipase"]


def test_eicus_sedation_score_is_read_by_the_scale_beside_it(misleading_store):
    eicu = Source(misleading_store, "eicu")
    found = eicu.core("observations", Stay.SEDATED, "concept, value::double", "part = 1")
    assert found == [("rass", 2), ("riker_sas", 2)]
