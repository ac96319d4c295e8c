"""One look for every figure."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import matplotlib as mpl
import matplotlib.figure
from cycler import cycler
from matplotlib import font_manager

from sepsismart.report import narrow

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
BLUE, RED, GREEN = "#0072b2", "#d55e00", "#009e73"
ORANGE, PINK, SKY = "#e69f00", "#cc79a7", "#56b4e9"
GREY, INK = "#8a929c", "#1c2530"
PALETTE = [BLUE, RED, GREEN, ORANGE, PINK, SKY, INK, GREY]

_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=PALETTE * 2, linestyle=["-"] * 8 + ["--"] * 8),
    "grid.color": "#e4e7eb",
    "legend.frameon": False,
    "legend.fontsize": 8,
    # Text stays text, so the reader's own fonts draw any script.
    "svg.fonttype": "none",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "svg.hashsalt": "sepsismart",
    # Users' names stay text: a dollar sign starts no formula.
    "text.parse_math": False,
}


# The fonts of macOS, Windows and Linux that have Korean, Chinese or Japanese letters.
_OTHER_SCRIPTS = (
    *("Apple SD Gothic Neo", "Malgun Gothic", "NanumGothic", "Noto Sans KR", "Noto Sans CJK KR"),
    *("Noto Sans CJK JP", "Microsoft YaHei", "Yu Gothic", "Hiragino Sans", "Arial Unicode MS"),
)


@dataclass
class Figure:
    """`name` is the stem of its files; `axes` is what `Figure.subplots` returned.

    `narrow_svg` is for a phone. `png` is empty if no font on this machine has all its letters.
    """

    name: str
    caption: str
    axes: Any = field(default=None, repr=False)
    svg: bytes = field(default=b"", repr=False)
    png: bytes = field(default=b"", repr=False)
    narrow_svg: bytes = field(default=b"", repr=False)
    width: float = 7


@contextmanager
def figure(
    name: str,
    caption: str,
    *,
    width: float = 7,
    height: float = 3.6,
    reflows: bool = True,
    with_png: bool = True,
    **subplots: Any,
) -> Iterator[Figure]:
    """Draw on `.axes` inside the block; leaving it renders the figure. Sizes are in inches.

    On a phone its panels are stacked. One that never `reflows` scrolls sideways there instead.
    """
    with mpl.rc_context(_STYLE | {"font.family": _fonts()}):
        canvas = matplotlib.figure.Figure(figsize=(width, height), layout="constrained")
        result = Figure(name, caption, canvas.subplots(**subplots), width=width)
        yield result
        with warnings.catch_warnings(record=True, action="always") as raised:
            result.axes, result.svg = None, _svg(canvas)
            canvas.set_layout_engine("none")  # Laying out once is half the cost.
            if with_png and not any("missing from font" in str(w.message) for w in raised):
                png = io.BytesIO()
                canvas.savefig(png, format="png", dpi=300, pil_kwargs={"compress_level": 2})
                result.png = png.getvalue()
            if reflows and width > narrow.WIDTH:
                narrow.reflow(canvas)
                result.narrow_svg = _svg(canvas)


# For a page that is saved with no files of its figures.
page_figure = partial(figure, with_png=False)


def _svg(canvas: matplotlib.figure.Figure) -> bytes:
    file = io.BytesIO()
    canvas.savefig(file, format="svg", dpi=150, metadata={"Date": None, "Creator": None})
    return file.getvalue()


def _fonts() -> list[str]:
    installed = set(font_manager.get_font_names())
    return ["DejaVu Sans", *(name for name in _OTHER_SCRIPTS if name in installed), "sans-serif"]


def label_rows(axes: Any, labels: Sequence[str]) -> None:
    """Name the positions 0, 1, 2 and so on, from the top down."""
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)


def draw_intervals(
    axes: Any, estimates: Sequence[Any], colours: Any, shift: float = 0, **dots: Any
) -> None:
    """A dot and a line in each row, from each estimate's `value`, `low` and `high`."""
    at = [row + shift for row in range(len(estimates))]
    axes.hlines(at, [e.low for e in estimates], [e.high for e in estimates], colours, linewidth=1.2)
    look = {"facecolors": colours, "edgecolors": colours, "s": 16, "zorder": 3} | dots
    axes.scatter([e.value for e in estimates], at, **look)
    axes.grid(True, axis="x")
