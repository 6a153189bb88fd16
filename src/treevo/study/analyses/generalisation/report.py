"""Accuracy on unseen inputs, and on which targets each method has learned something."""

from itertools import product
from math import ceil

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from treevo.semantic.instances import Instance
from treevo.semantic.replay import final_tree
from treevo.semantic.search import search
from treevo.study import statistics, style, text
from treevo.study.analyses.generalisation.experiments import CART, MAJORITY, RANKED
from treevo.study.statistics import LEVEL
from treevo.study.study import Study

CHANCE = 0.5  # every target has two classes
PANELS_IN_A_ROW = 4
PAIRS = (("IFBM", MAJORITY), ("MSBM", MAJORITY), ("MSBM", CART), (RANKED, "MSBM"), (RANKED, CART))


def example() -> pd.DataFrame:
    """The class is X1, and the rows seen are those where X3 equals X1."""
    inputs = np.array(list(product(range(2), repeat=3)))
    seen = inputs[:, 0] == inputs[:, 2]
    training = Instance(inputs[seen], inputs[seen, 0], (2, 2, 2), 2)
    table = pd.DataFrame(inputs, columns=["X1", "X2", "X3"])
    table = table.assign(**{"class": inputs[:, 0], "seen": np.where(seen, "yes", "no")})
    for name, order in (("X1 first", (0, 1, 2)), ("X3 first", (2, 1, 0))):
        run = search(training, "msbm", np.random.default_rng(0), order=order)
        table[f"MSBM, {name}"] = final_tree(run).predict(inputs)
    return table.sort_values("seen", ascending=False, kind="stable")


def protocol(study: Study, rows: pd.DataFrame) -> str:
    settings = study.settings.generalisation
    fitted = rows.loc[rows["method"].isin(["IFBM", "MSBM", RANKED]), "training_accuracy"] == 1
    return (
        f"The trees and parity have {settings.variables} binary variables, and so "
        f"{2**settings.variables:,} inputs. Each point below is the mean of {settings.repeats} "
        f"repeats, with its {LEVEL:.0%} interval. Each repeat draws new training rows, and a new "
        f"tree, which all methods share. Of the {len(fitted):,} semantic searches, "
        f"{fitted.sum():,} got every training row right."
    )


def accuracy(rows: pd.DataFrame) -> pd.DataFrame:
    means = rows.pivot_table("accuracy", ["target", "training_rows"], "method", sort=False)
    return means.rename_axis(["target", "training rows"]).rename_axis(columns=None).reset_index()


def at_most_rows(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["training_rows"] == rows.groupby("target")["training_rows"].transform("max")]


def differences(rows: pd.DataFrame) -> pd.DataFrame:
    table = [
        {"target": target}
        | {f"{a} − {b}": f"{statistics.mean(scores[a] - scores[b]):+.2f}" for a, b in PAIRS}
        for target, scores in _scores(rows).items()
    ]
    return pd.DataFrame(table)


def beats(rows: pd.DataFrame, method: str, *rivals: str | float) -> list[str]:
    """The targets on which, with the most rows, the method is clearly above every rival."""
    return [
        target
        for target, scores in _scores(rows).items()
        if all(statistics.mean(scores[method] - scores.get(each, each)).low > 0 for each in rivals)
    ]


def findings(rows: pd.DataFrame) -> str:
    def on(method: str, *rivals: str | float) -> str:
        targets = beats(rows, method, *rivals)
        return f"{len(targets)} of {rows['target'].nunique()} targets" + (
            f": {text.listing(targets)}" if targets else ""
        )

    learners = [method for method in rows["method"].unique() if method != MAJORITY]
    return "\n".join(
        [
            *(f"- **{name}** generalises on {on(name, MAJORITY, CHANCE)}." for name in learners),
            f"- CART beats MSBM on {on(CART, 'MSBM')}. MSBM beats CART on {on('MSBM', CART)}.",
            f"- Ranking the variables helps MSBM on {on(RANKED, 'MSBM')}.",
        ]
    )


def curves_figure(rows: pd.DataFrame) -> Figure:
    targets, colours = rows["target"].unique(), style.colours(rows["method"])
    lines = ceil(len(targets) / PANELS_IN_A_ROW)
    figure, panels = style.subplots(lines, PANELS_IN_A_ROW, 2.5 * lines + 0.6, sharey=True)
    for axes, target in zip(panels.flat, targets, strict=False):
        chosen = rows[rows["target"] == target]
        sizes = sorted(chosen["training_rows"].unique())
        for marker, (method, colour) in zip(style.MARKERS, colours.items(), strict=False):
            groups = chosen[chosen["method"] == method].groupby("training_rows")["accuracy"]
            curve = pd.DataFrame([statistics.mean(values) for _, values in groups]).clip(0, 1)
            axes.plot(sizes, curve["value"], color=colour, marker=marker, ms=4, label=method)
            axes.fill_between(sizes, curve["low"], curve["high"], color=colour, alpha=0.15, lw=0)
        axes.axhline(CHANCE, color=style.INK, ls=":", lw=1, label="tossing a coin")
        axes.set(title=target, xscale="log", xlabel="training rows", ylim=(0, 1.03))
        axes.set_xticks(sizes, map(str, sizes))
        axes.minorticks_off()
    for axes in panels.flat[len(targets) :]:
        axes.remove()
    figure.supylabel("accuracy on unseen inputs", fontsize="medium")
    figure.legend(*panels.flat[0].get_legend_handles_labels(), loc="outside lower center", ncols=6)
    return figure


def headline(study: Study) -> str:
    rows = study.rows("generalisation", "curves")
    means = at_most_rows(rows).groupby("method")["accuracy"].mean()
    learned = {method: len(beats(rows, method, MAJORITY, CHANCE)) for method in means.index}
    return (
        f"On inputs that it has not seen, semantic GP beats guessing on {learned['MSBM']} of "
        f"{rows['target'].nunique()} structured targets with MSBM and on {learned['IFBM']} with "
        f"IFBM; CART does on {learned[CART]}. With the most training rows, their mean accuracies "
        f"are {means['MSBM']:.2f}, {means['IFBM']:.2f} and {means[CART]:.2f}. With the most "
        f"informative variables put first, MSBM's is {means[RANKED]:.2f}."
    )


def _scores(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each target at its most training rows, the accuracy by repeat and method."""
    return {
        str(target): group.pivot(index="repeat", columns="method", values="accuracy")
        for target, group in at_most_rows(rows).groupby("target", sort=False)
    }
