"""How reports name things."""

from sepsismart.report.table_one import number as number
from sepsismart.report.table_one import p_value as p_value
from sepsismart.studies.baselines import BASELINE
from sepsismart.studies.results import Results
from sepsismart.studies.spec import Spec
from sepsismart.studies.splits import describe_choice
from sepsismart.studies.training_sets import about
from sepsismart.tasks.spec import Task


def outcome(spec: Spec) -> str:
    if spec.task:
        return Task.model_validate(spec.task).outcome_in_words
    return about(spec.training_set[0]).outcome


def class_names(spec: Spec) -> tuple[str, str]:
    return ("Survived", "Died") if about(spec.training_set[0]).death else ("No event", "Event")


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
    rows = results.cohort.rows
    hours = rows["hour"].filter(rows["is_timed"])
    times = ["The time zero that the registry's manifest declares."] * (len(hours) < rows.height)
    if hours.n_unique() == 1:
        place = "ICU" if results.cohort.key == "stay_id" else "hospital"
        times.insert(0, f"{hours[0]:g} hours after {place} admission.")
    elif results.spec.task:
        times.insert(0, "Each row's minute, as task.yml sets it.")
    elif len(hours):
        times.insert(0, "The end of each row's hour.")
    return " ".join(times)
