"""Figures 2 to 4: where the time goes, how many evaluations are made, and the weights."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from treevo.study import style
from treevo.study.analyses.cost import measures, plan, published, report
from treevo.study.analyses.cost.plan import BIT_SETS, LAZY, ROW_BY_ROW, STANDARD
from treevo.study.study import Study

POPULATIONS = np.arange(min(plan.POPULATIONS), max(plan.POPULATIONS) + 1)
LOOKS: dict[int, dict[str, Any]] = {
    size: {"color": colour, "marker": marker}
    for size, colour, marker in zip(
        published.LAZY_EVALUATIONS, (style.GREEN, style.ORANGE, style.VERMILION), "sD^", strict=True
    )
}


def operator_shares(study: Study) -> Figure:
    rows = study.rows("cost", "operators")
    figure, panels = style.subplots(1, 2, 2.7, sharey=True)
    for axes, method, colour in zip(
        panels, (ROW_BY_ROW, BIT_SETS), (style.SKY, style.BLUE), strict=True
    ):
        shares = measures.shares(rows, method).mean()
        bars = axes.barh(shares.index, shares, 0.6, color=colour)
        axes.bar_label(bars, [f"{share:.1%}" for share in shares], padding=4)
        axes.set(title=f"Evaluated {'by ' * (method == BIT_SETS)}{method}", xlim=(0, 1.18))
        axes.set(xlabel="share of the loop's CPU time", xticks=np.linspace(0, 1, 5))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(False, axis="y")
    label = f"published, on {published.DATASET}: {published.EVALUATION_SHARE:.0%}"
    panels[0].plot(published.EVALUATION_SHARE, -0.5, label=label, **style.PUBLISHED)
    figure.legend(loc="outside upper right")
    panels[0].invert_yaxis()
    return figure


def evaluations(study: Study) -> Figure:
    figure, (chance, count) = style.subplots(2, 1, 6.2, sharex=True, height_ratios=(2, 3))
    for size, look in LOOKS.items():
        drawn = 1 - (1 - 1 / POPULATIONS) ** size
        chance.plot(POPULATIONS, drawn, label=f"tournaments of {size}", markevery=30, **look)
    chance.set(title="The chance that a given tree is in a tournament", ylabel="probability")
    chance.legend()
    _counts(study, count)
    count.set(title="Evaluations in one generation", xlabel="population size")
    count.set(ylabel="evaluations (one tree on one row)", yscale="log")
    count.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def _counts(study: Study, axes: Axes) -> None:
    table = report.evaluations(study)
    standard: tuple[str, int, str, dict[str, Any]] = (
        STANDARD,
        2,
        "standard GP",
        {"color": style.BLUE, "marker": "o"},
    )
    lazy = [(LAZY, size, f"lazy, tournaments of {size}", look) for size, look in LOOKS.items()]
    for method, size, label, look in (standard, *reversed(lazy)):
        own = table[(table["method"] == method) & (table["tournament"] == size)]
        axes.plot(own["population"], own["counted"], linestyle="none", label=label, **look)
        slope = own["formula"].iloc[0] / own["population"].iloc[0]
        axes.plot(POPULATIONS, slope * POPULATIONS, color=look["color"])
    axes.plot([], [], color=style.GREY, label="lines: the paper's formula")
    axes.plot([], [], "o", color=style.GREY, label="points: counted in our runs")
    printed = [published.STANDARD_EVALUATIONS, *published.LAZY_EVALUATIONS.values()]
    axes.plot([published.POPULATION + 4] * 4, printed, label="published", **style.PUBLISHED)


def weights(study: Study) -> Figure:
    """The first run. Weights take the lower part of a panel, as in the paper."""
    rows = study.rows("cost", "weights").query("repeat == 0")
    stops = rows.groupby("generation")
    height = 0.8 + 2.3 * len(stops)
    figure, panels = style.subplots(len(stops), 1, height, sharex=True, squeeze=False)
    for axes, (generation, stop) in zip(panels.flat, stops, strict=True):
        (line,) = axes.plot(stop["row"], stop["picks"], color=style.BLUE, linewidth=0.6)
        axes.set(title=f"Generation {generation:,}", ylabel="picks so far")
        axes.set_ylim(0, 1.05 * rows["picks"].max())
        right = axes.twinx()
        area = right.fill_between(
            stop["row"], stop["weight"], step="mid", color=style.ORANGE, alpha=0.8, linewidth=0
        )
        right.set(ylabel="weight", ylim=(0, 3 * rows["weight"].max()))
        right.grid(False)
        right.spines["right"].set_visible(True)
        axes.margins(x=0)
    axes.set_xlabel(f"training row of {plan.dataset(study).name}, in the order of the file")
    labels = ["picks (left axis)", "weight (right axis)"]
    figure.legend([line, area], labels, loc="outside upper right", ncols=2)
    return figure
