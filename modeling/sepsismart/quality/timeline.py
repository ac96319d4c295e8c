"""One stay's explanation as a plot: SOFA by organ, over its antibiotics and cultures."""

import textwrap
from typing import Any

import numpy as np
import polars as pl
from matplotlib.ticker import MaxNLocator

from sepsismart.errors import SepsismartError
from sepsismart.quality.explain import Explanation
from sepsismart.report.figures import BLUE, GREEN, GREY, INK, PALETTE, RED, Figure, figure

_MARGIN_HOURS = 48


def timeline(explanation: Explanation) -> Figure:
    sofa, label, rule = explanation.sofa, explanation.label, explanation.rule
    if sofa.is_empty():
        raise SepsismartError("This stay has no hourly record, so it has no timeline.")
    hours = sofa["hour"].to_numpy()
    events = explanation.evidence.filter(
        pl.col("kind").is_in(["antibiotic", "culture"]),
        (pl.col("event_minute") / 60).is_between(-2 * _MARGIN_HOURS, hours[-1] + _MARGIN_HOURS / 2),
    )
    lanes = events.partition_by("kind", "item", maintain_order=True)
    lane_height = 0.5 + 0.2 * len(lanes)
    with figure(
        "timeline",
        explanation.headline,
        width=9,
        reflows=False,
        height=3.6 + lane_height,
        nrows=2,
        sharex=True,
        height_ratios=[3, lane_height],
    ) as plot:
        organs, infection = plot.axes
        _draw_organs(organs, sofa, explanation.score)
        _draw_events(infection, lanes)
        for axes in plot.axes:
            _draw_moments(axes, label, rule)
        organs.set_title(textwrap.fill(explanation.headline, 100))
        organs.legend(loc="upper left", bbox_to_anchor=(1, 1))
        infection.set_xlabel("Hours from ICU admission")
    return plot


def _draw_organs(axes: Any, sofa: pl.DataFrame, score: str) -> None:
    # Row `hour` is the state at that hour, and stands until the next.
    hours = sofa["hour"].to_numpy()
    edges, below = np.append(hours, hours[-1] + 1), np.zeros(len(hours))
    for organ, colour in zip(sofa.drop("hour").columns, PALETTE, strict=False):
        above = below + sofa[organ].fill_null(0).to_numpy()
        axes.stairs(above, edges, baseline=below, fill=True, color=colour, alpha=0.8, label=organ)
        below = above
    axes.set(ylabel=f"{score}, worst of the last 24 h", ylim=(0, max(4, below.max() + 1)))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))


def _draw_events(axes: Any, lanes: list[pl.DataFrame]) -> None:
    for position, lane in enumerate(lanes):
        marker, colour = ("D", GREEN) if lane["kind"][0] == "culture" else ("o", BLUE)
        for minute, precision in lane.select("event_minute", "precision_minutes").iter_rows():
            if precision > 1:  # Only the day is known.
                day = (minute / 60, (minute + precision) / 60)
                axes.plot(day, [position] * 2, "-", color=colour, linewidth=6, alpha=0.3)
            else:
                axes.plot(minute / 60, position, marker, color=colour, markersize=5)
    names = [textwrap.shorten(str(lane["item"][0]), 34, placeholder="...") for lane in lanes]
    axes.set_yticks(range(len(lanes)), names)
    axes.set_ylim(max(len(lanes), 1) - 0.4, -0.6)
    if not lanes:
        axes.text(0.5, 0.5, "No antibiotic or culture", ha="center", transform=axes.transAxes)


def _draw_moments(axes: Any, label: dict[str, Any], rule: dict[str, Any]) -> None:
    if label["suspicion_minute"] is not None:
        suspicion = label["suspicion_minute"] / 60
        axes.axvline(suspicion, color=INK, linestyle=":", label="suspicion")
        if rule["hours_before"] is not None:
            window = (suspicion - rule["hours_before"], suspicion + rule["hours_after"])
            axes.axvspan(*window, color=GREY, alpha=0.12, zorder=0, label="window for SOFA")
    if label["onset_minute"] is not None:
        axes.axvline(label["onset_minute"] / 60, color=INK, linestyle="-", label="onset")
    if label["shock_minute"] is not None:
        axes.axvline(label["shock_minute"] / 60, color=RED, linestyle="--", label="shock")
