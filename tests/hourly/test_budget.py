"""An alarm budget: its threshold, its section of the report, and the first 48 hours."""

import numpy as np
import polars as pl
import pytest

from hourly.made_up import stay
from sepsismart.errors import SepsismartError
from sepsismart.estimators.budget import Watch, verdict
from sepsismart.studies import load_final, run_study
from sepsismart.studies.burden import FIRST, LATER, Ward


def alarms_per_100_days(rows):
    """Hour by hour, as the manual defines it. Also the unbroken runs, which the monitor counts."""
    calls, runs = 0, 0
    for own in rows.sort("hour").partition_by("stay_id"):
        last, was_on = -np.inf, False
        for hour, is_on in own.select("hour", "alarm").iter_rows():
            if is_on and hour - last >= 6:
                calls, last = calls + 1, hour
            runs, was_on = runs + (is_on and not was_on), is_on
    return 2400 * calls / rows.height, 2400 * runs / rows.height


@pytest.mark.parametrize("budget", [5, 30, 120])
def test_a_threshold_keeps_new_patients_within_the_budget_and_spends_most_of_it(budget):
    random = np.random.default_rng(budget)
    rows = pl.DataFrame({"source": "made", "stay_id": np.arange(96_000) // 48}).with_columns(
        hour=pl.int_range(pl.len()) % 48
    )
    old, new = (
        1 / (1 + np.exp(-random.normal(size=2000).repeat(48) - random.normal(0, 0.3, 96_000)))
        for _ in range(2)
    )
    threshold = Watch(rows).threshold(old, budget)
    assert max(alarms_per_100_days(rows.with_columns(alarm=old >= threshold))) <= budget
    spent = max(alarms_per_100_days(rows.with_columns(alarm=new >= threshold)))
    assert 0.4 * budget < spent < 1.1 * budget


def test_a_score_too_coarse_for_the_budget_stays_silent():
    assert Watch(stay(0, 48)).threshold(np.full(48, 0.3), 10) == 1


def test_verdicts():
    assert verdict(20, value=20, low=17) == "held"
    assert verdict(20, value=22, low=19) == "exceeded, though within chance"
    assert verdict(20, value=25, low=21) == "exceeded"


@pytest.mark.filterwarnings("ignore:invalid value")
def test_the_first_48_hours_stand_apart():
    rows = pl.concat([stay(0, 24, onset=24.5), stay(1, 72, onset=72.5), stay(2, 48)])
    ward, alarm = Ward(rows), (rows["hour"] >= 61).to_numpy()
    first, later = (ward.statistic(alarm, span)(np.ones((1, 3))) for span in (FIRST, LATER))
    assert [first[key][0] for key in ("cases_caught", "alarms_per_100_days", "utility")] == [0] * 3
    # Calls at hours 61 and 67, in the one day after hour 48.
    assert (later["cases_caught"][0], later["alarms_per_100_days"][0]) == (1, 200)
    assert later["utility"][0] == pytest.approx(1)


def test_a_study_sets_the_budget_in_training_and_says_whether_it_held(options):
    spec = {"name": "quiet", "training_set": "train_onset", "baselines": "news2", "analyses": {}}
    spec |= {"split": {"test": {"site": "B"}}, "bootstrap": 40}
    spec["final"] = {"learner": "logistic", "alarm": "40 per 100 patient-days"}
    run = run_study(spec, **options)
    held = pl.read_parquet(run.folder / "predictions.parquet")
    calls, _ = alarms_per_100_days(held.filter(model="final"))
    own, *local = run.metrics["alarm_budgets"]
    assert own["alarms_per_100_days"]["value"] == pytest.approx(calls)
    assert 0 < calls <= 40 and own["verdict"] == "held"
    assert f"got {calls:.1f} (" in " ".join(run.summary.split())
    assert [entry["budget"] for entry in local] == [10, 25, 40, 50]
    assert alarms_per_100_days(held.filter(model="baseline_news2"))[0] <= 40
    assert load_final(run.folder).alarm_rule == "40 per 100 patient-days"

    spec["final"]["alarm"] = "0 per 100 patient-days"
    with pytest.raises(SepsismartError, match="20 per 100 patient-days"):
        run_study(spec, **options)
