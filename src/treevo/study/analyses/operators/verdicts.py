"""The verdicts that close each notebook on the 2013 paper."""

from collections.abc import Iterable

import pandas as pd

from treevo.study.claims import Claim, Finding, Verdict
from treevo.study.study import Study


def verdict_table(study: Study, claims: Iterable[Claim]) -> pd.DataFrame:
    rows = []
    for claim in claims:
        reason = claim.mismatch(study)
        found = Finding(reason, Verdict.NOT_TESTED) if reason else claim.judge(study)
        rows.append((claim.claim, claim.published, found.measured, str(found.verdict)))
    return pd.DataFrame(rows, columns=["claim", "published", "measured", "verdict"])
