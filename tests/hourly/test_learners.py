"""The hourly learners: what they may read, and what transfer and augmentation may change."""

import lightgbm
import numpy as np
import pytest
from scipy.special import logit

from hourly.made_up import stay
from sepsismart.errors import SepsismartError
from sepsismart.estimators.ctgan_sampler import CtganSampler
from sepsismart.estimators.hourly.boosting import UtilityBoosting
from sepsismart.estimators.hourly.sampling import Hours
from sepsismart.estimators.hourly.windows import Windows
from sepsismart.studies.learners import LEARNERS
from sepsismart.studies.paper_transfer import PaperTransfer
from sepsismart.studies.statistics.metrics import auroc

SMALL = {"members": 3, "rounds": 20, "learning_rate": 0.3, "min_leaf_hours": 20, "column_share": 1}


def at_site(cohort, site):
    return cohort.take(np.flatnonzero(cohort.rows["site"] == site))


def test_a_window_carries_forward_then_takes_the_median_and_stays_in_its_stay():
    rows = stay(0, 2).vstack(stay(1, 3))
    nan = np.nan
    X = np.array([[9, 9], [9, 9], [nan, nan], [7, 6], [nan, 6]], dtype=np.float32)
    windows = Windows(np.array([0]), np.array([1]), median=np.array([5.0]), span=np.array([2.0]))
    assert windows.at(X, rows, np.array([4]))[0, :, 0].tolist() == [0, 0, 0, 1, 0.5]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", [n for n in LEARNERS if n.startswith("window_")])
def test_a_window_learner_finds_the_signal_and_reads_no_later_hour(cohort, name, request):
    if name == "window_lstm":
        request.getfixturevalue("deep")
    train, test = (
        cohort.take(np.flatnonzero((cohort.rows["fold"] < 3) == s)) for s in (True, False)
    )
    model = LEARNERS[name](0, 1).set_params(feature_names=cohort.features)
    model.fit(train.X, train.y, train.rows)
    whole = model.predict_proba(test.X, test.rows)[:, 1]
    assert auroc(test.y, whole) > 0.8
    for t in (1, 4, 12):
        kept = np.flatnonzero(test.rows["hour"] <= t)
        cut = model.predict_proba(test.X[kept], test.rows[kept].select("source", "stay_id", "hour"))
        np.testing.assert_allclose(cut[:, 1], whole[kept], atol=1e-5)


def test_no_member_of_the_boosting_is_calibrated_on_a_patient_that_it_saw(cohort):
    hours = Hours.of(cohort.rows)
    folds = hours.folds(3, seed=0)
    assert len(set(zip(hours.patients, folds, strict=True))) == len(set(hours.patients))
    # With features that only tell patients apart, honest held-out scores earn no trust.
    noise = np.random.default_rng(0).random((hours.patients.max() + 1, 8))[hours.patients]
    model = UtilityBoosting(**SMALL | {"rounds": 60, "shrinkage": 0}).learn(noise, hours)
    assert auroc(cohort.y, model.score_of(noise)) > 0.75
    assert model.scale.slope < 0.2


def test_a_sample_of_hours_weighs_as_much_as_all_of_them(cohort):
    hours = Hours.of(cohort.rows)
    samples = [hours.thinned(2, seed).sampled(0.4, [seed, 1]) for seed in range(40)]
    assert max(len(sample.y) for sample in samples) < 0.5 * len(hours.y)
    found = np.mean([np.bincount(sample.y, sample.weight) for sample in samples], axis=0)
    np.testing.assert_allclose(found, np.bincount(hours.y), rtol=0.03)


def test_transfer_keeps_the_source_and_learns_what_only_the_target_records(cohort):
    a, b = at_site(cohort, "A"), at_site(cohort, "B")
    source = UtilityBoosting(**SMALL).fit(a.X, a.y, a.rows)
    before = source.predict_proba(b.X)
    hours, is_test = Hours.of(b.rows), b.rows["fold"].to_numpy() < 2
    # The target's columns come in another order.
    order = np.arange(b.X.shape[1])[::-1]
    moved = UtilityBoosting(**SMALL).start_from(source, order.tolist())
    np.testing.assert_array_equal(moved.predict_proba(b.X[:, order]), before)

    moved.adapt(b.X[:, order], hours.where(~is_test))
    X, y = b.X[is_test][:, order], b.y[is_test]
    risk, reasons = moved.predict_proba(X)[:, 1], moved.contributions(X)
    np.testing.assert_array_equal(source.predict_proba(b.X), before)
    assert auroc(y, risk) > auroc(y, before[is_test, 1]) + 0.02
    np.testing.assert_allclose(reasons.sum(axis=1), logit(risk), atol=1e-6)
    assert np.abs(reasons[:, order[cohort.features.index("lactate_last")]]).mean() > 0.1


