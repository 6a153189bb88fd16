"""The verdicts on the paper's experiment, as functions of rows. CLAIMS puts them in words."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from treevo.study import text
from treevo.study.claims import Finding, above, agrees, below, verdict
from treevo.study.statistics import ALPHA, Estimate
from workflow.claims.lazy import pooled
from workflow.experiments.lazy import MAJORITY, ROW_BY_ROW
from workflow.published import lazy as published
from workflow.published.lazy import BEST
from workflow.readings import STANDARD, lazy_name

MARGIN = 0.02  # scores this close count as level
USUAL_ALPHA = 0.05  # for finding no difference, the usual level is the stricter one
DECLARED = "F-score over declared classes"
LAZY = [lazy_name(instances) for instances in published.INSTANCES]


@dataclass(frozen=True)
class Evidence:
    """Cross-validation rows under the default reading, and under each other one by name."""

    rows: pd.DataFrame
    readings: dict[str, pd.DataFrame]

    @property
    def compared(self) -> pd.DataFrame:
        return self.rows[~self.rows["method"].isin([ROW_BY_ROW, MAJORITY])]

    def scores(self, measure: str) -> pd.DataFrame:
        return pooled.fold_means(self.compared, measure)

    def timed(self, measure: str = "cpu_seconds") -> pd.DataFrame:
        return pooled.fold_means(self.rows[self.rows["timed"]], measure)

    def elsewhere(
        self, measure: str, holds: Callable[[pd.DataFrame, float], bool]
    ) -> tuple[bool, str]:
        """Whether another reading bears a claim out, and which. Each gets its share of ALPHA."""
        others = {name: pooled.fold_means(rows, measure) for name, rows in self.readings.items()}
        if measure == "f_score":
            others[DECLARED] = self.scores("f_score_declared")
        if not others:
            return False, "; no other reading was run"
        names = [name for name, scores in others.items() if holds(scores, ALPHA / len(others))]
        note = f"; holds under {len(names)} of {text.counted(len(others), 'other reading')}"
        return bool(names), note + (f" ({', '.join(names)})" if names else "")


def lead(scores: pd.DataFrame, rival: str = STANDARD, alpha: float = ALPHA) -> Estimate:
    return pooled.mean(scores[BEST] - scores[rival], alpha)


def score(evidence: Evidence, measure: str) -> Finding:
    ours, target = pooled.mean(evidence.scores(measure)[BEST]), published.SCORES[measure]

    def holds(scores: pd.DataFrame, _alpha: float) -> bool:
        # The full experiment's error, so that a reading gains nothing from having fewer repeats.
        estimate = Estimate(scores[BEST].mean(), ours.error, ours.low, ours.high)
        return agrees(estimate, target, ours.error, published.ROUNDING)

    return _finding(evidence, measure, f"{ours:.3f}", holds)


def best(evidence: Evidence, measure: str) -> Finding:
    def holds(scores: pd.DataFrame, alpha: float) -> bool:
        return all(above(lead(scores, rival, alpha)) for rival in scores.columns.drop(BEST))

    scores = evidence.scores(measure)
    leads = (f"{lead(scores, rival):+.3f} on {rival}" for rival in scores.columns.drop(BEST))
    return _finding(evidence, measure, f"{BEST} gains {', '.join(leads)}", holds)


def standard_beats_small_samples(evidence: Evidence) -> Finding:
    scores = evidence.scores("accuracy")
    leads = {name: pooled.mean(scores[STANDARD] - scores[name]) for name in LAZY if name != BEST}
    gains = ", ".join(f"{gap:+.3f} on {name}" for name, gap in leads.items())
    return Finding(f"{STANDARD} gains {gains}", verdict(all(map(above, leads.values()))))


def comparable(evidence: Evidence, measure: str) -> Finding:
    def holds(scores: pd.DataFrame, alpha: float) -> bool:
        return above(lead(scores, alpha=alpha), -MARGIN)

    scores = evidence.scores(measure)
    gain = lead(scores, LAZY[0])
    measured = f"{BEST} gains {lead(scores):+.3f} on {STANDARD}, {gain:+.3f} on {LAZY[0]}"
    return _finding(evidence, measure, measured, holds, direction=above(gain))


def settings_differ(evidence: Evidence, measure: str) -> Finding:
    def test(column: str) -> tuple[str, bool, bool]:
        ours, p = pooled.kruskal(evidence.compared, column)
        same = agrees(ours, published.CHI_SQUARED[measure], ours.error, 0.0005)
        return f"χ² = {ours:.1f}, {text.p_value(p)}", p < 0.001 and same, p < ALPHA

    measured, holds, significant = test(measure)
    other = False
    if measure == "f_score" and not holds:
        declared, other, _ = test("f_score_declared")
        measured += f"; over declared classes {declared}"
    return Finding(measured, verdict(holds, significant, other))


def level_in_accuracy(evidence: Evidence) -> Finding:
    def level(scores: pd.DataFrame, alpha: float) -> bool:
        gap = lead(scores, alpha=alpha)
        return above(gap, -MARGIN) and below(gap, MARGIN)

    scores = evidence.scores("accuracy")
    _, p = pooled.dunn(evidence.compared, "accuracy")[BEST, STANDARD]
    measured = f"{text.p_value(p)}; paired, {BEST} gains {lead(scores):+.3f}"
    if p >= USUAL_ALPHA and level(scores, ALPHA):
        return Finding(measured, verdict(True))
    other, note = evidence.elsewhere("accuracy", level)
    return Finding(measured + note, verdict(False, p >= USUAL_ALPHA, other))


def ahead_in_f_score(evidence: Evidence) -> Finding:
    ranks_ahead, p = pooled.dunn(evidence.compared, "f_score")[BEST, STANDARD]
    leader = BEST if ranks_ahead > 0 else STANDARD
    gap = lead(evidence.scores("f_score"))
    measured = f"{text.p_value(p)}, {leader} ranks higher; paired, {BEST} gains {gap:+.3f}"
    if ranks_ahead > 0 and p < ALPHA:
        return Finding(measured, verdict(True))
    other, note = evidence.elsewhere("f_score", lambda s, alpha: above(lead(s, alpha=alpha)))
    return Finding(measured + note, verdict(False, above(gap), other))


def time_share(evidence: Evidence) -> Finding:
    share = pooled.ratio(evidence.timed(), BEST, ROW_BY_ROW)
    holds = agrees(share, published.TIME_SHARE, share.error, 0.0005)
    return Finding(f"{share:.1%}", verdict(holds, direction=below(share, 1)))


def all_faster(evidence: Evidence) -> Finding:
    shares = {name: pooled.ratio(evidence.timed(), name, ROW_BY_ROW) for name in LAZY}
    measured = ", ".join(f"{name} takes {share:.0%}" for name, share in shares.items())
    return Finding(measured, verdict(all(below(share, 1) for share in shares.values())))


def largest_is_slowest(evidence: Evidence) -> Finding:
    shares = {name: pooled.ratio(evidence.timed(), name, BEST) for name in LAZY if name != BEST}
    measured = ", ".join(f"{name} takes {share:.0%}" for name, share in shares.items())
    holds = all(below(share, 1) for share in shares.values())
    return Finding(f"{measured} of the time of {BEST}", verdict(holds))


def saves_less_than_counted(evidence: Evidence) -> Finding:
    shares = {
        name: [
            pooled.ratio(evidence.timed(measure), name, ROW_BY_ROW)
            for measure in ("cpu_seconds", "evaluations")
        ]
        for name in LAZY
    }
    measured = "; ".join(
        f"{name} takes {time:.0%} of the time for {count.value:.1%} of the evaluations"
        for name, (time, count) in shares.items()
    )
    return Finding(measured, verdict(all(above(t, count.high) for t, count in shares.values())))


def _finding(
    evidence: Evidence,
    measure: str,
    measured: str,
    holds: Callable[[pd.DataFrame, float], bool],
    direction: bool = False,
) -> Finding:
    if holds(evidence.scores(measure), ALPHA):
        return Finding(measured, verdict(True))
    other, note = evidence.elsewhere(measure, holds)
    return Finding(measured + note, verdict(False, direction, other))
