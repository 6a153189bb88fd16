import os
import signal
from pathlib import Path
from unittest import mock

import matplotlib
import nbformat
import numba
import pytest

from treevo.files import project_root

matplotlib.use("Agg")

REAL_DATA = os.environ.get("TREEVO_DATA", "")
UNCOMPILED_CPU_SECONDS = 4


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch):
    """A test that downloads must undo this, and name a server of its own."""
    monkeypatch.setenv("TREEVO_OFFLINE", "1")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """Coverage needs the kernels interpreted, and a whole search then takes many minutes."""
    if not numba.config.DISABLE_JIT:
        return (yield)
    signal.signal(signal.SIGVTALRM, lambda *_: pytest.skip())
    signal.setitimer(signal.ITIMER_VIRTUAL, UNCOMPILED_CPU_SECONDS)
    try:
        with mock.patch("treevo.pareto.search.OFFSPRING", 10):
            return (yield)
    finally:
        # scikit-learn's checks turn the timer's exception into a failure.
        seconds_left, _ = signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        if not seconds_left:
            pytest.skip("too slow without the compiler")


@pytest.fixture(scope="session")
def uci():
    folders = [Path(folder) for folder in REAL_DATA.split(os.pathsep) if folder]
    if not (found := [folder for folder in folders if (folder / "iris.arff").is_file()]):
        pytest.skip("needs the ten UCI data sets: set TREEVO_DATA to their folder")
    return found[0].resolve()


@pytest.fixture(scope="session")
def samples(uci):
    if not (uci.parent / "samples").is_dir():
        pytest.skip("needs anneal-orig, soybean and zoo in `samples`, beside TREEVO_DATA")
    return uci.parent / "samples"


@pytest.fixture(scope="session")
def notebook_code():
    """The names that a notebook's cells with one tag define."""

    def execute(stem, tag, **names):
        for cell in nbformat.read(project_root() / "notebooks" / f"{stem}.ipynb", 4).cells:
            if tag in cell.metadata.get("tags", ()):
                exec(compile(cell.source, stem, "exec"), names)
        return names

    return execute
