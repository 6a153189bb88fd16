"""The parts of lazy evaluation, the race on equal budgets, and training against test accuracy."""

import pandas as pd
from matplotlib.figure import Figure

from treevo.study import style
from treevo.study.analyses.anatomy import tables
from treevo.study.analyses.anatomy.experiments import SHARES
from treevo.study.analyses.anatomy.plan import LAZY
from treevo.study.analyses.lazy.plan import STANDARD
from treevo.study.analyses.sensitivity import leads
from treevo.study.study import Study

COLOURS = style.colours(tables.RACERS.values())
MARKERS = dict(zip(tables.RACERS.values(), "soD", strict=True))


def parts(study: Study) -> Figure:
    lines = tables.parts(study).query("method != @LAZY")
    figure, panels = style.subplots(1, 2, height=2.4, sharey=True)
    for axes, name in zip(panels, leads.SCORES.values(), strict=True):
        leads.draw(axes, lines, "method", name)
        axes.set(title=name, xlabel=f"lead on {LAZY} with all its parts")
    return figure


def budgets(study: Study) -> Figure:
    rows = pd.concat([tables.races(study, timed) for timed in (False, True)])
    figure, panels = style.subplots(1, 3, height=3.4, sharey=True)
    for axes, (budget, own) in zip(panels, rows.groupby("budget", sort=False), strict=True):
        curves = own.pivot_table("accuracy", "share", "method", sort=False)
        for method in curves:
            label = {STANDARD: f"{STANDARD}, bit sets", LAZY: LAZY}.get(method)
            look = {"color": COLOURS[method], "marker": MARKERS[method]}
            axes.plot(curves[method].to_numpy(), label=label or f"{STANDARD}, {method}", **look)
        axes.set_xticks(range(len(SHARES)), [f"1/{1 / s:g}" if s < 1 else "all" for s in SHARES])
        axes.set(title=f"equal {budget}", xlabel="share of the lazy run's generations")
    panels[0].set_ylabel("mean test accuracy")
    figure.legend(*panels[-1].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


def overfitting(study: Study) -> Figure:
    table = tables.overfitting_by_penalty(study)
    figure, (scores, gaps) = style.subplots(1, 2)
    for method, own in table.groupby("method", sort=False):
        places, look = range(len(own)), {"color": COLOURS[method], "marker": MARKERS[method]}
        training = {"linestyle": "--", "markerfacecolor": "white", "label": f"{method}, training"}
        scores.plot(places, own["training accuracy"], **training, **look)
        scores.plot(places, own["test accuracy"], label=f"{method}, test", **look)
        gaps.plot(places, own["gap"], **look)
    for axes, label in ((scores, "mean accuracy"), (gaps, "gap: training minus test accuracy")):
        axes.set_xticks(places, [f"{penalty:g}" for penalty in own["node penalty"]])
        axes.set(xlabel="node penalty", ylabel=label)
    gaps.axhline(0, color=style.INK, linewidth=1)
    figure.legend(loc="outside upper center", ncols=4)
    return figure
