"""The sections on what was done and how it ended: bundles, antibiotics and deaths."""

import math
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np
import polars as pl

from sepsismart.report.page import DASH, Block, Note, Table, percent
from sepsismart.surveillance import plots, rates
from sepsismart.surveillance.admissions import Admissions, period_name
from sepsismart.surveillance.counts import breakdown
from sepsismart.surveillance.disclosure import Count, Mask, in_runs
from sepsismart.surveillance.rates import Estimate, Share

BUNDLES = {
    "hour1_met": "Hour-1 bundle",
    "sep1_approx_met": "SEP-1, approximated",
    "antibiotic_in_an_hour": "Antibiotic within an hour",
}
ELEMENTS = {
    "blood_culture_before_antibiotic": "Blood culture before the antibiotic",
    "lactate_repeated": "Raised lactate repeated",
    "fluids_met": "30 mL/kg of crystalloid, where needed",
}
GROWTH = {
    "has_bacteraemia": "Bacteria in the blood",
    "is_covered": "First antibiotics covered what grew",
}
_LEAST_POINTS = 3
_DELAY_HOURS = (0, 1, 3, 6, 12)


def overall(admissions: Admissions, flag: str) -> Share:
    cases, disclosure = admissions.cases, admissions.disclosure
    yes, no = admissions.yes(flag), admissions.no(flag)
    # Beside the exact total, even a rounded count of nearly all the cases could tell the rest.
    for most, order in ((yes, 1), (no, -1)):
        if disclosure.is_small(cases & ~most) and disclosure.fits()(cases & most):
            rest = disclosure.count(cases & ~most)
            return Share(*(disclosure.count(cases) - rest, rest)[::order])
    return rates.shares(disclosure, [cases], yes, no)[0]


def in_percent(share: Share) -> str:
    """Where one count is hidden, it is the bound that the other gives."""
    yes, no = share.yes, share.no
    if found := share.estimate:
        return percent(found.value, 0)
    if not (yes.low or no.low):
        return DASH
    if yes.low < no.low:
        return f"≤{math.ceil(100 * yes.high / (yes.high + no.low))}%"
    return f"≥{math.floor(100 * yes.low / (yes.low + no.high))}%"


def share_cells(share: Share) -> dict[str, str]:
    found = share.estimate
    interval = f" ({100 * found.low:.0f}{DASH}{100 * found.high:.0f})" if found else ""
    return {"Yes": str(share.yes), "No": str(share.no), "Share": in_percent(share) + interval}


def measures(admissions: Admissions, name: str, titles: dict[str, str]) -> Table:
    cases, rows = admissions.disclosure.count(admissions.cases), []
    for flag, title in titles.items():
        cells = share_cells(share := overall(admissions, flag))
        # It is worked from the counts as shown, so it tells no more than they do.
        neither = replace(cases - share.total, is_hidden=share.total.low < share.total.high)
        if 0 < neither.high < admissions.disclosure.least:
            neither = Count(0, admissions.disclosure.least - 1, is_hidden=True)
        rows.append({"Measure": title, "Share": cells["Share"]} | cells | {"Neither": str(neither)})
    caption = (
        "Shares have a 95% interval. They leave out the cases that are neither: the measure does "
        "not apply, or the record cannot tell"
    )
    return Table(name, caption, rows)


def growth(admissions: Admissions) -> Table:
    return measures(admissions, "growth", GROWTH)


def bundles(admissions: Admissions) -> list[Block]:
    blocks: list[Block] = [
        "A bundle is a set of steps that are due soon after sepsis is suspected, and it is met "
        "only if all are. The hour-1 bundle is the Surviving Sepsis Campaign's. SEP-1 is "
        "approximated from structured data, and is not the measure that CMS collects.",
        "One missed step fails a case, but it passes only if every step is recorded. So gaps in "
        "the record lower a bundle's share.",
        measures(admissions, "bundles", BUNDLES | ELEMENTS),
    ]
    charts = [block for flag, title in BUNDLES.items() for block in _chart(admissions, flag, title)]
    lack = (
        "too few cases met or missed these"
        if admissions.has_calendar
        else "the source has no dates"
    )
    return [*blocks, *(charts or [f"There is no control chart, as {lack}."])]


