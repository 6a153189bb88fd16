import os
from pathlib import Path

import matplotlib
import pytest

matplotlib.use("Agg")

REAL_DATA = os.environ.get("TREEVO_DATA")


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch):
    """A test that downloads must undo this, and name a server of its own."""
    monkeypatch.setenv("TREEVO_OFFLINE", "1")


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
