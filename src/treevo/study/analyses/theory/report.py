"""The tables that test the theory, and what they say."""

from collections.abc import Callable

import pandas as pd

from treevo.study import text
from treevo.study.analyses.search import measures as search
from treevo.study.analyses.search import published as paper
from treevo.study.analyses.search.report import generations_table, success_table
from treevo.study.analyses.theory import measures
from treevo.study.analyses.theory.claims import CLAIMS
from treevo.study.claims import Verdict, verdict_table
from treevo.study.study import Study

HEADINGS = {
    "cut_short": "cut short",
    "success": "success rate [99%]",
    "printed": "as printed",
    "proof": "as in the proof",
    "pairs": "counting pairs",
    "time": "mean generations [99%]",
    "expected": "exact expectation",
}


def protocol(study: Study) -> str:
    semantic = study.settings.semantic
    return (
        f"Here each variable has r = {semantic.alphabet} values, there are R = {semantic.classes} "
        f"classes, and each setting of Theorems 2 to 4 gets {study.settings.theory.instances:,} "
        "random instances. Brackets hold 99% intervals."
    )


def point_table(study: Study) -> pd.DataFrame:
    table = _table(study, "point", "n", "blocks", "cut_short", "time", "expected", "bound")
    return table.rename(columns={"blocks": "N", "bound": "R·N·ln N"})


def point_finding(study: Study) -> str:
    return _time_finding(measures.summary(study, "point"))


def blocks_table(study: Study) -> pd.DataFrame:
    table = _table(study, "blocks", "n", "v", "blocks", *HEADINGS, "bound")
    return table.rename(columns={"n": "rows", "bound": "R·b·ln b"})


def block_time_finding(study: Study) -> str:
    return _time_finding(measures.with_many_blocks(measures.summary(study, "blocks")))


def block_success_finding(study: Study) -> str:
    settings = measures.with_many_blocks(measures.summary(study, "blocks"))
    if settings.empty:
        return "No setting here has b ≥ 10τ, so none tests the theorem."
    printed, proof, pairs = (measures.fits(settings, f) for f in ("printed", "proof", "pairs"))
    return (
        f"Of {text.counted(len(settings), 'setting')} with b ≥ 10τ, an exact test finds that the "
        f"printed formula fits {printed}, the proof's fits {proof}, and pair-counting fits {pairs}."
    )


def rules_table(study: Study) -> pd.DataFrame:
    return _table(study, "rules", "n", "rule", "v", "blocks", "cut_short", "success", "time")


def rules_finding(study: Study) -> str:
    settings = measures.summary(study, "rules")
    ours, theorem = (settings[settings.rule == rule] for rule in ("experiment", "Theorem 4"))
    cost = (theorem.set_index("n").generations / ours.set_index("n").generations).dropna()
    return (
        f"The experiment's blocks leave {(ours.runs - ours.solved).sum():,} of {ours.runs.sum():,} "
        f"instances unsolved, and the theorem's {(theorem.runs - theorem.solved).sum():,}."
    ) + (f" The theorem's take {_span(cost)} times as long." if len(cost) else "")


def growth_design(study: Study) -> str:
    rows = study.rows("theory", "growth")
    caps = rows[rows.n == rows.n.min()].groupby("ties").generation.max()
    return (
        f"Each line is the geometric mean of {rows.instance.nunique()} runs, and a run that has "
        f"ended keeps its last tree. Runs stop at generation {caps['kept']:,} when a tie keeps the "
        f"parent, and at {caps['accepted']:,} when it does not, since those trees grow so fast."
    )


def growth_table(study: Study) -> pd.DataFrame:
    trees = measures.last_trees(study.rows("theory", "growth"))
    columns = {
        "median generations": ("generations", "median"),
        "median stored nodes": ("stored", "median"),
        "median log10 of expanded nodes": ("log_expanded", "median"),
        "greatest depth": ("depth", "max"),
    }
    keys = [trees.n, trees.ties, trees.mutation.str.upper()]
    return trees.groupby(keys, sort=False).agg(**columns).reset_index()


def growth_finding(study: Study) -> str:
    trees = measures.last_trees(study.rows("theory", "growth"))
    trees = trees[trees.n == trees.n.max()]
    sizes = trees.groupby(["mutation", "ties"]).log_expanded.median()
    lines = (
        f"- {name.upper()}: {_nodes(sizes[name, 'kept'])} when a tie keeps the parent, and "
        f"{_nodes(sizes[name, 'accepted'])} when it does not."
        for name in ("fbm", "ifbm", "msbm")
    )
    return "\n".join(
        [f"At n = {trees.n.max()}, a typical last tree, written out, has:", "", *lines]
    )


def caps_success(study: Study) -> pd.DataFrame:
    return _for_each_cap(study, success_table)


def caps_generations(study: Study) -> pd.DataFrame:
    return _for_each_cap(study, generations_table)


def caps_finding(study: Study) -> str:
    lines = []
    for cap, rows in measures.by_cap(study).items():
        line = f"- At a cap of {cap:,}, {rows.solved.sum():,} of {len(rows):,} runs succeed."
        if not paper.difference(study.settings.semantic):
            fitting = sum(search.fits_table_3(rows, *cell) for cell in paper.SUCCESS)
            line += f" Of the {len(paper.SUCCESS)} published rates, {fitting} agree with ours."
        lines.append(line)
    return "\n".join(lines)


def verdicts(study: Study) -> pd.DataFrame:
    return verdict_table(study, CLAIMS)


def headline(study: Study) -> str:
    found = verdicts(study).query("verdict != 'not tested'")
    if found.empty:
        return f"At these settings no theorem gets a verdict. {block_success_finding(study)}"
    held = found.verdict == Verdict.REPRODUCED
    others = "; ".join(f"“{row.claim}” ({row.verdict})" for row in found[~held].itertuples())
    return (
        f"Of {text.counted(len(found), 'tested statement')} on run time, tree size and the cap, "
        f"{held.sum()} held." + (f" The rest: {others}." if others else "")
    )


def _table(study: Study, runs: str, *columns: str) -> pd.DataFrame:
    settings = measures.summary(study, runs).round({"expected": 0, "bound": 0})
    shown = settings.assign(
        success=[f"{each:.3f}" for each in settings.success],
        time=[format(each) for each in settings.time],
    )
    return shown[list(columns)].rename(columns=HEADINGS)


def _time_finding(settings: pd.DataFrame) -> str:
    whole = settings[(settings.cut_short == 0) & (settings.solved > 1)]
    if whole.empty:
        return "No setting here has enough finished runs to compare with the bound."
    exact = sum(row.time.low <= row.expected <= row.time.high for row in whole.itertuples())
    return (
        f"The mean run time is {_span(whole.generations / whole.bound)} times the bound. Its "
        f"interval holds the exact expectation in {exact} of {text.counted(len(whole), 'setting')}."
        + " Settings with runs that were cut short are left out."
        * bool(settings.cut_short.any())
    )


def _for_each_cap(study: Study, table: Callable[[pd.DataFrame], pd.DataFrame]) -> pd.DataFrame:
    tables = {cap: table(rows) for cap, rows in measures.by_cap(study).items()}
    return pd.concat(tables, names=["cap"]).reset_index(level=0)


def _span(values: pd.Series) -> str:
    return " to ".join(dict.fromkeys(map(text.number, (values.min(), values.max()))))


def _nodes(power: float) -> str:
    if power < 9:
        return text.counted(round(10**power), "node")
    return f"a count of nodes {int(power) + 1:,} digits long"
