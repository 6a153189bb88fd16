"""Figure 5's table, the paper's tests, our paired ones, and the running times."""

import numpy as np
import pandas as pd

from treevo.study import paired, text
from treevo.study.analyses.lazy import plan, pooled, published
from treevo.study.analyses.lazy.claims import CLAIMS, NAMES
from treevo.study.analyses.lazy.plan import MAJORITY, ROW_BY_ROW, STANDARD
from treevo.study.claims import verdict_table
from treevo.study.study import Study

POOLED = "all data sets"


def scored(study: Study) -> pd.DataFrame:
    """The runs of each method and of the baseline. Row by row repeats standard GP's trees."""
    rows = study.rows("lazy", "fits")
    return rows[rows["method"] != ROW_BY_ROW]


def compared(study: Study) -> pd.DataFrame:
    rows = scored(study)
    return rows[rows["method"] != MAJORITY]


def protocol(study: Study) -> str:
    settings, model, differs = study.settings, study.gp().build(0), published.mismatch(study)
    runs = len(study.datasets) * settings.folds * settings.repeats
    return (
        f"Each method makes {runs:,} runs: {text.counted(len(study.datasets), 'data set')} × "
        f"{settings.folds} folds × {text.counted(settings.repeats, 'seed')}. A run evolves "
        f"{model.population_size:,} trees for {text.counted(model.generations, 'generation')}, "
        f"with tournaments of {model.tournament_size} and a penalty of {model.node_penalty:g} for "
        f"each node. The lazy samples hold {text.listing(sorted(settings.lazy.instances))} rows. "
    ) + (
        f"**This is not the paper's experiment** ({text.markdown(differs)}), so published values "
        "are shown only for orientation."
        if differs
        else "These are the paper's settings, as far as it gives them."
    )


def figure_5(study: Study) -> pd.DataFrame:
    rows = scored(study)
    parts = [(POOLED, rows), *rows.groupby("dataset", sort=False)]
    return pd.DataFrame(
        {"data set": name, "method": method, **_scores(own, (name, method))}
        for name, part in parts
        for method, own in part.groupby("method", sort=False)
    )


def pooled_scores(study: Study) -> pd.DataFrame:
    return figure_5(study).head(scored(study)["method"].nunique()).drop(columns="data set")


def _scores(rows: pd.DataFrame, cell: tuple[str, str]) -> dict[str, float]:
    line: dict[str, float] = {}
    for measure, name in NAMES.items():
        mean = pooled.mean(rows.groupby(["dataset", "fold"])[measure].mean())
        printed = published.SCORES[measure] if cell == (POOLED, published.BEST) else np.nan
        line |= {name: mean.value, f"{name} ±": round(mean.high - mean.value, 9)}
        line[f"published {name}"] = printed
    return line | {
        "F-score, declared classes": rows["f_score_declared"].mean(),
        "nodes": rows["nodes"].mean(),
    }


def about_scores(study: Study) -> str:
    rows = compared(study)
    sentences = [
        f"From best to worst in {name}: "
        + ", ".join(f"{method} ({mean:.3f})" for method, mean in _ranked(rows, measure).items())
        + "."
        for measure, name in NAMES.items()
    ]
    single = (rows["nodes"] == 1).groupby(rows["method"], sort=False).mean()
    shares = text.listing(f"{share:.0%} for {method}" for method, share in single.items())
    return f"{' '.join(sentences)} The share of runs that end with a single leaf is {shares}."


def _ranked(rows: pd.DataFrame, measure: str) -> pd.Series:
    return rows.groupby("method")[measure].mean().sort_values(ascending=False, kind="stable")


def tests(study: Study) -> pd.DataFrame:
    rows, lines = compared(study), []
    for measure, name in NAMES.items():
        chi_squared, p = pooled.kruskal(rows, measure)
        printed = f"χ² = {published.CHI_SQUARED[measure]}, p < 0.001"
        lines.append((name, "Kruskal-Wallis", "all methods", chi_squared.value, np.nan, p, printed))
        for pair, (lead, p) in pooled.dunn(rows, measure).items():
            printed = published.POST_HOC[measure] if pair == (published.BEST, STANDARD) else ""
            lines.append((name, "Dunn, Holm", " against ".join(pair), np.nan, lead, p, printed))
    columns = ["measure", "test", "comparing", "χ²", "lead in mean rank", "p", "published"]
    return pd.DataFrame(lines, columns=columns)


