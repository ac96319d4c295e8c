"""Utility and the ward's figures, against their definitions and worked examples."""

import numpy as np
import polars as pl
import pytest

from hourly.made_up import stay
from sepsismart.estimators.hourly.sampling import Hours, Scale
from sepsismart.estimators.utility import best_threshold, gains, normalised, utilities
from sepsismart.studies.burden import Ward


def by_definition(t, alarm):
    """One hour's utility, `t` hours from onset, or with no onset."""
    if t is None:
        return -0.05 * alarm
    if t > 3:
        return 0
    if alarm:
        return max(-0.05, np.interp(t, [-18, -12, -6, 3], [-1, 0, 1, 0]))
    return np.interp(t, [-6, 3], [0, -2])


def raw_utility(rows, alarm):
    return np.where(alarm, *utilities(rows)).sum()


def alarm_at(rows, **hours_by_stay):
    wanted = {(int(name[1:]), hour) for name, hours in hours_by_stay.items() for hour in hours}
    return np.array([key in wanted for key in rows.select("patient", "hour").iter_rows()])


@pytest.mark.parametrize("onset", [None, 11], ids=["from the labels", "from the time of onset"])
def test_the_challenges_worked_example(onset):
    rows = stay(0, 6, onset, labelled_from=5)
    assert rows["label"].to_list() == [0, 0, 0, 0, 1, 1]
    alarm = np.array([0, 0, 1, 1, 1, 1], dtype=bool)
    assert raw_utility(rows, alarm) == pytest.approx(3.388888888888889, abs=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_random_alarms_score_as_defined(seed):
    rng = np.random.default_rng(seed)
    onsets = [None if rng.random() < 0.4 else rng.integers(60, 2400) / 60 for _ in range(12)]
    rows = pl.concat(stay(i, rng.integers(1, 45), onset) for i, onset in enumerate(onsets))
    times = [onsets[i] and hour - onsets[i] for i, hour in rows.select("patient", "hour").rows()]
    alarm = rng.random(rows.height) < 0.4
    observed = sum(map(by_definition, times, alarm))
    silent = sum(by_definition(t, False) for t in times)
    best = sum(max(by_definition(t, False), by_definition(t, True)) for t in times)
    assert raw_utility(rows, alarm) == pytest.approx(observed)
    assert normalised(gains(rows), alarm) == pytest.approx((observed - silent) / (best - silent))

    risk = rng.integers(0, 20, rows.height) / 20
    highest = max(raw_utility(rows, risk >= level) for level in risk)
    assert raw_utility(rows, risk >= best_threshold(rows, risk)) == pytest.approx(highest)


def test_the_ward_figures_of_a_worked_example():
    rows = pl.concat(
        [
            stay(0, 24),
            stay(1, 29, onset=30, suspicion=25),
            stay(2, 22, onset=20, suspicion=15),
            stay(3, 24, onset=25, suspicion=21),
            stay(4, 8, labelled_from=1),
        ]
    )
    # Stay 2 alarms too early and then after onset. Stay 4 has no time of onset.
    alarm = alarm_at(rows, s0=range(3, 11), s1=[10, 22, 23], s2=[2, 21], s3=[23], s4=[1])
    ward = Ward(rows)
    calls = rows[ward.calls(alarm)].select("patient", "hour").rows()
    assert calls == [(0, 3), (0, 9), (1, 10), (1, 22), (2, 2), (3, 23)]
    np.testing.assert_array_equal(ward.lead_hours(alarm), [np.nan, 20, np.nan, 2, np.nan])
    found = {name: value[0] for name, value in ward.statistic(alarm)(np.ones((1, 5))).items()}
    days = (24 + 29 + 19 + 24) / 24
    assert found["alarms_per_100_days"] == pytest.approx(100 * 6 / days)
    assert found["cases_caught"] == pytest.approx(2 / 3)
    assert found["alarms_in_time"] == pytest.approx(2 / 6)
    assert found["before_suspicion"] == pytest.approx(1 / 2)
    assert len(ward.calls(np.zeros(rows.height, dtype=bool))) == 0


def test_a_thinned_sample_keeps_every_case_hour_and_stands_for_the_rest(cohort):
    every = Hours.of(cohort.rows)
    sample = every.thinned(1, seed=0)
    assert sample.y.sum() == every.y.sum()
    assert len(sample.index) < 0.5 * len(every.index)
    assert sample.weight.sum() == pytest.approx(len(every.index), rel=0.06)


def test_the_threshold_is_where_an_alarm_breaks_even():
    rng = np.random.default_rng(0)
    score = rng.normal(-3, 1.5, 200_000)
    y = rng.random(len(score)) < 1 / (1 + np.exp(-score))
    index = np.arange(len(y))
    scale = Scale.fitted(Hours(index, y, np.where(y, 1.95, -0.05), np.ones(len(y)), index), score)
    assert (scale.intercept, scale.slope) == pytest.approx((0, 1), abs=0.05)
    assert scale.threshold == pytest.approx(0.05 / (0.05 + 1.95), rel=0.05)
