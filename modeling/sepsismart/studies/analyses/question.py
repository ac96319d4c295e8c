"""What a study asks, in a clinician's words: of whom, when, and for what outcome."""

import numpy as np
import polars as pl

from sepsismart.studies.analyses import wording
from sepsismart.studies.cohort import Cohort, rows_of
from sepsismart.studies.study import Study
from sepsismart.studies.training_sets import about
from sepsismart.tasks.spec import Predict, Task

ADULT = 18
_SOURCES = {
    "mimic3": "MIMIC-III",
    "mimic4": "MIMIC-IV",
    "eicu": "eICU",
    "challenge2019": "the PhysioNet 2019 Challenge",
    "hou2020": "the cohort of Hou et al.",
    "support2": "the SUPPORT study",
}
_REGISTRIES = {
    "hou2020": "in the ICU with sepsis",
    "support2": "with sepsis and respiratory or multiple organ failure",
    "ksa": "with sepsis",
}
_WHO = {
    "cohort_sepsis3": "with sepsis by the end of their first ICU day, and still in the ICU",
    "cohort_sepsis_coded": "with a discharge code of sepsis who were in the ICU for over a day",
    "cohort_at_risk": "in the ICU who did not yet have sepsis",
}


def facts(study: Study) -> dict[str, str]:
    return {
        "Who": who(study),
        "When": when(study),
        "Outcome": f"{wording.capital(outcome(study))}.",
    }


def sources(study: Study) -> str:
    if study.stamp["is_synthetic"]:
        return f"{wording.listing(study.spec.sources)} (synthetic)"
    return wording.listing([_SOURCES.get(name, name) for name in study.spec.sources])


def who(study: Study) -> str:
    spec, cohort = study.spec, study.cohort
    if spec.population:
        return spec.population
    ages = cohort.rows["age_years"].drop_nulls()
    people = "Adults" if len(ages) and (ages >= ADULT).all() else "Patients"
    place = "ICU" if cohort.key == "stay_id" else "hospital"
    rules = [condition for condition, _ in cohort.exclusions]
    if not cohort.rows["is_timed"].any():
        steps = rows_of(study.store, "cohort_attrition", spec.sources).sort("step")
        steps = steps.filter(pl.col("step") > 0, cohort="cohort_registry")
        rules = [*dict.fromkeys(steps["description"]), *rules]
        kinds = {_REGISTRIES.get(name) for name in spec.sources}
        kind = kinds.pop() if len(kinds) == 1 else None
        text = f"{people} {f'{kind}, from' if kind else 'in the registry'} {sources(study)}"
    elif spec.task:
        text = f"{people} in the {place} whom the task '{spec.task.get('name')}' selects"
        text += f", from {sources(study)}"
    else:
        kind = None if _runs_past_onset(cohort) else about(spec.training_set[0]).cohort
        text = f"{people} {_WHO.get(kind or '', 'in the ICU')}, from {sources(study)}"
    return " ".join(f"{part.rstrip('.')}." for part in [text, *rules])


def when(study: Study) -> str:
    spec, rows = study.spec, study.cohort.rows
    if spec.prediction_time:
        return spec.prediction_time
    place = "ICU" if study.cohort.key == "stay_id" else "hospital"
    if spec.task and (predict := Task.model_validate(spec.task).predict):
        return _schedule(predict, f"{place} admission")
    hours, times = rows["hour"].filter(rows["is_timed"]), []
    if hours.n_unique() == 1:
        times.append(f"{_duration(60 * hours[0])} after {place} admission.")
    elif len(hours):
        times.append(f"Every hour of the {place} stay.")
    if len(hours) < rows.height:
        times.append(f"At {_time_zero(study)}.")
    return " ".join(times)


def outcome(study: Study) -> str:
    spec, cohort = study.spec, study.cohort
    name = spec.training_set[0]
    if spec.task:
        task = Task.model_validate(spec.task)
        if task.description or not task.mart:
            text, within = task.outcome_in_words, task.outcome and task.outcome.within
            is_said = not within or "within" in text
            return text if is_said else f"{text}, within {_duration(within or 0)}"
        name = task.mart
    if name == "train_onset" and _runs_past_onset(cohort):
        return "sepsis that begins within the next 6 hours, or has just begun"
    text = about(name).outcome
    is_from_admission = about(name).death and "within" in text and cohort.rows["is_timed"].all()
    return f"{text} of ICU admission" if is_from_admission else text


def is_repeated(cohort: Cohort) -> bool:
    return len(cohort) > cohort.stays


def events(study: Study, index: np.ndarray | None = None) -> int:
    """A patient dies once, and a stay has one onset however many of its hours are labelled."""
    rows = study.cohort.rows.select("source", "stay_id", "patient", "label")
    rows = (rows if index is None else rows[index]).filter(pl.col("label") == 1)
    is_death = about(study.spec.training_set[0]).death
    return rows.n_unique(["patient"] if is_death else ["source", "stay_id"])


def size(study: Study, index: np.ndarray | None = None) -> str:
    """Such as "3,000 patients (115,958 predictions), with 230 onsets"."""
    patients = study.cohort.patients if index is None else study.cohort.patients[index]
    people, kind = len(np.unique(patients)), about(study.spec.training_set[0])
    noun = "death" if kind.death else "onset" if kind.cohort == "cohort_at_risk" else "event"
    rows = f" ({len(patients):,} predictions)" * (len(patients) > people)
    found = wording.count(events(study, index), noun)
    return f"{wording.count(people, 'patient')}{rows}, with {found}"


def _runs_past_onset(cohort: Cohort) -> bool:
    """A source that labels its own hours, as the Challenge does, keeps the rows after onset."""
    if "onset_minute" not in cohort.rows.columns:
        return False
    return bool(cohort.rows.select((60 * pl.col("hour") > pl.col("onset_minute")).any()).item())


def _time_zero(study: Study) -> str:
    named = []
    has_catalog = "marts.registry_catalog" in study.store.tables
    if has_catalog and "time_zero" in study.store.columns("registry_catalog"):
        found = rows_of(study.store, "registry_catalog", study.spec.sources)
        named = found["time_zero"].drop_nulls().unique().sort().to_list()
    return " or ".join(named) or "the registry's time zero"


def _schedule(predict: Predict, start: str) -> str:
    if predict.when:
        return "At the times that the task's own query gives."
    times = wording.listing([_duration(first) for first, _ in predict.spans])
    if predict.every is None:
        return f"{times} after {start}."
    until = "" if predict.until is None else f" to {_duration(predict.until)}"
    step = _duration(predict.every).removeprefix("1 ")
    return f"Every {step}, from {times}{until} after {start}."


def _duration(minutes: float) -> str:
    if minutes > 2880 and not minutes % 1440:
        return wording.count(int(minutes // 1440), "day")
    if minutes % 60:
        return wording.count(int(minutes), "minute")
    return wording.count(int(minutes // 60), "hour")
