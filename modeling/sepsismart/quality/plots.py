"""The plots of the check page. Each takes aggregates."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sepsismart.report.figures import BLUE, GREY, ORANGE, PALETTE, RED, Figure, page_figure

KEY_CONCEPTS = (
    *("heart_rate", "map", "temperature", "gcs", "pao2", "lactate", "creatinine", "bilirubin"),
    *("platelets", "urine_output", "vasopressor", "ventilation", "antibiotic", "culture"),
)
_WIDTH, _LINE = 9, 0.17
_MOST_SITES, _ROWS_A_SHEET, _PANELS_ACROSS = 250, 55, 5


def cohort_flow(steps: pl.DataFrame) -> Figure:
    source = steps["source"][0]
    caption = f"{source}: stays that remain after each step."
    height = 0.5 + _LINE * steps.height
    with page_figure(f"flow_{source}", caption, width=_WIDTH, height=height) as plot:
        for cohort in steps["cohort"].unique(maintain_order=True):
            rows = steps.with_row_index().filter(cohort=cohort)
            bars = plot.axes.barh(rows["index"], rows["remaining"], label=cohort)
            plot.axes.bar_label(bars, fmt="{:,.0f}", padding=3, fontsize=8)
        _label_rows(plot.axes, steps["description"], 70)
        plot.axes.margins(x=0.12)
        plot.axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        plot.axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return plot


def row_fates(counts: pl.DataFrame, statuses: Sequence[str]) -> Figure:
    caption = "What became of the rows of each raw table."
    with page_figure("rows", caption, width=_WIDTH, height=0.7 + _LINE * counts.height) as plot:
        left = np.zeros(counts.height)
        for status, colour in zip(statuses, (BLUE, ORANGE, RED, "#ccd2d9"), strict=True):
            share = (counts[status] / counts["raw rows"]).to_numpy()
            plot.axes.barh(range(counts.height), share, left=left, color=colour, label=status)
            left = left + share
        names = [f"{source} {table} ({rows:,})" for source, table, rows, *_ in counts.iter_rows()]
        _label_rows(plot.axes, names, 60)
        plot.axes.set_xlim(0, 1)
        plot.axes.xaxis.set_major_formatter(PercentFormatter(1))
        plot.axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return plot


def coverage(shares: pl.DataFrame) -> Iterator[Figure]:
    """Each figure fits a sheet of paper."""
    whole = shares.pivot("source", index="concept", values="share")
    panels = 3 if whole.width <= 6 else 2
    sheets = -(-whole.height // (panels * _ROWS_A_SHEET))
    rows = -(-whole.height // (panels * sheets))
    caption = "The share of stays with each concept, in percent. Blank is never recorded."
    for number, grid in enumerate(whole.iter_slices(rows * panels), 1):
        name, height = f"coverage_{number}", 1 + _LINE * rows
        with page_figure(name, caption, width=_WIDTH, height=height, ncols=panels) as plot:
            for axes, part in zip(plot.axes, grid.iter_slices(rows), strict=False):
                _heat_map(axes, part, rows)
        yield plot


def coverage_by_site(shares: pl.DataFrame) -> Figure:
    source = shares["source"][0]
    grid = shares.pivot("concept", index="site", values="share")
    grid = grid.select("site", *(name for name in KEY_CONCEPTS if name in grid.columns))
    grid = grid.head(_MOST_SITES)
    caption = (
        f"{source}: the share of stays with each concept at the {grid.height} largest hospitals, "
        "largest first. Darker is more, and blank is none. Each hospital is in quality.coverage."
    )
    height = 1 + min(_LINE * grid.height, 7)
    with page_figure(
        f"sites_{source}", caption, width=_WIDTH, height=height, reflows=False
    ) as plot:
        _heat_map(plot.axes, grid, grid.height)
    return plot


def distributions(quantiles: pl.DataFrame) -> Iterator[Figure]:
    """Each figure fits a sheet of paper."""
    sources = sorted(quantiles["source"].unique())
    concepts = quantiles.partition_by("concept", maintain_order=True)
    at_once = _PANELS_ACROSS * max(1, int(2 * _ROWS_A_SHEET / (len(sources) + 4.5)))
    for start in range(0, len(concepts), at_once):
        yield _distributions(f"distributions_{start}", concepts[start : start + at_once], sources)


def _distributions(name: str, concepts: list[pl.DataFrame], sources: list[str]) -> Figure:
    """One panel a concept. They share one pair of axes, which draws ten times as fast."""
    columns, panel = _PANELS_ACROSS, len(sources) + 4.5
    rows = -(-len(concepts) // columns)
    caption = (
        "Encounters' mean values by source: the median, the middle half, and the 10th to 90th "
        "percentiles. A source that stands apart may use another unit."
    )
    height = 0.4 + 0.085 * panel * rows
    with page_figure(name, caption, width=_WIDTH, height=height, reflows=False) as plot:
        axes = plot.axes
        marks: dict[str, list[list[float]]] = {source: [] for source in sources}
        for number, concept in enumerate(concepts):
            left, top = number % columns, number // columns * panel
            values = np.array(concept["quantiles"].to_list())
            low, high = values.min(), values.max()
            title = f"{concept['concept'][0]} ({concept['unit'][0]})"
            axes.text(left, top, title, size=8)
            for x, value, side in ((left, low, "left"), (left + 0.85, high, "right")):
                y = top + len(sources) + 1.8
                axes.text(x, y, f"{float(f'{value:.3g}'):g}", size=7, color=GREY, ha=side)
            scaled = left + 0.85 * (values - low) / (high - low or 1)
            for source, xs in zip(concept["source"], scaled, strict=True):
                marks[source].append([top + 1 + sources.index(source), *xs])
        for number, source in enumerate(sources):
            ys, p10, p25, median, p75, p90 = np.reshape(marks[source], (-1, 6)).T
            colour = PALETTE[number % len(PALETTE)]
            axes.hlines(ys, p10, p90, color=colour, linewidth=0.8)
            axes.hlines(ys, p25, p75, color=colour, linewidth=4, label=source)
            axes.plot(median, ys, "|", color="white", markersize=4)
        axes.set(xlim=(-0.02, columns - 0.1), ylim=(rows * panel - 2, -2))
        axes.set_axis_off()
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=7)
    return plot


def rejections(values: pl.DataFrame) -> Figure:
    caption = "The commonest rejected values. Each is in quality.rejected_values, with its raw row."
    with page_figure(
        "rejections", caption, width=_WIDTH, height=0.6 + _LINE * values.height
    ) as plot:
        bars = plot.axes.barh(range(values.height), values["values"], color=RED)
        plot.axes.bar_label(bars, fmt="{:,.0f}", padding=3, fontsize=8)
        names = [f"{source} {what}: {reason}" for source, what, reason, _ in values.rows()]
        _label_rows(plot.axes, names, 75)
        plot.axes.margins(x=0.1)
        plot.axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    return plot


def _label_rows(axes: Any, names: Sequence[str] | pl.Series, width: int) -> None:
    labels = [textwrap.shorten(name, width, placeholder="...") for name in names]
    axes.set_yticks(range(len(labels)), labels, fontsize=8)
    axes.set_ylim(len(labels) - 0.4, -0.6)


def _heat_map(axes: Any, grid: pl.DataFrame, rows: int) -> None:
    """The first column names the rows."""
    names, shares = grid.to_series(), grid.drop(grid.columns[0])
    values = shares.fill_null(0).to_numpy()
    axes.pcolormesh(np.ma.masked_equal(values, 0), cmap="Blues", vmin=-0.15, vmax=1.15)
    axes.set_ylim(rows, 0)
    axes.set_xticks(np.arange(shares.width) + 0.5, shares.columns, rotation=40, ha="left", size=8)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    if grid.height > 60:
        axes.set_yticks([])
        return
    axes.set_yticks(np.arange(grid.height) + 0.5, [name[:30] for name in names], size=8)
    for (row, column), share in np.ndenumerate(values):
        if share:
            text, colour = f"{100 * share:.0f}", "white" if share > 0.55 else "black"
            place = {"ha": "center", "va": "center", "in_layout": False}
            axes.text(column + 0.5, row + 0.5, text, size=7, color=colour, **place)
