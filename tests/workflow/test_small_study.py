"""One small study from end to end, with a notebook of the user's own."""

import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from treevo.study.resolve import resolve_study
from treevo.study.steps.planning import make_plan

SMALL = {
    "study": "small",
    "analyses": ["search"],
    "semantic": {"sizes": [4, 6], "instances": 10},
    "notebooks": ["my idea.ipynb"],
}
CELLS = (
    "runs = study.rows('search')",
    "page.table(runs.groupby('n').generations.mean(), 'my table', 'Mean <generations>.')",
    "page.figure(runs.plot.scatter('n', 'generations'), 'my figure', 'Each run.')",
    "page.finding(f'There are {len(runs)} runs.')",
)


@pytest.fixture(scope="module")
def output(shared_project):
    shared_project.notebook("my idea.ipynb", *CELLS)
    return shared_project.run(**SMALL)


@pytest.fixture
def results(output, shared_project):
    return shared_project.results("small")


@pytest.fixture
def to_do(output, shared_project, tmp_path, monkeypatch):
    """Works in a copy of the finished project, and names the jobs that a run would do there."""
    monkeypatch.chdir(shutil.copytree(shared_project.folder, tmp_path / "copy"))

    def pending(**changes):
        jobs = make_plan(resolve_study(SMALL, changes)).jobs
        return {key for key, job in jobs.items() if not Path(job.receipt).exists()}

    return pending


def test_the_terminal_shows_progress_and_ends_with_the_findings(output):
    assert "% done" in output
    assert "executing the notebook 03-semantic-search" in output
    assert "There are 40 runs." in output
    assert output.strip().endswith("Open results/small/index.html")


def test_a_users_notebook_joins_the_study(results):
    assert list(pd.read_csv(results / "tables" / "my table.csv")) == ["n", "generations"]
    assert b"/Type3" not in (results / "figures" / "my figure.pdf").read_bytes()
    index = (results / "index.html").read_text("utf-8")
    assert '<a href="notebooks/my%20idea.html">What do &lt;I&gt; find?</a>' in index
    assert "There are 40 runs." in index
    assert "semantic.sizes" in index
    summary = (results / "notebooks" / "00-summary.html").read_text("utf-8")
    in_view = re.sub(r"<details>.*?</details>", "", summary, flags=re.DOTALL)
    assert "There are 40 runs." in in_view
    assert "shortfalls" in summary
    assert "shortfalls" not in in_view


def test_a_page_has_captions_neighbours_and_folded_set_up(results):
    page = (results / "notebooks" / "03-semantic-search.html").read_text("utf-8")
    for part in ("<b>Figure 3.1.</b>", "<b>Table 3.1.</b>", "<details>", '"../index.html"'):
        assert part in page
    assert 'rel="prev" href="00-summary.html"' in page
    assert 'rel="next" href="my%20idea.html"' in page


def test_the_tidy_runs_are_saved(results):
    assert len(pd.read_csv(results / "data" / "search-experiment.csv.gz")) == 40


def test_with_nothing_changed_there_is_nothing_to_do(to_do):
    assert not to_do()
    assert not {key for key in to_do(job_seconds=31) if key[0] == "notebook"}


def test_an_edited_notebook_is_executed_with_the_summary_alone(to_do):
    with Path("my idea.ipynb").open("a") as file:
        file.write("\n")
    assert to_do() == {("notebook", "my idea"), ("notebook", "00-summary"), ("index", "index")}


def test_a_notebook_that_failed_and_was_put_back_is_asked_for_again(to_do):
    shutil.rmtree(Path("results", "small", ".receipts", "notebook", "my idea"))
    assert to_do() == {("notebook", "my idea"), ("notebook", "00-summary"), ("index", "index")}


@pytest.mark.parametrize("part", ["figures", "tables", "findings", "notebooks", "data"])
def test_deleted_results_are_made_again_from_the_stored_runs(to_do, part):
    shutil.rmtree(Path("results", "small", part))
    assert {("notebook", "03-semantic-search"), ("notebook", "my idea")} <= to_do()
    assert "run" not in {step for step, _ in to_do()}


@pytest.mark.parametrize(
    "arguments",
    [
        ["--summary"],
        *(
            pytest.param(each, marks=pytest.mark.slow)
            for each in (["--dag"], ["--list-rules"], ["-n"], ["--report", "r.html"], ["pappers"])
        ),
    ],
    ids=lambda arguments: arguments[0],
)
def test_only_a_real_run_changes_anything(output, shared_project, arguments):
    before = shared_project.snapshot()
    other = SMALL | {"seed": 1, "analyses": ["search", "lazy"]}
    printed = shared_project.start(arguments=[*arguments, "--nocolor"], **other).communicate()[0]
    assert "Traceback" not in printed
    assert shared_project.snapshot() == before
