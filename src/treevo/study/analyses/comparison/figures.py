"""Accuracy against size, mean ranks, and time."""

from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure

from treevo.study import paired, style
from treevo.study.analyses.comparison import report

MOST_LEAVES = 1e100  # a logarithmic axis overflows near the largest float


def leaves(rows: pd.DataFrame) -> Figure:
    figure, axes = style.subplots(height=4.2)
    scores, handles = report.scores(rows), []
    colours = style.colours(scores["learner"])
    markers, dashes = cycle(style.MARKERS), cycle(["--", ":", "-."])
    for name, accuracy, size in scores[["learner", "accuracy", "leaves"]].to_numpy():
        if pd.isna(size):
            handles.append(axes.axhline(accuracy, color=colours[name], ls=next(dashes)))
        else:
            at = min(size, MOST_LEAVES), accuracy
            handles += axes.plot(*at, color=colours[name], marker=next(markers), ms=9, ls="")
    sizes = scores["leaves"].dropna().clip(upper=MOST_LEAVES).tolist() or [2, 50]
    axes.set(xscale="log", xlim=(min(sizes) / 2, max(sizes) * 2))
    axes.set(xlabel="leaves (mean)", ylabel="test accuracy (mean)")
    axes.margins(y=0.1)
    figure.legend(handles, list(colours), loc="outside right upper")
    return figure


def ranks(rows: pd.DataFrame) -> Figure:
    means = paired.dataset_means(rows, "accuracy")
    figure, axes = style.subplots(height=1.4 + 0.2 * means.shape[1])
    paired.draw_critical_difference(means, axes)
    return figure


def time(rows: pd.DataFrame) -> Figure:
    seconds = report.fit_seconds(rows).clip(lower=1e-6)
    figure, axes = style.subplots(height=1.1 + 0.33 * seconds.shape[1])
    for at, (name, colour) in enumerate(style.colours(seconds.columns).items()):
        axes.plot(seconds[name], [at] * len(seconds), "o", color=colour, alpha=0.7)
        axes.plot(seconds[name].mean(), at, "|", color=style.INK, ms=16, mew=2)
    axes.set_yticks(range(seconds.shape[1]), seconds.columns)
    axes.set(xscale="log", ylim=(seconds.shape[1] - 0.5, -0.5))
    axes.set_xlabel(f"{report.SECONDS} (a dot for each data set, a bar at their mean)")
    return figure
