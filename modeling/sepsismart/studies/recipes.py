"""A spec's models, spelled out: every name looked up, every list of variants expanded."""

import inspect
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sklearn.base import clone

from sepsismart.errors import SepsismartError
from sepsismart.estimators.alarms import ALARM_RULES, BASE_RATE, BUDGET, budget_of
from sepsismart.estimators.extras import MissingExtra
from sepsismart.studies.learners import LEARNERS
from sepsismart.studies.spec import Model, Spec, Steps, unknown
from sepsismart.studies.steps import IMPUTERS, RESAMPLERS, SCALERS

FINAL = "final"
MEAN = "mean"
_MAX_DEPTH = 4


@dataclass(frozen=True)
class Recipe:
    """With a `base`, the `learner` is the meta-learner, or `mean`."""

    learner: str
    steps: Steps = field(default_factory=Steps)
    params: dict[str, Any] = field(default_factory=dict, hash=False)
    grid: dict[str, list[Any]] = field(default_factory=dict, hash=False)
    base: tuple["Recipe", ...] = ()
    max_rows: int | None = None
    # These two do not change what is fitted, so recipes that differ in them are equal.
    alarm: str | float = field(default=BASE_RATE, compare=False)
    folds: int | None = field(default=None, compare=False)
    own_estimator: Any = field(default=None, compare=False)

    def estimator(self, seed: int, threads: int) -> Any:
        if self.own_estimator is None:
            return LEARNERS[self.learner](seed, threads).set_params(**self.params)
        estimator = clone(self.own_estimator).set_params(**self.params)
        unseeded = [
            name
            for name, value in estimator.get_params().items()
            if name.endswith("random_state") and value is None
        ]
        return estimator.set_params(**dict.fromkeys(unseeded, seed))

    def parts(self) -> Iterator["Recipe"]:
        """Every recipe in this one that has a learner of its own."""
        for member in self.base:
            yield from member.parts()
        if self.learner != MEAN:
            yield self


def resolve_recipes(
    spec: Spec, estimators: Mapping[str, Any]
) -> tuple[dict[str, Recipe], dict[str, str]]:
    """`final` and the compared models; and those left out for want of an extra, with the reason.

    `estimators` are the caller's own learners.
    """
    models = {name: model or Model() for name, model in spec.models.items()}
    models |= {name: Model() for name in estimators if name not in models}
    if FINAL in models:
        raise SepsismartError("models: 'final' is a key of its own, beside models.")

    def build(name: str, model: Model, inherited: Steps, where: str, depth: int = 0) -> Recipe:
        if depth > _MAX_DEPTH:
            raise SepsismartError(f"{where}: The base models refer to each other in a circle.")
        if model.points_table:
            raise SepsismartError(f"{where}: List a points_table under models, and name it here.")
        steps = _steps(inherited, model)
        if len(steps.resample) != 1 and not model.base:
            raise SepsismartError(f"{where}: Give steps.resample one value here.")
        if model.base and (model.learner or len(model.meta) != 1):
            raise SepsismartError(f"{where}: A model with a base takes one meta, and no learner.")
        base = tuple(
            build(member, models.get(member, Model()), steps, where, depth + 1)
            if isinstance(member, str)
            else build("", member, steps, where, depth + 1)
            for member in model.base
        )
        learner = model.meta[0] if base else model.learner or name
        recipe = Recipe(
            learner,
            Steps() if base else steps,
            model.params,
            model.grid,
            base,
            model.max_rows,
            model.alarm,
            model.folds,
            estimators.get(learner),
        )
        _check(recipe, [*LEARNERS, *estimators], where)
        return recipe

    # `final` owes nothing to the paper, so it does not inherit the paper's steps.
    recipes = {FINAL: replace(build(FINAL, spec.final, Steps(), FINAL), folds=None)}
    left_out = {}
    for name, model in models.items():
        resamplers = _steps(spec.steps, model).resample
        for resampler in resamplers:
            for meta in model.meta:
                steps = model.steps.model_copy(update={"resample": [resampler]})
                variant = model.model_copy(update={"steps": steps, "meta": [meta]})
                suffixes = [meta] * (len(model.meta) > 1) + [resampler] * (len(resamplers) > 1)
                full_name = "_".join([name, *suffixes])
                if full_name in recipes:
                    raise SepsismartError(f"models: Two models are both called '{full_name}'.")
                try:
                    recipes[full_name] = build(name, variant, spec.steps, f"models.{name}")
                except MissingExtra as reason:
                    left_out[full_name] = str(reason)
    if spec.paper is not None and spec.paper not in {*recipes, *left_out}:
        raise unknown("model", spec.paper, recipes, "paper")
    return recipes, left_out


def _steps(inherited: Steps, model: Model) -> Steps:
    own = {name: getattr(model.steps, name) for name in model.steps.model_fields_set}
    return inherited.model_copy(update=own)


def _check(recipe: Recipe, learners: list[str], where: str) -> None:
    steps, alarm = recipe.steps, recipe.alarm
    rules = [BASE_RATE, *ALARM_RULES, f"20 {BUDGET}" if budget_of(alarm) is None else str(alarm)]
    for kind, name, choices in [
        ("learner", recipe.learner, [*learners, *[MEAN] * bool(recipe.base)]),
        ("imputer", steps.impute, list(IMPUTERS)),
        ("scaler", steps.scale, list(SCALERS)),
        ("resampler", steps.resample[0], list(RESAMPLERS)),
        ("alarm rule", alarm, rules),
    ]:
        if isinstance(name, str) and name not in choices:
            raise unknown(kind, name, choices, where)
    if recipe.learner == "points" and (steps.scale, steps.resample) != ("none", ["none"]):
        raise SepsismartError(f"{where}: Points need steps: {{scale: none, resample: none}}.")
    if recipe.learner != MEAN:
        learner = replace(recipe, params={}).estimator(0, 1)
        RESAMPLERS[steps.resample[0]](learner, 0, 100)  # Raises now if its extra is missing.
        known = _parameter_names(learner)
        for name in {*recipe.params, *recipe.grid} - known:
            raise unknown(f"{recipe.learner} parameter", name, known, where)


def _parameter_names(estimator: Any) -> set[str]:
    """Boosters accept any parameter in silence, and CatBoost lists only those that were set."""
    return {*estimator.get_params(), *inspect.signature(type(estimator)).parameters}
