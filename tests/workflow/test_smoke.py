"""The smoke study from end to end: on the UCI sets if TREEVO_DATA has them, and else offline."""

import json
import re
import subprocess
import sys

import nbformat
import pandas as pd
import pytest

pytestmark = pytest.mark.slow
SMOKE = "config/smoke.yaml"


@pytest.fixture(scope="module")
def results(shared_project):
    shared_project.run(SMOKE)
    (folder,) = (shared_project.folder / "results").iterdir()
    return folder


def test_every_table_and_figure_of_both_papers_is_made(results):
    tables = [f"mambrini-table-{number}" for number in (1, 2, 3)]
    tables += ["karakatic-figure-5", "karakatic-tests", "claims"]
    figures = [f"mambrini-figure-{number}" for number in (1, 2, 3)]
    figures += [f"karakatic-figure-{number}" for number in range(1, 7)]
    for name in tables:
        assert len(pd.read_csv(results / "tables" / f"{name}.csv"))
        assert "tabular" in (results / "tables" / f"{name}.tex").read_text(encoding="utf-8")
    for name in figures:
        assert (results / "figures" / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert (results / "figures" / f"{name}.pdf").read_bytes().startswith(b"%PDF")
    assert list((results.parents[1] / "data" / "synthetic").rglob("*.csv.gz"))


def test_a_small_study_passes_no_verdict_on_the_papers_measurements(results):
    claims = pd.read_csv(results / "tables" / "claims.csv")
    assert {"id", "paper", "claim", "published", "measured", "verdict", "notebook"} <= {*claims}
    measured = claims[claims["notebook"].isin(["03-semantic-search", "05-lazy-evaluation"])]
    assert set(measured["verdict"]) == {"not tested"}


def test_notebooks_show_no_warning_path_or_missing_number(results):
    paths = sorted((results / "notebooks").glob("*.ipynb"))
    sources = {path.stem for path in (results.parents[1] / "notebooks").glob("*.ipynb")}
    assert sources - {path.stem for path in paths} == {"15-sweep"}  # an example study has that
    for path in paths:
        cells = nbformat.read(path, as_version=4).cells
        outputs = [output for cell in cells for output in cell.get("outputs", [])]
        assert not [each for each in outputs if each.get("name") == "stderr"], path.name
        prose = " ".join(each.get("data", {}).get("text/markdown", "") for each in outputs)
        assert not re.search(r"\bnan\b", prose), path.name
        assert str(results.parents[1]) not in path.read_text(encoding="utf-8")


def test_pages_need_no_network_and_their_links_lead_somewhere(results):
    for page in [results / "index.html", *(results / "notebooks").glob("*.html")]:
        html = page.read_text(encoding="utf-8")
        assert "<script" not in html
        for tag, link in re.findall(r'<(a|img|link)\b[^>]*?(?:href|src)="([^"#]+)', html):
            elsewhere = link.startswith("https:" if tag == "a" else "data:")
            assert elsewhere or (page.parent / link).exists(), (page.name, link)


def test_the_study_records_what_it_came_from(results):
    record = json.loads((results / "provenance.json").read_text())
    assert record["offline"] == results.name.endswith("-offline")
    assert record["packages"]["pandas"] == pd.__version__
    assert [len(checksum) for checksum in record["data_sha256"].values()] == [64] * 3
    assert "population_size: 40" in (results / "config.yaml").read_text()


def test_with_nothing_changed_nothing_runs(results, shared_project):
    assert "Nothing to be done" in shared_project.run(SMOKE)


def test_snakemake_writes_its_report(results, shared_project):
    shared_project.run(SMOKE, arguments=["--report", "report.html"])
    assert "05-lazy-evaluation" in (shared_project.folder / "report.html").read_text("utf-8")


def test_a_notebook_runs_alone_and_refuses_a_misspelt_parameter(results, shared_project):
    def papermill(*parameter):
        command = [sys.executable, "-m", "papermill", "03-semantic-search.ipynb", "../out.ipynb"]
        return subprocess.run(
            [*command, "-p", "study_file", SMOKE, "-p", *parameter],
            cwd=shared_project.folder / "notebooks",
            env=shared_project.environment() | {"JUPYTER_PREFER_ENV_PATH": "1"},
            capture_output=True,
            text=True,
        )

    before = shared_project.tables(results.name)
    assert papermill("instances", "7").returncode == 0
    own = shared_project.results("smoke") / "interactive" / "tables" / "mambrini-table-3.csv"
    assert own.read_bytes() != before[own.name]
    assert shared_project.tables(results.name) == before
    assert "Did you mean 'instances'?" in papermill("instance", "7").stderr
