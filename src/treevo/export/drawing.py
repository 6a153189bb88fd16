"""A Tree drawn with matplotlib. Lengths are in points, before the drawing is scaled to its axes."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from matplotlib import font_manager, rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyBboxPatch, Rectangle
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Bbox

from treevo.export.layout import spread
from treevo.export.outline import (
    FAINT,
    INK,
    LINE,
    PAPER,
    RULE,
    Item,
    Outline,
    colour,
    percent,
    rows,
    wrap,
)
from treevo.tree import Leaf, Tree

PAD, GAP, STEM, BAR = 5.0, 7.0, 8.0, 4.0
LEADING = 1.3
MOST_LINES = 8
SMALLEST_SCALE = 0.2  # below this, text is under two points high
LONGEST_SIDE = 40.0  # inches, of a figure made here
STYLES = {
    "title": (10.0, "normal", INK),
    "class": (10.0, "bold", INK),
    "edge": (9.0, "normal", INK),
    "small": (8.0, "normal", FAINT),
}
# Matplotlib's own font lacks many scripts. It falls back on those of these that are installed.
FALLBACK_FONTS = ("Noto Sans CJK JP", "Noto Sans CJK SC", "Microsoft YaHei", "Arial Unicode MS")


@dataclass(frozen=True)
class Block:
    """Centred lines, each with a style."""

    lines: tuple[tuple[str, str], ...]
    size: tuple[float, float]

    @classmethod
    def of(
        cls, *parts: tuple[str, str], width: int = 26, pad: float = 0, foot: float = 0
    ) -> "Block":
        lines = []
        for text, style in parts:
            wrapped = wrap(text, width) if text else []
            if len(wrapped) > MOST_LINES:
                wrapped[MOST_LINES - 2 : -1] = ["…"]
            lines += [(line, style) for line in wrapped]
        widest = max((_width(*line) for line in lines), default=0)
        height = sum(STYLES[style][0] * LEADING for _, style in lines)
        return cls(tuple(lines), (widest + 2 * pad, height + pad + foot))


class Plan:
    """Where each box, edge label and line goes, from the top down or from left to right."""

    def __init__(self, outline: Outline, sideways: bool, with_rule: bool) -> None:
        items = outline.items
        self.outline = outline
        self.boxes = {item: _box(outline, item) for item in items}
        self.edges = {
            item: Block.of((outline.edge(item) if item.parent else "", "edge"), pad=2)
            for item in items
        }
        across, along = (1, 0) if sideways else (0, 1)
        breadth = {i: max(self.boxes[i].size[across], self.edges[i].size[across]) for i in items}
        middle = spread(items, breadth, GAP)

        # Each level is a fork, a band of edge labels and a band of boxes, so nothing can overlap.
        bands = np.zeros((items[-1].level + 1, 2))
        for item in items:
            lengths = (self.edges[item].size[along], self.boxes[item].size[along])
            bands[item.level] = np.maximum(bands[item.level], lengths)
        ends = np.cumsum(bands.sum(axis=1) + 3 * STEM)
        starts = ends - bands[:, 1]
        forks = starts - bands[:, 0] - 2 * STEM

        def point(item: Item, distance: float) -> tuple[float, float]:
            return (distance, -middle[item]) if sideways else (middle[item], -distance)

        self.box_at, self.edge_at, self.lines = {}, {}, []
        for item in items:
            start, fork = starts[item.level], forks[item.level]
            self.box_at[item] = point(item, start + self.boxes[item].size[along] / 2)
            if item.parent:
                self.edge_at[item] = point(item, (fork + start) / 2)
                corners = [point(item.parent, fork), point(item, fork), point(item, start)]
                self.lines.append([self.box_at[item.parent], *corners])

        drawn = Bbox.union(
            [_bounds(self.boxes[item], at) for item, at in self.box_at.items()]
            + [_bounds(self.edges[item], at) for item, at in self.edge_at.items()]
        )
        notes = (outline.cut_note(), RULE if with_rule and self.lines else "")
        self.note = Block.of(*((n, "small") for n in notes), width=max(42, int(drawn.width / 5)))
        self.note_at = (drawn.x0 + drawn.width / 2, drawn.y0 - GAP - self.note.size[1] / 2)
        noted = [_bounds(self.note, self.note_at)] if self.note.lines else []
        self.bounds = Bbox.union([drawn, *noted]).padded(PAD)

    def scale(self, room: Any) -> float:
        return float(min(1, *(room / self.bounds.size)))


class Fit(Artist):
    """Scales a drawing to its axes whenever they are drawn, since a layout may resize them."""

    zorder = -1

    def __init__(self, ax: Axes, bounds: Bbox) -> None:
        super().__init__()
        self.ax, self.bounds, self.to_axes = ax, bounds, Affine2D()
        self.font_sizes: dict[Any, float] = {}
        self.line_widths: dict[Any, float] = {}
        self.room = (0.0, 0.0)

    def draw(self, renderer: Any) -> None:
        self.rescale()

    def rescale(self) -> None:
        room = _room(self.ax)
        if tuple(room) == self.room or not room.all():
            return
        self.room = tuple(room)
        scale = min(1, *(room / self.bounds.size))
        top_middle = (self.bounds.x0 + self.bounds.width / 2, self.bounds.y1)
        self.to_axes.clear().translate(*np.negative(top_middle))
        self.to_axes.scale(*(scale / room)).translate(0.5, 1)
        for text, size in self.font_sizes.items():
            text.set_fontsize(max(1, size * scale))
        for shape, width in self.line_widths.items():
            shape.set_linewidth(width * scale)


def plot(tree: Tree, ax: Axes | None, max_nodes: int) -> Axes:
    # A figure made here is mostly seen at the width of a page.
    room = np.array([9.0, LONGEST_SIDE]) * 72 if ax is None else _room(ax)
    plan = _plan(Outline(tree, max_nodes), room, with_rule=ax is None)
    if ax is None:
        import matplotlib.pyplot as plt

        room = np.full(2, LONGEST_SIDE * 72)
    while plan.scale(room) < SMALLEST_SCALE and (shown := len(plan.outline.items)) > 1:
        plan = _plan(Outline(tree, shown * 2 // 3), room, with_rule=ax is None)
    if ax is None:
        inches = plan.bounds.size * plan.scale(room) / 72
        ax = plt.figure(figsize=tuple(inches), layout="none").add_axes((0, 0, 1, 1))
    _paint(plan, ax)
    return ax


def _plan(outline: Outline, room: Any, with_rule: bool) -> Plan:
    """From the top down, unless the tree is large and would be much easier to read on its side."""
    upright = Plan(outline, False, with_rule)
    if sum(not item.children for item in outline.items) <= 16:
        return upright
    sideways = Plan(outline, True, with_rule)
    return sideways if sideways.scale(room) > 1.25 * upright.scale(room) else upright


def _paint(plan: Plan, ax: Axes) -> None:
    fit = Fit(ax, plan.bounds)
    placed: dict[str, Any] = {
        "transform": fit.to_axes + ax.transAxes,
        "clip_on": False,
        "in_layout": False,
    }

    def write(block: Block, at: tuple[float, float], foot: float = 0) -> None:
        y = at[1] + (foot + sum(STYLES[style][0] * LEADING for _, style in block.lines)) / 2
        for line, style in block.lines:
            size, _, ink = STYLES[style]
            text = ax.text(at[0], y - size, line, fontproperties=_font(style), color=ink, **placed)
            text.set(ha="center", va="baseline", parse_math=False, usetex=False)
            fit.font_sizes[text] = size
            y -= size * LEADING

    lines = LineCollection(plan.lines, colors=LINE, zorder=0.5, **placed)
    fit.line_widths[ax.add_collection(lines, autolim=False)] = 0.9
    for item, at in plan.edge_at.items():
        area = _bounds(plan.edges[item], at)
        ax.add_artist(Rectangle(tuple(area.p0), *area.size, fc="white", ec="none", **placed))
        write(plan.edges[item], at)
    for item, at in plan.box_at.items():
        area, node = _bounds(plan.boxes[item], at), item.node
        box = FancyBboxPatch(tuple(area.p0), *area.size, "round,pad=0,rounding_size=3.5", **placed)
        box.set(facecolor=PAPER, edgecolor=LINE, linestyle="--" if item.cut else "-")
        fit.line_widths[ax.add_artist(box)] = 0.9
        shares = node.shares or () if isinstance(node, Leaf) else ()
        if isinstance(node, Leaf):
            box.set(facecolor=colour(node.label, 0.22), edgecolor=colour(node.label))
        x = area.x0 + PAD
        for label in np.flatnonzero(shares):
            width = shares[label] * (area.width - 2 * PAD)
            part = Rectangle((x, area.y0 + PAD - 1), width, BAR, fc=colour(label), **placed)
            part.set_edgecolor("white")
            fit.line_widths[ax.add_artist(part)] = 0.3
            x += width
        write(plan.boxes[item], at, foot=BAR + 2 if shares else 0)
    write(plan.note, plan.note_at)
    ax.set_axis_off()
    ax.add_artist(fit).set_in_layout(False)
    fit.rescale()


def _box(outline: Outline, item: Item) -> Block:
    leaf = item.node
    if not isinstance(leaf, Leaf):
        return Block.of((outline.title(item), "title"), pad=PAD)
    share = percent(leaf.shares[leaf.label]) if leaf.shares else ""
    details = " · ".join(filter(None, (rows(leaf), share)))
    foot = BAR + 2 if leaf.shares else 0
    return Block.of((outline.title(item), "class"), (details, "small"), pad=PAD, foot=foot)


def _bounds(block: Block, middle: tuple[float, float]) -> Bbox:
    return Bbox.from_bounds(*(np.array(middle) - np.array(block.size) / 2), *block.size)


def _room(ax: Axes) -> Any:
    return ax.bbox.size * 72 / ax.figure.dpi


def _width(line: str, style: str) -> float:
    """With a little to spare, since small text is widened to whole pixels."""
    return 1.06 * text_to_path.get_text_width_height_descent(line, _font(style), False)[0]


def _font(style: str) -> FontProperties:
    size, weight, _ = STYLES[style]
    return FontProperties([*rcParams["font.family"], *_fallbacks()], weight=weight, size=size)


@cache
def _fallbacks() -> list[str]:
    installed = set(font_manager.get_font_names())
    return [name for name in FALLBACK_FONTS if name in installed]
