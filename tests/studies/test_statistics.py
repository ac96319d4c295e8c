"""Each statistic against a published value or another library.

Numbers that name a library were computed with it, on `patients()`: calibration-belt 0.1.41,
MLstatkit 0.1.91 and dcurves 1.1.7.
"""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats
from sklearn import metrics as sk
from statsmodels.stats.diagnostic_gen import test_chisquare_binning as chisquare_binning
from statsmodels.stats.outliers_influence import variance_inflation_factor

from sepsismart.estimators import BackwardSelection, logistic
from sepsismart.report.table_one import chi_square_p
from sepsismart.studies.statistics import calibration, metrics
from sepsismart.studies.statistics.delong import delong


def patients(curvature=0.0, size=1500):
    """Outcomes and two models' risks, from arithmetic alone, so that no release changes them."""
    i = np.arange(1, size + 1)
    first, second, chance = ((i * root) % 1 for root in np.sqrt([2, 3, 5]))
    log_odds = 5 * first - 3.2
    y = (chance < 1 / (1 + np.exp(-(0.9 * log_odds + curvature * log_odds**2)))).astype(int)
    return y, 1 / (1 + np.exp(-log_odds)), np.round(0.6 * first + 0.4 * second, 2)


def values(statistic, weights):
    return {name: value[0] for name, value in statistic(np.array([weights], float)).items()}


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5), st.integers(0, 3)), max_size=30))
def test_weighted_areas_equal_scikit_learns_despite_ties(rows):
    y, score, weights = np.array([(0, 2, 1), (1, 3, 1), *rows]).T
    found = values(metrics.discrimination(y, score), weights)
    y, score = y.repeat(weights), score.repeat(weights)
    assert found["auroc"] == pytest.approx(sk.roc_auc_score(y, score))
    assert found["auprc"] == pytest.approx(sk.average_precision_score(y, score))


def test_confusion_matrix_of_al_ansari():
    found = metrics.confusion_metrics(*np.array([3077, 781, 3193, 14755]))
    published = {"recall": 79.76, "specificity": 82.21, "precision": 49.08, "f1": 60.76}
    assert {name: 100 * found[name] for name in published} == pytest.approx(published, abs=0.01)


def test_rates_by_class_and_weighted_equal_scikit_learns():
    y, risk, _ = patients()
    found = values(metrics.classification(y, risk > 0.4), np.ones(len(y)))
    for suffix, options in (
        ("_negative", {"pos_label": 0}),
        ("_weighted", {"average": "weighted"}),
    ):
        expected = sk.precision_recall_fscore_support(
            y, risk > 0.4, **{"average": "binary"} | options
        )
        assert [found[n + suffix] for n in ("precision", "recall", "f1")] == pytest.approx(
            expected[:3]
        )
    assert found["accuracy"] == pytest.approx(sk.accuracy_score(y, risk > 0.4))


def test_calibration_slope_and_intercept_equal_statsmodels():
    y, risk, _ = patients(0.12)
    x, family = special.logit(risk), sm.families.Binomial()
    slope = sm.GLM(y, sm.add_constant(x), family).fit(cov_type="HC0")
    intercept = sm.GLM(y, np.ones(len(y)), family, offset=x).fit()
    found = metrics.bootstrap(metrics.calibration(y, risk), np.arange(len(y)), 1000, 0)
    estimate = found["calibration_slope"]
    assert estimate.value == pytest.approx(slope.params[1])
    assert [estimate.low, estimate.high] == pytest.approx(slope.conf_int()[1], abs=0.015)
    assert found["calibration_intercept"].value == pytest.approx(intercept.params[0])
    assert found["brier"].value == pytest.approx(sk.brier_score_loss(y, risk))


def test_intervals_resample_patients_not_rows():
    y, risk, _ = patients(size=300)
    once = metrics.bootstrap(metrics.discrimination(y, risk), np.arange(300), 500, 0)["auroc"]
    repeated = metrics.discrimination(y.repeat(9), risk.repeat(9))
    often = metrics.bootstrap(repeated, np.arange(300).repeat(9), 500, 0)["auroc"]
    assert (often.low, often.high) == pytest.approx((once.low, once.high))
    independent = stats.bootstrap(
        (y, risk),
        sk.roc_auc_score,
        paired=True,
        n_resamples=300,
        method="percentile",
        rng=0,
        vectorized=False,
    )
    assert (once.low, once.high) == pytest.approx(independent.confidence_interval, abs=0.015)