def _chart(admissions: Admissions, flag: str, title: str) -> list[Block]:
    yes, no, disclosure = admissions.yes(flag), admissions.no(flag), admissions.disclosure
    if not (yes.any() and no.any()):
        return []
    periods = admissions.by_period(admissions.cases & (yes | no), disclosure.fits(yes, no))
    points = rates.shares(disclosure, [mask for _, mask in periods], yes, no) if periods else []
    if len(points) < _LEAST_POINTS:
        return []
    chart, names = rates.control_chart(points), [period_name(own) for own, _ in periods]
    rows = [
        {"Period": name} | share_cells(point) | {"Signal": signal}
        for name, point, signal in zip(names, points, chart.signals, strict=True)
    ]
    sides = ["" if not s else "high" if "above" in s else "low" for s in chart.signals]
    said = "; ".join(
        f"{side} in {period_name([name for _, (own, _) in run for name in own])}"
        for side, run in groupby(zip(sides, periods, strict=True), lambda pair: pair[0])
        if side
    )
    return [
        plots.control_chart(flag, title, [own for own, _ in periods], chart),
        Note(f"{title}, beyond chance: {said}.", "warning")
        if said
        else f"{title}: no period differs from the mean by more than chance.",
        Table(flag, f"{title}, in numbers", rows, folded=True),
    ]


def quartiles(admissions: Admissions, among: Mask) -> Estimate:
    """To five minutes, so that none is one patient's own."""
    minutes = admissions.numbers("minutes_to_antibiotic")[among, 0]
    return Estimate(*(5 * np.round(np.quantile(minutes, [0.5, 0.25, 0.75]) / 5)))


def timed(admissions: Admissions) -> Mask:
    return admissions.cases & admissions.yes(pl.col("minutes_to_antibiotic").is_not_null())


def antibiotics(admissions: Admissions) -> list[Block]:
    known, fits = timed(admissions), admissions.disclosure.fits()
    drugs = admissions.by("first_antibiotic", admissions.cases, fits, "Other antibiotics")
    drugs = {name.capitalize(): mask for name, mask in drugs.items()}
    first = breakdown(admissions, "antibiotics", "Antibiotic", drugs, "The first antibiotic")
    if not fits(known):
        return ["Too few cases have a time of day for both the suspicion and the dose.", *first]
    ordered = (known & admissions.yes("antibiotic_is_order")).sum() > known.sum() / 2
    blocks: list[Block] = [
        "Suspicion is the earlier of the culture and the antibiotic, so the delay is 0 if the "
        "antibiotic came first."
        + " Most of these times are an order's, and not a dose's."
        * int(ordered)
    ]
    if len(periods := admissions.by_period(known, fits)) >= _LEAST_POINTS:
        found = [quartiles(admissions, mask) for _, mask in periods]
        blocks.append(plots.delays([names for names, _ in periods], found))
    settings = admissions.by_setting(known, fits)
    rows = [
        {
            "Setting": name,
            "Median": f"{q.value:,.0f}",
            "Quartiles": f"{q.low:,.0f}{DASH}{q.high:,.0f}",
        }
        for name, mask in ({"All": known} | (settings if len(settings) > 1 else {})).items()
        for q in [quartiles(admissions, mask)]
    ]
    hours = np.nan_to_num(admissions.numbers("minutes_to_antibiotic")[:, 0]) / 60
    bands = [
        ([str(low), str(high)], known & ((hours > low) | (not low)) & (hours <= high))
        for low, high in pairwise([*_DELAY_HOURS, np.inf])
    ]
    delays = {
        f"Over {ends[0]} h" if ends[-1] == "inf" else f"{ends[0]} to {ends[-1]} h": mask
        for ends, mask in in_runs(bands, fits)
    }
    return [
        *blocks,
        Table("delays", "Minutes to the first antibiotic, to the nearest five", rows),
        *breakdown(admissions, "delay_bands", "Delay", delays, "Cases whose delay is known"),
        *first,
    ]


