"""Two ways in which clinical papers choose their predictors."""

from typing import Any, Self

import numpy as np
from scipy.stats import rankdata
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from sepsismart.estimators.logistic import fit_logistic, variance_inflation


class _Selector(SelectorMixin, BaseEstimator):
    support_: np.ndarray

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class RankConsensus(_Selector):
    """Keep the features on which several rankings agree (Rahman 2024, Al-Ansari 2025).

    Parameters
    ----------
    rankers
        Estimators with `feature_importances_`. By default, a random forest and Extra Trees.
    top
        How many features count as a ranking's best.
    rule
        "intersection" keeps those in every ranker's `top`, or the best by mean rank if there is
        none. "mean_rank" keeps the `top` by mean rank.
    random_state
        Seeds the default rankers.

    Attributes
    ----------
    importances_
        A row for each ranker.
    order_
        All features by mean rank, the kept ones first.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 3))
    >>> RankConsensus(top=1, random_state=0).fit(X, X[:, 2] > 0).get_support().tolist()
    [False, False, True]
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


class BackwardSelection(_Selector):
    """Screen by univariable p, drop collinear terms, then drop the least significant in turn.

    Parameters
    ----------
    enter, stay
        The p-values below which a feature enters the logistic model, and stays in it.
    max_vif
        The highest variance inflation factor that a feature may have.

    Attributes
    ----------
    univariable_p_
        Each feature's p-value alone.
    removed_
        Why each removed column left, in the order of leaving.

    Examples
    --------
    >>> signal, noise, chance = np.random.default_rng(0).normal(size=(3, 500))
    >>> BackwardSelection().fit(np.column_stack([signal, noise]), signal > chance).removed_
    {1: 'univariable p of 0.1 or more'}
    """

    def __init__(self, enter: float = 0.1, stay: float = 0.05, max_vif: float = 5) -> None:
        self.enter = enter
        self.stay = stay
        self.max_vif = max_vif

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y)
        y = y == y[0]  # Which class counts as the outcome changes no p-value.
        fits = [fit_logistic(x, y) for x in X.T]
        self.univariable_p_ = np.array([1.0 if fit is None else fit.pvalues[1] for fit in fits])
        # p-values underflow in large cohorts, so strength is compared by z.
        strength = np.array([0.0 if fit is None else abs(fit.tvalues[1]) for fit in fits])
        kept = np.flatnonzero(self.univariable_p_ < self.enter).tolist() or [int(strength.argmax())]
        reason = f"univariable p of {self.enter:g} or more"
        self.removed_ = {i: reason for i in range(X.shape[1]) if i not in kept}
        while len(kept) > 1:
            inflation = variance_inflation(X[:, kept])
            if inflation.max() > self.max_vif:
                worst = np.array(kept)[inflation > max(self.max_vif, inflation.max() / 2)]
                leaving, reason = (
                    int(worst[strength[worst].argmin()]),
                    f"VIF above {self.max_vif:g}",
                )
            elif (fit := fit_logistic(X[:, kept], y)) is None:
                leaving, reason = kept[strength[kept].argmin()], "too few events to fit it"
            elif fit.pvalues[1:].max() >= self.stay:
                leaving = kept[fit.pvalues[1:].argmax()]
                reason = f"adjusted p of {self.stay:g} or more"
            else:
                break
            kept.remove(leaving)
            self.removed_[leaving] = reason
        self.support_ = np.isin(np.arange(X.shape[1]), kept)
        return self
