"""The three sweeps, each drawn whole."""

from itertools import cycle

import numpy as np
from matplotlib.figure import Figure

from treevo.study import style
from treevo.study.analyses.lazy import published
from treevo.study.analyses.lazy.plan import STANDARD
from treevo.study.analyses.sensitivity import leads, report
from treevo.study.study import Study


def grid(study: Study) -> Figure:
    table = report.grid(study)
    methods = [*report.lazy_lines(table)["method"].unique(), STANDARD]
    colours, places = style.colours(table["tournament size"]), np.arange(len(methods))
    figure, panels = style.subplots(1, 2)
    for axes, (measure, name) in zip(panels, leads.SCORES.items(), strict=True):
        scores = table.pivot_table(name, "method", "tournament size").loc[methods]
        offsets = (np.arange(len(colours)) - (len(colours) - 1) / 2) * 0.25 / len(colours)
        for size, offset, marker in zip(scores, offsets, cycle(style.MARKERS)):
            look = {"color": colours[size], "marker": marker, "markersize": 6}
            axes.plot(
                places[:-1] + offset, scores[size][:-1], label=f"tournaments of {size}", **look
            )
            axes.plot(places[-1] + offset, scores[size][STANDARD], **look)
        if published.BEST in methods:
            place, label = methods.index(published.BEST), "published, for the paper's data sets"
            axes.plot(place, published.SCORES[measure], label=label, **style.PUBLISHED)
        axes.set_xticks(places, methods)
        axes.set(xlim=(-0.4, len(methods) - 0.6), xlabel="evaluation", ylabel=f"mean test {name}")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


def penalties(study: Study) -> Figure:
    table = report.penalties(study)
    labels = {name: f"mean test {name}" for name in leads.SCORES.values()}
    figure, panels = style.subplots(1, 3, height=3.2)
    for axes, (name, label) in zip(panels, (labels | {"nodes": "mean nodes"}).items(), strict=True):
        looks = zip(table["method"].unique(), (style.BLUE, style.VERMILION), "os", strict=True)
        for method, colour, marker in looks:
            own = table[table["method"] == method]
            axes.plot(range(len(own)), own[name], color=colour, marker=marker, label=method)
        axes.set_xticks(range(len(own)), [f"{penalty:g}" for penalty in own["node penalty"]])
        axes.set(xlabel="node penalty", ylabel=label)
    panels[-1].set_yscale("log")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


def readings(study: Study) -> Figure:
    lines = report.lazy_lines(report.readings(study))
    figure, panels = style.subplots(1, 2, height=1.2 + 0.27 * len(lines), sharey=True)
    for axes, name in zip(panels, leads.SCORES.values(), strict=True):
        leads.draw(axes, lines, "reading", name)
        axes.set(title=name, xlabel=f"{report.largest_lazy(study)} minus {STANDARD}")
    return figure
