"""Time and accuracy against the number of rows."""

from matplotlib.figure import Figure

from treevo.study import style
from treevo.study.analyses.scaling import tables
from treevo.study.analyses.scaling.tables import BIT_SETS, LAZY, ROW_BY_ROW, STANDARD
from treevo.study.study import Study

LOOKS = {
    ROW_BY_ROW: {"color": style.SKY, "marker": "D"},
    BIT_SETS: {"color": style.BLUE, "marker": "o"},
    STANDARD: {"color": style.BLUE, "marker": "o"},
    LAZY: {"color": style.VERMILION, "marker": "s"},
}


def fits(study: Study) -> Figure:
    rows = tables.fits(study)
    figure, (clock, score) = style.subplots(1, 2, height=4, sharex=True)
    totals = tables.totals(rows)
    for method in totals:
        clock.plot(totals[method], label=method, **LOOKS[method])
    if len(guessed := totals.loc[rows.loc[rows["estimated"], "rows"].unique(), ROW_BY_ROW]):
        hollow = LOOKS[ROW_BY_ROW] | {"linestyle": "none", "markerfacecolor": "white"}
        clock.plot(guessed, label=f"{ROW_BY_ROW}, estimated", **hollow)
    for method, own in tables.accuracy(study).groupby("method", sort=False):
        score.plot(own["rows"], own["accuracy"], label=method, **LOOKS[method])
        shade = {"color": LOOKS[method]["color"], "alpha": 0.15, "linewidth": 0}
        score.fill_between(own["rows"], own["lowest"], own["highest"], **shade)
    for column, label, dashes in (
        ("planted_accuracy", "the true tree", "--"),
        ("majority_accuracy", "majority class", ":"),
    ):
        score.axhline(rows[column].mean(), color=style.GREY, linestyle=dashes, label=label)
    clock.set(xscale="log", yscale="log", ylabel="CPU time of a fit (s)")
    score.set(ylim=(0, 1), ylabel="accuracy on fresh rows")
    for axes in (clock, score):
        axes.set_xlabel("training rows")
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    return figure


def draws(study: Study) -> Figure:
    table = tables.draws(study).set_index("rows")
    figure, axes = style.subplots(height=3)
    axes.plot(table["binary search (ns)"], color=style.GREY, marker="^", label="binary search")
    axes.plot(table["urn (ns)"], label="the urn of lazy GP", **LOOKS[LAZY])
    axes.set(xscale="log", xlabel="training rows", ylabel="CPU time of a draw (ns)", ylim=0)
    figure.legend(loc="outside upper center", ncols=2)
    return figure
