"""Figures 5 and 6, and the ranks over data sets."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from treevo.study import paired, style
from treevo.study.analyses.lazy import published, report
from treevo.study.analyses.lazy.claims import NAMES
from treevo.study.analyses.lazy.plan import MAJORITY
from treevo.study.study import Study


def figure_5(study: Study) -> Figure:
    rows = report.scored(study)
    heights = 2.9, 0.9 + 0.42 * len(study.datasets)
    figure, grid = style.subplots(2, 2, sum(heights) + 0.4, height_ratios=heights, sharey="row")
    for (top, bottom), (measure, name) in zip(grid.T, NAMES.items(), strict=True):
        _pooled(top, rows, measure)
        _by_dataset(bottom, paired.dataset_means(rows, measure))
        top.set(title=f"Test {name}, all runs", ylabel=name, ylim=(0, 1.03))
        bottom.set(title=f"Mean test {name} on each data set", xlabel=name, xlim=(0, 1.03))
    handles, labels = (
        [*below, *above]
        for below, above in zip(
            bottom.get_legend_handles_labels(), top.get_legend_handles_labels(), strict=True
        )
    )
    figure.legend(handles, labels, loc="outside lower center", ncols=6)
    return figure


def _pooled(axes: Axes, rows: pd.DataFrame, measure: str) -> None:
    colours = style.colours(rows["method"])
    for at, (method, scores) in enumerate(rows.groupby("method", sort=False)[measure]):
        style.box(axes, scores, at, colours[method])
        if method == published.BEST:
            axes.plot(at + 0.4, published.SCORES[measure], label="published", **style.PUBLISHED)
    axes.set_xticks(range(len(colours)), [name.replace(" ", "\n") for name in colours])
    axes.set_xlim(-0.5, len(colours) - 0.5)
    axes.grid(False, axis="x")


def _by_dataset(axes: Axes, means: pd.DataFrame) -> None:
    colours, places = style.colours(means.columns), np.arange(len(means))
    methods = means.columns.drop(MAJORITY)
    offsets = np.linspace(-0.22, 0.22, len(methods))
    for method, offset, marker in zip(methods, offsets, cycle(style.MARKERS)):
        axes.plot(means[method], places + offset, marker, color=colours[method], label=method)
    axes.vlines(means[MAJORITY], places - 0.42, places + 0.42, style.GREY, lw=2, label=MAJORITY)
    axes.set_yticks(places, means.index)
    axes.set_ylim(len(means) - 0.5, -0.5)


def figure_6(study: Study) -> Figure:
    table = report.times(study)
    lazy = table["method"][2:]
    palette = style.colours(report.scored(study)["method"])
    colours = [style.SKY, style.BLUE, *(palette[name] for name in lazy)]
    figure, (clock, share) = style.subplots(1, 2, 1.2 + 0.38 * len(table), sharey=True)
    for axes, value, margin, label in (
        (clock, "CPU ms", "ms ±", "{:,.0f}"),
        (share, "share of time", "share ±", "{:.0%}"),
    ):
        bars = axes.barh(table["method"], table[value], 0.6, xerr=table[margin], color=colours)
        axes.bar_label(bars, [label.format(each) for each in table[value]], padding=4)
        axes.grid(False, axis="y")
        axes.margins(x=0.14)
    printed = table["published share"].where(table["method"] == published.BEST)
    if printed.notna().any():
        label = f"published: {published.TIME_SHARE:.1%}"
        share.plot(printed, np.arange(len(table)) - 0.42, label=label, **style.PUBLISHED)
        figure.legend(loc="outside upper right")
    clock.set(xlabel="CPU time of a run (ms), with 99% interval", xlim=0)
    share.set(xlabel="share of the row-by-row time", xlim=0)
    share.xaxis.set_major_formatter(PercentFormatter(1))
    clock.invert_yaxis()
    return figure


def ranks(study: Study) -> Figure:
    rows = report.scored(study)
    figure, panels = style.subplots(2, 1, 2 * (1.2 + 0.2 * rows["method"].nunique()))
    for axes, (measure, name) in zip(panels, NAMES.items(), strict=True):
        paired.draw_critical_difference(paired.dataset_means(rows, measure), axes)
        axes.set_title(f"By {name}")
    return figure
