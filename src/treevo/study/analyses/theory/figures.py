"""Each theorem's prediction, with the measurements on top."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from treevo.study import style
from treevo.study.analyses.search import figures as search
from treevo.study.analyses.search.figures import COLOUR, MARKER, points
from treevo.study.analyses.theory import measures, published
from treevo.study.study import Study

BLOCKS = "b (blocks)"
MOST_PANELS_IN_A_ROW = 4


def point_mutation(study: Study) -> Figure:
    settings = measures.summary(study, "point")
    figure, (left, right) = style.subplots(1, 2)
    look = {"color": COLOUR["sgmp"], "marker": MARKER["sgmp"], "ls": "none"}
    left.plot(settings.n, settings.bound, color=style.INK, ls="--", label="R·N·ln N (Theorem 2)")
    left.plot(settings.n, settings.expected, color=style.GREY, label="exact expectation")
    points(left, settings.n, settings.time, label="SGMP, with 99% interval", **look)
    left.set(title="Run time", ylabel="mean generations", yscale="log")
    left.legend()
    right.plot(settings.n, settings.expected / settings.bound, color=style.GREY)
    _shares(right, settings.n, settings, **look)
    right.set(title="As a share of the bound", ylabel="mean generations / (R·N·ln N)")
    right.set_ylim(bottom=0)
    for ax in (left, right):
        ax.set_xlabel(search.SIZE)
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return figure


def block_success(study: Study) -> Figure:
    settings, classes = measures.summary(study, "blocks"), study.settings.semantic.classes
    count = settings.n.nunique()
    shape = math.ceil(count / MOST_PANELS_IN_A_ROW), min(count, MOST_PANELS_IN_A_ROW)
    figure, grid = style.subplots(*shape, 0.6 + 2.7 * shape[0], sharey=True, squeeze=False)
    b = np.geomspace(settings.blocks.min() / 1.5, settings.blocks.max() * 1.5)
    for ax, (n, each) in zip(grid.flat, settings.groupby("n"), strict=False):
        printed, proof = published.printed_success(n, b), published.proof_success(n, b)
        ax.plot(b, printed, color=style.INK, ls="--", label="as printed")
        ax.plot(b, proof, color=style.INK, ls=":", label="as in the proof of Theorem 4")
        ax.plot(b, measures.pair_success(n, b, classes), color=style.GREY, label="counting pairs")
        look = {"color": COLOUR["fbm"], "marker": MARKER["fbm"], "ls": "none"}
        points(ax, each.blocks, each.success, label="FBM, with 99% interval", **look)
        ax.set(title=f"τ = {n} rows", xlabel=BLOCKS, xscale="log")
    for ax in grid.flat[count:]:
        ax.remove()
    for ax in grid[:, 0]:
        ax.set_ylabel("success rate")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper right", ncols=4)
    return figure


def block_generations(study: Study) -> Figure:
    settings = measures.summary(study, "blocks")
    figure, (left, right) = style.subplots(1, 2, sharex=True)
    bounds = settings.groupby("blocks").bound.first()
    left.plot(bounds, color=style.INK, ls="--", label="R·b·ln b (Theorem 3)")
    for at, (n, each) in enumerate(settings.groupby("n")):
        look = {"color": style.PALETTE[at % 8], "marker": style.MARKERS[at % 8]}
        left.plot(each.blocks, each.generations, label=f"τ = {n} rows", **look)
        many = measures.with_many_blocks(each)
        _shares(right, many.blocks, many, **look)
    left.set(title="Run time of FBM", ylabel="mean generations", xscale="log", yscale="log")
    right.set(title="As a share of the bound, where b ≥ 10τ", ylim=(0, None))
    right.set_ylabel("mean generations / (R·b·ln b), 99% interval")
    left.legend()
    for ax in (left, right):
        ax.set_xlabel(BLOCKS)
    return figure


def growth(study: Study) -> Figure:
    rows = study.rows("theory", "growth")
    rows = rows[rows.n == rows.n.min()].assign(log_stored=lambda rows: np.log10(rows.stored))
    figure, grid = style.subplots(2, 2, 6.0, sharex="col")
    titles = {"kept": "A tie keeps the parent", "accepted": "A tie takes the offspring"}
    for (upper, lower), (ties, title) in zip(grid.T, titles.items(), strict=True):
        for mutation, runs in rows[rows.ties == ties].groupby("mutation", sort=False):
            means = runs.groupby("generation")[["log_stored", "log_expanded"]].mean()
            look = {"color": COLOUR[mutation], "marker": MARKER[mutation], "markersize": 4}
            upper.plot(10**means.log_stored, label=mutation.upper(), **look)
            lower.plot(means.log_expanded, **look)
        upper.set(title=title, ylabel="stored nodes", xscale="log", yscale="log")
        lower.set(xlabel="generation", ylabel="expanded nodes, as a power of ten")
    grid[1, 1].set_yscale("symlog", linthresh=1, linscale=0.5)
    grid[1, 1].yaxis.set_major_formatter("{x:,g}")
    grid[1, 1].set_ylim(bottom=0)
    grid[0, 0].legend(title=f"n = {rows.n.min()}")
    return figure


def caps_success(study: Study) -> Figure:
    return search.success_rates(_titled(study))


def caps_generations(study: Study) -> Figure:
    return search.run_times(_titled(study))


def _titled(study: Study) -> dict[str, pd.DataFrame]:
    return {f"cap of {cap:,}": rows for cap, rows in measures.by_cap(study).items()}


def _shares(ax: Axes, x: pd.Series, settings: pd.DataFrame, **look: Any) -> None:
    margins = [each.high - each.value for each in settings.time] / settings.bound
    ax.errorbar(x, settings.generations / settings.bound, margins, **look)
