"""Laying a figure out again at the width of a paper's column, so that its text need not shrink."""

import math
import textwrap
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox

# In inches. They fit ACM's and IEEE's two-column pages.
WIDTHS = {"one column": 3.3, "two columns": 6.9}
TALLEST, LOWEST_PANEL = 8.0, 1.25
LEGIBLE = 6.0  # points
HEIGHT_KEPT = 0.7  # about as much as the text is smaller than on a screen


def fit(figure: Figure, width: float) -> Bbox:
    """Rearrange the figure, and return the part to save, which is `width` inches wide."""
    if not any(axes.get_subplotspec() for axes in figure.axes):  # a tree on a figure of its own
        inches = figure.get_size_inches()
        figure.set_size_inches(inches * min(1, width / inches[0], TALLEST / inches[1]))
    elif len(figure.axes) == 1 and not figure.axes[0].axison:  # a diagram can only shrink
        scale = width / figure.get_figwidth()
        for each in figure.axes[0].texts:
            each.set_fontsize(float(each.get_fontsize()) * min(1, scale / HEIGHT_KEPT))
        figure.set_size_inches(width, min(scale * figure.get_figheight(), TALLEST))
    else:
        height = _stack(figure, width, HEIGHT_KEPT * figure.get_figheight())
        height += sum(_fold(legend, width) for legend in figure.legends)
        figure.set_size_inches(width, min(height, TALLEST))
        figure.set_layout_engine("constrained")
        _shorten_lines(figure)
    for _ in range(3):  # what the layout ignores, such as a note, may stick out
        figure.draw_without_rendering()
        drawn = Bbox.union([figure.get_tightbbox(), *map(_inches, _headings(figure.axes))])
        if drawn.width <= width + 0.01:
            break
        figure.set_figwidth(max(width / 2, figure.get_figwidth() - (drawn.width - width)))
    margin = max(width - drawn.width, -0.01) / 2
    return Bbox.from_extents(drawn.x0 - margin, drawn.y0 - 0.02, drawn.x1 + margin, drawn.y1 + 0.02)


def smallest_text(figure: Figure) -> float:
    """In points."""
    shown = (each for each in figure.findobj(Text) if each.get_visible() and each.get_text())
    return min((float(each.get_fontsize()) for each in shown), default=math.inf)


def _stack(figure: Figure, width: float, height: float) -> float:
    """In one column, put the panels below each other. Returns the height that they need."""
    specs: dict[Any, Any] = {axes: axes.get_subplotspec() for axes in figure.axes}
    specs = {axes: spec for axes, spec in specs.items() if spec}
    if len({spec.get_gridspec() for spec in specs.values()}) > 1:
        return height
    rows, across = next(iter(specs.values())).get_gridspec().get_geometry()
    if across == 1 or width > WIDTHS["one column"]:
        return height
    cells = sorted({spec.num1 for axes, spec in specs.items() if axes.get_visible()})
    for axes, spec in specs.items():  # a title above a column is for all its panels
        above = [top for top, its in specs.items() if its.num1 == spec.num1 % across]
        if axes.axison and above and not _titles(axes) and (titles := _titles(above[0])):
            axes.set_title(titles[0].get_text())
    across = 1 if len(cells) * LOWEST_PANEL <= TALLEST else 2
    grid = figure.add_gridspec(math.ceil(len(cells) / across), across)
    for axes, spec in specs.items():
        place = cells.index(spec.num1) if spec.num1 in cells else 0
        shared = axes.get_shared_y_axes().get_siblings(axes)
        axes.set_subplotspec(grid[place])
        axes.tick_params(labelbottom=axes.xaxis.get_ticks_position() != "top")
        if len(shared) > 1 and place % across == 0:
            axes.tick_params(labelleft=True)
            axes.set_ylabel(axes.get_ylabel() or max(each.get_ylabel() for each in shared))
            axes.yaxis.label.set_visible(True)
    return grid.nrows * max(LOWEST_PANEL, 0.85 * height / rows)


def _fold(legend: Any, width: float) -> float:
    """Give a figure's legend as few columns as fit, below or above. Returns the height it adds."""
    before = _inches(legend)
    beside = len(stacks := legend.get_children()[0].get_children()[1].get_children()) == 1
    entries = [entry for stack in stacks for entry in stack.get_children()]
    # Matplotlib's `set_ncols` does nothing to a legend that is already made.
    if beside and len(entries) > 1:
        legend.set_loc("outside lower center")
        legend.set_bbox_to_anchor(None)
    first: Any = stacks[0] if stacks else None
    for count in range(len(entries) if beside else len(stacks), 0, -1):
        parts = np.array_split(np.arange(len(entries)), count)
        stacks[:] = [
            type(first)(pad=0, sep=first.sep, children=[entries[at] for at in part])
            for part in parts
        ]
        if _inches(legend).width <= width - 0.1:
            break
    return float(_inches(legend).height - (0 if beside else before.height))


def _shorten_lines(figure: Figure) -> None:
    """Wrap names and titles that are too long for their panel, and slant ticks that collide."""
    width = figure.get_figwidth()
    for axes in figure.axes:
        names = axes.get_yticklabels()
        if any(_inches(name).width > 0.45 * width for name in names):
            axes.set_yticks(axes.get_yticks(), [_wrapped(name, 0.45 * width) for name in names])
    for _ in range(2):  # wrapping changes the layout
        figure.draw_without_rendering()
        for axes in figure.axes:
            room = np.array(axes.bbox.size) / figure.dpi
            for title in _titles(axes):
                title.set_text(_wrapped(title, room[0]))
            axes.xaxis.label.set_text(_wrapped(axes.xaxis.label, room[0] + 0.2))
            axes.yaxis.label.set_text(_wrapped(axes.yaxis.label, 0.9 * room[1]))
            ticks = [each for each in axes.get_xticklabels() if each.get_text()]
            boxes = [_inches(each).padded(0.01) for each in ticks]
            if any(one.overlaps(other) for one, other in pairwise(boxes)):
                for each in ticks:
                    each.set(rotation=45, ha="right", rotation_mode="anchor")
        for each in figure.texts:
            each.set_text(_wrapped(each, figure.get_figheight() if each.get_rotation() else width))


def _titles(axes: Any) -> list[Text]:
    titles = {axes.get_title(side) for side in ("left", "center")} - {""}
    return [
        each for each in axes.get_children() if isinstance(each, Text) and each.get_text() in titles
    ]


def _headings(panels: list[Any]) -> list[Text]:
    """Titles and labels, whose length matplotlib leaves out of a figure's extent."""
    labels = [axis.label for axes in panels if axes.axison for axis in (axes.xaxis, axes.yaxis)]
    headings = [*labels, *(title for axes in panels for title in _titles(axes))]
    return [each for each in headings if each.get_visible() and each.get_text()]


def _wrapped(words: Text, room: float) -> str:
    box, content = _inches(words), words.get_text()
    length = box.height if words.get_rotation() == 90 else box.width
    if length <= room or not content:
        return content
    letters = max(12, int(0.92 * max(map(len, content.splitlines())) * room / length))
    return textwrap.fill(content, letters, break_long_words=False)


def _inches(artist: Any) -> Any:
    return artist.get_window_extent().transformed(artist.figure.dpi_scale_trans.inverted())
