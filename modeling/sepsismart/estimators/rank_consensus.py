"""Feature selection by the agreement of several rankings (Rahman 2024, Al-Ansari 2025)."""

from typing import Any, Self

import numpy as np
from scipy.stats import rankdata
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data


class RankConsensus(SelectorMixin, BaseEstimator):
    """Keep the features on which the `rankers`' `feature_importances_` agree.

    `rule="intersection"` keeps those in every ranker's `top`, or the best by mean rank if there
    is none. `rule="mean_rank"` keeps the `top` by mean rank. After fitting, `importances_` has a
    row per ranker, and `order_` lists all features, the kept ones first, by mean rank.
    """

    def __init__(
        self,
        rankers: list[Any] | None = None,
        top: int = 25,
        rule: str = "intersection",
        random_state: int | None = None,
    ) -> None:
        self.rankers = rankers
        self.top = top
        self.rule = rule
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        if self.rule not in ("intersection", "mean_rank"):
            raise ValueError(f"rule must be 'intersection' or 'mean_rank', not {self.rule!r}.")
        X, y = validate_data(self, X, y)
        rankers = self.rankers or [
            RandomForestClassifier(random_state=self.random_state),
            ExtraTreesClassifier(random_state=self.random_state),
        ]
        self.importances_ = np.array([clone(r).fit(X, y).feature_importances_ for r in rankers])
        ranks = rankdata(-self.importances_, axis=1)
        self.mean_rank_ = ranks.mean(axis=0)
        best_first = np.argsort(self.mean_rank_, kind="stable")
        if self.rule == "intersection":
            self.support_ = (ranks <= self.top).all(axis=0)
            self.support_[best_first[0]] |= not self.support_.any()
        else:
            self.support_ = np.isin(np.arange(X.shape[1]), best_first[: self.top])
        self.order_ = np.lexsort((self.mean_rank_, ~self.support_))
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
