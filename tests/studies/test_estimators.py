import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from sepsismart.estimators import (
    BackwardSelection,
    RankConsensus,
    RegularisedDiscriminant,
    SubsetSmoteEnsemble,
    SullivanPoints,
)


def sample(seed=0, size=600):
    rng = np.random.default_rng(seed)
    X = rng.normal([60, 2, 0], [15, 1, 1], size=(size, 3))
    return X, (rng.random(size) < expit(-5.5 + 0.05 * X[:, 0] + 0.6 * X[:, 1])).astype(int)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [
        RankConsensus(
            [DecisionTreeClassifier(random_state=0), ExtraTreeClassifier(random_state=0)], 2
        ),
        BackwardSelection(),
        RegularisedDiscriminant(),
        SubsetSmoteEnsemble(),
        SullivanPoints(),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_passes_scikit_learns_checks(estimator):
    outcomes = check_estimator(estimator, on_fail=None)
    assert len(outcomes) > 30
    assert {o["check_name"]: o["exception"] for o in outcomes if o["status"] == "failed"} == {}


@pytest.mark.parametrize(
    ("pooling", "reference"),
    [(0, QuadraticDiscriminantAnalysis()), (1, LinearDiscriminantAnalysis(solver="lsqr"))],
)
def test_discriminant_is_qda_and_lda_at_its_corners(pooling, reference):
    X, y = sample()
    ours = RegularisedDiscriminant(pooling=pooling, shrinkage=0).fit(X, y)
    assert ours.predict_proba(X) == pytest.approx(reference.fit(X, y).predict_proba(X), abs=1e-8)


@pytest.mark.parametrize("seed", range(5))
def test_points_are_within_half_a_unit_of_the_logit_per_predictor(seed):
    score = SullivanPoints().fit(*sample(seed))
    rng = np.random.default_rng(seed)
    at = np.column_stack([rng.choice(references, 200) for references in score.references_])
    error = logit(score.predict_proba(at)[:, 1]) - (score.intercept_ + at @ score.coef_)
    assert np.abs(error).max() <= 3 * score.unit_ / 2
    assert all(points.min() == 0 for points in score.points_)


def test_points_of_a_worked_example():
    # Odds of 1/4, 1 and 4 at 0, 10 and 20: each step is log 4, which is 5.5 units of 0.25.
    X = np.repeat([0.0, 10, 20], 500)[:, None]
    y = np.concatenate([np.arange(500) < events for events in (100, 250, 400)])
    score = SullivanPoints({"x": [5, 15]}, unit=0.25, feature_names=["x"]).fit(X, y)
    assert score.points_[0].tolist() == [0, 6, 11]
    assert score.risk(0) == pytest.approx(0.2, abs=1e-3)
    assert score.total([[4.9], [5], [15]]).tolist() == [0, 6, 11]


class FixedRanker(BaseEstimator):
    def __init__(self, importances):
        self.importances = importances

    def fit(self, X, y):
        self.feature_importances_ = np.array(self.importances)
        return self


@pytest.mark.parametrize(("rule", "kept"), [("intersection", [1]), ("mean_rank", [0, 1])])
def test_consensus_of_two_rankings(rule, kept):
    rankers = [FixedRanker([9, 8, 1, 2]), FixedRanker([3, 9, 8, 1])]
    selector = RankConsensus(rankers, top=2, rule=rule).fit(np.eye(4), [0, 1, 0, 1])
    assert selector.get_support(indices=True).tolist() == kept
    assert selector.order_.tolist() == [1, 0, 2, 3]


class Recorder(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.X_, self.y_ = X, y
        return self


def test_subsets_share_out_the_survivors_and_are_balanced():
    X, y = np.arange(100.0)[:, None], (np.arange(100) >= 90).astype(int)
    members = SubsetSmoteEnsemble(Recorder(), random_state=0).fit(X, y).estimators_
    assert [np.bincount(member.y_).tolist() for member in members] == [[30, 30]] * 3
    survivors = np.concatenate([member.X_[member.y_ == 0, 0] for member in members])
    assert sorted(survivors) == list(range(90))
    assert all(set(range(90, 100)) <= set(member.X_[:, 0]) for member in members)
