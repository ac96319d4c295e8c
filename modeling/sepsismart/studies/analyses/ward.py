"""The report's section on alarms: utility, burden, budgets, early hours and horizons."""

from typing import Any

import numpy as np
import polars as pl
from pydantic import Field, PositiveFloat

from sepsismart.estimators.budget import QUIET_HOURS
from sepsismart.estimators.utility import EARLY, normalised, require_hours
from sepsismart.report.page import Block, Facts, Table, percent
from sepsismart.studies.analyses import budget, ward_figures, wording
from sepsismart.studies.burden import FIRST, FIRST_HOURS, LATER, LONGEST_LEAD, Ward
from sepsismart.studies.recipes import FINAL
from sepsismart.studies.results import Analysis, Findings, Results, require_events
from sepsismart.studies.statistics.metrics import Estimate, auroc, discrimination
from sepsismart.studies.study import Study

_SUSPICION = "Caught before suspicion"
_COLUMNS = {
    "Utility": ("utility", ".3f"),
    "Alarms per 100 patient-days": ("alarms_per_100_days", ".0f"),
    "Cases caught": ("cases_caught", ".0%"),
    "Alarms in time": ("alarms_in_time", ".1%"),
    "Hours in alarm": ("hours_in_alarm", ".1%"),
    _SUSPICION: ("before_suspicion", ".0%"),
}
_BRIEF = list(_COLUMNS)[:3]
_DEFINITIONS = {
    "Utility": "The PhysioNet 2019 score, which rewards timely alarms and charges for false ones. "
    "Never alarming gives 0, and the best possible alarms 1.",
    "Alarms": f"Counted before onset, and at most once in {QUIET_HOURS} hours of a stay.",
    "Cases caught": f"The share of onsets with an alarm in the {-EARLY} hours before them.",
    "Alarms in time": f"The share of alarms that fall in those {-EARLY} hours.",
    "Lead time": f"To onset from a caught case's first alarm in the {LONGEST_LEAD} hours before.",
    _SUSPICION: "The share of caught cases whose lead time starts before the staff suspected "
    "infection, which is when they first took a culture or gave an antibiotic for it.",
}


class WardReport(Analysis):
    """`budgets` are numbers of alarms per 100 patient-days to try."""

    title = "On the ward"
    precedes_results = True
    budgets: list[PositiveFloat] = Field(default=[10, 25, 50], max_length=20)

    def check(self, study: Study) -> None:
        require_hours(study.cohort.rows, "analyses.ward, or an alarm budget,")

    def report(self, results: Results, found: Findings) -> list[Block]:
        final = results.held_out[FINAL]
        rows = results.cohort.take(final.index).rows
        ward = Ward(rows)
        require_events(ward.is_case, ward.patients, 1, "figures on alarms")
        hidden = [_SUSPICION] * bool(np.isnan(ward.suspicion_hour).all())
        results.metrics["ward"] = {}
        models = _models(results, rows, ward, hidden)
        _headline(results, ward)
        return [
            Facts({term: text for term, text in _DEFINITIONS.items() if term not in hidden}),
            *models,
            ward_figures.trade_off(results, ward),
            *_early_and_late(results, ward),
            *budget.report(results, ward, self.budgets),
            ward_figures.timing(ward, final.alarm),
            _parts(results, rows, ward),
            *([_horizons(results, rows, ward)] if "label_1h" in rows.columns else []),
            ward_figures.traces(results, ward),
        ]


def _shown(scores: dict[str, Estimate], titles: list[str]) -> dict[str, str]:
    return {title: f"{scores[_COLUMNS[title][0]]:{_COLUMNS[title][1]}}" for title in titles}


def _models(results: Results, rows: pl.DataFrame, ward: Ward, hidden: list[str]) -> list[Table]:
    final, details = results.held_out[FINAL], []
    tables: list[Table] = []
    by_folds: dict[int, list[str]] = {len(results.splits): []}
    for name in [*results.recipes, *results.baselines]:
        by_folds.setdefault(len(results.fits[name]), []).append(name)
    others = [title for title in _COLUMNS if title not in [*_BRIEF, *hidden]]
    for folds, names in by_folds.items():
        inside = np.isin(final.fold, [split.fold for split in results.splits[:folds]])
        part = ward if inside.all() else Ward(rows.filter(inside))
        tested, table, utilities = wording.first_folds(results, folds), [], {}
        for name in dict.fromkeys([FINAL, *names]):
            alarm = results.on_every_row(name)[1][inside]
            draws = results.resampled(part.statistic(alarm), part.patients)
            scores = {metric: Estimate.of(values) for metric, values in draws.items()}
            leads = (lead := part.lead_hours(alarm))[~np.isnan(lead)]
            median = float(np.median(leads)) if len(leads) else None
            model, utilities[name] = wording.model_name(results.spec, name), draws["utility"]
            table.append({"Model": model} | _shown(scores, _BRIEF))
            if name != FINAL:
                scores["lead_of_final"] = Estimate.of(utilities[FINAL] - utilities[name])
                table[-1]["Main model's lead in utility"] = f"{scores['lead_of_final']:+.3f}"
            details.append(
                {"Model": model, "Tested on": wording.capital(tested)}
                | _shown(scores, others)
                | {"Median lead time, h": median}
            )
            key = name if name in names else f"{name}_in_{folds}_folds"
            results.metrics["ward"][key] = {**scores, "median_lead_hours": median, "folds": folds}
        caption = f"Alarms in {tested}, with thresholds from training rows"
        caption += ". An hour without a baseline's value is silent" * (not tables)
        tables.append(Table(f"ward_{folds}_folds" if tables else "ward", caption, table))
    return [*tables, Table("ward_timing", "How timely the same alarms are", details)]


