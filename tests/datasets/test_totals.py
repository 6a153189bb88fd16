import numpy as np
import pandas as pd
import pytest

from treevo.datasets.errors import TableWarning

pytestmark = pytest.mark.filterwarnings("error")


def rows(numbers):
    return "".join(f"{'uv'[n % 3 > 0]},{n},{n % 2}\n" for n in numbers)


HEAD, FIRST, SECOND = "w,x,y\n", rows(range(10)), rows(range(10, 30))


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        (FIRST + SECOND + "Total (n=30),435,15\n", "32"),
        (FIRST + SECOND + "Summe,435,15\n", "32"),
        (FIRST + SECOND + ",435,15\n", "32"),
        (FIRST + SECOND + "合計,435,\n", "32"),
        (FIRST + SECOND + "all,435,0.5\n", "32"),
        (FIRST + SECOND + "net,435,15\ngross,435,15\n", "32, 33"),
        (FIRST + "part,45,5\n" + SECOND + "all,435,15\n", "12, 33"),
        (FIRST + "u,45,5\n" + SECOND + "u,390,10\nall,435,15\n", "12, 33, 34"),
    ],
)
def test_a_row_that_sums_those_above_is_left_out(read, body, lines):
    with pytest.warns(TableWarning, match=f"as a total.*: line {lines}\\."):
        X, y = read(HEAD + body)
    X_clean, y_clean = read(HEAD + FIRST + SECOND)
    assert X.equals(X_clean) and y.equals(y_clean)


def test_a_total_may_be_rounded_and_have_its_label_among_numbers(read):
    body = "".join(f"{n};{n},33;0\n" for n in range(1, 10))
    with pytest.warns(TableWarning, match="as a total"):
        assert len(read("n;x;y\n" + body + "Summe;48,00;0\n")[1]) == 9


def test_a_sum_that_no_total_follows_is_kept_and_announced(read):
    with pytest.warns(TableWarning, match="line 12 sums the rows above it, but was kept"):
        assert len(read(HEAD + FIRST + "part,45,5\n" + SECOND)[1]) == 31


def test_no_total_is_looked_for_if_the_header_is_given(read):
    assert len(read(HEAD + FIRST + "all,45,5\n", header=True)[1]) == 11


@pytest.mark.parametrize("values", [[0, 1], [-1, 0, 1], range(6), [0.0, 0.5, 1.0], range(-5, 6)])
def test_small_numbers_make_no_total_by_chance(read, values):
    rng = np.random.default_rng(0)
    for _ in range(25):
        shape = rng.integers(3, 60), rng.integers(2, 5)
        table = pd.DataFrame(rng.choice(values, shape)).add_prefix("c")
        assert len(read(table.to_csv(index=False))[1]) == len(table)
