import pytest

from treevo.cli import main
from treevo.files import project_root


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
