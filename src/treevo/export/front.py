"""The trade of size against error among the trees of a Pareto front."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from treevo.export.outline import OKABE_ITO

BLUE, VERMILION = OKABE_ITO[5:7]


def plot_front(
    leaves: Sequence[int], training_error: Sequence[float], chosen: int, ax: Axes | None = None
) -> Axes:
    """Training error (a share) against leaves. `chosen` is the chosen tree's number of leaves."""
    if chosen not in leaves:
        raise ValueError(f"chosen must be one of the numbers of leaves, but it is {chosen!r}.")
    if ax is None:
        _, ax = plt.subplots(figsize=(5.5, 3.5), layout="constrained")
    ax.plot(
        leaves, training_error, "o-", color=BLUE, ms=4, clip_on=False, label="best of each size"
    )
    ax.plot(
        chosen,
        training_error[list(leaves).index(chosen)],
        "o",
        ms=11,
        mfc="none",
        mec=VERMILION,
        mew=1.8,
        clip_on=False,
        label=f"chosen: {chosen} {'leaf' if chosen == 1 else 'leaves'}",
    )
    ax.set(xlabel="Leaves", ylabel="Training error", ylim=(0, 1.08 * max(training_error) or 1))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(frameon=False)
    return ax