def paired_tests(study: Study) -> pd.DataFrame:
    tables = {
        name: paired.against(paired.dataset_means(compared(study), measure), STANDARD)
        for measure, name in NAMES.items()
    }
    return pd.concat(tables, names=["measure"]).reset_index(level=0)


def about_paired_tests(study: Study) -> str:
    if len(study.datasets) == 1:
        return "With one data set there is nothing to pair over, so this table only describes."
    table = paired_tests(study)
    lines = [
        f"- In {row['measure']}, {row['method']} beats standard GP on {row['wins']} and loses on "
        f"{row['losses']} of {len(study.datasets)} data sets ({text.p_value(row['Holm p'])} after "
        "Holm's correction)."
        for _, row in table.iterrows()
    ]
    untied = int((table["wins"] + table["losses"]).max())
    least = min(1.0, len(study.settings.lazy.instances) * 2.0 ** (1 - untied))
    note = (
        f"Ties do not count, and with {text.counted(untied, 'untied data set')} that p-value "
        f"cannot fall below {least:.2g}, however large the differences are."
    )
    return "\n".join([*lines, "", note])


def times(study: Study) -> pd.DataFrame:
    rows = study.rows("lazy", "fits").query("timed")
    seconds, counts = (pooled.fold_means(rows, each) for each in ("cpu_seconds", "evaluations"))
    printed = {
        ROW_BY_ROW: (published.STANDARD_MILLISECONDS, 1.0),
        published.BEST: (published.LAZY_MILLISECONDS, published.TIME_SHARE),
    }
    names = {ROW_BY_ROW: "standard GP, row by row", STANDARD: "standard GP, bit sets"}
    lines = []
    for method in [ROW_BY_ROW, *seconds.columns.drop(ROW_BY_ROW)]:
        mean, share = pooled.mean(1000 * seconds[method]), pooled.ratio(seconds, method, ROW_BY_ROW)
        milliseconds, published_share = printed.get(method, (np.nan, np.nan))
        lines.append(
            {
                "method": names.get(method, method),
                "CPU ms": mean.value,
                "ms ±": mean.high - mean.value,
                "published ms": milliseconds,
                "share of time": share.value,
                "share ±": round(share.high - share.value, 9),
                "published share": published_share,
                "share of evaluations": counts[method].mean() / counts[ROW_BY_ROW].mean(),
            }
        )
    return pd.DataFrame(lines)


def about_times(study: Study) -> str:
    _, bit_sets, *lazy = times(study)[["method", "share of time"]].to_numpy()
    faster = text.listing((name for name, share in lazy if share < bit_sets[1]), "no lazy setting")
    return (
        f"Times come from {text.counted(plan.timed_repeats(study), 'seed')} on each fold, with "
        "nothing else running. Of the time that row-by-row evaluation takes, "
        f"{text.listing(f'{name} takes {share:.0%}' for name, share in lazy)}. Bit sets take "
        f"{bit_sets[1]:.0%}. Faster than bit sets: {faster}."
    )


def verdicts(study: Study) -> pd.DataFrame:
    return verdict_table(study, CLAIMS)


def headline(study: Study) -> str:
    largest = plan.lazy_name(max(study.settings.lazy.instances))
    scores = pooled_scores(study).set_index("method")
    lazy, standard = scores.loc[largest], scores.loc[STANDARD]
    shares = times(study)["share of time"]
    return (
        f"With samples of {max(study.settings.lazy.instances)}, lazy evaluation reaches an "
        f"accuracy of {lazy['accuracy']:.3f} and an F-score of {lazy['F-score']:.3f}, where "
        f"standard GP reaches {standard['accuracy']:.3f} and {standard['F-score']:.3f}. "
        f"It takes {shares.iloc[-1]:.0%} of the time of standard GP evaluated row by row; by bit "
        f"sets, standard GP takes {shares.iloc[1]:.0%}."
    )
