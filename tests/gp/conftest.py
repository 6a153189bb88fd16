import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def table():
    """70 rows, so two words of bits, of every kind of column, with empty cells and noise."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "size": rng.normal(size=70),
            "constant": 1.0,
            "colour": rng.choice(["red", "green", "blue"], 70),
            "ripe": rng.random(70) < 0.5,
        }
    )
    y = np.where(X["size"] > 0.3, "big", np.where(X["colour"] == "red", "red", "rest"))
    y[:5] = "big"
    for column in ("size", "colour"):
        X[column] = X[column].mask(rng.random(70) < 0.1)
    return X, y
