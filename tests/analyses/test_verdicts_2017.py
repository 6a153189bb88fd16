"""The rules for the 2017 paper's claims, fed made-up results."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from treevo.study.claims import Verdict
from workflow.claims import cost
from workflow.claims.lazy import pooled, rules
from workflow.experiments.cost import LAZY, NO_GROWTH

YES, PARTLY, NO = Verdict.REPRODUCED, Verdict.PARTLY, Verdict.NOT_REPRODUCED
METHODS = ["row by row", "standard GP", "lazy 2", "lazy 5", "lazy 10"]


def fits(lazy_10=0.70, standard=0.70, seconds=(1, 0.1, 0.2, 0.4, 0.626)):
    rows = pd.DataFrame(
        product(METHODS, "abcd", range(5), range(3)),
        columns=["method", "dataset", "fold", "repeat"],
    )
    noise = np.random.default_rng(0).normal(0, 0.005, len(rows))

    def by_method(values):
        return rows["method"].map(dict(zip(METHODS, values, strict=True))) + noise

    score = by_method([standard, standard, 0.5, 0.55, lazy_10])
    scores = dict.fromkeys(["accuracy", "f_score", "f_score_declared"], score)
    counts = by_method([100, 100, 1, 2, 4])
    return rows.assign(**scores, cpu_seconds=by_method(seconds), evaluations=counts, timed=True)


ACCURACY = {name: partial(getattr(rules, name), measure="accuracy") for name in ("score", "best")}


@pytest.mark.parametrize(
    ("judge", "own", "other", "verdict"),
    [
        (ACCURACY["score"], {}, {}, YES),
        (ACCURACY["score"], {"lazy_10": 0.65}, {}, PARTLY),
        (ACCURACY["score"], {"lazy_10": 0.65}, {"lazy_10": 0.75}, NO),
        (ACCURACY["best"], {"lazy_10": 0.75}, {}, YES),
        (ACCURACY["best"], {}, {"lazy_10": 0.75}, PARTLY),
        (ACCURACY["best"], {}, {}, NO),
        (rules.level_in_accuracy, {}, {}, YES),
        (rules.level_in_accuracy, {"lazy_10": 0.6}, {}, PARTLY),
        (rules.level_in_accuracy, {"lazy_10": 0.6}, {"lazy_10": 0.6}, NO),
        (rules.ahead_in_f_score, {"lazy_10": 0.8}, {}, YES),
        (rules.ahead_in_f_score, {"lazy_10": 0.6}, {"lazy_10": 0.8}, PARTLY),
        (rules.ahead_in_f_score, {"lazy_10": 0.6}, {}, NO),  # significant, but the wrong way
        (rules.standard_beats_small_samples, {}, {}, YES),
        (rules.standard_beats_small_samples, {"standard": 0.52}, {}, NO),
        (rules.time_share, {}, {}, YES),
        (rules.time_share, {"seconds": (1, 0.1, 0.2, 0.3, 0.4)}, {}, PARTLY),
        (rules.time_share, {"seconds": (1, 0.1, 0.2, 0.3, 1.4)}, {}, NO),
        (rules.all_faster, {}, {}, YES),
        (rules.all_faster, {"seconds": (1, 0.1, 0.2, 1.3, 0.4)}, {}, NO),
        (rules.largest_is_slowest, {}, {}, YES),
        (rules.largest_is_slowest, {"seconds": (1, 0.1, 0.2, 0.5, 0.4)}, {}, NO),
        (rules.saves_less_than_counted, {}, {}, YES),
        (rules.saves_less_than_counted, {"seconds": (1, 1, 0.01, 0.02, 0.04)}, {}, NO),
    ],
)
def test_each_verdict_on_the_experiment_comes_out(judge, own, other, verdict):
    reading = fits(**other).query("method in ('standard GP', 'lazy 10')")
    assert judge(rules.Evidence(fits(**own), {"other": reading})).verdict == verdict


def test_kruskal_wallis_is_scipys_and_its_verdict_needs_the_published_size(monkeypatch):
    evidence = rules.Evidence(fits(), {})
    expected = stats.kruskal(*(each for _, each in evidence.compared.groupby("method")["accuracy"]))
    assert pooled.kruskal(evidence.compared, "accuracy")[0].value == pytest.approx(expected[0])
    assert rules.settings_differ(evidence, "accuracy").verdict == PARTLY
    monkeypatch.setitem(rules.published.CHI_SQUARED, "accuracy", expected[0] + 0.1)
    assert rules.settings_differ(evidence, "accuracy").verdict == YES
    level = rules.Evidence(fits().assign(accuracy=0.5), {})
    assert rules.settings_differ(level, "accuracy").verdict == NO


@pytest.mark.parametrize(("share", "verdict"), [(0.943, YES), (0.8, PARTLY), (0.4, NO)])
def test_the_share_of_evaluation(share, verdict):
    evaluation = share + np.tile([-0.002, 0.002], 50)
    others = dict.fromkeys(["selection", "crossover", "mutation"], (1 - evaluation) / 3)
    rows = pd.DataFrame({"method": "row by row", "evaluation": evaluation, **others})
    assert cost.evaluation_share(rows).verdict == verdict


@pytest.mark.parametrize(
    ("grown", "plain", "verdict"), [(1, 1, YES), (1.2, 1, PARTLY), (2.2, 2, NO)]
)
def test_the_counted_evaluations(grown, plain, verdict):
    rows = pd.DataFrame(
        {"method": method, "tournament": size, "evaluations": 200 * size * factor}
        for method, factor in ((LAZY, grown), (NO_GROWTH, plain))
        for size in (2, 5, 10) * 2
    )
    assert cost.lazy_counts(rows.assign(population=100)).verdict == verdict
