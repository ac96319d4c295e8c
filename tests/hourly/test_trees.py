"""Trees that are read a column at a time give LightGBM's own scores and SHAP values."""

import lightgbm
import numpy as np
import pytest

from sepsismart.estimators.hourly.trees import Forest


@pytest.mark.parametrize(
    ("leaves", "rows"), [(2, 600), (17, 600), (256, 3000), (300, 3000), (8, 1)]
)
def test_scores_and_reasons_are_lightgbms(leaves, rows, monkeypatch):
    monkeypatch.setattr("sepsismart.estimators.hourly.trees._FEWEST_ROWS", 0)
    random = np.random.default_rng(leaves)
    X = random.normal([0, 0, 0, 0, 3, -3], size=(rows, 6)).astype(np.float32)
    X[:, 1] = X[:, 1].round()
    X[:, :3][random.random((rows, 3)) < 0.3] = np.nan
    y = np.nansum(np.sin(X), axis=1) + np.isnan(X[:, 0])
    settings = {"num_leaves": leaves, "min_data_in_leaf": 1, "num_threads": 1, "verbose": -1}
    boosters = [
        lightgbm.train(settings | {"extra_trees": extra}, lightgbm.Dataset(X, y), 4)
        for extra in (False, True)
    ]
    # Values on and beside each threshold, and missing ones where training had none.
    splits = boosters[0].dump_model()["tree_info"][0]["tree_structure"]
    limits = np.float32([1, *_thresholds(splits)]).clip(-9, 9)
    edges = [limits, np.nextafter(limits, 9), np.nextafter(limits, -9), np.float32([np.nan] * 9)]
    tested = random.choice(np.concatenate(edges), (400, 6))

    forest = Forest([booster.model_to_string() for booster in boosters])
    scores = np.mean([booster.predict(tested) for booster in boosters], axis=0)
    np.testing.assert_array_equal(forest.score(tested, 1), scores)
    reasons = np.mean([booster.predict(tested, pred_contrib=True) for booster in boosters], axis=0)
    np.testing.assert_allclose(forest.contributions(tested, 1), reasons, atol=1e-12)


def _thresholds(node):
    if "threshold" not in node:
        return []
    own = min(node["threshold"], 9)
    return [own, *_thresholds(node["left_child"]), *_thresholds(node["right_child"])]
