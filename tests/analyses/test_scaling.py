from unittest import mock

import nbformat
import numpy as np
import pandas as pd
import pytest

from treevo.files import project_root
from treevo.gp.estimator import start_evolution
from treevo.gp.weights import TICKETS_PER_ROW, draw
from treevo.study import style, text
from treevo.study.config import load_settings
from treevo.study.learners import GP, Learner
from treevo.study.study import Study
from workflow.experiments import scaling as experiments

pytestmark = pytest.mark.filterwarnings("error")

NOTEBOOK = "11-when-lazy-pays"
SMALL = {"population_size": 30, "generations": 41, "node_penalty": 0}


def test_the_planted_tree_misses_only_the_noise():
    X, y = experiments.planted_data(20_000, 4, seed=0)
    assert np.bincount(y) / len(y) == pytest.approx([0.25] * 4, abs=0.01)
    assert np.mean(experiments.planted_classes(X) != y) == pytest.approx(0.075, abs=0.006)


@pytest.mark.parametrize("seed", range(3))
def test_probes_leave_the_fit_as_it_would_have_been(seed):
    X, y = experiments.planted_data(200, 4, seed)
    run, _ = experiments._standard_fits(Learner(GP, SMALL).build(seed), X, y)
    plain = Learner(GP, SMALL | {"evaluation": "rowwise"}).build(seed).fit(X, y)
    assert run.generation == 41 and run.tree().to_json() == plain.tree_.to_json()


def test_a_probe_walks_the_rows_and_follows_the_same_course():
    run = start_evolution(Learner(GP, SMALL).build(0), *experiments.planted_data(200, 4, 0))
    probe = run.row_by_row()
    run.advance(20)
    wanted = run.tree().to_json()
    run._state.bits.words[:] = 0
    probe.advance(20)
    assert probe.tree().to_json() == wanted


def test_only_a_long_row_by_row_fit_is_estimated(monkeypatch):
    monkeypatch.setattr(experiments, "MOST_EVALUATIONS", 30 * 41 * 100)
    for rows, estimated in ((100, False), (101, True)):
        table = experiments.time_fit(Learner(GP, SMALL), rows, 4, 0, 0).set_index("evaluation")
        assert table["estimated"].to_dict() == {"rowwise": estimated, "full": False}


@pytest.mark.parametrize("rows", [20, 1000, 30_000])
def test_the_tries_of_a_draw_are_as_stated_and_bounded(rows):
    rng, twin = np.random.default_rng(0), np.random.default_rng(0)
    urn = experiments.uneven_urn(rows, np.random.default_rng(1))
    draw(urn, np.zeros(10_000, np.intp), 0, 10_000, rng)
    tries = np.flatnonzero(twin.random(50_000) == rng.random())[0] / 10_000  # one number a try
    assert tries == pytest.approx(experiments.mean_tries(urn), rel=0.03)
    assert tries < TICKETS_PER_ROW


@pytest.mark.parametrize(
    ("rival", "rows"),
    [([0.1, 10, 100], 100), ([2, 2, 2], 0), ([2, 2, 1], np.inf), ([2, 0.5, 2], 10_000)],
)
def test_break_even_is_the_last_crossing(notebook_code, rival, rows):
    break_even = notebook_code(NOTEBOOK, "measures")["break_even"]
    rival = pd.Series(rival, [10, 1000, 100_000])
    assert break_even(rival * 0 + 1, rival) == pytest.approx(rows)


@pytest.mark.parametrize(
    ("seconds", "accuracy", "sizes"), [(1, 0.89, [1000]), (1, 0.8, []), (9, 0.9, [])]
)
def test_lazy_is_advised_only_where_it_is_fast_and_as_accurate(
    notebook_code, seconds, accuracy, sizes
):
    totals = pd.DataFrame({"lazy GP": [seconds], "bit sets": [10]}, [1000])
    scores = pd.DataFrame(
        {"rows": 1000, "method": ["lazy GP", "standard GP"], "accuracy": [accuracy, 0.9]}
    )
    assert notebook_code(NOTEBOOK, "measures")["worthwhile_sizes"](totals, scores) == sizes


@pytest.mark.parametrize("generations", [0, 5])
def test_one_size_and_one_repeat_still_give_a_report(tmp_path, generations):
    changes = {"gp": {"generations": generations}, "scaling": {"rows": [20], "repeats": 1}}
    study, page = Study(load_settings(changes), tmp_path), mock.Mock()
    names = {**vars(experiments), "study": study, "page": page, "style": style, "text": text}
    for cell in nbformat.read(project_root() / "notebooks" / f"{NOTEBOOK}.ipynb", 4).cells:
        if cell.cell_type == "code" and "setup" not in cell.metadata.get("tags", ()):
            exec(cell.source, names)
    times = names["times"]
    assert list(times["total (ms)"]) == pytest.approx(
        times[[*names["STAGES"].values()]].sum(axis=1)
    )
    for call in (*page.say.call_args_list, page.finding.call_args):
        assert "nan" not in " ".join(call.args)
    for call in page.figure.call_args_list:
        assert all(axes.get_xlabel() for axes in call.args[0].axes)