def test_delong_equals_mlstatkit():
    y, first, second = patients()
    difference, p = delong(y, first, second)
    assert difference.value == pytest.approx(
        sk.roc_auc_score(y, first) - sk.roc_auc_score(y, second)
    )
    assert p == pytest.approx(9.541813795648636e-10, rel=1e-6, abs=0)


def test_net_benefit_equals_dcurves():
    y, risk, _ = patients()
    found = metrics.net_benefit(y, risk, np.array([0.1, 0.3, 0.5]))
    assert found == pytest.approx([0.3208148148148148, 0.21819047619047616, 0.126])


@pytest.mark.parametrize(
    ("curvature", "degree", "statistic", "p"),
    [(0, 1, 4.152491882, 0.125400089), (0.12, 2, 53.134684595, 2.526046e-10)],
)
def test_belt_test_equals_calibration_belt(curvature, degree, statistic, p):
    belt = calibration.calibration_belt(*patients(curvature)[:2])
    assert (belt.degree, belt.statistic, belt.p_value) == pytest.approx(
        (degree, statistic, p), rel=1e-5, abs=0
    )


def test_belt_is_close_to_calibration_belts_likelihood_region():
    belt = calibration.calibration_belt(*patients(0.12)[:2])
    found = [np.interp([0.33173, 0.44854], belt.risk, bound) for bound in belt.bounds[0.95]]
    assert np.ravel(found) == pytest.approx([0.28990, 0.38083, 0.42761, 0.52234], abs=0.002)


def test_hosmer_lemeshow_equals_statsmodels():
    y, risk, _ = patients()
    observed, expected = np.column_stack([1 - y, y]), np.column_stack([1 - risk, risk])
    theirs = chisquare_binning(observed, expected, sort_var=risk, bins=10, df=10)
    assert calibration.hosmer_lemeshow(y, risk) == pytest.approx((theirs.statistic, theirs.pvalue))


def test_chi_square_equals_the_test_of_two_proportions():
    y, risk, _ = patients(size=60)
    flag = risk > 0.3
    _, p = sm.stats.proportions_ztest([y[flag].sum(), y[~flag].sum()], [flag.sum(), (~flag).sum()])
    assert chi_square_p(flag, y) == pytest.approx(p)


def test_backward_selection_drops_noise_and_collinear_terms():
    rng = np.random.default_rng(0)
    first, second, noise, other = rng.normal(size=(4, 2000))
    X = np.column_stack([first, second, noise, first + 0.3 * other, second + rng.normal(size=2000)])
    y = (rng.random(2000) < special.expit(first - second)).astype(int)
    design = sm.add_constant(X)
    theirs = [variance_inflation_factor(design, column) for column in range(1, 6)]
    assert logistic.variance_inflation(X) == pytest.approx(theirs)
    selection = BackwardSelection().fit(X, y)
    assert selection.get_support(indices=True).tolist() == [0, 1]
    reasons = {column: reason.split()[0] for column, reason in selection.removed_.items()}
    assert reasons == {2: "univariable", 3: "VIF", 4: "adjusted"}


def test_fractional_polynomials_tell_a_curve_from_a_line():
    rng = np.random.default_rng(0)
    X = rng.uniform(0.2, 4, size=(1500, 2))
    y = (rng.random(1500) < special.expit(0.8 * X[:, 0] + (X[:, 1] - 2) ** 2 - 3)).astype(int)
    line, curve = (logistic.fractional_polynomial_check(X, y, column) for column in (0, 1))
    assert line.p_value > 0.05
    assert curve.p_value < 1e-10
    # The planted quadratic is among the candidates, so the best gains at least as much.
    quadratic = sm.Logit(y, sm.add_constant(np.column_stack([X, X[:, 1] ** 2]))).fit(disp=False)
    gain = 2 * (quadratic.llf - sm.Logit(y, sm.add_constant(X)).fit(disp=False).llf)
    assert gain - 1e-6 <= curve.deviance_gain < gain + 6


def test_no_dash_stands_beside_a_sign_in_an_interval():
    assert f"{metrics.Estimate(0.2, 0.1, 0.3):.1f}" == "0.2 (0.1\N{EN DASH}0.3)"
    assert f"{metrics.Estimate(0.2, 0.1, 0.3):+.1f}" == "+0.2 (+0.1 to +0.3)"
    assert f"{metrics.Estimate(-0.2, -0.3, -0.1):.1f}" == "-0.2 (-0.3 to -0.1)"