def mortality(admissions: Admissions) -> list[Block]:
    died, lived = admissions.yes("died_hospital"), admissions.no("died_hospital")
    known, fits = admissions.cases & (died | lived), admissions.disclosure.fits(died, lived)
    if not fits(known):
        too_few = "The deaths or the survivors are too few to be shown."
        return [too_few if known.any() else "No case has a recorded outcome."]
    settings = admissions.by_setting(known, fits)
    views = {
        "Period": {period_name(names): m for names, m in admissions.by_period(known, fits, 12)},
        "Setting": settings,
        "Unit": admissions.by("care_unit", known, fits, "Other units"),
        "Hospital": admissions.by("site", known, fits, "Other hospitals"),
    }
    is_hospital_onset = (admissions.rows["onset_setting"] == "hospital").cast(float).to_numpy()
    predictors = np.c_[admissions.numbers("age_years", "is_male", "sofa"), is_hospital_onset]
    risks, blocks = np.full(len(known), np.nan), list[Block]()
    if (fitted := rates.own_risks(predictors[known], died[known])) is None:
        blocks.append(
            f"Expected deaths for each group need {rates.LEAST_FOR_A_MODEL} deaths and as many "
            "survivors, and there are fewer."
        )
    else:
        risks[known] = fitted
        blocks.append(
            "Expected deaths allow for age, sex, SOFA at the onset, and whether sepsis began in "
            "hospital. The model is fitted to the cases on this page, so the ratio is 1 overall. "
            "It compares groups with each other, and not with other hospitals. A ratio over 1 may "
            "mean sicker patients in ways that it does not see."
        )
    found = [
        _deaths(admissions, heading, groups, risks, f"Deaths in hospital, by {heading.lower()}")
        for heading, groups in views.items()
        if len(groups) > 1
    ]
    if drawn := [ratios for _, ratios in found if ratios]:
        blocks.append(plots.ratios(drawn))
    tables = [replace(table, folded=bool(drawn)) for table, _ in found]
    scores = admissions.numbers("sapsii")[:, 0]
    if fits(scored := known & ~np.isnan(scores)):
        caption = (
            "Against SAPS II, by the first ICU day of the cases that have one. Its equation is "
            "from 1993, and expects more deaths than most units now have"
        )
        groups = {"With an ICU stay": scored}
        tables.append(_deaths(admissions, "Cases", groups, rates.sapsii_risks(scores), caption)[0])
    return [*blocks, *tables]


def _deaths(
    admissions: Admissions, heading: str, groups: dict[str, Mask], risks: np.ndarray, caption: str
) -> tuple[Table, dict[str, Estimate]]:
    ratios: dict[str, Estimate] = {}
    died, lived = admissions.yes("died_hospital"), admissions.no("died_hospital")
    found, rows = rates.shares(admissions.disclosure, list(groups.values()), died, lived), []
    for (name, mask), share in zip(groups.items(), found, strict=True):
        row = {heading: name, "Died": f"{share.yes} of {share.total}"}
        if not np.isnan(expected := round(risks[mask].sum(), 1)) and expected:
            ratios[name] = value, low, high = rates.ratio(share.yes, expected)
            shown = DASH if np.isnan(value) else f"{value:.2f}"
            row |= {
                "Expected": f"{expected:,.1f}",
                "Ratio": f"{shown} ({low:.2f}{DASH}{high:.2f})",
            }
        else:
            row["Share"] = share_cells(share)["Share"]
        rows.append(row)
    return Table(f"deaths_{heading.lower()}", caption, rows), ratios
