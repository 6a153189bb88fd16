import os
import subprocess
import sys

import pytest
import yaml

from treevo.cli import init


class Project:
    """A folder made by `treevo init`, in which Snakemake runs as it would for a user."""

    def __init__(self, folder):
        self.folder = folder
        init(folder)

    def start(self, *files, cores=8, arguments=(), environment=None, **settings):
        (self.folder / "mine.yaml").write_text(yaml.safe_dump(settings, sort_keys=False))
        configs = ["--configfile", *files, "mine.yaml"]
        return subprocess.Popen(
            [sys.executable, "-m", "snakemake", "--cores", str(cores), *arguments, *configs],
            cwd=self.folder,
            env=self.environment() | (environment or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *files, fails=False, **options):
        process = self.start(*files, **options)
        output = process.communicate()[0]
        assert bool(process.returncode) == fails, output[-4000:]
        return output

    def environment(self):
        data = {"TREEVO_DATA": os.path.realpath(os.environ.get("TREEVO_DATA") or self.folder)}
        return os.environ | data | {"TREEVO_OFFLINE": "1"}

    def results(self, study):
        return self.folder / "results" / study

    def tables(self, study):
        paths = (self.results(study) / "tables").iterdir()
        timeless = (path for path in paths if "time" not in path.name and path.stem != "claims")
        return {path.name: path.read_bytes() for path in timeless}

    def runs(self, study):
        paths = (self.results(study) / "runs").rglob("*.gz")
        return {path: path.stat().st_mtime_ns for path in paths}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "a folder with spaces")


@pytest.fixture(scope="module")
def shared_project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("shared") / "a folder with spaces")
