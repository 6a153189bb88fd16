"""The 2017 paper's two explanations for its result, in the abstract and section 5."""

from functools import partial

import pandas as pd

from treevo.study import text
from treevo.study.claims import Claim, Finding, above, verdict
from treevo.study.statistics import ALPHA
from treevo.study.study import Study
from workflow import leads
from workflow.experiments.anatomy import LAZY, NO_WEIGHTS
from workflow.published import lazy as published
from workflow.readings import STANDARD, other_readings

PARTLY = (
    "Partly if that holds only under another reading, with the interval widened for the number of "
    "readings tried."
)


def with_gap(rows: pd.DataFrame) -> pd.DataFrame:
    """Overfitting is measured by the gap between training and test accuracy."""
    return rows.assign(gap=rows["training_accuracy"] - rows["accuracy"])


def overfits_less(rows: pd.DataFrame, readings: dict[str, pd.DataFrame]) -> Finding:
    gaps = rows.groupby("method")["gap"].mean()
    measured = (
        f"training minus test accuracy is {gaps[LAZY]:.3f} for {LAZY} and {gaps[STANDARD]:.3f} for "
        f"{STANDARD}, a difference of {leads.lead(rows, 'gap', LAZY, STANDARD):+.3f}"
    )
    if "accuracy" in rows:
        gain = leads.lead(rows, "accuracy", LAZY, STANDARD)
        measured += f"; its test accuracy is {leads.in_words(gain)}"
    return _ordering(rows, readings, "gap", (STANDARD, LAZY), measured)


def weights_help(rows: pd.DataFrame, readings: dict[str, pd.DataFrame], measure: str) -> Finding:
    measured = f"weights add {leads.lead(rows, measure, LAZY, NO_WEIGHTS):+.3f}"
    return _ordering(rows, readings, measure, (LAZY, NO_WEIGHTS), measured)


def _ordering(
    rows: pd.DataFrame,
    readings: dict[str, pd.DataFrame],
    measure: str,
    higher_and_lower: tuple[str, str],
    measured: str,
) -> Finding:
    if above(leads.lead(rows, measure, *higher_and_lower)):
        return Finding(measured, verdict(True))
    names = [
        name
        for name, own in readings.items()
        if above(leads.lead(own, measure, *higher_and_lower, ALPHA / len(readings)))
    ]
    note = f"; holds under {len(names)} of {text.counted(len(readings), 'other reading')}"
    note += f" ({', '.join(names)})" if names else ""
    return Finding(measured + note, verdict(False, other_reading=bool(names)))


def _evidence(study: Study) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    rows = with_gap(study.rows("anatomy", "readings"))
    readings = {name: rows[rows["reading"] == name] for name in other_readings(study)}
    return with_gap(study.rows("anatomy", "parts")), readings


def _judge_weights(study: Study, measure: str) -> Finding:
    return weights_help(*_evidence(study), measure)


CLAIMS = (
    Claim(
        "karakatic-overfits-less",
        "karakatic",
        "Lazy evaluation overfits less than standard GP.",
        "stated, not measured",
        "Reproduced if the gap between training and test accuracy is smaller for lazy 10 than for "
        f"standard GP, by the whole 99% interval, paired by fold. {PARTLY}",
        lambda study: overfits_less(*_evidence(study)),
        published.mismatch,
    ),
    *(
        Claim(
            f"karakatic-weights-{name.lower()}",
            "karakatic",
            f"Giving more weight to hard instances improves the {name} of lazy evaluation.",
            "stated, not measured",
            f"Reproduced if lazy 10 has a higher test {name} with weights than without, by the "
            f"whole 99% interval, paired by fold. {PARTLY}",
            partial(_judge_weights, measure=measure),
            published.mismatch,
        )
        for measure, name in leads.SCORES.items()
    ),
)
