import numpy as np
import pandas as pd
import pytest

from treevo.study.analyses.sensitivity import figures, leads, plan, report
from treevo.study.config import load_settings
from treevo.study.study import Study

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
    readings = {"shallow": {"max_depth": 2}, "off": None}
    study = study_of(tmp_path, {"sensitivity": {"readings": readings}})
    runs = {(run.labels["reading"], run.labels["method"]): run for run in plan.readings(study)}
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
    runs = [run for runs in plan.ANALYSIS.runs.values() for run in runs(study)]
    # The grid, three more penalties for two methods, and a reading that standard GP ignores.
    assert len({run.fingerprint for run in runs}) == 3 * 4 + 3 * 2 + 1
    assert len(report.grid(study)) == 3 * 4
    assert f"under {3 * 3 + 3 + 1} settings" in report.headline(study)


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


def test_the_example_counts_the_samples_in_which_a_split_beats_its_penalty(tmp_path):
    assert "19% of samples of 2" in report.example(study_of(tmp_path))  # 1 - 0.9²
    dear = report.example(study_of(tmp_path, {"gp": {"node_penalty": 0.25}}))
    assert "never" in dear and "1% of samples of 2" in dear  # one row only pays the penalty


def test_single_values_and_no_other_reading_still_give_a_report(tmp_path):
    single = {"tournament_sizes": [2], "node_penalties": [0.02]}
    study = study_of(tmp_path, {"sensitivity": single, "lazy": {"instances": [3]}})
    assert list(report.readings(study)["method"]) == ["standard GP", "lazy 3"]
    assert set(study.rows("sensitivity", "readings")["reading"]) == {plan.OWN_READING}
    assert "no other reading" in report.about_readings(study)
    for words in (report.about_grid, report.about_penalties, report.headline):
        assert "under 1 " in words(study) and "nan" not in words(study)
    for draw in (figures.grid, figures.penalties, figures.readings):
        assert all(axes.get_xlabel() for axes in draw(study).axes)
