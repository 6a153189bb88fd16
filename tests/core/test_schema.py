import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from treevo.schema import UNSEEN, Schema

NAN = np.nan


def table(cells, dtype=None):
    return pd.DataFrame({"a": pd.Series(cells, dtype=dtype)})


@pytest.mark.parametrize(
    "X",
    [
        *(
            table([2, None, 1], dtype)
            for dtype in ("float16", "float32", "Int8", "UInt64", "Float32", "Sparse[float]", "O")
        ),
        table([Decimal(2), pd.NA, np.int8(1)]),
        [[2], [None], [1]],
        np.ma.array([[2], [9], [1]], mask=[[0], [1], [0]]),
    ],
)
def test_numbers_of_any_type_stay_numbers(X):
    schema = Schema.of(X)
    assert not schema.columns[0].nominal
    assert_array_equal(schema.encode(X)[:, 0], [2, NAN, 1])


@pytest.mark.parametrize(
    ("X", "categories"),
    [
        *(
            (table(["b", None, "a"], dtype), ("a", "b"))
            for dtype in (None, "O", "string[python]", "category")
        ),
        *((table([True, None, False], dtype), (False, True)) for dtype in ("O", "boolean")),
        (table([7, None, 5], "category"), (5, 7)),
        (table(["a", pd.NaT, 5]), (5, "a")),
        (table(["None", NAN, "NA"]), ("NA", "None")),
        (table(pd.cut([2, NAN, 1], [0, 1, 2])), ("(0, 1]", "(1, 2]")),
        ([["b"], [NAN], ["a"]], ("a", "b")),
    ],
)
def test_categories_of_any_type_become_positions(X, categories):
    schema = Schema.of(X)
    assert repr(schema.columns[0].categories) == repr(categories)
    assert_array_equal(schema.encode(X)[:, 0], [1, NAN, 0])


def test_a_list_keeps_its_numbers_beside_text():
    assert [column.nominal for column in Schema.of([[1.5, "a"], [2, "b"]]).columns] == [False, True]


def test_categories_are_matched_by_value_not_by_code():
    schema = Schema.of(table(["a", "b"], "category"))
    later = table(pd.Categorical(["a", "b", "c"], categories=["c", "b", "a"]))
    assert schema.encode(later)[:, 0].tolist() == [0, 1, UNSEEN]


@pytest.mark.parametrize("dtype", ["O", "string", "category"])
def test_a_text_column_that_was_all_empty_accepts_text_later(dtype):
    schema = Schema.of(table([None, None], dtype))
    assert_array_equal(schema.encode(table(["a", None]))[:, 0], [UNSEEN, NAN])


@pytest.mark.parametrize(
    ("trained", "given"),
    [
        ("1", 1),
        ("1", 1.0),
        ("01", 1),
        ("1.0", 1),
        (1, "1"),
        (0, "0"),
        (True, "True"),
        ("TRUE", True),
    ],
)
def test_a_category_of_another_type_is_refused_not_taken_for_unseen(trained, given):
    with pytest.raises(ValueError, match="type that it had in training"):
        Schema.of(table([trained], "category")).encode(table([given]))


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (pd.to_datetime(["2020-01-01"]), "dates"),
        (pd.to_datetime(["2020-01-01"], utc=True), "dates"),
        (pd.to_timedelta([1], "s"), "dates"),
        (pd.period_range("2020", periods=2), "dates"),
        ([datetime.date(2020, 1, 1)], "dates"),
        ([1j], "Complex"),
        ([[1], [2]], "must be a string"),
        ([2**60, 2**60 + 1], "tell apart"),
        (pd.Series([10**400], dtype=object), "must hold numbers"),
    ],
)
def test_a_column_that_cannot_be_used_is_named(cells, reason):
    X = table(cells, getattr(cells, "dtype", None))
    with pytest.raises((ValueError, TypeError), match=reason) as refusal:
        Schema.of(X).encode(X)
    assert "'a'" in str(refusal.value)


def test_text_in_a_numeric_column_is_refused():
    with pytest.raises(ValueError, match=r"'a' must hold numbers.*oops"):
        Schema.of(table([1.5])).encode(table([1.5, "oops"]))


@pytest.mark.parametrize(
    ("cells", "cause"), [([*range(30), "?"], r"'\?' among"), (map(str, range(30)), "as text")]
)
def test_numbers_do_not_quietly_become_categories(cells, cause):
    with pytest.warns(UserWarning, match=cause):
        Schema.of(table(list(cells)))


def test_names_that_repeat_are_refused():
    with pytest.raises(ValueError, match="repeat"):
        Schema.of(pd.DataFrame([[1, 2]], columns=[1, "1"]))


def test_another_librarys_table_is_matched_by_name():
    class Table(dict):
        columns = property(list)

    schema = Schema.of(Table(a=[1.0], b=[2.0]))
    assert schema.encode(Table(b=[2.0], a=[1.0])).tolist() == [[1, 2]]
