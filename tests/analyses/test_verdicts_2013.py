"""The rules for the 2013 paper's claims, fed made-up results."""

import numpy as np
import pandas as pd
import pytest

from treevo.study import statistics
from treevo.study.analyses.operators import claims as operators
from treevo.study.analyses.search import claims as search
from treevo.study.analyses.search.published import SIZES, SUCCESS
from treevo.study.analyses.theory import claims as theory
from treevo.study.claims import Verdict

YES, PARTLY, NO = Verdict.REPRODUCED, Verdict.PARTLY, Verdict.NOT_REPRODUCED


def searches(rates=SUCCESS, ifbm=(0.5, 0.5, 0.5, 1.9), spread=0.05):
    """IFBM's mean time is `ifbm` times MSBM's, whose times vary by a third."""
    rng, parts = np.random.default_rng(0), []
    for (mutation, n), rate in rates.items():
        mean, varies = (ifbm[SIZES.index(n)], spread) if mutation == "ifbm" else (1, 0.3)
        solved = np.arange(400) < 400 * rate
        times = 1000 * mean * rng.lognormal(0, varies, 400)
        runs = {"instance": range(400), "solved": solved, "reachable": solved, "generations": times}
        parts.append(pd.DataFrame(runs).assign(mutation=mutation, n=n))
    return pd.concat(parts, ignore_index=True)


@pytest.mark.parametrize(("rate", "verdict"), [(0.92, YES), (0.87, YES), (0.7, NO)])
def test_a_success_rate_allows_for_the_papers_hundred_runs(rate, verdict):
    assert search.success_rate("ifbm", 9, searches({("ifbm", 9): rate})).verdict == verdict


@pytest.mark.parametrize(
    ("judge", "results", "verdict"),
    [
        (search.faster_except_at_36, {}, YES),
        (search.faster_except_at_36, {"ifbm": (0.5, 0.5, 0.5, 0.5)}, NO),
        (search.almost_twice_slower, {}, YES),
        (search.almost_twice_slower, {"ifbm": (1, 1, 1, 5)}, PARTLY),
        (search.almost_twice_slower, {"ifbm": (1, 1, 1, 0.5)}, NO),
        (search.smaller_variance, {}, YES),
        (search.smaller_variance, {"spread": 1}, NO),
        (search.msbm_declines, {}, YES),
        (search.msbm_declines, {"rates": dict.fromkeys(SUCCESS, 0.9)}, NO),
        (search.ifbm_zigzags, {"rates": SUCCESS | {("ifbm", 9): 0.7, ("ifbm", 27): 0.7}}, YES),
        (search.ifbm_zigzags, {"rates": dict.fromkeys(SUCCESS, 0.9)}, NO),
        (search.ifbm_cannot_reach, {}, YES),
        (search.at_most_n_times_slower, {}, YES),
        (search.at_most_n_times_slower, {"ifbm": (1, 0.1, 0.01, 0.001)}, NO),
    ],
)
def test_the_experiments_orderings(judge, results, verdict):
    assert judge(searches(**results)).verdict == verdict


def test_what_holds_only_at_the_other_cap_holds_partly():
    rows = searches({("ifbm", 9): 0.92})
    late = rows.assign(solved=True, generations=rows.generations.where(rows.solved, 500_000))

    def judge(rows):
        return search.success_rate("ifbm", 9, rows)

    assert search.at_either_cap(judge, late).verdict == PARTLY


@pytest.mark.parametrize(("cap", "verdict"), [(10**6, YES), (1000, NO)])
def test_a_cap_must_fit_all_of_table_3(cap, verdict):
    assert theory.cap_fits(cap, searches()).verdict == verdict


@pytest.mark.parametrize(("power", "verdict"), [(0.9, YES), (1, YES), (1.3, NO)])
def test_a_run_time_bound_holds_unless_the_ratio_grows(power, verdict):
    bounds = 10.0 ** np.arange(2, 7)
    time = statistics.mean([1, 2])
    settings = pd.DataFrame({"bound": bounds, "generations": 5 * bounds**power, "time": time})
    assert theory.time_is_bounded(settings).verdict == verdict


@pytest.mark.parametrize(("solved", "verdict"), [(950, YES), (700, PARTLY), (300, NO)])
def test_theorem_3_holds_partly_if_only_counting_pairs_fits(solved, verdict):
    setting = {"n": 9, "blocks": 243, "runs": 1000, "printed": 0.95, "pairs": 0.7}
    assert theory.success_formula(pd.DataFrame([setting | {"solved": solved}])).verdict == verdict


@pytest.mark.parametrize(("power", "verdict"), [(1, YES), (2, NO)])
def test_tree_growth_must_stay_linear_in_n(power, verdict):
    n = np.array(SIZES)
    trees = pd.DataFrame({"n": n, "largest_step": n**power, "generations": 100, "mutation": "msbm"})
    assert theory.theorem_5(trees).verdict == verdict
    trees = trees.assign(log_expanded=np.log10(100 * trees.largest_step))
    assert theory.corollary_1(trees).verdict == verdict


@pytest.mark.parametrize(("changed", "verdict"), [([0, 1, 1], YES), ([0, 1, 2], NO)])
def test_one_exception_refutes_a_law(changed, verdict):
    rows = pd.DataFrame({"operator": "sgmp", "changed": changed})
    assert operators.point_mutation_is_geometric(rows).verdict == verdict


def test_the_real_operators_give_the_papers_worked_examples():
    examples = operators.table_1, operators.table_2, operators.table_2_unreachable
    assert [judge().verdict for judge in examples] == [YES] * 3
