"""Reading a column as dates, without guessing which number is the day."""

import re
import warnings
from collections.abc import Collection

import pandas as pd
from pandas.tseries.api import guess_datetime_format

from treevo.datasets.cells import Cells
from treevo.datasets.errors import Report
from treevo.datasets.spellings import may_be_empty
from treevo.messages import some

_THREE_PARTS = re.compile(r"\d{1,4}([-/.])\w{1,3}\1\d{1,4}([ T]\d.*)?")


def seem_dates(texts: list[str]) -> bool:
    sample = _sample(texts)
    return sum(bool(_THREE_PARTS.fullmatch(t) or _formats(t)) for t in sample) > len(sample) / 2


def date_column(
    cells: Cells, form: str | None, empty: Collection[str], report: Report
) -> pd.Series:
    """The dates by the given format, or else by the only one that fits them all."""
    name = cells.name
    present = [text for text in cells.texts if text not in empty and not may_be_empty(text)]
    texts = pd.Series(present, index=present, dtype=object).drop_duplicates()
    guessed = sorted({form for text in _sample(present) for form in _formats(text)})
    readings = [_read(texts, form, report) for form in ([form] if form else ["ISO8601", *guessed])]
    best, *others = sorted(readings, key=lambda dates: dates.isna().sum())
    advice = f"Give its format, as in dates={{{name!r}: '%d/%m/%Y'}}"
    if unread := best.index[best.isna()].tolist():
        raise report.error(
            f"in column {name!r}, {some(unread)} cannot be read as a date. {advice}, or list what "
            "stands for an empty cell in `missing`.",
            cells.line_of(unread[0]),
        )
    for other in others:
        if other.notna().all() and (doubtful := best.index[best != other].tolist()):
            raise report.error(
                f"in column {name!r}, {doubtful[0]!r} could have the day or the month first. "
                f"{advice}.",
                cells.line_of(doubtful[0]),
            )
    return pd.Series(best.reindex(cells.texts).to_numpy()[cells.codes])


def _sample(texts: list[str]) -> list[str]:
    return texts[:: len(texts) // 10 + 1]


def _formats(text: str) -> set[str]:
    if len(text) > 50 or not re.search(r"\d{4}", text):
        return set()
    with warnings.catch_warnings(action="ignore"):  # that the other order fits better
        guesses = {guess_datetime_format(text, dayfirst) or "" for dayfirst in (False, True)}
    # Nobody writes the year, then the day, then the month.
    return {form for form in guesses if re.search("%[mbB]", form) and not re.match("%Y.?%d", form)}


def _read(texts: pd.Series, form: str, report: Report) -> pd.Series:
    texts = texts.mask(texts.isin(["now", "today"]))  # which pandas would look up on the clock
    try:
        return pd.to_datetime(texts, format=form, errors="coerce", utc=True).dt.tz_localize(None)
    except (ValueError, re.error) as error:
        raise report.error(f"`dates` has the format {form!r}, which is wrong: {error}.") from None
