"""The tables behind Figures 2 to 4, and what they say."""

import numpy as np
import pandas as pd

from treevo.gp.loop import OPERATORS
from treevo.study import statistics, text
from treevo.study.analyses.cost import measures, plan, published
from treevo.study.analyses.cost.claims import CLAIMS
from treevo.study.analyses.cost.plan import BIT_SETS, LAZY, NO_GROWTH, ROW_BY_ROW, STANDARD
from treevo.study.claims import verdict_table
from treevo.study.study import Study


def protocol(study: Study) -> str:
    rows, model = study.rows("cost", "operators"), study.gp().build(0)
    differs = published.timing_mismatch(study)
    return (
        f"We clock each operator in {text.counted(study.settings.cost.runs, 'run')} on "
        f"{rows['rows'].iloc[0]:,} training rows of {text.markdown(plan.dataset(study).name)}, "
        f"with {model.population_size:,} trees for "
        f"{text.counted(rows['generations'].iloc[0], 'generation')}. "
    ) + (
        f"**This is not the paper's experiment** ({text.markdown(differs)})."
        if differs
        else "These are the paper's settings."
    )


def operator_times(study: Study) -> pd.DataFrame:
    rows, lines = study.rows("cost", "operators"), []
    for method, own in rows.groupby("method", sort=False):
        for operator in OPERATORS:
            share = statistics.mean(measures.shares(rows, method)[operator])
            printed = (method, operator) == (ROW_BY_ROW, "evaluation")
            lines.append(
                {
                    "evaluated": method,
                    "operator": operator,
                    "CPU ms a run": 1000 * own[operator].mean(),
                    "share": share.value,
                    "99% low": share.low,
                    "99% high": share.high,
                    "published": published.EVALUATION_SHARE if printed else np.nan,
                }
            )
    return pd.DataFrame(lines)


def about_times(study: Study) -> str:
    rows = study.rows("cost", "operators")
    slow, fast = (_evaluation_share(study, method) for method in (ROW_BY_ROW, BIT_SETS))
    seconds = rows.groupby("method")[list(OPERATORS)].sum().sum(axis=1).clip(lower=1e-6)
    return (
        f"Row by row, evaluation takes {slow:.1%} of the loop. By bit sets it takes {fast:.1%}, "
        f"and the whole loop takes {seconds[BIT_SETS] / seconds[ROW_BY_ROW]:.0%} as long. The "
        f"mean number of nodes in a final tree is {text.number(rows['nodes'].mean())}; the larger "
        "the trees, the more each evaluation costs."
    )


def evaluations(study: Study) -> pd.DataFrame:
    rows = study.rows("cost", "counts")
    keys = ["method", "tournament", "population"]
    table = rows.groupby(keys, sort=False, as_index=False)[["rows", "evaluations"]].mean()
    standard = table["method"] == STANDARD
    per_tree = table["rows"].where(standard, table["tournament"] * published.LAST_FACTOR)
    printed = table["tournament"].map(published.LAZY_EVALUATIONS)
    return table[keys].assign(
        formula=per_tree * table["population"],
        counted=table["evaluations"].round(1),
        published=printed.mask(standard, published.STANDARD_EVALUATIONS).where(
            table["population"] == published.POPULATION
        ),
    )


def example(study: Study) -> pd.DataFrame:
    return evaluations(study).dropna(subset="published")


def about_evaluations(study: Study) -> str:
    table, rows = example(study), study.rows("cost", "counts")["rows"].iloc[0]
    ratios = (table["counted"] / table["formula"]).groupby(table["method"])

    def span(method: str) -> str:
        low, high = (f"{ratio:.2f}" for ratio in ratios.get_group(method).agg(["min", "max"]))
        return low if low == high else f"{low} to {high}"

    return (
        f"These runs have {rows:,} training rows. Lazy evaluation makes {span(LAZY)} times the "
        f"evaluations of the formula. If samples never grow on a tie, it makes {span(NO_GROWTH)} "
        "times as many."
    )


def weights(study: Study) -> pd.DataFrame:
    rows = study.rows("cost", "weights")
    kinds = rows["majority"].map({True: "the commonest class", False: "other classes"})
    groups = rows.groupby(["generation", kinds.rename("rows of")])
    table = groups.agg(
        **{
            "least weight": ("weight", "min"),
            "mean weight": ("weight", "mean"),
            "greatest weight": ("weight", "max"),
            "mean picks": ("picks", "mean"),
        }
    )
    return table.reset_index()


def about_weights(study: Study) -> str:
    rows = study.rows("cost", "weights")
    runs, last = measures.weight_summary(rows), rows[rows["generation"] == rows["generation"].max()]
    correlation = statistics.mean(runs["correlation"].dropna())
    picked = last.loc[last["majority"], "picks"].sum() / last["picks"].sum()
    linked = f"Picks correlate with weights at {correlation:.3f}. " * int(correlation.value >= -1)
    return (
        f"The figure shows the first of {text.counted(len(runs), 'run')} with samples of "
        f"{max(study.settings.lazy.instances)}, and the table covers them all. {linked}The "
        f"commonest class has {last['majority'].mean():.0%} of the rows, and gets {picked:.0%} of "
        "the picks."
    )


def verdicts(study: Study) -> pd.DataFrame:
    return verdict_table(study, CLAIMS)


def headline(study: Study) -> str:
    table = example(study).query("tournament == 2").set_index("method")["counted"]
    return (
        f"On {text.markdown(plan.dataset(study).name)}, evaluating row by row takes "
        f"{_evaluation_share(study, ROW_BY_ROW).value:.0%} of the evolution loop's time. With "
        f"tournaments and samples of two, lazy evaluation makes "
        f"{table[LAZY] / table[STANDARD]:.1%} of standard GP's evaluations."
    )


def _evaluation_share(study: Study, method: str) -> statistics.Estimate:
    return statistics.mean(measures.shares(study.rows("cost", "operators"), method)["evaluation"])
