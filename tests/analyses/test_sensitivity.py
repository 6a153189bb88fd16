import numpy as np
import pandas as pd
import pytest

from treevo.study import statistics, style
from treevo.study.config import load_settings
from treevo.study.study import Study
from workflow import leads
from workflow.experiments.sensitivity import ANALYSIS

pytestmark = pytest.mark.filterwarnings("error")

NO_READINGS = dict.fromkeys(load_settings().sensitivity.readings)
TINY = {
    "datasets": ["sklearn-iris"],
    "folds": 2,
    "repeats": 1,
    "gp": {"population_size": 10, "generations": 3},
    "sensitivity": {"readings": NO_READINGS},
}


def study_of(root, *changes):
    return Study(load_settings(TINY, *changes), root)


def test_a_reading_changes_one_thing_for_both_methods(tmp_path):
    readings = {"shallow": {"max_depth": 2}}
    study = study_of(tmp_path, {"sensitivity": {"readings": readings}})
    runs = {
        (run.labels["reading"], run.labels["method"]): run
        for run in ANALYSIS.runs["readings"](study)
    }
    changes = {
        "tournament size 5": {"tournament_size": 5},
        "tournament size 10": {"tournament_size": 10},
        "shallow": {"max_depth": 2},
    }
    methods = {"standard GP": {}, "lazy 10": {"evaluation": "lazy"}}
    assert list(runs) == [(reading, method) for reading in changes for method in methods]
    for (reading, method), run in runs.items():
        wanted = study.gp().build(0).get_params() | changes[reading] | methods[method]
        assert run.arguments["learner"].build(0).get_params() == wanted


def test_sweeps_share_the_runs_where_they_cross(tmp_path):
    study = study_of(tmp_path, {"sensitivity": {"readings": {"ties": {"tie_rounds": 9}}}})
    runs = [run for runs in ANALYSIS.runs.values() for run in runs(study)]
    # The grid, three more penalties for two methods, and a reading that standard GP ignores.
    assert len({run.fingerprint for run in runs}) == 3 * 4 + 3 * 2 + 1


@pytest.mark.parametrize(
    ("shift", "words"), [(0.1, "higher"), (-0.1, "lower"), (0, "not clearly different")]
)
def test_a_lead_is_clear_only_beyond_its_margin(shift, words):
    noise = [0.01, -0.01, 0.02, -0.02, 0]
    base = pd.DataFrame({"dataset": "a", "fold": range(5), "accuracy": np.linspace(0.2, 0.8, 5)})
    other = base.assign(method="other", accuracy=base["accuracy"] + shift + noise)
    rows = pd.concat([base.assign(method="base"), other])
    table = leads.table(rows, "base", {"accuracy": "accuracy"})
    assert table["accuracy lead"][1] == pytest.approx(shift)
    assert list(leads.ahead(table, "accuracy")) == [False, shift > 0]
    assert list(leads.behind(table, "accuracy")) == [False, shift < 0]
    assert leads.in_words(leads.lead(rows, "accuracy", "other", "base")).startswith(words)


def test_a_score_is_drawn_with_the_interval_over_its_folds():
    scores = [0.5, 0.6, 0.7, 0.9]
    one = pd.DataFrame({"dataset": "a", "fold": range(4), "method": "lazy GP", "accuracy": scores})
    _, axes = style.subplots()
    leads.draw_scores(axes, pd.concat([one, one]).assign(size=2), "size", "accuracy")
    (bar,) = axes.collections[0].get_segments()
    assert tuple(bar[:, 1]) == pytest.approx(statistics.interval(scores))  # repeats add nothing
