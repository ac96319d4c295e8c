"""Each audit shows the effect that it is about, on made-up patients."""

import pytest

from sepsismart.studies import audit_study


@pytest.fixture
def audit(run, warehouse, small_spec, tmp_path):
    def rungs(name, **settings):
        settings |= {"audit": name, "split": {"folds": 2}}
        arguments = {"warehouse": warehouse, "source": "north", "jobs": 1, "progress": False}
        result = audit_study(small_spec, settings=settings, out=tmp_path / "audit", **arguments)
        assert {path.name for path in result.folder.iterdir()} == {
            "audit",
            "audit.html",
            "audit.json",
        }
        return [rung | {"auroc": rung["auroc"]["value"]} for rung in result.metrics["rungs"]]

    return rungs


def test_a_reused_forest_and_a_length_of_stay_both_inflate_the_auroc(audit):
    aurocs = [rung["auroc"] for rung in audit("stacking")]
    leaky_shuffled, fresh_shuffled, with_stay, without_stay = aurocs[1], *aurocs[3:6]
    assert leaky_shuffled > 0.75
    assert fresh_shuffled == pytest.approx(0.5, abs=0.08)
    assert with_stay > 0.95 > 0.75 > without_stay


def test_subsets_raise_the_prevalence_and_yes_or_no_auc_is_balanced_accuracy(audit):
    within, on_everyone, *_ = audit("subsets")
    rate = on_everyone["prevalence"]
    assert within["prevalence"] == pytest.approx(3 * rate / (3 * rate + 1 - rate))
    for rung in (within, on_everyone):
        assert rung["auroc"] == pytest.approx((rung["recall"] + rung["specificity"]) / 2)


def test_complete_cases_are_fewer_than_the_cohort(audit, stays):
    rungs = audit("points", models={"points": {"steps": {"scale": "none"}}}, paper="points")
    north = stays.filter(source="north")
    complete = north["lactate"].count()
    assert [rung["rows"] for rung in rungs] == [complete, complete, north.height, north.height]
