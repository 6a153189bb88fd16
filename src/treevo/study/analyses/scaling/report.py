"""When lazy evaluation pays, in words."""

import numpy as np
import pandas as pd

from treevo.study import text
from treevo.study.analyses.scaling import tables
from treevo.study.analyses.scaling.experiments import CLASSES, NOISE, PROBES, TEST_ROWS
from treevo.study.analyses.scaling.tables import BIT_SETS, LAZY, ROW_BY_ROW, STANDARD
from treevo.study.study import Study

TOLERATED_LOSS = 0.02  # accuracies this close count as level


def example(study: Study) -> str:
    gp, settings = study.gp().build(0), study.settings
    instances, rows = max(settings.lazy.instances), max(settings.scaling.rows)
    lazy = gp._settings(rows).tournaments * gp.tournament_size * instances
    return (
        f"With {gp.population_size:,} trees and {rows:,} rows, a generation of standard GP makes "
        f"{gp.population_size * rows:,} evaluations. A lazy one, with tournaments of "
        f"{gp.tournament_size} and samples of {instances}, makes {lazy:,} and some more for ties, "
        "however many rows there are."
    )


def protocol(study: Study) -> str:
    scaling = study.settings.scaling
    return (
        f"Each row has {scaling.columns} numbers, drawn evenly between 0 and 1. A tree with "
        f"{CLASSES} leaves asks whether the first is above a half, and then the same of the second "
        f"or the third. Each leaf has a class of its own, and {NOISE:.0%} of the rows then get a "
        f"random class. We fit {text.counted(scaling.repeats, 'such table')} of each size, for "
        f"{text.counted(study.gp().build(0).generations, 'generation')}, and test each tree on "
        f"{TEST_ROWS:,} fresh rows."
    )


def about_estimates(study: Study) -> str:
    slow = tables.fits(study).query("method == @ROW_BY_ROW")
    if not slow["estimated"].any():
        return "Every fit was run to its end, so no time here is an estimate."
    words = (
        f"From {slow.loc[slow['estimated'], 'rows'].min():,} rows on, a whole row-by-row fit would "
        f"take too long. We time a few generations at each of {PROBES} points along the run that "
        "bit sets make, which has the same trees, and scale that up. Its accuracy is that run's."
    )
    whole = slow[~slow["estimated"] & (slow["evolution"] > 0)]
    if whole.empty:
        return words
    largest = whole[whole["rows"] == whole["rows"].max()]
    ratio = largest["estimate"].sum() / largest["evolution"].sum()
    return (
        f"{words} As a check, at {largest['rows'].max():,} rows we did both: the estimate was "
        f"{ratio:.0%} of the measured time."
    )


def about_times(study: Study) -> str:
    rows = tables.fits(study)
    largest = tables.totals(rows).iloc[-1]
    lazy = rows[(rows["method"] == LAZY) & (rows["rows"] == largest.name)]
    return (
        f"At {largest.name:,} rows a fit takes {text.number(largest[ROW_BY_ROW])} s row by row, "
        f"{text.number(largest[BIT_SETS])} s by bit sets and {text.number(largest[LAZY])} s "
        f"lazily. Of the lazy time, {1 - lazy['evolution'].sum() / lazy['total'].sum():.0%} goes "
        "to the set-up and the final tree."
    )


def about_draws(study: Study) -> str:
    table = tables.draws(study)
    shares = table["urn (ns)"] / table["binary search (ns)"]
    return (
        f"A draw needs at most {table['tries for a draw'].max():.2f} tries on average, and at most "
        f"{shares.max():.0%} of the time of a binary search. "
    ) + (
        "So at every size measured it costs less than a method that takes log(rows) steps."
        if shares.max() < 1
        else "So at some size it was the slower here, which counts against lazy evaluation."
    )


def advice(study: Study) -> str:
    totals, scores = tables.totals(tables.fits(study)), tables.accuracy(study)
    return (
        f"- **If your program walks rows down trees**, lazy evaluation {_pays(totals, ROW_BY_ROW)}."
        f"\n- **If it can use bit sets**, as treevo does by default, lazy evaluation "
        f"{_pays(totals, BIT_SETS)}.\n- **Accuracy.** {_price(scores)} "
        f"{recommendation(totals, scores)}"
    )


def headline(study: Study) -> str:
    totals = tables.totals(tables.fits(study))
    return (
        f"Against row-by-row evaluation, lazy evaluation {_pays(totals, ROW_BY_ROW)}. Against bit "
        f"sets it {_pays(totals, BIT_SETS)}. {_price(tables.accuracy(study))}"
    )


def recommendation(totals: pd.DataFrame, scores: pd.DataFrame) -> str:
    means = scores.pivot_table("accuracy", "rows", "method")
    faster = 2 * totals[LAZY] <= totals[BIT_SETS]
    worthwhile = faster & (means[LAZY] >= means[STANDARD] - TOLERATED_LOSS)
    if worthwhile.any():
        sizes = text.listing(f"{rows:,}" for rows in totals.index[worthwhile])
        return (
            f"At {sizes} rows it took at most half the time of bit sets and lost at most "
            f'{TOLERATED_LOSS} in accuracy, so there `evaluation="lazy"` is worth a try.'
        )
    return (
        f"At no size did it both halve the time of bit sets and lose at most {TOLERATED_LOSS} in "
        'accuracy, so on such data keep `evaluation="full"`.'
    )


def _pays(totals: pd.DataFrame, rival: str) -> str:
    rows, sizes = tables.break_even(totals[LAZY], totals[rival]), totals.index
    if rows == np.inf:
        return f"is not faster at {sizes[-1]:,} rows, the most that we tried"
    start = f"about {float(f'{rows:.1g}'):,.0f} rows" if rows else f"{sizes[0]:,} rows"
    factor = totals[rival].iloc[-1] / totals[LAZY].iloc[-1]
    return (
        f"is faster from {start}{'' if rows else ', the fewest that we tried'}, and "
        f"{text.number(float(f'{factor:.2g}'))} times as fast at {sizes[-1]:,}"
    )


def _price(scores: pd.DataFrame) -> str:
    means = scores.groupby("method")["accuracy"].mean()
    return (
        f"Over all sizes, its mean accuracy is {means[LAZY]:.2f}, and that of standard GP is "
        f"{means[STANDARD]:.2f}."
    )
