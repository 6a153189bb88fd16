import io
import zipfile
from datetime import datetime

import openpyxl
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

from treevo.datasets import limits
from treevo.datasets.errors import TableError, TableWarning

ROWS = [["x", "flag", "y"], [1.234, True, "a"], [5, False, "b"], [None, True, "a"]]


def workbook(merge=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
        if merge:
            page.merge_cells(merge)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def edited(content, old, new):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(file, "w", 8) as copy:
        assert old in source.read("xl/worksheets/sheet1.xml")
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new))
    return file.getvalue()


@pytest.mark.filterwarnings("ignore::treevo.datasets.errors.TableWarning")
@pytest.mark.parametrize(
    "content",
    [
        workbook(data=ROWS),
        workbook(data=[[None, "Survey"], [], *([None, *row] for row in ROWS)]),
        workbook(notes=[["About"], ["this book"]], data=ROWS, empty=[]),
        workbook(data=[*ROWS[:2], [" 5,0 ", "FALSE", "b"], ["#N/A", True, "a"]]),
        edited(workbook(data=ROWS), b'ref="A1:C4"', b'ref="A1:A1"'),
        edited(workbook(data=ROWS), b"<v>5</v>", b"<f>2+3</f><v>5</v>"),
    ],
    ids=["plain", "title", "other sheets", "numbers as text", "wrong size", "formula"],
)
def test_a_workbook_gives_the_table_of_its_csv(read, content):
    X, y = read(content, "t.xlsx")
    X_csv, y_csv = read("x,flag,y\n1.234,true,a\n5,false,b\n,true,a\n")
    assert_frame_equal(X, X_csv, check_exact=True)
    assert_series_equal(y, y_csv)


def test_two_tables_need_a_choice(read):
    content = workbook(one=ROWS, two=ROWS[:3])
    with pytest.raises(TableError, match=r"'one', 'two'.*sheet="):
        read(content)
    with pytest.raises(TableError, match="not one of its sheets"):
        read(content, sheet="three")
    assert len(read(content, sheet="Two")[1]) == 2


def test_a_cell_merged_downwards_holds_for_all_its_rows(read):
    assert read(workbook(merge="C2:C3", data=ROWS))[1].tolist() == ["a", "a", "a"]


def test_dates_become_categories_and_say_so(read):
    with pytest.warns(TableWarning, match="dates"):
        X, _ = read(workbook(data=[["day", "y"], [datetime(2024, 1, 31), "a"]]))
    assert X["day"].tolist() == ["2024-01-31"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (workbook(data=[*ROWS, ["=A2*2", True, "a"]]), "A5 holds a formula"),
        (workbook(data=[*ROWS, ["#DIV/0!", True, "a"]]), "line 5: column 'x'"),
        (workbook(data=[]), "empty"),
        (workbook(data=ROWS)[:900], "damaged"),
        (edited(workbook(data=ROWS), b"</sheetData>", b"<"), "damaged"),
    ],
    ids=["formula", "error cell", "empty", "cut off", "bad XML"],
)
def test_a_faulty_workbook_is_refused(read, content, message):
    with pytest.raises(TableError, match=f"t.xlsx.*{message}"):
        read(content, "t.xlsx")


def test_a_small_file_that_unpacks_huge_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    with pytest.raises(TableError, match="unpacks to"):
        read(edited(workbook(data=ROWS), b"</sheetData>", b" " * 200_000 + b"</sheetData>"))
