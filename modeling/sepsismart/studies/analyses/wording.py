"""How reports name and colour models, and write numbers."""

import numpy as np

from sepsismart.report.figures import BLUE, GREEN, INK, ORANGE, PINK, RED, SKY
from sepsismart.report.table_one import number as number
from sepsismart.report.table_one import p_value as p_value
from sepsismart.studies.baselines import BASELINE
from sepsismart.studies.labels import SCORES
from sepsismart.studies.recipes import FINAL, MEAN, Recipe
from sepsismart.studies.results import Group, Results
from sepsismart.studies.spec import Spec
from sepsismart.studies.splits import describe_choice
from sepsismart.studies.statistics.metrics import Estimate
from sepsismart.studies.training_sets import about

MAIN = "Main model"
PALE = "#a9b1ba"
_OF_MODELS = [GREEN, PINK, SKY]
_OF_BASELINES = [INK, ORANGE, "#7b3294", "#8c510a", "#6b7d00", "#00595e"]
_SPELLED = {
    **{name: name.upper() for name in ("mlp", "svm", "svc", "lstm", "lda", "qda", "rda", "icu")},
    **{name: name.upper() for name in ("smote", "ctgan", "apache", "iv")},
    **{"xgboost": "XGBoost", "lightgbm": "LightGBM", "catboost": "CatBoost", "knn": "kNN"},
    **{"adaboost": "AdaBoost", "iva": "IVa", "tomek": "Tomek", **SCORES},
}
_BASELINES = {
    "hours_in_icu": "time in the ICU",
    **{f"physician_risk_{n}m": f"the physician's {n}-month estimate" for n in (2, 6)},
    **{f"support_risk_{n}m": f"the SUPPORT {n}-month model" for n in (2, 6)},
    "aps": "the APACHE III physiology score",
    "sps": "the SUPPORT physiology score",
}
_WINDOWED = ("svm", "mlp", "xgboost", "lightgbm", "lstm")
_LEARNERS = {
    "logistic": "logistic regression",
    "mlp": "a neural network",
    **{f"window_{name}": f"{_SPELLED[name]} on the last five hours" for name in _WINDOWED},
    "points": "a points score",
    "utility_boosting": "boosted trees that learn when an alarm pays",
    "adapted_boosting": "a saved model's boosted trees",
}
_STEPS = {
    "median": "missing values filled by the median",
    "mean": "missing values filled by the mean",
    "mice": "missing values filled by MICE",
    "consensus": "predictors that three rankings favour",
    "correlation": "predictors chosen by correlation",
    "backward": "backward selection",
    "standard": "standardised",
    "minmax": "scaled from 0 to 1",
    "quantile": "scaled by rank",
}


def class_names(spec: Spec) -> tuple[str, str]:
    return ("Survived", "Died") if about(spec.training_set[0]).death else ("No event", "Event")


def spelled(name: str) -> str:
    return " ".join(_SPELLED.get(word, word) for word in name.split("_"))


def capital(text: str) -> str:
    """Leaves a name such as qSOFA as it is."""
    return text[0].upper() + text[1:] if text[1:2] == text[1:2].lower() else text


def model_name(spec: Spec, name: str) -> str:
    """As a table or a legend has it."""
    if name == FINAL:
        return MAIN
    if name.startswith(BASELINE):
        return f"{capital(mention(spec, name).removeprefix('the '))} alone"
    return capital(spelled(name)) + " (paper's)" * (name == spec.paper)


def mention(spec: Spec, name: str) -> str:
    """As a sentence has it."""
    if name == FINAL:
        return "the main model"
    if name.startswith(BASELINE):
        return _BASELINES.get(score := name.removeprefix(BASELINE)) or spelled(score)
    return ("the paper's" if name == spec.paper else "the") + f" {spelled(name)} model"


def colour(results: Results, name: str) -> str:
    """One for each model, in every figure. Those that no analysis singles out are pale."""
    if name in results.headline_models:
        return BLUE if name == FINAL else RED
    if name not in results.recipes:
        return dict(zip(results.baselines, _OF_BASELINES, strict=False)).get(name, PALE)
    named = []
    for kind, options in results.spec.analyses.items():
        named += [(options or {}).get("model", kind), *_listed((options or {}).get("models", []))]
    others = [n for n in results.recipes if n in named and n not in results.headline_models]
    return dict(zip(others, _OF_MODELS, strict=False)).get(name, PALE)


def _listed(names: str | list[str]) -> list[str]:
    return [names] if isinstance(names, str) else names


def pipeline(recipe: Recipe) -> str:
    learner = _LEARNERS.get(recipe.learner, spelled(recipe.learner))
    if recipe.base:
        members = listing([pipeline(member) for member in recipe.base])
        return (
            f"the mean of {members}" if recipe.learner == MEAN else f"{learner} on top of {members}"
        )
    steps = recipe.steps
    chosen = [steps.impute, *(name for name, options in steps.select if options), steps.scale]
    words = [_STEPS.get(step, step) for step in chosen if step != "none"]
    words += [f"classes balanced by {spelled(way)}" for way in steps.resample if way != "none"]
    words += ["no predictors that reflect treatment"] * (not steps.features.treatments)
    words += ["fewer predictors"] * bool(steps.features.only or steps.features.exclude)
    if recipe.grid:
        words.append(f"tuning of {' and '.join(recipe.grid)}")
    if recipe.max_rows:
        words.append(f"at most {recipe.max_rows:,} training rows")
    return f"{learner} ({', '.join(words)})" if words else learner


def validation(spec: Spec) -> str:
    if not spec.split.test:
        return f"cross-validation with folds by {spec.split.by}"
    trained = describe_choice(spec.split.train) or "the rest"
    return f"external validation on {describe_choice(spec.split.test)}, after training on {trained}"


def first_folds(results: Results, folds: int) -> str:
    if folds >= len(results.splits):
        return "all held-out rows"
    return "the first fold" if folds == 1 else f"the first {folds} folds"


def tested_on(results: Results, group: Group) -> str:
    if len(group.final.y) == len(results.held_out[FINAL].y):
        return "all held-out rows"
    first = next(iter(group.lead))
    if first in results.recipes:
        return first_folds(results, len(results.fits[first]))
    return f"the {len(group.final.y):,} rows with this baseline"


def lead(difference: Estimate) -> str:
    """The verdict on a paired difference: the main model's figure less another's."""
    if difference.low > 0:
        return f"The main model is better by {difference}, which is beyond chance."
    if difference.high < 0:
        behind = Estimate(-difference.value, -difference.high, -difference.low)
        return f"The main model is worse by {behind}, which is beyond chance."
    if np.isnan(difference.low):
        return "There are too few events to tell them apart."
    return f"The main model differs by {difference:+.3f}, which could be chance."


def listing(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
