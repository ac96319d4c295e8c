"""The report's section on alarms: utility, burden, lead time, horizons and example stays."""

from typing import Any

import numpy as np
import polars as pl

from sepsismart.estimators.utility import EARLY, normalised, require_hours
from sepsismart.report.figures import BLUE, GREY, INK, RED, Figure, figure
from sepsismart.report.page import Block, Table
from sepsismart.studies.analyses import wording
from sepsismart.studies.burden import LONGEST_LEAD, QUIET_HOURS, Ward
from sepsismart.studies.recipes import FINAL
from sepsismart.studies.results import Analysis, Findings, Results, require_events
from sepsismart.studies.statistics.metrics import auroc, discrimination
from sepsismart.studies.study import Study

_COLUMNS = {
    "Utility": ("utility", ".3f"),
    "Alarms per 100 patient-days": ("alarms_per_100_days", ".0f"),
    "Cases caught": ("cases_caught", ".0%"),
    "Alarms in time": ("alarms_in_time", ".1%"),
    "Hours in alarm": ("hours_in_alarm", ".1%"),
    "Caught before suspicion": ("before_suspicion", ".0%"),
}
_DEFINITIONS = (
    "Utility is the PhysioNet 2019 score over every row: 0 for never alarming and 1 for the best "
    "possible alarms. The other figures count the hours before onset. An alarm is counted at most "
    f"once in {QUIET_HOURS} hours of a stay. A case is caught, and an alarm is in time, if the "
    f"alarm is on in the {-EARLY} hours before onset. Lead time runs from a caught case's first "
    f"alarm in the {LONGEST_LEAD} hours before onset. Every threshold comes from training rows."
)


class WardReport(Analysis):
    title = "On the ward"
    precedes_results = True

    def check(self, study: Study) -> None:
        require_hours(study.cohort.rows, "analyses.ward")

    def report(self, results: Results, found: Findings) -> list[Block]:
        final = results.held_out[FINAL]
        rows = results.cohort.rows[final.index]
        ward = Ward(rows)
        require_events(ward.is_case, 1, "figures on alarms")
        results.metrics["ward"] = {}
        blocks: list[Block] = [_DEFINITIONS, _models(results, rows, ward)]
        _headline(results)
        if np.isnan(ward.suspicion_hour).all():
            blocks.append("This data has no time of suspicion to compare the alarms with.")
        return [
            *blocks,
            _trade_off(results, ward),
            _timing(ward, final.alarm),
            _parts(results, rows, ward),
            *([_horizons(results, rows, ward)] if "label_1h" in rows.columns else []),
            _traces(results, ward),
        ]


def _on_every_row(results: Results, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Scores and alarms in final's rows. A score that is missing stays silent."""
    held, index = results.held_out[name], results.held_out[FINAL].index
    risk, alarm = np.full(len(index), np.nan), np.zeros(len(index), dtype=bool)
    at = np.searchsorted(index, held.index)
    risk[at], alarm[at] = held.score, held.alarm
    return risk, alarm


def _models(results: Results, rows: pl.DataFrame, ward: Ward) -> Table:
    final, table = results.held_out[FINAL], []
    by_folds: dict[int, list[str]] = {len(results.splits): []}
    for name in [*results.recipes, *results.baselines]:
        by_folds.setdefault(len(results.fits[name]), []).append(name)
    for folds, names in by_folds.items():
        inside = np.isin(final.fold, [split.fold for split in results.splits[:folds]])
        part = ward if inside.all() else Ward(rows.filter(inside))
        for name in dict.fromkeys([FINAL, *names]):
            alarm = _on_every_row(results, name)[1][inside]
            scores = results.estimate(part.statistic(alarm), part.patients)
            leads = (lead := part.lead_hours(alarm))[~np.isnan(lead)]
            median = float(np.median(leads)) if len(leads) else None
            key = name if name in names else f"{name}_in_{folds}_folds"
            results.metrics["ward"][key] = {**scores, "median_lead_hours": median, "folds": folds}
            shown = {t: f"{scores[k]:{style}}" for t, (k, style) in _COLUMNS.items()}
            if np.isnan(ward.suspicion_hour).all():
                del shown["Caught before suspicion"]
            table.append(
                {"Model": wording.model_name(name), "Folds": folds, **shown}
                | {"Median lead, h": median}
            )
    return Table("ward", "Alarms. Compare models only within the same number of folds", table)


def _headline(results: Results) -> None:
    final = results.metrics["ward"][FINAL]
    utility, alarms = final["utility"], final["alarms_per_100_days"].value
    caught = f"{final['cases_caught'].value:.0%}"
    results.highlights += [
        ("Utility, final", f"{utility.value:.3f}", f"95% CI {utility.interval()}"),
        ("Cases caught", caught, f"at {alarms:.0f} alarms per 100 patient-days"),
    ]
    in_time = f", of which {final['alarms_in_time'].value:.0%} fall in those hours"
    results.statements.append(
        f"The utility of final is {utility}. It catches {caught} of cases in the {-EARLY} hours "
        f"before onset, at {alarms:.0f} alarms per 100 patient-days{in_time if alarms else ''}."
    )


def _trade_off(results: Results, ward: Ward) -> Figure:
    caption = "Cases caught against alarms, as the threshold moves. Dots: the chosen thresholds."
    with figure("alarm_trade_off", caption) as result:
        for name in [FINAL, *results.baselines]:
            alarms, caught = ward.trade_off(_on_every_row(results, name)[0])
            (line,) = result.axes.plot(alarms, 100 * caught, label=wording.model_name(name))
            chosen = results.metrics["ward"][name]
            at = chosen["alarms_per_100_days"].value, 100 * chosen["cases_caught"].value
            result.axes.plot(*at, "o", color=line.get_color())
        result.axes.set(xlabel="Alarms per 100 patient-days", ylabel="Cases caught, %")
        result.axes.set(xlim=(0, None), ylim=(0, 101))
        result.axes.grid()
        result.axes.legend(loc="lower right")
    return result


def _timing(ward: Ward, alarm: np.ndarray) -> Figure:
    lead, caught = ward.lead_hours(alarm), ward.caught(alarm)
    caption = (
        "Left: final's lead time. Right: when onsets happen. Early ones leave little record to go "
        "by, and a first laboratory result can itself be the rise that defines them."
    )
    with figure("lead_time", caption, width=8, height=3, ncols=2) as result:
        leads, onsets = result.axes
        leads.hist(lead[caught], np.arange(0, LONGEST_LEAD + 1, 3) + 1e-6, color=BLUE, rwidth=0.9)
        leads.set(xlabel=f"Lead time in hours, up to {LONGEST_LEAD}", ylabel="Cases caught")
        hours = [ward.onset_hour[part].clip(0, 168) for part in (caught, ward.is_case & ~caught)]
        look = {"color": [BLUE, GREY], "label": ["Caught", "Missed"], "rwidth": 0.9}
        onsets.hist(hours, np.arange(0, 175, 6), stacked=True, **look)
        onsets.set(xlabel="ICU hour of onset (last bar: 168 or later)", ylabel="Cases")
        onsets.legend()
    return result


def _parts(results: Results, rows: pl.DataFrame, ward: Ward) -> Table:
    final = results.held_out[FINAL]
    parts = {f"Fold {fold}": final.fold == fold for fold in np.unique(final.fold)}
    if 1 < len(sites := rows["site"].drop_nulls().unique().sort()) <= 10:
        parts |= {f"Site {site}": rows["site"].eq_missing(site).to_numpy() for site in sites}
    # Risk rises with the length of a stay, which flatters a model when all hours are pooled.
    parts |= {"ICU hours 1 to 48": ward.hour <= 48, "Later hours": ward.hour > 48}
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
        {"Part": title, "Rows": part["rows"], "AUROC": part["auroc"], "Utility": part["utility"]}
        | {"Rows in alarm": f"{part['hours_in_alarm']:.1%}"}
        for title, part in facts.items()
    ]
    return Table("ward_parts", "final, in parts of the held-out rows", table)


