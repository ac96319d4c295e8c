"""A study of some hospitals computes the features of their stays alone."""

import numpy as np
import polars as pl
import pytest

from sepsismart import Store
from sepsismart.errors import SepsismartError
from sepsismart.studies.adapt import _recorded
from sepsismart.studies.cohort import load_cohort
from sepsismart.studies.spec import SpecFile
from sepsismart.studies.study import resolve_spec
from sepsismart.studies.task_cohort import load_task_cohort
from sepsismart.tasks.proof import Proof

FEATURES = ["heart_rate_last", "lactate_last"]
TASKS = {
    "mart": None,
    "task": {
        "name": "own",
        "cohort": "select source, stay_id from stays",
        "predict": {"every": "4h"},
        "outcome": {
            "event": """select source, stay_id, onset_minute as minute from label_sepsis
                where definition = 'sepsis3' and is_septic""",
            "within": "12h",
        },
        "features": FEATURES,
    },
    "task of a mart": {
        "name": "own",
        "mart": "train_onset",
        "cohort": "select source, stay_id from stays where age_years > 30",
        "features": FEATURES,
    },
}


@pytest.fixture
def computed(monkeypatch):
    """The points and the features of each computation that is no part of a proof."""
    calls, usual = [], Store.unproved_features_at

    def noting(store, points, columns, *rest):
        calls.append((points, list(columns)))
        return usual(store, points, columns, *rest)

    monkeypatch.setattr(Store, "unproved_features_at", noting)
    monkeypatch.setattr("sepsismart.tasks.training_set.prove", lambda *_: Proof())
    return calls


def spec_of(store, sites, task=None):
    spec = {"name": "own", "training_set": "train_onset", "final": {"learner": "logistic"}}
    spec |= {"cohort": {"sites": sites}, "features": {"only": FEATURES}, "task": task}
    return resolve_spec(SpecFile(spec), store, "eicu")


@pytest.fixture
def site(demo_store):
    query = "select site from train_onset where source = 'eicu' group by 1 order by count(*), 1"
    return demo_store.sql(query)["site"][-1]


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_a_sites_cohort_is_its_part_of_everyones(demo_store, computed, site, task):
    load = load_task_cohort if task else load_cohort
    everyone = load(demo_store, spec_of(demo_store, [], task))
    is_there = (everyone.rows["site"] == site).to_numpy()
    computed.clear()
    cohort = load(demo_store, spec_of(demo_store, [site], task))
    assert 0 < len(cohort) < len(everyone)
    assert cohort.rows.drop("patient").equals(everyone.rows.filter(is_there).drop("patient"))
    np.testing.assert_array_equal(cohort.X, everyone.X[is_there])
    assert cohort.exclusions == [(f"At site {site}", everyone.stays - cohort.stays)]
    stays = pl.concat(points["stay_id"] for points, _ in computed)
    assert set(stays) == set(cohort.rows["stay_id"])
    with pytest.raises(SepsismartError, match="no site 'nowhere'"):
        load(demo_store, spec_of(demo_store, [site, "nowhere"], task))


def test_adapt_looks_for_a_feature_only_until_it_has_a_value(
    demo_store, computed, site, monkeypatch
):
    monkeypatch.setattr("sepsismart.store.marts.CELLS_AT_ONCE", 300)
    names = ["ck_mb_last", "heart_rate_last", "lactate_last"]
    query = f"select count(columns({names})) from train_onset where source = 'eicu' and site = ?"
    counts = demo_store.sql_as_written(query, [site])
    expected = [name for name in names if counts[name].item()]
    assert _recorded(demo_store, spec_of(demo_store, [site]), None, names) == expected
    assert [computed[0][1], computed[-1][1]] == [names, ["ck_mb_last"]]