def test_every_second_member_is_blind_to_habits_until_it_meets_the_hospitals_own(cohort):
    X, hours = np.column_stack([cohort.X, cohort.y]), Hours.of(cohort.rows)
    given, names = X.copy(), [*cohort.features, "lactate_count_6h"]
    model = UtilityBoosting(**SMALL, habits=["*_count_6h"], feature_names=names)
    model.learn(X, hours)
    # Only a source that is blind leaves anything to learn from the habit.
    members = model.stages_[0]["boosters"]
    model.stages_[0]["boosters"] = members[1:2]
    model.adapt(X, hours)

    def uses_habit(text):
        return bool(lightgbm.Booster(model_str=text).feature_importance()[-1])

    assert [*map(uses_habit, members)] == [True, False, True]
    assert [*map(uses_habit, model.stages_[1]["boosters"])] == [True] * 3
    np.testing.assert_array_equal(X, given)


def test_habits_that_are_no_list_are_refused(cohort):
    model = UtilityBoosting(habits="*_count_*", feature_names=cohort.features)
    with pytest.raises(SepsismartError, match="habits is a list of patterns"):
        model.fit(cohort.X, cohort.y, cohort.rows)


def test_the_papers_source_model_sees_only_the_latest_hour(cohort, without_deep):
    a, b = at_site(cohort, "A"), at_site(cohort, "B")
    paper = PaperTransfer(a, Hours.of(a.rows), 0, 1)
    _, methods = paper.on_target(b, Hours.of(b.rows))
    source, moved = (
        model.booster_.feature_importance().reshape(5, -1)
        for model in (paper.models["lightgbm"], methods["transferred"]["lightgbm"])
    )
    assert source[:4].sum() == 0 < source[4].sum()
    assert moved[:4].sum() > 0
    assert (moved >= source).all()


def test_frozen_layers_do_not_change(deep):
    from sepsismart.estimators.hourly.networks import SixLayerMlp

    def changed(first, second):
        pairs = zip(first.layers, second.layers, strict=True)
        return [not (a.weight.equal(b.weight) and a.bias.equal(b.bias)) for a, b in pairs]

    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 10)), rng.integers(2, size=200)
    source = SixLayerMlp(epochs=1).fit(X[:100], y[:100])
    before = source.decision_function(X)
    headed = source.with_new_head(X[100:], y[100:])
    assert changed(source, headed) == [False] * 3 + [True] * 3
    assert changed(headed, headed.fine_tuned(X[100:], y[100:])) == [True] * 6
    np.testing.assert_array_equal(source.decision_function(X), before)


def test_ctgan_adds_seeded_cases_and_keeps_the_real_rows(deep):
    from sepsismart.estimators import ctgan_sampler

    rng = np.random.default_rng(0)
    y = np.repeat([1, 0], [30, 120])
    X = np.column_stack([rng.normal(100 * y, 1), rng.integers(2, size=150)])
    more_X, more_y = CtganSampler(epochs=2).fit_resample(X, y)
    assert np.bincount(more_y).tolist() == [120, 120]
    np.testing.assert_array_equal(more_X[:150], X)
    assert (more_X[150:, 0] > 90).all()
    assert set(more_X[:, 1]) == {0, 1}
    ctgan_sampler._fitted_generator.cache_clear()
    np.testing.assert_array_equal(CtganSampler(epochs=2).fit_resample(X, y)[0], more_X)
    assert np.bincount(CtganSampler(epochs=2, growth=2).fit_resample(X, y)[1]).tolist() == [60, 60]


def test_one_case_is_refused():
    rows = stay(0, 9, onset=10).vstack(stay(1, 9))
    with pytest.raises(SepsismartError, match=r"1 patient\(s\) with an onset"):
        UtilityBoosting().fit(np.zeros((18, 1)), rows["label"].to_numpy(), rows)
