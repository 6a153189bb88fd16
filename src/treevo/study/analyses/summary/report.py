"""Every claim's verdict, and each notebook's finding."""

from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec

import pandas as pd

from treevo.study import analyses, text
from treevo.study.analyses import NAMES, analysis
from treevo.study.claims import Claim, Finding, Verdict
from treevo.study.study import Study

TITLES = {"mambrini": "the 2013 paper", "karakatic": "the 2017 paper"}


def all_claims() -> Iterator[tuple[str, Claim]]:
    """Each claim, with the name of the analysis that holds its evidence."""
    for name in NAMES:
        if find_spec(module := f"{analyses.__name__}.{name}.claims"):
            yield from ((name, claim) for claim in import_module(module).CLAIMS)


def claims(study: Study) -> pd.DataFrame:
    rows = []
    for name, claim in all_claims():
        chosen = name in study.analyses
        reason = claim.mismatch(study) if chosen else f"The study leaves out the analysis {name}."
        finding = Finding("", Verdict.NOT_TESTED) if reason else claim.judge(study)
        rows.append(
            {
                "id": claim.id,
                "paper": claim.paper,
                "claim": claim.claim,
                "published": claim.published,
                "measured": finding.measured,
                "verdict": finding.verdict.value,
                "notebook": analysis(name).notebook,
                "rule": claim.rule,
                "why not tested": reason or "",
                "timed": claim.timed,
            }
        )
    return pd.DataFrame(rows).sort_values("paper", ascending=False, kind="stable")


def tally(table: pd.DataFrame) -> str:
    sentences = []
    for paper, title in TITLES.items():
        counts = table.loc[table["paper"] == paper, "verdict"].value_counts()
        parts = [f"**{counts[each.value]} {each}**" for each in Verdict if each.value in counts]
        sentences.append(f"- The {counts.sum()} claims of {title}: {', '.join(parts)}.")
    return "\n".join(sentences)


def shortfalls(table: pd.DataFrame) -> str:
    """In words, each claim that was tested and did not hold in full."""
    paragraphs = []
    for verdict, heading in (
        (Verdict.NOT_REPRODUCED, "These did not hold"),
        (Verdict.PARTLY, "These held in part"),
    ):
        lines = [
            f"- {text.markdown(row.claim)} ([evidence]({row.notebook}.ipynb))"
            for row in table[table["verdict"] == verdict].itertuples()
        ]
        paragraphs += [f"{heading}:\n\n" + "\n".join(lines)] if lines else []
    if (table["verdict"] == Verdict.NOT_TESTED).all():
        return "This study tests none of the claims. The last section says why."
    return "\n\n".join(paragraphs) or "Every claim that this study tests held."


def findings(study: Study, of_papers: bool) -> str:
    """The headline of each notebook that redoes a paper, or of each that goes beyond them."""
    lines = [
        f"- **[{each.notebook[3:].replace('-', ' ').capitalize()}]({each.notebook}.ipynb).** "
        + import_module(f"{analyses.__name__}.{name}.report").headline(study)
        for name, each in study.analyses.items()
        if name in NAMES and (name in analyses.PAPERS) == of_papers
    ]
    return "\n".join(lines) or "This study runs no such analysis."


def tested(table: pd.DataFrame, paper: str) -> pd.DataFrame:
    rows = table[(table["paper"] == paper) & (table["verdict"] != Verdict.NOT_TESTED)]
    return rows[["claim", "published", "measured", "verdict", "rule"]]


def untested(table: pd.DataFrame) -> str:
    reasons = table.loc[table["verdict"] == Verdict.NOT_TESTED, "why not tested"]
    lines = [
        f"- {text.counted(count, 'claim')}: {text.markdown(reason)}"
        for reason, count in reasons.value_counts(sort=False).items()
    ]
    return "\n".join(lines) or "This study tests every claim."
