"""Predicted against measured generations, where a search that is cut off counts as the cap."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from treevo.semantic.instances import Instance
from treevo.study import statistics, style, text
from treevo.study.analyses.hardness.prediction import shared_prefixes
from treevo.study.statistics import LEVEL
from treevo.study.study import Study

EXAMPLE = Instance(
    np.array([[0, 1, 2, 0], [1, 0, 0, 2], [1, 2, 1, 1], [2, 1, 1, 0], [2, 1, 1, 2]]),
    np.array([0, 1, 2, 0, 1]),
    (3, 3, 3, 3),
    3,
)
# For each prediction: the mutation it is for, and its column.
PREDICTIONS = {
    "IFBM": ("IFBM", "predicted"),
    "MSBM, from the longest prefix": ("MSBM", "from_prefix"),
    "MSBM, from all blocks": ("MSBM", "predicted"),
}


def example() -> pd.DataFrame:
    table = pd.DataFrame(EXAMPLE.rows + 1, columns=["X1", "X2", "X3", "X4"])
    classes = np.array(list("ABC"))[EXAMPLE.labels]
    return table.assign(**{"class": classes, "shared prefix": shared_prefixes(EXAMPLE)})


def instance_means(study: Study) -> pd.DataFrame:
    rows = study.rows("hardness", "searches").drop(columns="seed")
    means = rows.groupby(["mutation", "size", "instance"], as_index=False).mean()
    solvable = (means["mutation"] == "MSBM") | (means["prefix"] < means["block_variables"])
    return means.assign(solvable=solvable, solved=means["cut_off"] < 1)


def protocol(study: Study) -> str:
    semantic, hardness = study.settings.semantic, study.settings.hardness
    ties = (
        " Here an offspring replaces an equally fit parent, which MSBM's predictions do not allow"
        " for."
    )
    return (
        f"We draw {hardness.instances:,} instances for each n of {text.listing(semantic.sizes)}, "
        f"with n rows, r = {semantic.alphabet} and R = {semantic.classes}, and search each "
        f"{hardness.repeats} times with each mutation, always in the same variable order. A search "
        f"is cut off after {text.counted(semantic.max_generations, 'generation')}."
    ) + ties * semantic.accept_ties


def solvability(means: pd.DataFrame) -> pd.DataFrame:
    rows = [
        {
            "n": size,
            "block variables v": int(group["block_variables"].iloc[0]),
            "predicted solvable": group["solvable"].sum(),
            "of those, solved": (group["solvable"] & group["solved"]).sum(),
            "predicted unsolvable": (~group["solvable"]).sum(),
            "of these, solved": (~group["solvable"] & group["solved"]).sum(),
        }
        for size, group in means[means["mutation"] == "IFBM"].groupby("size")
    ]
    return pd.DataFrame(rows)


def solvability_found(means: pd.DataFrame) -> str:
    _, _, possible, solved, impossible, surprises = solvability(means).sum()
    found = (
        f"The longest shared prefix rules out {impossible:,} of {possible + impossible:,} "
        f"instances for IFBM. It solved {surprises:,} of those, and "
        f"{solved:,} of the other {possible:,}"
    )
    return found + ("." if solved == possible else "; on the rest the cap stopped every search.")


def accuracy(means: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for name, (mutation, column) in PREDICTIONS.items():
        chosen = means[(means["mutation"] == mutation) & means["solvable"]]
        ratios = chosen["generations"] / chosen[column]
        ratio = statistics.mean(ratios)
        rows.append(
            {
                "prediction": name,
                "instances": len(chosen),
                "measured / predicted": ratio.value,
                f"{LEVEL:.0%} low": ratio.low,
                f"{LEVEL:.0%} high": ratio.high,
                "share within a factor of 2": ratios.between(0.5, 2).mean(),
            }
        )
    return pd.DataFrame(rows)


def accuracy_found(means: pd.DataFrame) -> str:
    lines = []
    for name, count, ratio, low, high, _ in accuracy(means).itertuples(index=False):
        verdict = "too short" if low > 1 else "too long" if high < 1 else "not measurably off"
        found = f"searches take {ratio:.2f} times as long; the prediction is {verdict}"
        lines.append(f"- **{name}**: {found if count > 1 else 'too few instances to judge'}.")
    solvable = means[means["solvable"]].groupby("mutation")[["cut_off", "predicted_cut_off"]].mean()
    capped = [
        f"{measured:.2%} of {mutation}'s searches (predicted: {predicted:.2%})"
        for mutation, measured, predicted in solvable.itertuples()
    ]
    return "\n".join([*lines, f"\nOn solvable instances the cap cut off {' and '.join(capped)}."])


def by_prefix(means: pd.DataFrame) -> pd.DataFrame:
    groups = means[means["mutation"] == "MSBM"].groupby(["size", "prefix"], as_index=False)
    table = groups.agg(
        instances=("instance", "size"),
        measured=("generations", "mean"),
        predicted=("predicted", "mean"),
        **{"from the longest prefix": ("from_prefix", "mean"), "cut off": ("cut_off", "mean")},
    )
    return table.rename(columns={"size": "n", "prefix": "longest shared prefix"})


def spread_found(means: pd.DataFrame) -> str:
    largest = means[(means["size"] == means["size"].max()) & means["solvable"]]
    spans = [
        f"from {group.min():,.0f} to {group.max():,.0f} generations for {mutation}"
        for mutation, group in largest.groupby("mutation")["generations"]
    ]
    return (
        f"At n = {means['size'].max()}, the mean time on a solvable instance ranges "
        f"{', and '.join(spans)}."
    )


def prediction_figure(means: pd.DataFrame, study: Study) -> Figure:
    figure, panels = style.subplots(1, len(PREDICTIONS), 3.7, sharex=True, sharey=True)
    colours, cap = style.colours(means["size"]), study.settings.semantic.max_generations
    times = means[["generations", "predicted", "from_prefix"]].clip(lower=1)
    limits = (times.min(axis=None) / 2, times.max(axis=None) * 2)
    for axes, (name, (mutation, column)) in zip(panels, PREDICTIONS.items(), strict=True):
        for at, (size, colour) in enumerate(colours.items()):
            chosen = (means["mutation"] == mutation) & means["solvable"] & (means["size"] == size)
            marker = style.MARKERS[at % len(style.MARKERS)]
            look = {"color": colour, "marker": marker, "ms": 3, "mew": 0, "alpha": 0.6, "ls": ""}
            axes.plot(
                *times.loc[chosen, [column, "generations"]].T.values, label=f"n = {size}", **look
            )
        axes.plot(limits, limits, color=style.INK, lw=0.8, label="as predicted")
        axes.axhline(cap, color=style.GREY, ls=":", label="cap")
        axes.set(xscale="log", yscale="log", xlim=limits, ylim=limits)
        axes.set(title=name, xlabel="predicted generations")
    panels[0].set_ylabel("measured generations (mean)")
    entries = panels[0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=8, markerscale=2)
    return figure


def prefix_figure(means: pd.DataFrame) -> Figure:
    figure, (time, count) = style.subplots(1, 2, sharex=True)
    table = by_prefix(means)
    for at, (size, colour) in enumerate(style.colours(table["n"]).items()):
        group = table[table["n"] == size].set_index("longest shared prefix")
        look = {"color": colour, "marker": style.MARKERS[at % len(style.MARKERS)], "ms": 5}
        time.plot(group["predicted"], color=colour, lw=1)
        time.plot(group["measured"].clip(lower=1), ls="", label=f"n = {size}", **look)
        count.plot(group["instances"][::-1].cumsum() / group["instances"].sum(), lw=1, **look)
    time.set(title="MSBM's time, measured and predicted (lines)", ylabel="generations (mean)")
    count.set(title="How often such a prefix occurs", ylabel="share with one at least this long")
    for axes in (time, count):
        axes.set(yscale="log", xlabel="longest shared prefix (variables)")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    figure.legend(loc="outside lower center", ncols=8)
    return figure


def headline(study: Study) -> str:
    means = instance_means(study)
    _, count, ratio, _, _, close = accuracy(means).iloc[-1]
    return (
        "What makes an instance hard is two rows of different classes that agree on their first "
        f"variables. {solvability_found(means)} With no fitted constant, MSBM's mean time is "
        f"predicted within a factor of 2 on {close:.0%} of {count:,} instances, and on average it "
        f"takes {ratio:.2f} times the prediction."
    )