def _horizons(results: Results, rows: pl.DataFrame, ward: Ward) -> Table:
    final, at_risk = results.held_out[FINAL], ward.is_at_risk
    scores = {name: _on_every_row(results, name)[0] for name in results.baselines}
    table, facts = [], results.metrics.setdefault("horizons", {})
    for hours in (hours for hours in range(1, 6) if f"label_{hours}h" in rows.columns):
        y = rows[f"label_{hours}h"].to_numpy()
        statistic = discrimination(y[at_risk], final.risk[at_risk])
        facts[hours] = found = results.estimate(statistic, final.patients[at_risk])
        row: dict[str, Any] = {"Onset within": f"{hours} h", "Rows with it": int(y[at_risk].sum())}
        row |= {"AUROC, final": f"{found['auroc']}", "AUPRC, final": f"{found['auprc']}"}
        for name, risk in scores.items():
            known = at_risk & ~np.isnan(risk)
            row[wording.model_name(name)] = auroc(y[known], risk[known])
        table.append(row)
    return Table("horizons", "AUROC of the same risks at each horizon, before onset", table)


def _traces(results: Results, ward: Ward) -> Figure:
    final = results.held_out[FINAL]
    alarmed, caught = np.bincount(ward.stay, final.alarm) > 0, ward.caught(final.alarm)
    is_control = np.bincount(ward.stay, ~np.isnan(ward.t)) == 0
    kinds = {
        "Case, caught": caught,
        "Case, missed": ward.is_case & ~caught,
        "No onset, false alarm": is_control & alarmed,
        "No onset, no alarm": is_control & ~alarmed,
    }
    random = np.random.default_rng(results.spec.seed)
    caption = (
        "Four held-out stays, each drawn at random from its kind. Orange dots are alarm hours, "
        "the dotted line is the threshold and the black one is the onset."
    )
    with figure("traces", caption, width=8, height=4.2, nrows=2, ncols=2) as result:
        for axes, (title, is_kind) in zip(result.axes.flat, kinds.items(), strict=True):
            axes.set(title=title + ": none" * (not is_kind.any()))
            axes.set(xlabel="ICU hour", ylabel="Risk, %")
            if not is_kind.any():
                continue
            at = np.flatnonzero(ward.stay == (stay := random.choice(np.flatnonzero(is_kind))))
            hour, risk, alarm = ward.hour[at], 100 * final.risk[at], final.alarm[at]
            fit = results.fits[FINAL][
                [split.fold for split in results.splits].index(final.fold[at[0]])
            ]
            axes.plot(hour, risk, color=BLUE)
            axes.plot(hour[alarm], risk[alarm], "o", color=RED, markersize=3)
            axes.axhline(100 * fit["threshold"], linestyle=":", color=GREY)
            if ward.is_case[stay]:
                axes.axvline(ward.onset_hour[stay], color=INK, linewidth=1)
            axes.set_ylim(0, 1.15 * max(risk.max(), 100 * fit["threshold"]))
    return result
