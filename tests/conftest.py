import os
import signal
from pathlib import Path
from unittest import mock

import matplotlib
import numba
import pytest

matplotlib.use("Agg")

REAL_DATA = os.environ.get("TREEVO_DATA")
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
        with mock.patch("treevo.pareto.search.OFFSPRING", 100):
            return (yield)
    finally:
        # scikit-learn's checks turn the timer's exception into a failure.
        seconds_left, _ = signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        if not seconds_left:
            pytest.skip("too slow without the compiler")


@pytest.fixture(scope="session")
def uci():
    if not REAL_DATA or not Path(REAL_DATA).is_dir():
        pytest.skip("needs the ten UCI data sets: set TREEVO_DATA to their folder")
    return Path(REAL_DATA).resolve()


@pytest.fixture(scope="session")
def samples(uci):
    if not (uci.parent / "samples").is_dir():
        pytest.skip("needs anneal-orig, soybean and zoo in `samples`, beside TREEVO_DATA")
    return uci.parent / "samples"
