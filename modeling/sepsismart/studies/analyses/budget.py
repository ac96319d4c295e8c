"""Whether an alarm budget holds in patients who had no part in setting its threshold."""

from typing import Any

import numpy as np

from sepsismart.estimators.alarms import BUDGET, budget_of
from sepsismart.estimators.budget import Watch, verdict
from sepsismart.report.page import Block, Table
from sepsismart.studies.burden import FIRST, FIRST_HOURS, LATER, Ward
from sepsismart.studies.recipes import FINAL
from sepsismart.studies.results import Results

TRAINING, LOCAL = "training rows", "unlabelled test rows"
_RATE = "alarms_per_100_days"


def report(results: Results, ward: Ward, budgets: list[float]) -> list[Block]:
    own = budget_of(results.spec.final.alarm)
    alarms = {(own, TRAINING): results.held_out[FINAL].alarm} if own else {}
    tried = sorted({*budgets, own} if own else set(budgets))
    alarms |= _from_unlabelled_rows(results, tried)
    found = results.metrics["alarm_budgets"] = [
        _judged(results, ward, budget, origin, alarm) for (budget, origin), alarm in alarms.items()
    ]
    if not found:
        return []
    if own:
        rate = found[0][_RATE]
        results.statements.append(
            f"The alarm budget was at most {own:g} {BUDGET}, with a threshold from training rows. "
            f"The held-out patients got {rate:.1f}, so it {'' if rate.value <= own else 'was '}"
            f"{found[0]['verdict']}."
        )
    rows = [
        {
            "Budget": f"At most {entry['budget']:g}",
            "Threshold from": entry["threshold_from"],
            "Alarms per 100 patient-days": f"{entry[_RATE]:.1f}",
            "Verdict": entry["verdict"],
            "Cases caught": f"{entry['cases_caught']:.0%}",
            f"Alarms, first {FIRST_HOURS} h": f"{entry['first_hours']:.1f}",
            "Alarms, later": f"{entry['later_hours']:.1f}",
        }
        for entry in found
    ]
    text = (
        "An alarm budget caps the main model's alarms per 100 patient-days. A ward can set its "
        "threshold from its own patients' risks, without knowing their outcomes. To test that, "
        "each fold's test patients are halved, and each half sets the threshold of the other. "
        "A threshold leaves a margin for chance, so fewer patients give a stricter one."
    )
    return [text, Table("alarm_budgets", "Did each budget hold?", rows)]


def _from_unlabelled_rows(results: Results, budgets: list[float]) -> dict[Any, np.ndarray]:
    final = results.held_out[FINAL]
    rows = results.cohort.rows.select("source", "stay_id", "hour")[final.index]
    alarms = {(budget, LOCAL): np.zeros(len(final.y), dtype=bool) for budget in budgets}
    for fold in np.unique(final.fold):
        inside = np.flatnonzero(final.fold == fold)
        half = np.unique(final.patients[inside], return_inverse=True)[1] % 2
        for side in (0, 1):
            setters, tested = inside[half == side], inside[half != side]
            watch = Watch(rows[setters])
            for (budget, _), alarm in alarms.items():
                alarm[tested] = final.risk[tested] >= watch.threshold(final.risk[setters], budget)
    return alarms


def _judged(
    results: Results, ward: Ward, budget: float, origin: str, alarm: np.ndarray
) -> dict[str, Any]:
    scores = results.estimate(ward.statistic(alarm), ward.patients)
    first, later = (
        results.estimate(ward.statistic(alarm, span), ward.patients)[_RATE]
        for span in (FIRST, LATER)
    )
    return {
        "budget": budget,
        "threshold_from": origin,
        "verdict": verdict(budget, scores[_RATE].value, scores[_RATE].low),
        **{key: scores[key] for key in (_RATE, "cases_caught", "utility")},
        "first_hours": first,
        "later_hours": later,
    }
