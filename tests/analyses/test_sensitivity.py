from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from treevo.files import project_root
from treevo.study import statistics, style
from treevo.study.config import load_settings, read_study_file
from treevo.study.study import Study
from workflow import checks, leads
from workflow.experiments import lazy
from workflow.readings import (
    OWN_READING,
    STANDARD,
    contest,
    design,
    fresh_readings,
    name_of,
    readings,
)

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


def test_the_default_design_keeps_all_pairs_of_factors_apart():
    plan = design(Study(load_settings()))
    cells = pd.DataFrame([each.levels for each in plan if each.levels])
    assert len(cells) == 48 and plan[0].name == OWN_READING and plan[0].levels
    # Any four factors are fully crossed, which is resolution V.
    for four in map(list, combinations(cells, 4)):
        counts = cells.value_counts(four)
        assert len(counts) == cells[four].nunique().prod() and counts.nunique() == 1


def test_the_repeated_readings_are_among_those_tried():
    study = Study(load_settings())
    repeated = {name_of(study, changes) for changes in fresh_readings(study).values()}
    assert repeated and repeated <= {each.name for each in design(study)} - {OWN_READING}


def test_a_reading_changes_both_methods_and_lazy_factors_share_standard_runs(tmp_path):
    study = study_of(tmp_path)
    runs, changes = list(readings(study)), {each.name: each.changes for each in design(study)}
    for run in runs:
        built = run.arguments["learner"].build(0).get_params()
        wanted = changes[run.labels["reading"]].items()
        ignored = [
            "final_from",
            *["lazy_elite", "lazy_sample"] * (run.labels["method"] == STANDARD),
        ]
        assert all(built[name] == value for name, value in wanted if name not in ignored)
    assert (len(runs), len({run.fingerprint for run in runs})) == (2 * 48, 40 + 16)


@pytest.mark.parametrize("elite", ["winner", "rescored"])
def test_a_shared_run_has_the_tree_of_the_reading_as_written(tmp_path, elite):
    study = study_of(tmp_path, {"gp": {"generations": 30}})
    X, y = study.datasets[0].table
    for run in contest(study, {"final_from": "run", "lazy_elite": elite}, [3]):
        for seed in range(5):
            planned = run.arguments["learner"].build(seed)
            tree = str(planned.fit(X, y).tree_)
            assert str(planned.set_params(final_from="run").fit(X, y).tree_) == tree


def test_the_studys_own_reading_is_run_once_wherever_it_lies(tmp_path):
    twice = {"sensitivity": {"readings": {"again": {"tournament_size": 2}}}}
    for changes in ({"gp": {"tournament_size": 3}}, {"gp": {"lazy_elite": "rescored"}}, twice):
        names = [each.name for each in design(study_of(tmp_path, changes))]
        assert names.count(OWN_READING) == 1 and "again" not in names


def test_the_keys_of_the_first_release_still_add_and_drop_readings(tmp_path):
    old = read_study_file(project_root() / "tests" / "study" / "config-v1.yaml")["sensitivity"]
    study = study_of(tmp_path, {"sensitivity": old | {"tournament_sizes": [2, 5, 10]}})
    names = {each.name for each in design(study)}
    assert {*old["readings"], "tournaments of 10"} <= names and not checks.problems(study)
    dropped = load_settings({"sensitivity": {"readings": dict.fromkeys(old["readings"])}})
    assert not {*old["readings"]} & {each.name for each in design(Study(dropped))}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"sensitivity": {"factors": {"root": None}}}, "'root', which is no factor"),
        ({"sensitivity": {"factors": {"root": {"x": {"ofspring": 1}}}}}, "'offspring'"),
        ({"sensitivity": {"factors": {"more": {"x": {"replace_root": True}}}}}, "two factors set"),
        ({"sensitivity": {"tournament_sizes": list(range(2, 99))}}, "the limit is"),
        ({"sensitivity": {"readings": {OWN_READING: {"offspring": 1}}}}, "two readings are"),
        ({"lazy": {"fresh_readings": {"x": {"evaluation": "full"}}}}, "cannot set 'evaluation'"),
        ({"lazy": {"working_reading": {"lazy_elite": "best"}}}, "lazy.working_reading"),
    ],
)
def test_a_design_that_cannot_work_is_refused(tmp_path, changes, words):
    assert words in " ".join(checks.problems(study_of(tmp_path, changes)))


def test_fresh_runs_share_no_folds_with_those_that_chose_them(tmp_path):
    study = study_of(tmp_path)
    seeds = [
        {run.arguments["study_seed"] for run in runs(study)} for runs in (readings, lazy.fresh)
    ]
    assert len(seeds[1]) == 1 and not seeds[0] & seeds[1]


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
