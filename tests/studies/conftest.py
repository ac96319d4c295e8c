"""A made-up registry in the shape of the marts, which takes a moment to make and needs no dbt."""

import duckdb
import numpy as np
import polars as pl
import pytest

from sepsismart.report.page import Section
from sepsismart.studies import run_study
from sepsismart.studies.analyses import performance

UNITS = {"age_years": "years", "lactate": "mmol/L", "inr": "ratio", "crrt": "flag"}
UNITS["sofa"] = "points"
KEYS = ["source", "stay_id", "patient_id", "site", "period", "hour", "fold", "label"]
MORTALITY_ANALYSES = (
    "table_one missingness rankings top_k selection comparisons calibration decision_curves "
    "nomogram points subgroups transport unknown_outcomes control"
)
ODD_SITE = "=1+1 <script>alert('x')</script> {{ 7 * 7 }} $\\bad$"


def made_up_stays(patients=700, seed=0):
    """Two sources, three sites and two years. The last 100 stays are return visits."""
    rng = np.random.default_rng(seed)
    patient = np.concatenate([np.arange(patients), np.arange(100)])
    n = len(patient)
    age, lactate = rng.uniform(20, 90, n).round(), np.exp(rng.normal(0.8, 0.6, n)).round(1)
    inr, crrt = rng.uniform(0.9, 2.5, n).round(1), rng.random(n) < 0.2
    log_odds = -5.6 + 0.04 * age + 0.4 * lactate + 0.6 * inr + crrt
    label = rng.random(n) < 1 / (1 + np.exp(-log_odds))
    return pl.DataFrame(
        {
            "source": np.where(patient % 7 < 5, "north", "south"),
            "stay_id": [f"STAY{i:05}" for i in range(n)],
            "patient_id": [f"PATIENT{i:05}" for i in patient],
            "site": rng.choice(["A", "B", ODD_SITE], n),
            "period": rng.choice(["2021", "2022"], n, p=[0.7, 0.3]),
            "hour": 0,
            "fold": patient % 5,
            "label": label.astype(int),
            "age_years": age,
            "lactate": pl.Series(np.where(rng.random(n) < 0.1, np.nan, lactate), nan_to_null=True),
            "inr": inr,
            "crrt": crrt.astype(float),
            "noise": rng.normal(size=n),
            "never": pl.Series([None] * n, dtype=pl.Float64),
        }
    )


def write_warehouse(path, stays):
    """Stays whose label is null are members of the cohort with an unknown outcome."""
    catalog = pl.DataFrame(
        [
            {"mart": "features_registry", "feature": name, "unit": UNITS.get(name)}
            | {"known_at": "prediction_time"}
            for name in stays.drop(KEYS).columns
        ]
        + [{"mart": "retrospective", "feature": "icu_los_days", "known_at": "later"}]
    )
    with duckdb.connect(path) as connection:
        connection.register("made", stays)
        connection.register("entries", catalog)
        connection.execute(f"""
            create schema marts; create schema meta; create schema quality;
            create table meta.warehouse as select 1 as format_version;
            create table meta.sources as select distinct source, true as is_synthetic from made;
            create table meta.feeds (source varchar, feed varchar, scope varchar);
            create table quality.findings as
                select 'north' as source, 'finding' as severity, 'Lactate looks <b>odd.' as message;
            create table marts.train_mortality_28d as from made where label is not null;
            create table marts.cohort_registry as select source, stay_id from made;
            create table marts.features_static as select source, stay_id, age_years from made;
            create table marts.features_registry as
                select source, stay_id, * exclude ({", ".join(KEYS)}, age_years) from made;
            create table marts.stays as
                select source, stay_id, site, period, age_years, false as is_timed,
                    if(noise > 0, 'male', 'female') as sex, null::double as icu_hours
                from made;
            create table marts.baselines as
                select source, stay_id, 'sofa' as score, round(lactate) as value from made;
            create table marts.retrospective as
                select source, stay_id, 9 - 5 * label + noise as icu_los_days from made;
            create table marts.cohort_attrition as
                select 'cohort_registry' as cohort, source, 0 as step, 'All' as description,
                    0 as excluded, count(*) as remaining
                from made group by source;
            create schema seeds;
            create table seeds.concepts as select 'lactate' as concept, 'mmol/L' as unit;
            create table seeds.units as
                select 'lactate' as concept, 'mg/dl' as unit, 0.111::double as factor,
                    0::double as shift, null::varchar as by_weight;
            create table marts.feature_catalog as
                select *, null::varchar as source,
                    if(feature = 'lactate', feature, null) as concept,
                    'About ' || feature as description,
                    feature = 'crrt' as is_treatment, md5(feature) as definition_hash,
                    if(feature = 'lactate', 0.1, null)::double as low,
                    if(feature = 'lactate', 40, null)::double as high
                from entries;
        """)
    return path


@pytest.fixture(scope="session")
def stays():
    return made_up_stays()


@pytest.fixture(scope="session")
def warehouse(tmp_path_factory, stays):
    return write_warehouse(tmp_path_factory.mktemp("marts") / "warehouse.duckdb", stays)


@pytest.fixture
def warehouse_of(tmp_path_factory):
    return lambda stays: write_warehouse(tmp_path_factory.mktemp("marts") / "w.duckdb", stays)


@pytest.fixture(scope="session")
def small_spec():
    return {
        "name": "small",
        "training_set": "train_mortality_28d",
        "final": {"learner": "logistic", "calibrate": False, "alarm": "base_rate"},
        "analyses": {},
        "bootstrap": 20,
    }


@pytest.fixture
def run(tmp_path, warehouse, small_spec, monkeypatch):
    """Runs the small spec with some keys changed. Only `whole_study` pays for figures."""
    monkeypatch.setattr(performance, "section", lambda results: Section("Performance"))
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *args, **options: None)

    def run(settings=None, **arguments):
        defaults = {"warehouse": warehouse, "source": "north", "out": tmp_path / "run"}
        arguments = {**defaults, "jobs": 1, "progress": False, **arguments}
        return run_study(arguments.pop("study", small_spec), settings=settings, **arguments)

    return run


@pytest.fixture(scope="session")
def whole_study(built_once, warehouse, small_spec):
    """The folder of a study with every analysis and every kind of step."""
    few = {"n_estimators": 10}
    plain = {"resample": "none", "select": {"backward": {}}}
    settings = {
        "split": {"folds": 2, "inner_folds": 2},
        "steps": {"impute": "mice", "select": {"consensus": {"top": 4}}, "resample": "smote_tomek"},
        "models": {
            "stack": {"base": ["logistic", "lda"], "meta": "logistic"},
            "svc": {"grid": {"C": [0.1, 1]}, "steps": {"resample": "subset_smote"}},
            "nomogram": {"learner": "logistic", "params": {"C": 1000}, "steps": plain},
            "points": {
                "params": {"cuts": {"inr": [1.3, 2]}},
                "steps": {"resample": "none", "select": {}, "scale": "none"},
            },
        },
        "paper": "stack",
        "final": {"base": ["logistic", {"learner": "xgboost", "params": few}]}
        | dict.fromkeys(small_spec["final"]),
        "analyses": {name: {} for name in MORTALITY_ANALYSES.split()} | {"shap": {"rows": 10}},
        "bootstrap": 50,
    }
    arguments = {"warehouse": warehouse, "source": "north", "jobs": 1, "progress": False}
    return built_once(
        "whole_study", lambda out: run_study(small_spec, settings=settings, out=out, **arguments)
    )
