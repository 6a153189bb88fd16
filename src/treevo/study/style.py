"""The one look of all figures, in Okabe and Ito's colours, which the colour-blind tell apart."""

from collections.abc import Iterable
from itertools import cycle
from typing import Any

import seaborn as sns
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogFormatter, LogLocator, NullFormatter

from treevo.study import text

BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PURPLE, YELLOW, GREY = "#56B4E9", "#CC79A7", "#F0E442", "#8C8C8C"
INK = "#222222"
PALETTE = (BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE, GREY, YELLOW)
MARKERS = "osD^vPX<"
SEQUENTIAL, DIVERGING = "cividis", "PuOr"
WIDTH = 9.0

# Whatever a paper printed is drawn this way, and nothing else is.
PUBLISHED: dict[str, Any] = {"color": INK, "marker": "*", "markersize": 11, "linestyle": "none"}

_KEPT_COLOURS = {
    "IFBM": BLUE,
    "MSBM": ORANGE,
    "FBM": GREEN,
    "SGMP": VERMILION,
    "standard GP": BLUE,
    "row by row": SKY,
    "bit sets": BLUE,
    "lazy GP": VERMILION,
    "lazy 2": ORANGE,
    "lazy 5": GREEN,
    "lazy 10": VERMILION,
    "semantic GP": ORANGE,
    "Pareto": GREEN,
    "CART": SKY,
    "pruned CART": PURPLE,
    "random forest": GREY,
    "majority class": GREY,
}


def colours(names: Iterable[Any]) -> dict[Any, str]:
    """A colour for each name. A method that recurs has the same one in every figure."""
    names = list(dict.fromkeys(names))
    taken = {_KEPT_COLOURS.get(name) for name in names}
    free = cycle([colour for colour in (*PALETTE, INK) if colour not in taken])
    return {name: _KEPT_COLOURS.get(name) or next(free) for name in names}


def subplots(rows: int = 1, columns: int = 1, height: float = 3.6, **options: Any) -> Any:
    """A figure of the common width and its axes. It is not pyplot's, so it is shown only once."""
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def box(axes: Axes, values: Any, position: float, colour: str) -> None:
    """A box plot with whiskers at the extremes and a cross at the mean."""
    axes.boxplot(
        values,
        positions=[position],
        widths=0.55,
        whis=(0, 100),
        showmeans=True,
        patch_artist=True,
        manage_ticks=False,
        boxprops={"facecolor": (colour, 0.45)},
        medianprops={"color": INK},
        meanprops={"marker": "x", "markeredgecolor": INK, "markeredgewidth": 1.4},
    )


def apply() -> None:
    sns.set_theme(
        context="paper",
        style="whitegrid",
        palette=list(PALETTE),
        font="DejaVu Sans",
        font_scale=1.05,
        rc={
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.titlelocation": "left",
            "axes.titleweight": "bold",
            "grid.color": "#E6E6E6",
            "legend.frameon": False,
            "pdf.fonttype": 42,  # publishers reject the default, Type 3
            "savefig.dpi": 120,
            "text.parse_math": False,  # a `$` in a user's name is a dollar sign
        },
    )


def for_print() -> None:
    """Smaller text and finer lines, for a figure that is printed at the size it is saved."""
    sizes = ["font.size", "axes.labelsize", "axes.titlesize", "legend.title_fontsize"]
    small = ["xtick.labelsize", "ytick.labelsize", "legend.fontsize"]
    finer = {"lines.linewidth": 1.0, "lines.markersize": 3.5, "grid.linewidth": 0.5}
    changes: Any = dict.fromkeys(sizes, 7.5) | dict.fromkeys(small, 7.0) | finer
    changes |= {"axes.linewidth": 0.6, "legend.columnspacing": 1.2, "savefig.dpi": 300}
    rcParams.update(changes)


def plain_log_ticks(figure: Figure) -> None:
    """Matplotlib writes logarithmic ticks as mathematics, which `apply` turns off."""
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if isinstance(axis.get_major_formatter(), LogFormatter):
            low, high = sorted(axis.get_view_interval())
            if isinstance(axis.get_major_locator(), LogLocator) and high < 100 * low:
                axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axis.set_major_formatter(FuncFormatter(_tick))
        if isinstance(axis.get_minor_formatter(), LogFormatter):
            axis.set_minor_formatter(NullFormatter())


def _tick(value: float, _position: int) -> str:
    if 1e-3 <= value < 1e6 or value <= 0:
        return f"{value:,g}"
    factor, power = f"{value:.0e}".split("e")
    raised = text.superscript(int(power))
    return f"10{raised}" if factor == "1" else f"{factor}×10{raised}"
