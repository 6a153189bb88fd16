"""What the 2017 paper says of its experiment, in sections 4 and 5."""

from collections.abc import Callable
from functools import lru_cache, partial

from treevo.study.claims import Claim, Finding
from treevo.study.study import Study
from workflow.claims.lazy import rules
from workflow.claims.lazy.rules import MARGIN, USUAL_ALPHA, Evidence
from workflow.published import lazy as published

NAMES = {"accuracy": "accuracy", "f_score": "F-score"}
INTERVAL = "the 99% interval, paired by fold,"
ELSEWHERE = "under another reading, with the interval widened for the number of readings tried"


@lru_cache(maxsize=1)
def evidence(study: Study) -> Evidence:
    rows, others = study.rows("lazy", "fits"), study.rows("lazy", "readings")
    groups = () if others.empty else others.groupby("reading", sort=False)
    readings = {str(name): each for name, each in groups}
    # χ² grows with the number of runs, so it compares only at the paper's number.
    return Evidence(rows[rows["repeat"] < published.REPEATS], readings)


def _claim(
    name: str,
    claim: str,
    printed: str,
    rule: str,
    decide: Callable[[Evidence], Finding],
    timed: bool = False,
) -> Claim:
    def judge(study: Study) -> Finding:
        return decide(evidence(study))

    return Claim(
        f"karakatic-{name}", "karakatic", claim, printed, rule, judge, published.mismatch, timed
    )


def _about(measure: str) -> tuple[Claim, ...]:
    name = NAMES[measure]
    return (
        _claim(
            name.lower(),
            f"Lazy evaluation with 10 instances reaches a mean {name} of "
            f"{published.SCORES[measure]:.2f}.",
            f"{published.SCORES[measure]:.2f}",
            "Reproduced if our pooled mean agrees at 99%, allowing for rounding and for an error "
            "from folds and seeds in the paper as large as ours. Partly if another reading comes "
            "as close.",
            partial(rules.score, measure=measure),
        ),
        _claim(
            f"best-{name.lower()}",
            f"Lazy evaluation with 10 instances has the best {name}, better even than standard GP.",
            "first of all settings",
            f"Reproduced if {INTERVAL} of its lead on each other setting is above 0. Partly if "
            f"that holds for the settings run {ELSEWHERE}.",
            partial(rules.best, measure=measure),
        ),
        _claim(
            f"comparable-{name.lower()}",
            f"With more instances, lazy evaluation is comparable to standard GP in {name}.",
            "comparable",
            f"Reproduced if {INTERVAL} shows lazy 10 to lose less than {MARGIN} to standard GP. "
            f"Partly if it only beats lazy 2 significantly, or loses so little {ELSEWHERE}.",
            partial(rules.comparable, measure=measure),
        ),
        _claim(
            f"kruskal-{name.lower()}",
            f"The settings differ in {name}, by the Kruskal-Wallis test.",
            f"χ² = {published.CHI_SQUARED[measure]}, p < 0.001",
            "Reproduced if p < 0.001 and χ² agrees at 99%, with the error found by resampling "
            "folds allowed to both sides. Partly if only p < 0.01"
            + (", or if it holds over declared classes." if measure == "f_score" else "."),
            partial(rules.settings_differ, measure=measure),
        ),
    )


CLAIMS = (
    *_about("accuracy"),
    _claim(
        "standard-ahead-of-small-samples",
        "Standard GP is more accurate than the lazy settings with fewer than 10 instances.",
        "standard GP is second",
        f"Reproduced if {INTERVAL} of its lead on each of lazy 2 and lazy 5 is above 0.",
        rules.standard_beats_small_samples,
    ),
    _claim(
        "post-hoc-accuracy",
        "Standard GP and lazy evaluation with 10 instances do not differ in accuracy.",
        published.POST_HOC["accuracy"],
        f"Reproduced if Dunn's test with Holm's correction gives p ≥ {USUAL_ALPHA} and {INTERVAL} "
        f"lies within ±{MARGIN}, since a weak test alone finds no difference. Partly if only "
        f"Dunn's test agrees, or if the two are that close {ELSEWHERE}.",
        rules.level_in_accuracy,
    ),
    *_about("f_score"),
    _claim(
        "post-hoc-f-score",
        "Lazy evaluation with 10 instances is significantly ahead of standard GP in F-score.",
        published.POST_HOC["f_score"],
        "Reproduced if Dunn's test with Holm's correction gives p < 0.01 and lazy 10 ranks higher. "
        f"Partly if only {INTERVAL} shows it ahead, here or {ELSEWHERE}.",
        rules.ahead_in_f_score,
    ),
    _claim(
        "time-share",
        "Lazy evaluation with 10 instances takes 62.6% of standard GP's running time.",
        f"{published.TIME_SHARE:.1%}",
        "Reproduced if the ratio of mean CPU times, against row-by-row evaluation, agrees at 99%, "
        "allowing the paper an error as large as ours. Partly if it is significantly below 100%.",
        rules.time_share,
        timed=True,
    ),
    _claim(
        "every-lazy-faster",
        "Every lazy setting takes less time than standard GP.",
        "all below 100%",
        f"Reproduced if for each lazy setting {INTERVAL} of its share of the row-by-row CPU time "
        "is below 100%.",
        rules.all_faster,
        timed=True,
    ),
    _claim(
        "slowest-lazy",
        "The slowest lazy setting is the one with 10 instances.",
        "slowest",
        f"Reproduced if for lazy 2 and lazy 5 {INTERVAL} of their share of its CPU time is below "
        "100%.",
        rules.largest_is_slowest,
        timed=True,
    ),
    _claim(
        "saving-below-theory",
        "Running time does not fall in proportion to the number of evaluations.",
        "not proportional",
        "Reproduced if for each lazy setting the 99% interval of its share of the row-by-row CPU "
        "time lies wholly above that of its share of the evaluations.",
        rules.saves_less_than_counted,
        timed=True,
    ),
)
