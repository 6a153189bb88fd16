"""Lazy against standard GP over the grid, the penalties and the readings."""

from functools import lru_cache

import pandas as pd
from scipy import stats

from treevo.study import text
from treevo.study.analyses.lazy import published
from treevo.study.analyses.lazy.plan import STANDARD, lazy_name
from treevo.study.analyses.sensitivity import leads
from treevo.study.analyses.sensitivity.plan import other_readings
from treevo.study.study import Study

EXAMPLE_GAIN = 0.1


def largest_lazy(study: Study) -> str:
    return lazy_name(max(study.settings.lazy.instances))


@lru_cache(maxsize=1)
def grid(study: Study) -> pd.DataFrame:
    return leads.tables(study.rows("sensitivity", "grid"), "tournament_size", STANDARD)


@lru_cache(maxsize=1)
def penalties(study: Study) -> pd.DataFrame:
    return leads.tables(study.rows("sensitivity", "penalties"), "node_penalty", STANDARD)


@lru_cache(maxsize=1)
def readings(study: Study) -> pd.DataFrame:
    sets = ["own reading", "readings"] if other_readings(study) else ["own reading"]
    rows = pd.concat([study.rows("sensitivity", name) for name in sets])
    return leads.tables(rows, "reading", STANDARD)


def lazy_lines(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["method"] != STANDARD]


def example(study: Study) -> str:
    gp = study.gp().build(0)
    price = gp.node_penalty * (1 if gp.penalty_counts == "leaves" else 2)
    chances = (
        f"{stats.binom.sf(round(price * count, 9), count, EXAMPLE_GAIN):.0%} of samples of {count}"
        for count in sorted(study.settings.lazy.instances)
    )
    return (
        f"Take a tree, and a copy with one more split that puts {EXAMPLE_GAIN:.0%} of the rows "
        f"right and spoils none. The penalty charges {price:g} for that split, so on all rows the "
        f"copy {'always' if price < EXAMPLE_GAIN else 'never'} has the better fitness. On a sample "
        f"drawn evenly, it has the better fitness in {text.listing(chances)}."
    )


def protocol(study: Study) -> str:
    settings = study.settings
    return (
        f"Every setting is cross-validated on {text.counted(len(study.datasets), 'data set')}, "
        f"with {settings.folds} folds and {text.counted(study.sweep_repeats, 'repeat')}"
        + (
            f", where the main experiment has {settings.repeats}."
            if study.sweep_repeats < settings.repeats
            else "."
        )
    )


def about_grid(study: Study) -> str:
    table = grid(study)
    lazy = lazy_lines(table)
    low, high = (lazy.loc[at] for at in (lazy["accuracy"].idxmin(), lazy["accuracy"].idxmax()))
    standard = table.loc[table["method"] == STANDARD, "accuracy"]
    spread = (
        f" Lazy accuracy runs from {_cell(low)} to {_cell(high)}, and standard GP's from "
        f"{standard.min():.3f} to {standard.max():.3f}."
    )
    return (
        _tally(lazy, "setting")
        + spread * (len(lazy) > 1)
        + f" On its own data sets the paper gives {published.ACCURACY:.2f} in accuracy and "
        f"{published.F_SCORE:.2f} in F-score for {published.BEST}."
    )


def about_penalties(study: Study) -> str:
    table = penalties(study)
    sentences = [_tally(lazy_lines(table), "penalty", "penalties")]
    for method, own in table.groupby("method", sort=False):
        stops = [
            f"{line.accuracy:.3f} with {line.nodes:.1f} nodes at a penalty of {line.penalty:g}"
            for line in own.rename(columns={"node penalty": "penalty"}).itertuples()
        ]
        ends = dict.fromkeys([stops[0], stops[-1]])
        sentences.append(f"The accuracy of {method} is {', and '.join(ends)}.")
    return " ".join(sentences)


def about_readings(study: Study) -> str:
    lazy = lazy_lines(readings(study)).reset_index(drop=True)
    if len(lazy) == 1:
        return "This study names no other reading. " + _tally(lazy, "reading")
    shifts = (lazy["accuracy lead"] - lazy["accuracy lead"][0])[1:]
    most = shifts.abs().idxmax()
    sentences = [
        _tally(lazy, "reading"),
        f"The largest change to its lead in accuracy is {shifts[most]:+.3f}, under "
        f"“{text.markdown(lazy['reading'][most])}”."
        if shifts[most]
        else "No reading changes its lead in accuracy.",
    ]
    for name in leads.SCORES.values():
        if len(names := lazy.loc[leads.ahead(lazy, name), "reading"]):
            quoted = text.listing(f"“{reading}”" for reading in names)
            sentences.append(f"It is ahead in {name} under {quoted}.")
    return " ".join(sentences)


def headline(study: Study) -> str:
    lazy = _distinct_settings(study)
    spread = (
        f" Its lead in accuracy runs from {lazy['accuracy lead'].min():+.3f} to "
        f"{lazy['accuracy lead'].max():+.3f}."
    )
    return (
        "We varied the tournament size, the sample, the penalty and our reading of the paper. "
        + _tally(lazy, "setting")
        + spread * (len(lazy) > 1)
    )


def _distinct_settings(study: Study) -> pd.DataFrame:
    """The three sweeps cross at the study's own setting, and each setting must count once."""
    gp, settings = study.gp().build(0), study.settings.sensitivity
    swept = lazy_lines(penalties(study))
    read = lazy_lines(readings(study))
    in_grid = [f"tournament size {size}" for size in settings.tournament_sizes]
    own_in_grid = gp.tournament_size in settings.tournament_sizes
    return pd.concat(
        [
            lazy_lines(grid(study)),
            swept[swept["node penalty"] != gp.node_penalty],
            read[~read["reading"].isin(in_grid)].iloc[int(own_in_grid) :],
        ]
    )


def _tally(lazy: pd.DataFrame, noun: str, plural: str | None = None) -> str:
    counts = (
        f"in {name} it is clearly ahead in {leads.ahead(lazy, name).sum()} and clearly behind in "
        f"{leads.behind(lazy, name).sum()}"
        for name in leads.SCORES.values()
    )
    tried = text.counted(len(lazy), noun, plural)
    return f"Lazy evaluation met standard GP under {tried}: {'; '.join(counts)}."


def _cell(line: pd.Series) -> str:
    return f"{line['accuracy']:.3f} ({line['method']}, tournaments of {line['tournament size']})"
