from itertools import count

import numpy as np
import pandas as pd
import pytest

from treevo.study.claims import Verdict
from treevo.study.config import load_settings
from treevo.study.study import Study
from workflow.claims import anatomy as claims
from workflow.experiments import anatomy
from workflow.experiments.anatomy import LAZY, NO_WEIGHTS
from workflow.readings import STANDARD

pytestmark = pytest.mark.filterwarnings("error")

TINY = {
    "datasets": ["sklearn-iris"],
    "folds": 2,
    "repeats": 1,
    "gp": {"population_size": 10, "generations": 64},
    "sensitivity": {
        "tournament_sizes": [2],
        "node_penalties": [0.02],
        "readings": dict.fromkeys(load_settings().sensitivity.readings),
    },
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return Study(load_settings(TINY), tmp_path_factory.mktemp("anatomy"))


def races(study):
    rows = study.rows("anatomy", "races")
    return rows.assign(method=rows["evaluation"].map({"lazy": LAZY, "full": STANDARD}))


def made_up(measure, higher, lower, shift):
    noise = np.tile([0.01, -0.01, 0.02, -0.02, 0], 2)
    base = pd.DataFrame({"dataset": np.repeat(["a", "b"], 5), "fold": [*range(5)] * 2})
    scores = {lower: 0.5, higher: 0.5 + shift + noise}
    return pd.concat(base.assign(method=name, **{measure: scores[name]}) for name in scores)


@pytest.mark.parametrize(
    ("decide", "ordering"),
    [
        (claims.overfits_less, ("gap", STANDARD, LAZY)),
        (lambda *given: claims.weights_help(*given, "f_score"), ("f_score", LAZY, NO_WEIGHTS)),
    ],
)
@pytest.mark.parametrize(
    ("own", "others", "verdict"),
    [
        (0.1, [-0.1], Verdict.REPRODUCED),
        (-0.1, [-0.1, 0.1], Verdict.PARTLY),
        (-0.1, [-0.1], Verdict.NOT_REPRODUCED),
        (0.005, [], Verdict.NOT_REPRODUCED),
        (0, [0.02], Verdict.PARTLY),
        (0, [0.02, *[0] * 10], Verdict.NOT_REPRODUCED),  # one narrow win in many tries is luck
    ],
)
def test_each_verdict_comes_out(decide, ordering, own, others, verdict):
    readings = {str(number): made_up(*ordering, shift) for number, shift in enumerate(others)}
    assert decide(made_up(*ordering, own), readings).verdict == verdict


def test_claims_are_tested_only_at_the_papers_settings(study):
    for claim in claims.CLAIMS:
        assert claim.mismatch(study) and not claim.mismatch(Study(load_settings()))
        assert claim.row(study, anatomy.ANALYSIS.notebook)["verdict"] == "not tested"


def test_a_race_at_equal_generations_ends_where_cross_validation_does(study):
    raced = races(study).query("share == 1 and budget == 'generations'")
    for method in (LAZY, STANDARD):
        ours, theirs = (
            rows.loc[rows["method"] == method, ["seed", "accuracy", "f_score"]].to_numpy()
            for rows in (raced, study.rows("anatomy", "parts"))
        )
        assert len(ours) == 2 and (ours == theirs).all()


def test_standard_gp_spends_the_lazy_evaluations_to_within_one_generation(study):
    rows = races(study).query("budget == 'evaluations'")
    spent = rows.pivot_table("spent", ["fold", "share"], "method")
    assert (spent[LAZY] - spent[STANDARD]).between(0, 10 * 75, "left").all()
    assert list(spent[LAZY].xs(1.0, level="share")) == list(
        study.rows("anatomy", "parts").query("method == @LAZY")["evaluations"]
    )


def test_a_time_budget_pays_for_the_set_up_and_the_final_tree(study, monkeypatch):
    monkeypatch.setattr("time.process_time", count().__next__)  # whatever is timed takes 1
    racer = anatomy.Racer(study.gp().build(0), *study.datasets[0].table, anatomy.SECONDS)
    racer.spend(10)
    assert (racer.spent, racer.run.seconds) == (10, 8)


def test_without_weights_none_moves_and_with_them_the_rare_class_gets_half(tmp_path):
    def share(**changes):
        longer = {"gp": {"population_size": 50, "generations": 300, **changes}}
        rows = Study(load_settings(TINY, longer), tmp_path).rows("anatomy", "example")
        return rows.set_index("class").loc["rare", "weight after"]

    assert share(**anatomy.REMOVED[NO_WEIGHTS]) == pytest.approx(0.3)
    assert share() == pytest.approx(0.5, abs=0.05)
