"""What changes when one part of the Pareto learner's search is taken away."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from treevo.pareto.ablation import ABLATIONS
from treevo.study import style, text
from treevo.study.analyses.ablation.experiments import SIZES
from treevo.study.analyses.ablation.plan import WHOLE, repeats
from treevo.study.analyses.comparison import differences
from treevo.study.analyses.comparison.differences import HIGH, LOW
from treevo.study.analyses.comparison.plan import learners_of
from treevo.study.statistics import LEVEL
from treevo.study.study import Study

ACCURACY, LEAVES, ERROR = "test accuracy", "leaves", "training error"
UNITS = {ACCURACY: "percentage points", LEAVES: "%", ERROR: "percentage points"}


def parts() -> pd.DataFrame:
    return pd.DataFrame(ABLATIONS.items(), columns=["part", "without it"])


def protocol(study: Study) -> str:
    named = learners_of(study, "ParetoTreeClassifier")[:1]
    source = f"those of the learner {text.markdown(named[0])}" if named else "the defaults"
    return (
        f"Every variant runs on the same {study.settings.folds} folds of "
        f"{text.counted(len(study.datasets), 'data set')} with the same seeds, and its parameters "
        f"are {source}. To save time this uses {text.counted(repeats(study), 'repeat')}, where "
        f"the study has {study.settings.repeats}. The *training error* is that of the best tree of "
        f"each size from {SIZES[0]} to {SIZES[-1]} leaves, averaged over those sizes."
    )


def scores(rows: pd.DataFrame) -> pd.DataFrame:
    measures = {ACCURACY: rows["accuracy"], LEAVES: rows["leaves"]}
    table = pd.DataFrame(measures | {ERROR: rows["front_error"]})
    return table.groupby(_variant(rows), sort=False).mean().reset_index()


def changes(rows: pd.DataFrame) -> pd.DataFrame:
    """Each variant minus the whole search. Leaves go by ratio, or large trees would rule."""
    measures = {
        ACCURACY: 100 * rows["accuracy"],
        LEAVES: np.log(rows["leaves"]),
        ERROR: 100 * rows["front_error"],
    }
    tables = {name: differences.against(rows.assign(**measures), name, WHOLE) for name in measures}
    sizes = ["difference", LOW, HIGH]
    tables[LEAVES][sizes] = 100 * np.expm1(tables[LEAVES][sizes])
    return pd.concat(tables, names=["measure"]).reset_index(level=0)


def tests(rows: pd.DataFrame) -> pd.DataFrame:
    table = changes(rows)
    table.insert(1, "unit", table["measure"].map(UNITS))
    return table.rename(columns={"method": "without", "wins": "higher", "losses": "lower"})


def effects(rows: pd.DataFrame) -> dict[str, tuple[list[str], list[str]]]:
    """For each measure, the parts that clearly improve it and those that clearly worsen it."""
    found = {}
    for measure, table in changes(rows).groupby("measure", sort=False):
        higher, lower, _ = differences.sides(table)
        found[str(measure)] = (lower, higher) if measure == ACCURACY else (higher, lower)
    return found


def findings(rows: pd.DataFrame) -> str:
    found = effects(rows)
    lines = [
        f"- **{measure.capitalize()}** clearly improved by: {text.listing(better, 'no part')}. "
        f"Clearly worsened by: {text.listing(worse, 'no part')}."
        for measure, (better, worse) in found.items()
    ]
    errors = changes(rows).query("measure == @ERROR")
    steady = list(errors.loc[(errors["wins"] >= 5) & (errors["losses"] == 0), "method"])
    helpful = {*steady, *(part for better, _ in found.values() for part in better)}
    idle = [part for part in rows["method"].unique() if part not in {WHOLE, *helpful}]
    unit = "data sets" if rows["dataset"].nunique() > 1 else "folds"
    return "\n".join(
        [
            *lines,
            "- A gain can be steady but uneven in size, which widens its interval. These lower "
            f"the training error on five or more {unit}, and raise it on none: "
            f"{text.listing(steady)}.",
            f"- Neither a clear nor a steady gain: {text.listing(idle)}.",
        ]
    )


def times(rows: pd.DataFrame) -> pd.DataFrame:
    seconds = rows["cpu_seconds"].groupby(_variant(rows), sort=False).mean()
    table = {"CPU seconds a fit": seconds, f"relative to the {WHOLE}": seconds / seconds[WHOLE]}
    return pd.DataFrame(table).reset_index()


def changes_figure(rows: pd.DataFrame) -> Figure:
    table, names = changes(rows), _variant(rows).unique()[1:]
    figure, panels = style.subplots(1, len(UNITS), 1.6 + 0.3 * len(names), sharey=True)
    for axes, (measure, unit) in zip(panels, UNITS.items(), strict=True):
        chosen = table.loc[table["measure"] == measure, ["difference", LOW, HIGH]].to_numpy()
        for at, (change, low, high) in enumerate(chosen):
            fill = style.BLUE if low > 0 or high < 0 else "white"
            axes.plot([low, high], [at, at], color=style.BLUE)
            axes.plot(change, at, "o", color=style.BLUE, mfc=fill, mew=1.2)
        axes.axvline(0, color=style.INK, lw=0.8)
        axes.set(title=measure, xlabel=f"change ({unit})", ylim=(len(names) - 0.5, -0.5))
        axes.set_yticks(range(len(names)), names)
    note = f"Lines are {LEVEL:.0%} intervals. A dot is filled where its interval excludes zero."
    figure.supxlabel(note, fontsize="medium")
    return figure


def headline(study: Study) -> str:
    found = effects(study.rows("ablation", "variants"))
    accuracy, leaves, error = (text.listing(found[measure][0], "none") for measure in UNITS)
    return (
        f"Each of the {len(ABLATIONS)} parts of the Pareto learner's search was left out in turn "
        f"on {text.counted(len(study.datasets), 'data set')}. Parts that clearly raise test "
        f"accuracy: {accuracy}; that clearly shrink the tree: {leaves}; that clearly find better "
        f"trees of each size: {error}."
    )


def _variant(rows: pd.DataFrame) -> pd.Series:
    methods = rows["method"].rename("variant")
    return methods.where(methods == WHOLE, "without " + methods)
