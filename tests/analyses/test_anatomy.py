from itertools import count

import numpy as np
import pandas as pd
import pytest

from treevo.study.analyses.anatomy import claims, experiments, figures, plan, report, tables
from treevo.study.analyses.anatomy.plan import LAZY, NO_WEIGHTS
from treevo.study.analyses.lazy.plan import STANDARD
from treevo.study.claims import Verdict
from treevo.study.config import load_settings
from treevo.study.study import Study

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
    assert set(report.verdicts(study)["verdict"]) == {"not tested"}


def test_a_race_at_equal_generations_ends_where_cross_validation_does(study):
    raced = tables.races(study, False).query("share == 1 and budget == 'generations'")
    for method in (LAZY, STANDARD):
        ours, theirs = (
            rows.loc[rows["method"] == method, ["seed", "accuracy", "f_score"]].to_numpy()
            for rows in (raced, tables.fits(study, "parts"))
        )
        assert len(ours) == 2 and (ours == theirs).all()


def test_standard_gp_spends_the_lazy_evaluations_to_within_one_generation(study):
    rows = tables.races(study, False).query("budget == 'evaluations'")
    spent = rows.pivot_table("spent", ["fold", "share"], "method")
    assert (spent[LAZY] - spent[STANDARD]).between(0, 10 * 75, "left").all()
    assert list(spent[LAZY].xs(1.0, level="share")) == list(
        tables.fits(study, "parts").query("method == @LAZY")["evaluations"]
    )


def test_a_time_budget_pays_for_the_set_up_and_the_final_tree(study, monkeypatch):
    monkeypatch.setattr("time.process_time", count().__next__)  # whatever is timed takes 1
    racer = experiments.Racer(study.gp().build(0), *study.datasets[0].table, experiments.SECONDS)
    racer.spend(10)
    assert (racer.spent, racer.run.seconds) == (10, 8)


def test_without_weights_none_moves_and_with_them_the_rare_class_gets_half(study):
    def share(**changes):
        longer = {"gp": {"population_size": 50, "generations": 300, **changes}}
        return report.rare_share_of_weight(Study(load_settings(TINY, longer)))

    assert share(**plan.REMOVED[NO_WEIGHTS]) == pytest.approx(0.3)
    assert share() == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("generations", [0, 5])
def test_the_smallest_studies_still_give_a_report(tmp_path, generations):
    study = Study(load_settings(TINY, {"gp": {"generations": generations}}), tmp_path)
    for words in (
        report.about_parts,
        report.about_weights,
        report.about_budgets,
        report.about_overfitting,
        report.about_penalties,
        report.headline,
    ):
        assert "nan" not in words(study)
    assert len(tables.budgets(study)) == 4 and len(tables.budgets(study, timed=True)) == 3
    for draw in (figures.parts, figures.budgets, figures.overfitting):
        assert all(axes.get_xlabel() for axes in draw(study).axes)
