import gzip
import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from treevo.files import PACKAGE, project_root, write_whole
from treevo.study.config import load_settings, read_study_file
from treevo.study.crossval import _one_hot, macro_f
from treevo.study.fingerprint import imported_sources
from treevo.study.learners import Learner
from treevo.study.study import Study
from treevo.study.workflow.jobs import Plan

SMALL = read_study_file(project_root() / "config" / "smoke.yaml") | {
    "datasets": ["sklearn-iris", "sklearn-wine"]
}
CART = Learner("sklearn.tree.DecisionTreeClassifier")


def planned(*changes):
    plan = Plan.of(Study(load_settings(SMALL, *changes)))
    return {run.fingerprint: run for job in plan.jobs.values() for run in job.runs}


@pytest.fixture
def study(tmp_path):
    return Study(load_settings(SMALL), tmp_path)


def test_more_data_sets_learners_or_repeats_keep_every_cross_validation_run():
    before = {key for key, run in planned().items() if "repeat" in run.arguments}
    for change in (
        {
            "datasets": ["rule-led", "sklearn-wine", "sklearn-iris"],
            "cost": {"dataset": "sklearn-iris"},
        },
        {"learners": {"Bayes": {"class": "sklearn.naive_bayes.GaussianNB"}}},
        {"repeats": 3},
    ):
        assert before < planned(change).keys()


def test_job_size_and_study_name_change_no_run():
    assert planned().keys() == planned({"job_seconds": 0.01, "study": "other"}).keys()


def test_a_setting_repeats_only_the_runs_that_depend_on_it():
    def repeated(change):
        before = planned()
        return [run for key, run in planned(change).items() if key not in before]

    forest = repeated({"learners": {"random forest": {"parameters": {"n_estimators": 3}}}})
    assert {run.labels["method"] for run in forest} == {"random forest"}
    learners = [each for run in repeated({"gp": {"tie_rounds": 1}}) for each in run.given(Learner)]
    assert learners
    standard = [each for each in learners if each.parameters.get("evaluation", "full") != "lazy"]
    assert not standard


def test_naming_a_default_is_the_same_run():
    named = Learner("treevo.GPTreeClassifier", {"offspring": 2})
    assert named.fingerprint == Learner("treevo.GPTreeClassifier").fingerprint


def test_a_fixed_seed_is_another_run_than_the_studys_seeds():
    fixed = Learner("treevo.GPTreeClassifier", {"random_state": 0})
    assert fixed.fingerprint != Learner("treevo.GPTreeClassifier").fingerprint


def test_a_run_depends_on_every_file_that_reads_its_data():
    readers = {f"datasets/{path.name}" for path in (PACKAGE / "datasets").glob("[a-z]*.py")}
    assert readers - imported_sources("treevo.study.crossval") == {"datasets/inspection.py"}


def test_an_edited_data_file_is_another_run(tmp_path):
    def fingerprint(content):
        (tmp_path / "d.csv").write_text(content)
        study = Study(load_settings({"datasets": [{"path": "d.csv"}]}), tmp_path)
        return next(study.cross_validation(CART, 1)).fingerprint

    assert fingerprint("x,y\n1,a\n") != fingerprint("x,y\n2,a\n")


@pytest.mark.parametrize("name", ["../../up", "a; touch b", "/", "$(x)", "名前", "x" * 500])
def test_a_data_set_name_cannot_leave_the_runs_folder(tmp_path, name):
    (tmp_path / "d.csv").write_text("x,y\n" + "1,a\n2,b\n" * 5)
    study = Study(load_settings({"datasets": [{"path": "d.csv", "name": name}]}), tmp_path)
    rows = study.store.rows(next(study.cross_validation(CART, 1)))
    assert set(rows["dataset"]) == {name}
    assert len(list((study.folder / "runs" / "cross_validate").iterdir())) == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:-1],
        lambda content: content[: len(content) // 2],
        lambda content: content[:40] + bytes([content[40] ^ 1]) + content[41:],
        lambda content: content + b"more",
        lambda content: b"fold,accuracy\n0,1\n",
    ],
)
def test_a_damaged_run_is_made_again(study, damage):
    run = next(study.cross_validation(CART, 1))
    accuracy = study.store.rows(run)["accuracy"]
    path = study.store.folder / run.file_name
    path.write_bytes(damage(path.read_bytes()))
    assert not study.store.holds(run)
    assert study.store.rows(run)["accuracy"].equals(accuracy)
    assert study.store.holds(run)


