"""How reports name things."""

import numpy as np

from sepsismart.studies.cohort import BASELINE, rows_of
from sepsismart.studies.results import Results
from sepsismart.studies.spec import Spec
from sepsismart.studies.splits import describe_choice

_OUTCOMES = {
    "train_mortality_30d": "death within 30 days",
    "train_mortality_28d": "death within 28 days",
    "train_mortality_hospital": "death in hospital",
    "train_mortality_coded_hospital": "death in hospital",
    "train_mortality_coded_icu": "death in the ICU",
    "train_later_sepsis": "sepsis later in the ICU stay",
    "train_onset": "the onset of sepsis",
}


def outcome(spec: Spec) -> str:
    return _OUTCOMES.get(spec.training_set[0], f"the label of {spec.training_set[0]}")


def class_names(spec: Spec) -> tuple[str, str]:
    return ("Survived", "Died") if "mortality" in spec.training_set[0] else ("No event", "Event")


def model_name(name: str) -> str:
    return f"{name.removeprefix(BASELINE)} alone" if name.startswith(BASELINE) else name


def validation(spec: Spec) -> str:
    if not spec.split.test:
        return f"cross-validation with folds by {spec.split.by}"
    trained = describe_choice(spec.split.train) or "the rest"
    return f"external validation on {describe_choice(spec.split.test)}, after training on {trained}"


def prediction_time(results: Results) -> str:
    if results.spec.prediction_time:
        return results.spec.prediction_time
    if "onset_minute" in results.cohort.rows.columns:
        return "The end of each hour at risk."
    if rows_of(results.store, "stays", results.spec.sources)["is_timed"].all():
        return "24 hours after ICU admission."
    return "The time zero that the registry's manifest declares."


def p_value(p: float | None) -> str | None:
    if p is None or np.isnan(p):
        return None
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def number(value: float) -> str:
    """Four significant digits, without an exponent."""
    return np.format_float_positional(value, 4, unique=False, fractional=False, trim="-")