def _rival(results: Results) -> str | None:
    """The baseline with the best utility."""
    utility = {name: results.metrics["ward"][name]["utility"].value for name in results.baselines}
    return max(utility, key=lambda name: np.nan_to_num(utility[name]), default=None)


def _headline(results: Results, ward: Ward) -> None:
    final = results.metrics["ward"][FINAL]
    utility, alarms = final["utility"], final["alarms_per_100_days"].value
    caught = percent(final["cases_caught"].value, 0)
    results.highlights += [
        ("Utility", f"{utility.value:.3f}", f"95% CI {utility.interval()}"),
        ("Cases caught", caught, f"at {alarms:.0f} alarms per 100 patient-days"),
    ]
    in_time = f", of which {percent(final['alarms_in_time'].value, 0)} fall in those hours"
    cases = wording.count(int(ward.is_case.sum()), "onset")
    text = (
        f"Of the {cases} with a record before them, the main model warns of {caught} in the "
        f"{-EARLY} hours before, at {alarms:.0f} alarms per 100 patient-days"
        f"{in_time if alarms else ''}. Its utility, where 0 is silence and 1 is perfect, is "
        f"{utility}."
    )
    if rival := _rival(results):
        own = results.metrics["ward"][rival]
        text += (
            f" The best baseline by utility, {wording.mention(results.spec, rival)}, has "
            f"{own['utility'].value:z.3f}. {wording.lead(own['lead_of_final'])}"
        )
    results.statements.append(text)


def _early_and_late(results: Results, ward: Ward) -> list[Block]:
    table, facts = [], results.metrics.setdefault("ward_by_hours", {})
    spans = {"first": (f"First {FIRST_HOURS} hours", FIRST), "later": ("Later hours", LATER)}
    for key, (title, span) in spans.items():
        if not (inside := ward.hours_in(span)).any():
            continue
        facts[key] = {"rows": int(inside.sum()), "onsets": int(ward.cases_in(span).sum())}
        for name in filter(None, [FINAL, _rival(results)]):
            statistic = ward.statistic(results.on_every_row(name)[1], span)
            facts[key][name] = scores = results.estimate(statistic, ward.patients)
            table.append(
                {"Hours": title, "Model": wording.model_name(results.spec, name)}
                | {"Onsets": facts[key]["onsets"]}
                | _shown(scores, [*_BRIEF, "Hours in alarm"])
            )
    if len(facts) == len(spans) and all(part["onsets"] for part in facts.values()):
        first, later = (
            f"catches {percent(part[FINAL]['cases_caught'].value, 0)} of "
            f"{wording.count(part['onsets'], 'onset')}, at "
            f"{part[FINAL]['alarms_per_100_days'].value:.0f} alarms per 100 patient-days and a "
            f"utility of {part[FINAL]['utility']}"
            for part in facts.values()
        )
        results.statements.append(
            f"In a stay's first {FIRST_HOURS} hours, the main model {first}. Later it {later}."
        )
    caption = f"The first {FIRST_HOURS} hours of a stay, apart from the rest"
    return [Table("ward_by_hours", caption, table)]


def _parts(results: Results, rows: pl.DataFrame, ward: Ward) -> Table:
    final = results.held_out[FINAL]
    folds = [split.fold for split in results.splits]
    parts = {f"Fold {fold}": final.fold == fold for fold in folds if len(folds) > 1}
    if 1 < len(sites := rows["site"].drop_nulls().unique().sort()) <= 10:
        parts |= {f"Site {site}": rows["site"].eq_missing(site).to_numpy() for site in sites}
    parts |= {"ICU hours 1 to 48": ward.hours_in(FIRST), "Later hours": ward.hours_in(LATER)}
    facts = {
        title: {
            "rows": int(mask.sum()),
            "auroc": auroc(final.y[mask], final.risk[mask]),
            "utility": normalised(ward.gain[mask], final.alarm[mask]),
            "hours_in_alarm": float(final.alarm[mask].mean()),
        }
        for title, mask in parts.items()
        if mask.any()
    }
    results.metrics["ward_parts"] = facts
    table = [
        {"Part": title, "Rows": part["rows"]}
        | {"AUROC": f"{Estimate(part['auroc'])}", "Utility": f"{Estimate(part['utility'])}"}
        for title, part in facts.items()
    ]
    return Table("ward_parts", "The main model, in parts of the held-out rows", table)


def _horizons(results: Results, rows: pl.DataFrame, ward: Ward) -> Table:
    final, at_risk = results.held_out[FINAL], ward.is_at_risk
    scores = {name: results.on_every_row(name)[0] for name in results.baselines[:1]}
    table, facts = [], results.metrics.setdefault("horizons", {})
    for hours in (hours for hours in range(1, 6) if f"label_{hours}h" in rows.columns):
        y = rows[f"label_{hours}h"].to_numpy()
        statistic = discrimination(y[at_risk], final.risk[at_risk])
        facts[hours] = found = results.estimate(statistic, final.patients[at_risk])
        row: dict[str, Any] = {"Onset within": f"{hours} h", "Rows with it": int(y[at_risk].sum())}
        row |= {"Main model's AUPRC": f"{found['auprc']}", "Its AUROC": f"{found['auroc']}"}
        for name, risk in scores.items():
            known, rival = at_risk & ~np.isnan(risk), wording.mention(results.spec, name)
            if known.sum() < at_risk.sum():
                same = Estimate(auroc(y[known], final.risk[known]))
                row[f"Its AUROC in rows with {rival}"] = f"{same}"
            row[f"AUROC of {rival}"] = f"{Estimate(auroc(y[known], risk[known]))}"
        table.append(row)
    return Table("horizons", "The same risks at each horizon, in the hours before onset", table)
