"""The figures of the report's section on alarms."""

from typing import Any

import numpy as np

from sepsismart.report.figures import BLUE, GREY, INK, Figure, figure
from sepsismart.studies.analyses import wording
from sepsismart.studies.burden import LONGEST_LEAD, Ward
from sepsismart.studies.recipes import FINAL
from sepsismart.studies.results import Results


def trade_off(results: Results, ward: Ward) -> Figure:
    caption = "Cases caught against alarms, as the threshold moves. Dots: the chosen thresholds."
    with figure("alarm_trade_off", caption) as result:
        for name in [FINAL, *results.baselines]:
            alarms, caught = ward.trade_off(results.on_every_row(name)[0])
            colour, label = wording.colour(results, name), wording.model_name(results.spec, name)
            result.axes.plot(alarms, 100 * caught, color=colour, linestyle="-", label=label)
            chosen = results.metrics["ward"][name]
            at = chosen["alarms_per_100_days"].value, 100 * chosen["cases_caught"].value
            result.axes.plot(*at, "o", color=colour)
        result.axes.set(xlabel="Alarms per 100 patient-days", ylabel="Cases caught, %")
        result.axes.set(xlim=(0, None), ylim=(0, 101))
        result.axes.grid()
        result.axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return result


def timing(ward: Ward, alarm: np.ndarray) -> Figure:
    lead, caught = ward.lead_hours(alarm), ward.caught(alarm)
    caption = (
        "The main model's lead times, and when the onsets happen. Early ones leave little record "
        "to go by."
    )
    with figure("lead_time", caption, width=8, height=3, ncols=2) as result:
        leads, onsets = result.axes
        leads.hist(lead[caught], np.arange(0, LONGEST_LEAD + 1, 3) + 1e-6, color=BLUE, rwidth=0.9)
        leads.set(xlabel=f"Lead time in hours, up to {LONGEST_LEAD}", ylabel="Cases caught")
        hours = [ward.onset_hour[part].clip(0, 168) for part in (caught, ward.is_case & ~caught)]
        look = {"color": [BLUE, GREY], "label": ["Caught", "Missed"], "rwidth": 0.9}
        onsets.hist(hours, np.arange(0, 175, 6), stacked=True, **look)
        onsets.set(xlabel="Hour of onset (168 holds all later ones)", ylabel="Cases")
        onsets.legend()
        for axes in result.axes:
            axes.locator_params(axis="y", integer=True)
    return result


def traces(results: Results, ward: Ward) -> Figure:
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
    stays = {title: random.choice(np.flatnonzero(of)) for title, of in kinds.items() if of.any()}
    caption = (
        f"The main model's risk in {wording.count(len(stays), 'held-out stay')}, each drawn at "
        "random from its kind. The dotted line is the threshold, from which an hour alarms, and "
        "an upright line is an onset."
    )
    if absent := [title.lower() for title in kinds if title not in stays]:
        caption += f" No stay is of this kind: {'; '.join(absent)}."
    rows, columns = (2, 2) if len(stays) == len(kinds) else (1, len(stays))
    size: dict[str, Any] = {"width": min(8, 4 * columns), "height": 2.3 * rows}
    folds = [split.fold for split in results.splits]
    with figure("traces", caption, nrows=rows, ncols=columns, squeeze=False, **size) as result:
        for axes, (title, stay) in zip(result.axes.flat, stays.items(), strict=True):
            at = np.flatnonzero(ward.stay == stay)
            hour, risk, alarm = ward.hour[at], 100 * final.risk[at], final.alarm[at]
            threshold = 100 * results.fits[FINAL][folds.index(final.fold[at[0]])]["threshold"]
            axes.plot(hour, risk, color=BLUE)
            axes.plot(hour[alarm], risk[alarm], "o", color=BLUE, markersize=3)
            axes.axhline(threshold, linestyle=":", color=GREY)
            if ward.is_case[stay]:
                axes.axvline(ward.onset_hour[stay], color=INK, linewidth=1)
            axes.set(title=title, xlabel="Hour", ylabel="Risk, %")
            axes.set_ylim(0, 1.15 * max(risk.max(), threshold))
    return result
