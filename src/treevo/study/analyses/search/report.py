"""Table III and Figure 3, and what they say."""

import pandas as pd
from matplotlib.figure import Figure

from treevo.study import text
from treevo.study.analyses.search import figures, measures, published
from treevo.study.analyses.search.claims import CLAIMS
from treevo.study.claims import verdict_table
from treevo.study.study import Study


def protocol(study: Study) -> str:
    semantic = study.settings.semantic
    ties = "replaces" if semantic.accept_ties else "does not replace"
    fixed = _rows(study).query("mutation in ('fbm', 'ifbm')").groupby("n").v.first()
    differs = published.difference(semantic)
    return " ".join(
        [
            f"This study draws {semantic.instances:,} instances for each n "
            f"({text.listing(sorted(semantic.sizes))}), with {semantic.alphabet} values for each "
            f"variable and {semantic.classes} classes, and searches each with "
            f"{text.listing(map(str.upper, semantic.mutations))}. A run is stopped after "
            f"{text.counted(semantic.max_generations, 'generation')}, the *cap*. An offspring that "
            f"ties with its parent {ties} it.",
            *[f"A fixed block has v = {text.listing(fixed)} variables."] * (len(fixed) > 0),
            f"**This is not the paper's experiment** ({text.markdown(differs)}), so published "
            "values are shown only for orientation."
            if differs
            else "These are the paper's settings.",
        ]
    )


def table_3(study: Study) -> pd.DataFrame:
    return success_table(_rows(study))


def success_table(rows: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "mutation": mutation.upper(),
            "n": n,
            "runs": len(runs),
            "published": published.SUCCESS.get((mutation, n), float("nan")),
            "success rate": (rate := measures.success(runs)).value,
            "99% low": rate.low,
            "99% high": rate.high,
            "failed: out of reach": int((~runs.reachable).sum()),
            "failed: out of time": int((runs.reachable & ~runs.solved).sum()),
        }
        for (mutation, n), runs in rows.groupby(["mutation", "n"])
    )


def success_figure(study: Study) -> Figure:
    return figures.success_rates({"this study": _rows(study)})


def failures(study: Study) -> str:
    return "\n".join(
        f"- {mutation.upper()} solved {runs.solved.sum():,} of {len(runs):,} instances. "
        f"Out of its reach: {(~runs.reachable).sum():,}. "
        f"Stopped by the cap alone: {(runs.reachable & ~runs.solved).sum():,}."
        for mutation, runs in _rows(study).groupby("mutation")
    )


def figure_3(study: Study) -> Figure:
    return figures.run_times({"": _rows(study)})


def generations(study: Study) -> pd.DataFrame:
    return generations_table(_rows(study))


def generations_table(rows: pd.DataFrame) -> pd.DataFrame:
    times = rows.generations.where(rows.solved).groupby([rows.mutation.str.upper(), rows.n])
    names = {"count": "solved", "min": "fewest", "50%": "median", "max": "most"}
    table = times.describe().rename(columns=names | {"std": "standard deviation"})
    return table[[*names.values(), "mean", "standard deviation"]].round().reset_index()


def speeds(study: Study) -> str:
    table = generations(study).dropna(subset="standard deviation")
    compared = table[table.duplicated("n", keep=False)]
    if compared.empty:
        return "At no size did two mutations succeed often enough to compare their speeds."
    lines = []
    for measure in ("mean", "median", "standard deviation"):
        lowest = compared[compared[measure] == compared.groupby("n")[measure].transform("min")]
        winners = "; ".join(
            f"{mutation} at n = {text.listing(sizes)}"
            for mutation, sizes in lowest.groupby("mutation").n
        )
        lines.append(f"- Lowest {measure}: {winners}.")
    return "\n".join(["In this sample, and before any test of significance:", "", *lines])


def basis(study: Study) -> str:
    if differs := published.difference(study.settings.semantic):
        return f"This study tests none of them, since {text.markdown(differs)}."
    count = study.rows("search", "enlarged").instance.nunique()
    return (
        f"The verdicts rest on {count:,} instances of each size, which include those above: a few "
        "very long runs can sway a mean, so an ordering needs a large sample. Brackets hold 99% "
        "intervals, and the table `claims` gives the rule behind each verdict."
    )


def verdicts(study: Study) -> pd.DataFrame:
    return verdict_table(study, [claim for claim in CLAIMS if not claim.mismatch(study)])


def headline(study: Study) -> str:
    rows = _rows(study)
    shares = rows.groupby("mutation").solved.mean()
    solved = text.listing(f"{name.upper()} {share:.0%}" for name, share in shares.items())
    opening = f"The share of random training sets that the search fits perfectly is: {solved}."
    if published.difference(study.settings.semantic):
        return opening
    rows = study.rows("search", "enlarged")
    fitting = sum(measures.fits_table_3(rows, *cell) for cell in published.SUCCESS)
    means = rows[rows.solved].groupby(["n", "mutation"]).generations.mean().unstack()
    faster = means.index[means.ifbm < means.msbm]
    where = f"n = {text.listing(faster)}" if len(faster) else "no size"
    return (
        f"{opening} Of the paper's {len(published.SUCCESS)} success rates, {fitting} agree with "
        f"ours. IFBM needs fewer generations than MSBM, on average, at {where}."
    )


def _rows(study: Study) -> pd.DataFrame:
    return study.rows("search", "experiment")