def test_a_stored_run_carries_its_settings_and_seed(study):
    run = next(study.cross_validation(study.gp(generations=3), 1))
    study.store.ensure(run)
    rows = pd.read_csv(study.store.folder / run.file_name)
    assert rows["seed"].is_unique
    assert rows["settings"].str.contains('"generations": 3').all()


def test_a_run_of_format_1_opens(study):
    run = next(study.cross_validation(CART, 1, method="CART"))
    write_whole(
        study.store.folder / run.file_name, gzip.compress(b"fold,accuracy,settings\n0,0.25,{}\n")
    )
    assert study.store.rows(run)[["accuracy", "method"]].values.tolist() == [[0.25, "CART"]]


def test_a_full_disk_names_the_file_and_keeps_the_old_one(tmp_path, monkeypatch):
    def half_write(path, content):
        with path.open("wb") as file:
            file.write(content[:2])
        raise OSError(28, "No space left on device")

    write_whole(tmp_path / "table.csv", "old")
    monkeypatch.setattr("pathlib.Path.write_bytes", half_write)
    with pytest.raises(OSError, match=r"No space left.*table\.csv"):
        write_whole(tmp_path / "table.csv", "newer")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("table.csv", "old")]


def test_macro_f_is_scikit_learns():
    rng = np.random.default_rng(0)
    for _ in range(20):
        truth, predicted = rng.choice(list("abc"), 9), rng.choice(list("bcd"), 9)
        for classes in (None, list("abcde")):
            expected = f1_score(truth, predicted, labels=classes, average="macro", zero_division=0)
            assert macro_f(truth, predicted, classes) == pytest.approx(expected)


def test_encoding_learns_nothing_from_test_rows():
    train = pd.DataFrame({"x": [1.0, 3.0, None], "c": ["a", "b", None]})
    test = pd.DataFrame({"x": [None, 1000.0], "c": ["new", "b"]})
    assert _one_hot(train, test)[1].tolist() == [[2, 0, 0, 0], [1000, 0, 1, 0]]


FINGERPRINTS = """
from treevo.gp.estimator import GPTreeClassifier
from treevo.compiled import _cache_folder
from treevo.study.config import load_settings
from treevo.study.study import Study
from treevo.study.workflow.jobs import Plan
study = Study(load_settings({"datasets": ["sklearn-iris"], "repeats": 1}))
for learner in ("standard GP", "semantic GP", "CART"):
    print(next(study.cross_validation(study.learners[learner], 1)).fingerprint)
print(_cache_folder("gp"))
print(*Plan.of(study).jobs)
"""


def test_editing_a_learner_repeats_its_runs_and_editing_a_plot_none(tmp_path):
    package = shutil.copytree(PACKAGE, tmp_path / "src" / "treevo")
    for folder in ("config", "data"):
        (tmp_path / folder).symlink_to(project_root() / folder)

    def after_editing(*patterns):
        for path in (path for pattern in patterns for path in package.glob(pattern)):
            path.write_text(path.read_text(encoding="utf-8") + "# edited\n", encoding="utf-8")
        environment = os.environ | {
            "PYTHONPATH": str(package.parent),
            "NUMBA_CACHE_DIR": str(tmp_path / "cache"),
        }
        command = [sys.executable, "-c", FINGERPRINTS]
        return subprocess.check_output(command, env=environment, cwd=tmp_path).splitlines()

    before = after_editing()
    plots = ["export/drawing.py", "study/style.py", "study/tables.py", "study/analyses/*/report.py"]
    assert after_editing(*plots, "study/analyses/*/figures.py") == before
    changed = [
        new != old for new, old in zip(after_editing("gp/variation.py"), before, strict=True)
    ]
    assert changed == [True, False, False, True, True]
