"""How people write numbers and empty cells."""

import re

from treevo.datasets.cells import StoredNumber

ALWAYS_EMPTY = frozenset({"", "?"})
# What programs write for an empty cell, and nobody names a category.
EMPTY = ALWAYS_EMPTY | {"#N/A", "N/A", "n/a", "NaN", "nan", "NULL", "<NA>", "\\N"}
# Empty among numbers, but among words they may be categories. In any letter case.
_MAYBE_EMPTY = frozenset(
    {"na", "n/a", "n.a.", "#n/a", "nan", "none", "null", "nil", "missing"}
    | {".", "-", "--", "---", "\N{EN DASH}", "\N{EM DASH}"}
)

_GAPS = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
_CURRENCIES = "$€£¥"


def _grammar(mark: str, group: str) -> tuple[re.Pattern[str], dict[int, str | None]]:
    whole = rf"[0-9]++|[1-9][0-9]{{0,2}}(?:[{group}{_GAPS}][0-9]{{3}})++"
    digits = rf"(?:{whole})(?:[{mark}][0-9]*+)?|[{mark}][0-9]++"
    pattern = re.compile(rf"[+−-]?(?:(?:{digits})(?:e[+-]?[0-9]++)?|inf|infinity)", re.I | re.A)
    return pattern, str.maketrans({mark: ".", "−": "-"} | dict.fromkeys(group + _GAPS))


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}


def as_number(text: str, decimal: str) -> float | None:
    """The number that the text spells with this decimal mark, if it spells one."""
    pattern, to_python = _GRAMMARS["." if type(text) is StoredNumber else decimal]
    return float(text.translate(to_python)) if pattern.fullmatch(text) else None


def without_unit(text: str) -> tuple[str, str]:
    """The text without a currency or per cent sign, and that sign."""
    if text and text[-1] in _CURRENCIES + "%":
        return text[:-1].rstrip(), text[-1]
    sign = text[0] if text.startswith(("+", "-")) else ""
    if (rest := text[len(sign) :]) and rest[0] in _CURRENCIES:
        return sign + rest[1:].lstrip(), rest[0]
    return text, ""


def is_number(text: str) -> bool:
    bare = without_unit(text)[0]
    return as_number(bare, ".") is not None or as_number(bare, ",") is not None


def may_be_empty(text: str) -> bool:
    return text in EMPTY or text.lower() in _MAYBE_EMPTY
