import pytest
from pandas.testing import assert_frame_equal

from treevo import read_table
from treevo.datasets.builtin import BUILTIN, load_builtin
from treevo.datasets.sources import SOURCES

EXPECTED = {  # features, and the sizes of the classes
    "sklearn-iris": (4, [50, 50, 50]),
    "sklearn-wine": (13, [59, 71, 48]),
    "sklearn-breast-cancer": (30, [357, 212]),
    "rule-balance-scale": (4, [49, 288, 288]),
    "rule-tic-tac-toe": (9, [332, 626]),
    "rule-monks-1": (6, [216, 216]),
    "rule-monks-2": (6, [290, 142]),
    "rule-monks-3": (6, [204, 228]),
    "rule-led": (7, [100] * 10),
}


@pytest.mark.parametrize("name", BUILTIN)
def test_each_set_has_its_known_size_and_never_changes(name):
    X, y = load_builtin(name)
    assert (X.shape[1], y.value_counts(sort=False).tolist()) == EXPECTED[name]
    assert_frame_equal(X, load_builtin(name)[0])
    assert name not in SOURCES


def test_led_segments_are_wrong_one_time_in_ten():
    X, y = load_builtin("rule-led")
    lit = (X == "on").groupby(y, observed=True).mean()
    assert lit.round().sum(axis=1).tolist() == [6, 2, 5, 5, 4, 5, 6, 3, 7, 6]
    assert (lit - lit.round()).abs().to_numpy().mean() == pytest.approx(0.1, abs=0.015)


def test_the_rule_of_the_balance_scale_gives_the_real_data(uci):
    (X, y), (X_real, y_real) = (
        load_builtin("rule-balance-scale"),
        read_table(uci / "balance-scale.arff"),
    )
    assert_frame_equal(X, X_real)
    assert y.tolist() == y_real.tolist()


def test_an_unknown_name_lists_the_known():
    with pytest.raises(ValueError, match="sklearn-iris"):
        load_builtin("iris")
