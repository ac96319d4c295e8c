"""The page's figures. Each is drawn from counts as the page shows them, and from no other."""

from collections.abc import Mapping, Sequence
from textwrap import shorten
from typing import Any

import numpy as np
from matplotlib.ticker import PercentFormatter

from sepsismart.report.figures import (
    BLUE,
    GREY,
    RED,
    Figure,
    draw_intervals,
    label_rows,
    page_figure,
)
from sepsismart.surveillance.rates import RUN_LENGTH, ControlChart, Estimate

# Each period as its months, or as the source's own names for it.
Periods = Sequence[list[str]]


def _edges(axes: Any, periods: Periods) -> np.ndarray:
    """Labels the axis. A period is as wide as it is long."""
    names = [name for period in periods for name in period]
    step = next(
        (step for step in (1, 2, 3, 6) if len(names) <= 5 * step), 12 * -(-len(names) // 60)
    )
    ticks = range(0, len(names), step)
    axes.set_xticks([at + 0.5 for at in ticks], [names[at].replace(" ", "\n", 1) for at in ticks])
    axes.set_xlim(0, len(names))
    axes.grid(axis="y")
    return np.cumsum([0, *map(len, periods)])


def _middles(edges: np.ndarray) -> np.ndarray:
    return (edges[1:] + edges[:-1]) / 2


def cases(periods: Periods, counts: Sequence[float]) -> Figure:
    wide = " A wide bar is the mean of its months." * any(len(period) > 1 for period in periods)
    caption = f"Cases a month. The first and last month may be incomplete.{wide}"
    with page_figure("cases", caption, height=2.4) as result:
        edges = _edges(result.axes, periods)
        widths = np.diff(edges)
        result.axes.bar(_middles(edges), counts / widths, widths - 0.15)
        result.axes.set_ylabel("Cases")
    return result


def ratios(views: Sequence[Mapping[str, Estimate]]) -> Figure:
    caption = "Deaths over those expected, with 95% intervals. One that excludes 1 is in red."
    estimates = [estimate for view in views for estimate in view.values()]
    caption += " A hidden count has no dot." * any(np.isnan(each.value) for each in estimates)
    colours = [BLUE if low <= 1 <= high else RED for _, low, high in estimates]
    with page_figure("ratios", caption, height=0.8 + 0.2 * len(estimates)) as result:
        result.axes.axvline(1, color=GREY, linewidth=1)
        for end in np.cumsum([len(view) for view in views])[:-1]:
            result.axes.axhline(end - 0.5, color=GREY, linewidth=0.5)
        draw_intervals(result.axes, estimates, colours)
        label_rows(
            result.axes, [shorten(name, 40, placeholder="…") for view in views for name in view]
        )
        result.axes.set(xlabel="Observed / expected", xlim=(0, None))
    return result


def control_chart(name: str, title: str, periods: Periods, chart: ControlChart) -> Figure:
    caption = (
        "The grey line is the mean, and the band is what chance explains. A red diamond is outside "
        f"the band, or in a run of {RUN_LENGTH} on one side."
    )
    with page_figure(name, caption, height=2.3) as result:
        axes = result.axes
        edges = _edges(axes, periods)
        at, is_signal = _middles(edges), np.array(chart.signals) != ""
        axes.stairs(chart.high, edges, baseline=chart.low, fill=True, color=GREY, alpha=0.18)
        axes.axhline(chart.centre, color=GREY, linewidth=1)
        axes.plot(at, chart.values, "o-", color=BLUE, markersize=3.5, linewidth=1)
        axes.plot(at[is_signal], chart.values[is_signal], "D", color=RED, markersize=5)
        axes.set(title=title, ylim=(-0.03, 1.03))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    return result


def delays(periods: Periods, quartiles: Sequence[Estimate]) -> Figure:
    caption = "The median delay from suspicion to the first antibiotic, with its quartiles."
    with page_figure("delays", caption, height=2.3) as result:
        edges = _edges(result.axes, periods)
        median, low, high = np.array(quartiles).T
        result.axes.stairs(high, edges, baseline=low, fill=True, color=BLUE, alpha=0.15)
        result.axes.plot(_middles(edges), median, "o-", color=BLUE, markersize=3.5, linewidth=1)
        result.axes.set(ylabel="Minutes", ylim=(0, 1.05 * max(high.max(), 60)))
    return result
