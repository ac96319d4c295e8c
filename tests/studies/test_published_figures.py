"""The bundled studies on real data, and on synthetic data whose truth is known."""

import numpy as np
import polars as pl
import pytest

from sepsismart.studies.audits import AUDITS
from sepsismart.studies.audits.ladder import honestly
from sepsismart.studies.spec import SpecFile
from sepsismart.studies.statistics.metrics import auroc
from sepsismart.studies.study import resolve_spec, set_up
from sepsismart.synthetic import PLANTED_EFFECTS, simulate_ksa

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning", "ignore:Warm-start fitting"
)


def bench(store, study, source):
    return set_up(store, resolve_spec(SpecFile(study), store, source))


@pytest.fixture(scope="module")
def hou(real_store):
    return bench(real_store, "mortality-stack", "hou2020")


def test_hou2020_is_the_cohort_of_rahman(hou):
    cohort = hou.cohort
    assert (len(cohort), cohort.y.sum()) == (4240, 783)
    age, is_male = cohort.columns(["age_years", "is_male"]).T.astype(float)
    assert round(100 * is_male.mean(), 2) == 58.11
    dead = age[cohort.y == 1]
    assert (dead.mean(), dead.std(ddof=1)) == pytest.approx((68.72, 15.06), abs=0.006)
    later = ("_los", "elixhauser", "sepsis_", "metastatic", "diabetes", "race")
    assert [name for name in cohort.features if any(part in name for part in later)] == []


def test_final_reaches_its_target_on_hou2020(hou):
    scored = honestly(hou.spec, hou.cohort, hou.recipes["final"])
    assert 0.84 <= auroc(scored.y, scored.score) < 0.87
    assert scored.score.mean() == pytest.approx(scored.y.mean(), abs=0.01)


def test_the_papers_protocol_gives_its_figure_even_on_shuffled_labels(hou):
    real, shuffled = (rung.evaluate() for rung in AUDITS["stacking"](hou).rungs[:2])
    assert auroc(real.y, real.score) == pytest.approx(0.99, abs=0.01)
    assert auroc(shuffled.y, shuffled.score) > 0.95


def test_points_stay_close_to_their_logistic_model_on_support2(real_store):
    support = bench(real_store, "mortality-points", "support2")
    points, logistic = (
        honestly(support.spec, support.cohort, support.recipes[name])
        for name in ("points", "logistic")
    )
    assert len(points.y) == 3515
    assert auroc(points.y, points.score) == pytest.approx(
        auroc(logistic.y, logistic.score), abs=0.02
    )


def test_the_mimic_demo_is_reported_as_too_small(real_warehouse, run):
    settings = {
        "steps": {"select": None},
        "analyses": {"rankings": None, "top_k": None, "shap": None},
    }
    result = run(
        settings, study="mortality-stack", warehouse=real_warehouse, source="mimic3", quick=True
    )
    assert "too small to support" in result.summary
    assert {"final", "stack", "baseline_sofa", "baseline_lods"} <= set(result.metrics["models"])


def test_points_recover_the_planted_effects_of_a_ksa_style_registry(run, warehouse_of):
    registry = simulate_ksa(8000).select(
        *("cfs", "sofa", "inr", pl.col("malignancy", "crrt").cast(float)),
        source=pl.lit("ksa"),
        stay_id="patient_id",
        patient_id="patient_id",
        site="hospital",
        period=pl.col("sepsis_date").dt.year().cast(str),
        hour=0,
        fold=0,
        label=pl.col("true_died_28d").cast(int),
        age_years="age",
        infection_site_respiratory=(pl.col("infection_site") == "respiratory").cast(float),
        temperature="temperature_c",
        albumin="albumin_g_dl",
        crp="crp_mg_dl",
        lactate="lactate_mmol_l",
        noise="heart_rate",
    )
    unused = ("table_one", "selection", "shap", "control", "subgroups", "calibration")
    settings = {"analyses": dict.fromkeys(unused), "bootstrap": 20}
    arguments = {"warehouse": warehouse_of(registry), "source": "ksa", "quick": True}
    found = run(settings, study="mortality-points", **arguments).metrics
    planted = np.array(list(PLANTED_EFFECTS.values()))
    terms = pl.DataFrame(list(found["points"]["coefficients"].values())[1:], strict=False)
    assert (np.abs(terms["coefficient"] - planted) < 3 * terms["standard_error"]).all()
    directions = [
        np.sign(field["points"][-1] - field["points"][0]) for field in found["points"]["inputs"]
    ]
    assert directions == np.sign(planted).tolist()
    assert found["models"]["points"]["rows"] == registry.filter(period="2021").height
