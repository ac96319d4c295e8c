"""Fitting on the training rows of one fold. Test rows never enter this module's fits."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, TypeVar

import numpy as np
from imblearn.pipeline import Pipeline as SamplingPipeline
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_selection import SelectKBest, r_regression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline

from sepsismart.errors import SepsismartError
from sepsismart.estimators import BackwardSelection, Predictor, RankConsensus, SubsetSmoteEnsemble
from sepsismart.estimators.alarms import UTILITY, alarm_rule
from sepsismart.estimators.fitted import (
    SKIPPED,
    Ensemble,
    Take,
    inputs_of,
    learner_of,
    preparation,
    risk_of,
    rows_for,
    with_learners,
)
from sepsismart.estimators.logistic import log_odds_of, recalibration
from sepsismart.estimators.matrix import Matrix, rows_at
from sepsismart.estimators.spread import spread_of
from sepsismart.studies.cohort import Cohort
from sepsismart.studies.learners import HOURLY_LEARNERS
from sepsismart.studies.recipes import FINAL, MEAN, Recipe
from sepsismart.studies.spec import Features, Select, Spec, Steps
from sepsismart.studies.splits import Split, inner_splits, sample_patients
from sepsismart.studies.steps import IMPUTERS, RESAMPLERS, SCALERS, rank_consensus

T = TypeVar("T")


def _once(method: Callable[..., T]) -> Callable[..., T]:
    """Remembers results in the instance, by equal arguments. functools.cache would outlive it."""

    def remembered(self: "Training", *args: Any, **options: Any) -> T:
        key = (method, *args, *options.items())
        if key not in self._done:
            self._done[key] = method(self, *args, **options)
        return self._done[key]

    return wraps(method)(remembered)


def label_correlations(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Pearson's r of each column; 0 for a constant one."""
    return r_regression(X.astype(float), y)


def _only_takes_columns(steps: Steps) -> bool:
    return steps.impute == steps.scale == "none" and steps.select == Select()


@dataclass
class Fit:
    """`base_rate` is the share of cases that the model was shown."""

    model: Any
    base_rate: float
    seconds: float
    tuned: dict[str, Any] = field(default_factory=dict)


