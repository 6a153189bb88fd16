"""Figure 3 and the success rates, drawn from the rows of any searches."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from treevo.study import statistics, style
from treevo.study.analyses.search import measures, published
from treevo.study.statistics import Estimate

SIZE = "n (variables, and training rows)"
MARKER = dict(zip(("ifbm", "msbm", "fbm", "sgmp"), style.MARKERS, strict=False))
COLOUR = {name: style.colours([name.upper()])[name.upper()] for name in MARKER}


def run_times(by_title: Mapping[str, pd.DataFrame]) -> Figure:
    """For each set of rows, a box plot for each mutation and a comparison of their means."""
    mutations = list(next(iter(by_title.values())).mutation.unique())
    shape = len(by_title), len(mutations) + 1
    figure, grid = style.subplots(*shape, 0.4 + 3.1 * len(by_title), sharey=True, squeeze=False)
    for (title, rows), (*panels, means) in zip(by_title.items(), grid, strict=True):
        sizes = sorted(rows.n.unique())
        for ax, mutation in zip(panels, mutations, strict=True):
            times = [measures.run_times(measures.runs_of(rows, mutation, n)) for n in sizes]
            _boxes(ax, times, COLOUR[mutation])
            ax.set_title(mutation.upper())
            estimates = [statistics.mean(each) for each in times]
            points(means, range(len(sizes)), estimates, **_look(mutation))
        means.set_title("Means, 99% intervals" if len(mutations) < 4 else "Means")
        means.legend(loc="best")
        for ax in (*panels, means):
            _size_axis(ax, sizes, SIZE if len(mutations) < 3 else "n")
        panels[0].set_ylabel(f"{title}\ngenerations to a perfect fit".strip())
    found = pd.concat(map(measures.run_times, by_title.values())).clip(lower=1)
    limits = (found.min() / 1.5, found.max() * 1.5) if len(found) else (1, 10)
    grid[0, 0].set(ylim=limits, yscale="log")
    return figure


def success_rates(by_title: Mapping[str, pd.DataFrame]) -> Figure:
    """A panel for each mutation, with a line for each set of rows and a star for the paper."""
    first = next(iter(by_title.values()))
    mutations, sizes = list(first.mutation.unique()), sorted(first.n.unique())
    figure, grid = style.subplots(1, len(mutations), 3.3, sharey=True, squeeze=False)
    legend: dict[str, Any] = {}
    for ax, mutation in zip(grid[0], mutations, strict=True):
        for at, (title, rows) in enumerate(by_title.items()):
            rates = [measures.success(measures.runs_of(rows, mutation, n)) for n in sizes]
            look: dict[str, Any] = {"label": title, "marker": style.MARKERS[at % 8]}
            look |= {"color": style.INK if at % 2 else style.GREY, "ls": "-" if at % 2 else "--"}
            if len(by_title) == 1:
                look |= {"color": COLOUR[mutation], "ls": "-"}
            points(ax, range(len(sizes)), rates, **look)
        printed = [published.SUCCESS.get((mutation, n), np.nan) for n in sizes]
        if not np.isnan(printed).all():
            ax.plot(np.arange(len(sizes)) + 0.14, printed, label="published", **style.PUBLISHED)
        ax.set_title(mutation.upper())
        _size_axis(ax, sizes, SIZE if len(mutations) < 4 else "n")
        handles, labels = ax.get_legend_handles_labels()
        legend = dict(zip(labels, handles, strict=True)) | legend
    grid[0, 0].set_ylabel("success rate, with 99% interval")
    grid[0, 0].yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    figure.legend(legend.values(), legend.keys(), loc="outside upper right", ncols=4)
    return figure


def points(ax: Axes, x: Any, estimates: Sequence[Estimate], **look: Any) -> None:
    value, low, high = np.array([(each.value, each.low, each.high) for each in estimates]).T
    ax.plot(x, value, **look)
    ax.vlines(x, low, high, color=look["color"], linewidth=1)


def _look(mutation: str) -> dict[str, Any]:
    return {"label": mutation.upper(), "color": COLOUR[mutation], "marker": MARKER[mutation]}


def _boxes(ax: Axes, times: Sequence[pd.Series], colour: str) -> None:
    for position, each in enumerate(times):
        if each.empty:
            place = ax.get_xaxis_transform()
            ax.text(position, 0.5, "none solved", transform=place, rotation=90, ha="center")
            continue
        # A first tree that is already right has no place on a logarithmic axis.
        style.box(ax, each.clip(lower=1), position, colour)


def _size_axis(ax: Axes, sizes: Sequence[int], label: str) -> None:
    ax.set_xticks(range(len(sizes)), map(str, sizes))
    ax.set(xlim=(-0.5, len(sizes) - 0.5), xlabel=label)
    ax.grid(False, axis="x")
