"""Follows printed rules as a person would, knowing only what the text says."""

import ast
import re

import pandas as pd

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
WORD = rf"(?:{QUOTED}|[^'\",:<>=\[\]{{}}]+?)"
BOUND = rf"(?:{QUOTED}|[^'\",:<>=]+?)"
LINE = re.compile(
    rf"(?P<indent>(?:\|   )*)(?:else|(?:else )?if (?P<column>{WORD}) (?P<test>"
    rf"is empty|is not empty|> {BOUND} and <= {BOUND}|> {BOUND}|<= {BOUND}|= {WORD}|"
    rf"in {{(?:{WORD}(?:, {WORD})*)?}}"
    rf")(?P<empty> or empty)?):(?: (?P<outcome>.*))?"
)
CHOICE = re.compile(
    rf"(?:(?P<above>{BOUND}) < )?(?P<column>{WORD}) (?P<test>(?:is|>|<=|!?=|not in|in) .*)"
)


def follow(text, row, orders=None):
    """The class, as text, that the rules give to a dict of cells. `orders` lists any grades."""
    lines = [line for line in text.split("\n") if not line.startswith("# ")]
    if len(lines) == 1:
        return _outcome(lines[0])
    level = 0
    for line in lines:
        rule = LINE.fullmatch(line)
        assert rule, line
        if len(rule["indent"]) == 4 * level and (not rule["test"] or _holds(rule, row, orders)):
            if rule["outcome"] is not None:
                return _outcome(rule["outcome"])
            level += 1
    raise AssertionError("no rule applies")


def meets(rule, row, orders=None):
    """Whether a dict of cells meets one rule of the table."""
    if rule in ("always", "never"):
        return rule == "always"
    conditions = [part[1:-1] if part[0] == "(" else part for part in _cut(rule, " and ")]
    return all(_meets_one(_cut(part, " or "), row, orders) for part in conditions)


def _meets_one(choices, row, orders):
    for choice in choices[:1] + [choice for choice in choices[1:] if choice != "empty"]:
        parts = CHOICE.fullmatch(choice)
        column, test = parts["column"], parts["test"]
        if parts["above"]:
            test = f"> {parts['above']} and {test}"
        wanted = re.sub("^(!|not )", "", test)
        rule = {"column": column, "test": wanted, "empty": choices[-1] == "empty"}
        negated = wanted != test and not pd.isna(row[_unquote(column)])
        if _holds(rule, row, orders) != negated:
            return True
    return False


def _cut(text, joint):
    """Split, but not within quotes or brackets."""
    return re.findall(rf"(\((?:{QUOTED}|[^)])*\)|(?:{QUOTED}|[^'\"])+?)(?:{joint}|$)", text)


def _holds(rule, row, orders):
    column, test = _unquote(rule["column"]), rule["test"]
    cell, order = row[column], (orders or {}).get(column)
    if order and cell not in order:
        cell = None
    if pd.isna(cell):
        return bool(rule["empty"]) or test == "is empty"
    if test.startswith("is "):
        return test == "is not empty"
    if test.startswith("= "):
        return _same(cell, test[2:])
    if test.startswith("in "):
        return any(_same(cell, word) for word in re.findall(rf"({WORD})(?:, |$)", test[4:-1]))
    bounds = [bound.split(" ", 1) for bound in _cut(test, " and ")]
    return all(_above(cell, _unquote(bound), order) == (sign == ">") for sign, bound in bounds)


def _above(cell, bound, order):
    if order:
        return order.index(cell) > [str(grade) for grade in order].index(bound)
    if isinstance(cell, pd.Timestamp):
        return str(cell)[: len(bound)] > bound
    return float(cell) > float(bound)


def _same(cell, word):
    return str(cell) == _unquote(word)


def _outcome(text):
    return _unquote(re.fullmatch(rf"({WORD})(?:  \[.*\])?", text)[1])


def _unquote(word):
    return ast.literal_eval(word) if word[0] in "'\"" else word
