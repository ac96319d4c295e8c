"""Fitting on the training rows of one fold. Test rows never enter this module's fits."""

import json
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from imblearn.pipeline import Pipeline
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_selection import r_regression
from sklearn.model_selection import GridSearchCV

from sepsismart.errors import SepsismartError
from sepsismart.estimators import RankConsensus, SubsetSmoteEnsemble
from sepsismart.estimators.alarms import ALARM_RULES, BASE_RATE
from sepsismart.estimators.fitted import (
    Ensemble,
    Fitted,
    Predictor,
    Preparation,
    Single,
    wants_rows,
)
from sepsismart.estimators.hourly.utility import UTILITY
from sepsismart.estimators.logistic import backward_selection, log_odds_of
from sepsismart.studies.cohort import Cohort
from sepsismart.studies.columns import choose_features
from sepsismart.studies.recipes import FINAL, MEAN, Recipe
from sepsismart.studies.spec import Spec, Steps
from sepsismart.studies.splits import inner_splits, sample_patients
from sepsismart.studies.statistics.calibration import recalibration
from sepsismart.studies.steps import IMPUTERS, RESAMPLERS, SCALERS, rank_consensus

T = TypeVar("T")


def label_correlations(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Pearson's r of each column; 0 for a constant one."""
    return r_regression(X.astype(float), y)


class Training:
    """Fits recipes on `cohort`, each from fresh estimators, and each at most once.

    Models with the same steps share one fitted imputer, selection and scaler. Nothing is shared
    between folds.
    """

    def __init__(
        self, cohort: Cohort, spec: Spec, recipes: dict[str, Recipe], threads: int = 1
    ) -> None:
        self.cohort = cohort
        self.spec = spec
        self.recipes = recipes
        self.threads = threads
        self._done: dict[str, Any] = {}
        self._outer: Training | None = None

    def on(self, cohort: Cohort) -> "Training":
        """A training on other rows or labels, which shares nothing with this one."""
        return Training(cohort, self.spec, self.recipes, self.threads)

    def within(self, cohort: Cohort) -> "Training":
        """The same, for some or all of these rows: it reuses the imputers, which see no labels."""
        inner = self.on(cohort)
        inner._outer = self
        return inner

    def predictor(self, name: str) -> Predictor:
        """The named model, calibrated if it is `final`, with its alarm threshold."""
        return self._once(("predictor", name), lambda: self._predictor(name))

    def fit(self, recipe: Recipe) -> Fitted:
        fit = self._fit_ensemble if recipe.base else self._fit_single
        return self._once(("fit", recipe), lambda: fit(recipe))

    def prepare(self, steps: Steps) -> Preparation:
        key = ("prepare", steps.features, steps.impute, steps.select, steps.scale)
        return self._once(key, lambda: self._prepare(steps))

    def ranking(self, steps: Steps) -> RankConsensus:
        """The fitted consensus, over the columns of `self.prepare(steps)`."""
        options = steps.select.consensus
        assert options is not None

        def fit() -> RankConsensus:
            rows = sample_patients(self.cohort, options.max_rows, self.spec.seed)
            X = self._imputation(steps).transform(self.cohort.X[rows])
            return rank_consensus(options, self.spec.seed, self.threads).fit(X, self.cohort.y[rows])

        return self._once(("ranking", steps.features, steps.impute, options), fit)

    def prepared(self, preparation: Preparation, cohort: Cohort) -> np.ndarray:
        """`preparation.transform`, remembered where imputing is slow and the result is small."""
        if preparation.selected is None:
            return preparation.transform(cohort.X)
        # The entry keeps both objects alive, so that their ids stay theirs.
        key = ("prepared", id(preparation), id(cohort))
        return self._once(key, lambda: (preparation.transform(cohort.X), preparation, cohort))[0]

    def risk(self, model: Fitted, cohort: Cohort) -> np.ndarray:
        if isinstance(model, Ensemble):
            return model.combine([self.risk(member, cohort) for member in model.members])
        return model.risk_of_prepared(self.prepared(model.preparation, cohort), cohort.rows)

    def out_of_fold(self, recipe: Recipe, *, reselect: bool = True) -> np.ndarray:
        """Each training row's risk from a model that did not see its patient.

        Without `reselect`, the inner models keep the features selected on all the training rows.
        """

        def predict() -> np.ndarray:
            if recipe.learner == MEAN:
                return np.mean([self.out_of_fold(m, reselect=reselect) for m in recipe.base], 0)
            risk = np.empty(len(self.cohort))
            for train, test in self._inner_splits(self.cohort):
                if reselect or recipe.base:
                    inner = self.within(self.cohort.take(train))
                    risk[test] = inner.risk(inner.fit(recipe), self.cohort.take(test))
                else:
                    preparation = self.prepare(recipe.steps)
                    X = self.prepared(preparation, self.cohort)
                    model = self._learn(recipe, preparation, X[train], self.cohort.take(train))
                    risk[test] = model.risk_of_prepared(X[test], self.cohort.rows[test])
            return risk

        return self._once(("out_of_fold", recipe, reselect), predict)

    def _once(self, key: tuple[Any, ...], make: Callable[[], T]) -> T:
        if repr(key) not in self._done:
            self._done[repr(key)] = make()
        return self._done[repr(key)]

    def _inner_splits(self, cohort: Cohort) -> list[tuple[np.ndarray, np.ndarray]]:
        splits = inner_splits(cohort, self.spec.split.inner_folds, self.spec.seed)
        return [(train, test) for train, test in splits if len(test)]

    def _imputation(self, steps: Steps) -> Preparation:
        if self._outer is not None:
            return self._outer._imputation(steps)

        def fit() -> Preparation:
            features = self.cohort.features
            chosen = choose_features(steps.features, self.cohort.catalog)
            columns = [features.index(name) for name in chosen if name in features]
            if not columns:
                raise SepsismartError("steps.features leaves a model with no feature.")
            imputer = IMPUTERS[steps.impute](self.spec.seed)
            if imputer is not None:
                imputer.fit(Preparation(columns).transform(self.cohort.X).astype(float))
            return Preparation(columns, imputer)

        return self._once(("impute", steps.features, steps.impute), fit)

    def _prepare(self, steps: Steps) -> Preparation:
        # Selecting before scaling gives the same result, as neither selector depends on scale.
        preparation = self._imputation(steps)
        if steps.select.consensus:
            ranking = self.ranking(steps)
            agreed = ranking.order_[: ranking.support_.sum()]
            preparation = replace(preparation, selected=agreed.tolist())
        if top := steps.select.correlation:
            candidates = preparation.selected or range(len(preparation.columns))
            values = label_correlations(preparation.transform(self.cohort.X), self.cohort.y)
            strongest = np.argsort(-np.abs(values), kind="stable")[:top]
            preparation = replace(preparation, selected=[candidates[i] for i in strongest])
        if options := steps.select.backward:
            earlier = preparation.selected or range(len(preparation.columns))
            X = preparation.transform(self.cohort.X)
            kept = backward_selection(X, self.cohort.y, **options.model_dump()).kept
            preparation = replace(preparation, selected=[earlier[i] for i in kept])
        if (scaler := SCALERS[steps.scale](self.spec.seed)) is not None:
            scaler.fit(preparation.transform(self.cohort.X))
            preparation = replace(preparation, scaler=scaler)
        return preparation

    def _fit_single(self, recipe: Recipe) -> Single:
        preparation = self.prepare(recipe.steps)
        X = self.prepared(preparation, self.cohort)
        return self._learn(recipe, preparation, X, self.cohort)

    def _fit_ensemble(self, recipe: Recipe) -> Ensemble:
        members = [self.fit(member) for member in recipe.base]
        seconds = sum(member.seconds for member in members)
        if recipe.learner == MEAN:
            return Ensemble(members, None, float(np.mean([m.base_rate for m in members])), seconds)
        risks = np.column_stack([self.out_of_fold(m, reselect=False) for m in recipe.base])
        meta = self._learn(recipe, Preparation(list(range(len(members)))), risks, self.cohort)
        return Ensemble(members, meta, meta.base_rate, seconds + meta.seconds)

    def _learn(
        self, recipe: Recipe, preparation: Preparation, X: np.ndarray, cohort: Cohort
    ) -> Single:
        started, seed = time.process_time(), self.spec.seed
        if len(sample := sample_patients(cohort, recipe.max_rows, seed)) < len(cohort):
            X, cohort = X[sample], cohort.take(sample)
        y, (resample,) = cohort.y, recipe.steps.resample
        learner = recipe.estimator(seed, self.threads)
        if "feature_names" in learner.get_params() and not recipe.base:
            learner.set_params(feature_names=[cohort.features[i] for i in preparation.inputs])
        model = RESAMPLERS[resample](learner, seed, int(np.bincount(y, minlength=2).min()))
        is_balanced = model is not learner or learner.get_params().get("class_weight") == "balanced"
        tuned = {}
        if recipe.grid:
            prefix = "" if model is learner else "estimator__"
            grid = {prefix + name: values for name, values in recipe.grid.items()}
            splits = self._inner_splits(cohort)
            search = GridSearchCV(model, grid, scoring="roc_auc", cv=splits, refit=False)
            model.set_params(**search.fit(X, y).best_params_)
            tuned = {name: search.best_params_[prefix + name] for name in recipe.grid}
        if not hasattr(model, "predict_proba"):
            model = CalibratedClassifierCV(model, cv=self._inner_splits(cohort), ensemble=False)
            is_balanced = False
        model.fit(X, y, **({"rows": cohort.rows} if wants_rows(model.fit) else {}))
        if model is not learner and isinstance(model, Pipeline):
            learners = [model[-1]]
        else:
            learners = model.estimators_ if isinstance(model, SubsetSmoteEnsemble) else [model]
        base_rate = 0.5 if is_balanced else float(y.mean())
        return Single(preparation, learners, base_rate, time.process_time() - started, tuned)

    def _predictor(self, name: str) -> Predictor:
        recipe, cohort = self.recipes[name], self.cohort
        model = self.fit(recipe)
        predictor = Predictor(model, cohort.features, recipe.alarm, model.base_rate)
        # Such a learner has calibrated itself, and placed the utility rule, on its own inner folds.
        own = (
            getattr(model.learners[0], "alarm_threshold_", None)
            if isinstance(model, Single)
            else None
        )
        if name == FINAL and self.spec.final.calibrate and own is None:
            held_out = log_odds_of(self.out_of_fold(recipe))
            predictor.intercept, predictor.slope = recalibration(cohort.y, held_out)
            predictor.threshold = float(cohort.y.mean())
        if not isinstance(recipe.alarm, str):
            predictor.threshold = recipe.alarm
        elif recipe.alarm == UTILITY and own is not None:
            predictor.threshold = own
        elif recipe.alarm != BASE_RATE:
            risk = predictor.calibrated(self.out_of_fold(recipe))
            predictor.threshold = ALARM_RULES[recipe.alarm].choose(cohort.rows, risk)
        sample = cohort.X[:: max(1, len(cohort) // 20_000)]
        medians = self._once(("medians",), lambda: np.nanmedian(sample, axis=0))
        predictor.typical = [None if np.isnan(value) else float(value) for value in medians]
        predictor.definition_hashes = {
            feature: cohort.catalog[feature]["definition_hash"] for feature in cohort.features
        }
        for feature in cohort.features:
            hashes = json.loads(cohort.catalog[feature].get("source_hashes") or "{}")
            predictor.source_hashes[feature] = {
                s: hashes[s] for s in hashes if s in self.spec.sources
            }
        predictor.training_set = self.spec.training_set[0]
        if (hours := cohort.rows["hour"].unique()).len() == 1:
            predictor.hour = hours.item()
        return predictor