@dataclass
class Training:
    """Fits recipes on the split's training rows, each from fresh estimators and at most once.

    Models with the same steps share one fitted imputer, selection and scaler. Nothing is shared
    between folds, except that an inner fold has the imputers of its `outer`, which see no labels.
    """

    whole: Cohort
    split: Split
    spec: Spec
    recipes: dict[str, Recipe] = field(default_factory=dict)
    threads: int = 1
    outer: "Training | None" = None
    _done: dict[Any, Any] = field(default_factory=dict, init=False)

    @cached_property
    def cohort(self) -> Cohort:
        return self.whole.take(self.split.train)

    @cached_property
    def test(self) -> Cohort:
        """Fitting needs the most memory, so these rows are copied only when they are used."""
        return self.whole.take(self.split.test)

    def inner(self) -> list[Split]:
        return inner_splits(self.cohort, self.spec.split.inner_folds, self.spec.seed)

    def within(self, split: Split) -> "Training":
        """A training on a split of this one's training rows."""
        return replace(self, whole=self.cohort, split=split, outer=self)

    @_once
    def fit(self, recipe: Recipe) -> Fit:
        if not recipe.base:
            prepare = self.prepare(recipe.steps)
            X = self._input(recipe, is_test=False)
            fit = self.learn(recipe, X, self.cohort, inputs_of(prepare, self.cohort.features))
            return replace(fit, model=with_learners(prepare, fit.model.members))
        fits = [self.fit(member) for member in recipe.base]
        model, seconds = Ensemble([fit.model for fit in fits]), sum(fit.seconds for fit in fits)
        tuned = {name: value for fit in fits for name, value in fit.tuned.items()}
        if recipe.learner == MEAN:
            return Fit(model, float(np.mean([fit.base_rate for fit in fits])), seconds, tuned)
        risks = np.column_stack([self.out_of_fold(m, reselect=False) for m in recipe.base])
        meta = self.learn(recipe, risks, self.cohort)
        model.meta = with_learners(preparation(list(range(len(fits)))), meta.model.members)
        return Fit(model, meta.base_rate, seconds + meta.seconds, tuned | meta.tuned)

    @_once
    def risk(self, recipe: Recipe) -> np.ndarray:
        """Each test row's risk, before calibration."""
        model = self.fit(recipe).model
        if recipe.base:
            return model.combine([self.risk(member) for member in recipe.base])
        return risk_of(model["learn"], self._input(recipe, is_test=True), self.test.rows)

    @_once
    def out_of_fold(self, recipe: Recipe, *, reselect: bool) -> np.ndarray:
        """Each training row's risk from a model that did not see its patient.

        Without `reselect`, the inner models keep the features selected on all the training rows.
        """
        if recipe.learner == MEAN:
            return np.mean([self.out_of_fold(m, reselect=reselect) for m in recipe.base], axis=0)
        risk = np.empty(len(self.cohort))
        for split in self.inner():
            if reselect or recipe.base:
                risk[split.test] = self.within(split).risk(recipe)
                continue
            X, train = self._input(recipe, is_test=False), self.cohort.take(split.train)
            names = inputs_of(self.prepare(recipe.steps), train.features)
            model = self.learn(recipe, rows_at(X, split.train), train, names).model
            risk[split.test] = risk_of(model, rows_at(X, split.test), self.cohort.rows[split.test])
        return risk

    @_once
    def prepare(self, steps: Steps) -> Pipeline:
        """The steps before the resampler and the learner, fitted."""
        if steps.resample != ["none"]:
            return self.prepare(steps.model_copy(update={"resample": ["none"]}))
        imputation, select = self._imputation(steps.features, steps.impute), steps.select
        selectors: list[Any] = [Take(list(range(len(imputation["columns"].positions))))]
        if select.consensus:
            ranking = self.ranking(steps)
            selectors = [Take(ranking.order_[: ranking.support_.sum()].tolist())]
        if select.correlation:
            strength = lambda X, y: np.abs(label_correlations(X, y))  # noqa: E731
            selectors.append(SelectKBest(strength, k=select.correlation))
        if select.backward:
            selectors.append(BackwardSelection(**select.backward.model_dump()))
        # Selecting before scaling gives the same result, as no selector depends on scale.
        scaler = SCALERS[steps.scale](self.spec.seed)
        rest = Pipeline([("select", make_pipeline(*selectors)), ("scale", scaler)])
        if not _only_takes_columns(steps):
            rest.fit(self._imputed(steps, is_test=False), self.cohort.y)
        return Pipeline([*imputation.steps, *rest.steps])

    def prepared(self, steps: Steps, *, is_test: bool) -> np.ndarray:
        return self.prepare(steps)[2:].transform(self._imputed(steps, is_test=is_test))

    def _input(self, recipe: Recipe, *, is_test: bool) -> Matrix:
        """The hourly learners read few rows at a time, so theirs can stay on disk."""
        is_direct = recipe.steps.resample == ["none"] and not recipe.grid
        if recipe.learner in HOURLY_LEARNERS and is_direct and _only_takes_columns(recipe.steps):
            take = self.prepare(recipe.steps)["columns"]
            return take.transform((self.test if is_test else self.cohort).values)
        return self.prepared(recipe.steps, is_test=is_test)

    def ranking(self, steps: Steps) -> RankConsensus:
        """The fitted consensus, over the features of `steps`."""
        consensus = Select(consensus=steps.select.consensus)
        return self._ranking(Steps(features=steps.features, impute=steps.impute, select=consensus))

    @_once
    def _ranking(self, steps: Steps) -> RankConsensus:
        options, seed = steps.select.consensus, self.spec.seed
        assert options is not None
        rows = sample_patients(self.cohort, options.max_rows, seed)
        X = self._imputed(steps, is_test=False)[rows]
        return rank_consensus(options, seed, self.threads).fit(X, self.cohort.y[rows])

    @_once
    def _imputation(self, features: Features, impute: str) -> Pipeline:
        if self.outer is not None:
            return self.outer._imputation(features, impute)
        if not (names := self.cohort.chosen(features)):
            raise SepsismartError("steps.features leaves a model with no feature.")
        if (imputer := IMPUTERS[impute](self.spec.seed)) != SKIPPED:
            imputer.fit(self.cohort.columns(names).astype(float))
        return preparation([self.cohort.features.index(name) for name in names], imputer)[:2]

    def _imputed(self, steps: Steps, *, is_test: bool) -> np.ndarray:
        # Only MICE is slow enough to be worth a second copy of the rows.
        impute = self._impute_once if steps.impute == "mice" else self._impute
        return impute(steps.features, steps.impute, is_test)

    def _impute(self, features: Features, impute: str, is_test: bool) -> np.ndarray:
        imputation = self._imputation(features, impute)
        X = imputation["columns"].transform((self.test if is_test else self.cohort).values)
        return imputation[1:].transform(np.asarray(X))

    _impute_once = _once(_impute)

    def learn(
        self, recipe: Recipe, X: Matrix, cohort: Cohort, names: list[str] | None = None
    ) -> Fit:
        """The recipe's resampler, search and learner, on prepared rows with these `names`."""
        started, seed = time.process_time(), self.spec.seed
        if len(sample := sample_patients(cohort, recipe.max_rows, seed)) < len(cohort):
            X, cohort = rows_at(X, sample), cohort.take(sample)
        y, (resample,) = cohort.y, recipe.steps.resample
        learner = recipe.estimator(seed, self.threads)
        if names and "feature_names" in learner.get_params():
            learner.set_params(feature_names=names)
        model = RESAMPLERS[resample](learner, seed, int(np.bincount(y, minlength=2).min()))
        is_balanced = model is not learner or learner.get_params().get("class_weight") == "balanced"

        def folds() -> list[tuple[np.ndarray, np.ndarray]]:
            return [
                (s.train, s.test) for s in inner_splits(cohort, self.spec.split.inner_folds, seed)
            ]

        tuned = {}
        if recipe.grid:
            prefix = "" if model is learner else "estimator__"
            grid = {prefix + name: values for name, values in recipe.grid.items()}
            search = GridSearchCV(model, grid, scoring="roc_auc", cv=folds(), refit=False)
            model.set_params(**search.fit(X, y).best_params_)
            tuned = {name: search.best_params_[prefix + name] for name in recipe.grid}
        if not hasattr(model, "predict_proba"):
            model, is_balanced = CalibratedClassifierCV(model, cv=folds(), ensemble=False), False
        model.fit(X, y, **rows_for(model, "fit", cohort.rows))
        if model is not learner and isinstance(model, SamplingPipeline):
            learners = [model[-1]]
        else:
            learners = model.estimators_ if isinstance(model, SubsetSmoteEnsemble) else [model]
        base_rate = 0.5 if is_balanced else float(y.mean())
        return Fit(Ensemble(learners), base_rate, time.process_time() - started, tuned)

    @_once
    def predictor(self, name: str) -> Predictor:
        """The named model, calibrated if it is `final`, with its alarm threshold."""
        recipe, cohort = self.recipes[name], self.cohort
        fit = self.fit(recipe)
        predictor = Predictor(
            fit.model, cohort.features, recipe.alarm, fit.base_rate, typical=self._medians
        )
        # Such a learner has calibrated itself, and placed the utility rule, on its own inner folds.
        own = None if recipe.base else getattr(learner_of(fit.model), "alarm_threshold_", None)
        if name == FINAL and self.spec.final.calibrate and own is None:
            held_out = log_odds_of(self.out_of_fold(recipe, reselect=True))
            predictor.intercept, predictor.slope = recalibration(cohort.y, held_out)
            predictor.threshold = float(cohort.y.mean())
        if not isinstance(recipe.alarm, str):
            predictor.threshold = recipe.alarm
        elif recipe.alarm == UTILITY and own is not None:
            predictor.threshold = own
        elif rule := alarm_rule(recipe.alarm):
            risk = predictor.calibrated(self.out_of_fold(recipe, reselect=True))
            predictor.threshold = rule.choose(cohort.rows, risk)
        return predictor

    def deployable(self, trained_on: list[dict[str, Any]]) -> Predictor:
        """`final`, with what scoring needs to know of the data that it learned from."""
        final = replace(self.predictor(FINAL), trained_on=trained_on)
        final.training_set = self.spec.training_set[0]
        final.spread = spread_of(self.cohort.values)
        final.task, final.key = self.spec.task, self.cohort.key
        if (hours := self.cohort.rows["hour"].unique()).len() == 1:
            final.hour = hours.item()
        for name in final.features:
            entry = self.cohort.catalog[name]
            hashes = json.loads(entry.get("source_hashes") or "{}")
            final.definition_hashes[name] = entry["definition_hash"]
            final.source_hashes[name] = {s: hashes[s] for s in hashes if s in self.spec.sources}
        return final

    @cached_property
    def _medians(self) -> list[float | None]:
        medians = np.nanmedian(self.cohort.values[:: max(1, len(self.cohort) // 20_000)], axis=0)
        return [None if np.isnan(value) else float(value) for value in medians]
