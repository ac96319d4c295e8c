"""Lays a drawn figure out again for a phone. Merely shrunk, its labels could not be read."""

import textwrap
from typing import Any

WIDTH = 3.5
_ROW_LABEL, _TITLE = 24, 34
# In inches: a line of a row's label, a row's margin, and a panel's title and axis.
_LINE, _GAP, _FRAME = 0.135, 0.05, 0.75
_LEAST_PLOT = 2.4


def reflow(canvas: Any) -> None:
    """Stacks the panels, wraps their labels and puts legends that lay outside them on top."""
    # Twin axes share a panel, and a colour bar follows its own.
    places = {axes: place.num1 for axes in canvas.axes if (place := axes.get_subplotspec())}
    rows = canvas.axes[0].get_gridspec().nrows
    heights = {place: _fit(axes, canvas.get_figheight() / rows) for axes, place in places.items()}
    grid = canvas.add_gridspec(len(heights), 1, height_ratios=[*heights.values()])
    entries: dict[str, Any] = {}
    for axes, place in places.items():
        axes.set_subplotspec(grid[[*heights].index(place)])
        legend = axes.get_legend()
        if legend and legend.get_bbox_to_anchor().bounds != axes.bbox.bounds:
            handles, labels = axes.get_legend_handles_labels()
            entries |= dict(zip(labels, handles, strict=True))
            legend.remove()
    legend_height = 0.0
    if entries:
        columns = 2 if max(map(len, entries)) <= 20 else 1
        canvas.legend(entries.values(), entries, loc="outside upper left", ncols=columns)
        legend_height = 0.18 * -(-len(entries) // columns)
    canvas.set_size_inches(WIDTH, sum(heights.values()) + legend_height)
    canvas.set_layout_engine("constrained")


def _fit(axes: Any, height: float) -> float:
    """Wraps the panel's text, and returns the height that it then needs."""
    names = [label.get_text() for label in axes.get_yticklabels()]
    has_rows = axes.yaxis_inverted() and len(names) > 0
    longest = max(map(len, names), default=0) if has_rows else 0
    width = _TITLE if longest < 10 else _ROW_LABEL - 2
    axes.set_title(textwrap.fill(axes.get_title("left"), width))
    axes.set_xlabel(textwrap.fill(axes.get_xlabel(), width))
    if not has_rows:
        return height if axes.yaxis_inverted() else max(min(height, WIDTH), _LEAST_PLOT)
    names = [textwrap.fill(name, _ROW_LABEL, max_lines=3, placeholder="…") for name in names]
    axes.set_yticks(axes.get_yticks(), names, fontsize=8, linespacing=1)
    if type(axes.xaxis.get_major_locator()).__name__ == "AutoLocator":
        axes.locator_params(axis="x", nbins=3)
    lines = max(name.count("\n") + 1 for name in names)
    return max(height, _FRAME + len(names) * (_GAP + _LINE * lines))
