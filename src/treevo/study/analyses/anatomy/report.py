"""The findings on the parts of lazy evaluation, in words."""

import numpy as np
import pandas as pd

from treevo.study import text
from treevo.study.analyses.anatomy import tables
from treevo.study.analyses.anatomy.claims import CLAIMS
from treevo.study.analyses.anatomy.plan import LAZY, NEITHER, NO_GROWTH, NO_WEIGHTS, lazy_gp
from treevo.study.analyses.lazy.plan import STANDARD
from treevo.study.analyses.sensitivity import leads
from treevo.study.analyses.sensitivity.leads import in_words, lead
from treevo.study.claims import verdict_table
from treevo.study.seeds import seed_of
from treevo.study.study import Study

COMMON, RARE = 70, 30


def rare_share_of_weight(study: Study) -> float:
    """After a lazy run on rows that differ only in their class."""
    model = lazy_gp(study).build(seed_of(study.settings.seed, "anatomy example"))
    classes = np.repeat(["common", "rare"], [COMMON, RARE])
    run = model._start_run(np.zeros((len(classes), 1)), classes)
    run.advance(model.generations)
    return float(run.weights[COMMON:].sum() / run.weights.sum())


def example(study: Study) -> str:
    return (
        f"Take {COMMON + RARE} rows that look all alike, {COMMON} of a common class and {RARE} of "
        "a rare one. The best tree is one leaf that names the common class. It misses every rare "
        "row, and a miss is what raises a weight. The rare rows start with "
        f"{RARE / (COMMON + RARE):.0%} of all weight. After a lazy run at this study's settings "
        f"they hold **{rare_share_of_weight(study):.0%}**. At 50%, a tournament could no longer "
        "tell the best leaf from the worst."
    )


def protocol(study: Study) -> str:
    settings = study.settings
    return (
        f"Here lazy GP draws {text.counted(max(settings.lazy.instances), 'row')} for a tournament. "
        f"Each variant is cross-validated on {text.counted(len(study.datasets), 'data set')}, with "
        f"{settings.folds} folds and {text.counted(settings.repeats, 'repeat')}. The other "
        f"readings, the budgets and the penalties below have "
        f"{text.counted(study.sweep_repeats, 'repeat')}."
    )


def about_parts(study: Study) -> str:
    rows = tables.fits(study, "parts")
    cases = {NO_WEIGHTS: "weights", NO_GROWTH: "growth on ties", NEITHER: "either"}
    return "\n".join(
        f"- Without {removed}, accuracy is {in_words(lead(rows, 'accuracy', method, LAZY))} and "
        f"the F-score is {in_words(lead(rows, 'f_score', method, LAZY))}."
        for method, removed in cases.items()
    )


def about_weights(study: Study) -> str:
    table = tables.weights(study)
    counts = (
        f"clearly raise {name} under {leads.ahead(table, name).sum()} and clearly lower it under "
        f"{leads.behind(table, name).sum()}"
        for name in leads.SCORES.values()
    )
    return f"Of {text.counted(len(table), 'reading')}, weights {'; they '.join(counts)}."


def about_budgets(study: Study) -> str:
    ways = {STANDARD: " by bit sets", tables.RACERS["rowwise"]: " row by row"}
    lines = []
    for timed in (False, True):
        last = tables.races(study, timed).query("share == 1")
        for (budget, method), own in last.groupby(["budget", "method"], sort=False):
            if method != LAZY:
                gap = lead(last[last["budget"] == budget], "accuracy", method, LAZY)
                lines.append(
                    f"- At equal {budget}, standard GP{ways[method] * timed} runs "
                    f"{own['generations'].mean():,.0f} generations on average, and its accuracy is "
                    f"{in_words(gap)}."
                )
    return "Compared with lazy GP at the end of its run:\n\n" + "\n".join(lines)


def about_overfitting(study: Study) -> str:
    rows = tables.fits(study, "parts")
    gap, test = (lead(rows, measure, LAZY, STANDARD) for measure in ("gap", "accuracy"))
    standard = rows.loc[rows["method"] == STANDARD, "gap"].mean()
    training = lead(rows, "training_accuracy", LAZY, STANDARD)
    words = (
        f"Standard GP's gap is {standard:.3f}. Beside it, lazy GP's gap is {in_words(gap)}, its "
        f"training accuracy is {in_words(training)} and its test accuracy is {in_words(test)}."
    )
    if gap.high < 0 and test.high < 0:
        return words + " So lazy GP has the smaller gap, but it learns less: it underfits."
    if gap.high < 0 and test.low > 0:
        return words + " So the smaller gap comes with better predictions, as the paper supposes."
    return words


def about_penalties(study: Study) -> str:
    lazy = tables.overfitting_by_penalty(study).query("method == @LAZY")
    smaller = leads.behind(lazy, "gap")
    words = (
        f"Lazy GP has the clearly smaller gap at {smaller.sum()} of "
        f"{text.counted(len(lazy), 'penalty', 'penalties')}."
    )
    better = (smaller & leads.ahead(lazy, "test accuracy")).sum()
    gains = f" That comes with a clearly higher test accuracy at {better} of them."
    return words + gains * bool(smaller.any())


def verdicts(study: Study) -> pd.DataFrame:
    return verdict_table(study, CLAIMS)


def headline(study: Study) -> str:
    rows, races = tables.fits(study, "parts"), tables.races(study, False)
    last = races.query("share == 1 and budget == 'evaluations'")
    return (
        "Without its instance weights, lazy GP's accuracy is "
        f"{in_words(lead(rows, 'accuracy', NO_WEIGHTS, LAZY))}. Beside standard GP, its gap "
        f"between training and test accuracy is {in_words(lead(rows, 'gap', LAZY, STANDARD))}, "
        f"and its test accuracy is {in_words(lead(rows, 'accuracy', LAZY, STANDARD))}. When both "
        "get the same number of evaluations, its accuracy is "
        f"{in_words(lead(last, 'accuracy', LAZY, STANDARD))}."
    )
