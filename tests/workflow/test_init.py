import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from treevo.cli import main
from treevo.files import project_root, write_whole
from treevo.study.config import load_settings


def test_init_writes_the_repositorys_own_files(tmp_path):
    main(["init", str(tmp_path / "new")])
    for name in ("Snakefile", "config/paper.yaml", "notebooks/00-summary.ipynb"):
        assert (tmp_path / "new" / name).read_bytes() == (project_root() / name).read_bytes()


def test_init_overwrites_nothing(tmp_path, capsys):
    (tmp_path / "Snakefile").write_text("mine")
    main(["init", str(tmp_path)])
    assert (tmp_path / "Snakefile").read_text() == "mine"
    assert (tmp_path / "config" / "smoke.yaml").exists()
    assert "Kept your" in capsys.readouterr().out


def test_init_names_a_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "file").write_text("")
    with pytest.raises(SystemExit, match="file"):
        main(["init", str(tmp_path / "file")])


@pytest.fixture
def released(tmp_path):
    """A folder that the first release's `treevo init` made."""
    with tarfile.open(Path(__file__).with_name("init-v1.tar.xz")) as archive:
        archive.extractall(tmp_path / "old", filter="data")
    return tmp_path / "old"


def test_a_folder_of_the_first_release_asks_for_an_upgrade_in_one_line(released):
    command = [sys.executable, "-m", "snakemake", "--cores", "1"]
    stopped = subprocess.run(command, cwd=released, capture_output=True, text=True)
    assert stopped.returncode
    assert "treevo init --upgrade" in stopped.stderr.splitlines()[-1]
    assert "Traceback" not in stopped.stderr


def test_an_upgrade_replaces_outdated_files_and_loses_nothing(released, capsys):
    kept = {
        "config/paper.yaml": (released / "config/paper.yaml").read_text("utf-8") + "# mine\n",
        "config/mine.yaml": "study: mine\n",
        "data/mine.csv": "x,y\n",
        "results/paper/tables/claims.csv": "id\n",
        "notebooks/mine.ipynb": "{}",
    }
    for name, content in (kept | {"notebooks/01-data.ipynb": "edited"}).items():
        write_whole(released / name, content)
    main(["init", "--upgrade", str(released)])
    assert {name: (released / name).read_text("utf-8") for name in kept} == kept
    for name in ("Snakefile", "notebooks/01-data.ipynb", "workflow/experiments/lazy.py"):
        assert (released / name).read_bytes() == (project_root() / name).read_bytes()
    (aside,) = (path for path in released.glob("before-upgrade-*/**/*") if path.is_file())
    assert aside.read_text() == "edited"
    assert str(aside) in capsys.readouterr().out
    assert load_settings(root=released).seed == 0


def test_an_upgrade_keeps_an_edit_to_a_file_that_treevo_has_not_changed(tmp_path):
    main(["init", str(tmp_path)])
    (tmp_path / "workflow" / "checks.py").write_text("mine")
    main(["init", "--upgrade", str(tmp_path)])
    assert (tmp_path / "workflow" / "checks.py").read_text() == "mine"


def test_an_upgrade_needs_a_study(tmp_path):
    with pytest.raises(SystemExit, match="no Snakefile"):
        main(["init", "--upgrade", str(tmp_path)])
