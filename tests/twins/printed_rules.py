"""Follows printed rules as a person would, knowing only what the text says."""

import ast
import re

import pandas as pd

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
WORD = rf"(?:{QUOTED}|[^'\",:<>=\[\]{{}}]+?)"
LINE = re.compile(
    rf"(?P<indent>(?:\|   )*)(?:else|(?:else )?if (?P<column>{WORD}) (?P<test>"
    rf"is empty|is not empty|> \S+ and <= \S+?|> \S+?|<= \S+?|= {WORD}|"
    rf"in {{(?:{WORD}(?:, {WORD})*)?}}"
    rf")(?P<empty> or empty)?):(?: (?P<outcome>.*))?"
)


def follow(text, row):
    """The class, as text, that the rules give to a dict of cells."""
    lines = [line for line in text.split("\n") if not line.startswith("# ")]
    if len(lines) == 1:
        return _outcome(lines[0])
    level = 0
    for line in lines:
        rule = LINE.fullmatch(line)
        assert rule, line
        if len(rule["indent"]) == 4 * level and (not rule["test"] or _holds(rule, row)):
            if rule["outcome"] is not None:
                return _outcome(rule["outcome"])
            level += 1
    raise AssertionError("no rule applies")


def _holds(rule, row):
    cell, test = row[_unquote(rule["column"])], rule["test"]
    if pd.isna(cell):
        return bool(rule["empty"]) or test == "is empty"
    if test.startswith("is "):
        return test == "is not empty"
    if test.startswith("= "):
        return _same(cell, test[2:])
    if test.startswith("in "):
        return any(_same(cell, word) for word in re.findall(rf"({WORD})(?:, |$)", test[4:-1]))
    bounds = [bound.split() for bound in test.split(" and ")]
    return all((float(cell) > float(number)) == (sign == ">") for sign, number in bounds)


def _same(cell, word):
    return str(cell) == _unquote(word)


def _outcome(text):
    return _unquote(re.fullmatch(rf"({WORD})(?:  \[.*\])?", text)[1])


def _unquote(word):
    return ast.literal_eval(word) if word[0] in "'\"" else word
