"""The paper's operators from Trees to a Tree, with columns, categories and classes by name.

A condition such as `{"X1": 2, "X2": 1}` means X1 = 2 AND X2 = 1, tested in that order.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from treevo.schema import Label, plain_label
from treevo.semantic import operators
from treevo.tree import Leaf, Tree

Condition = Mapping[str, Label]

NAMES_SHOWN = 10


def sgxp(first: Tree, second: Tree, condition: Condition) -> Tree:
    """Crossover: IF condition THEN first ELSE second. Nest calls for a disjunction."""
    codes = _codes(first, condition)
    _require_tree(second)
    if first.schema.columns != second.schema.columns:
        raise ValueError("The parents must have the same columns and categories, in one order.")
    if first.classes != second.classes:
        raise ValueError(
            f"The parents must have the same classes, but have {_some(first.classes)} and "
            f"{_some(second.classes)}."
        )
    return replace(first, root=operators.sgxp(first.root, second.root, operators.equals(codes)))


def sgmp(tree: Tree, condition: Condition, output: Label) -> Tree:
    """Point mutation: `fbm` with a condition on every column, so that one input changes."""
    codes = _codes(tree, condition)
    if absent := [each.name for at, each in enumerate(tree.schema.columns) if at not in codes]:
        raise ValueError(
            f"sgmp needs a value for every column, but has none for {_some(absent)}. "
            "Use fbm to change a block of inputs."
        )
    return fbm(tree, condition, output)


def fbm(tree: Tree, condition: Condition, output: Label) -> Tree:
    """Fixed block mutation: IF condition THEN output ELSE tree, with the tree under each test."""
    tests = operators.equals(_codes(tree, condition))
    return replace(tree, root=operators.fbm(tree.root, tests, _class(tree, output)))


def ifbm(tree: Tree, condition: Condition, output: Label) -> Tree:
    """Improved FBM. It edits a tree as `msbm` does; a search gives it conditions of one length."""
    return msbm(tree, condition, output)


def msbm(tree: Tree, condition: Condition, output: Label) -> Tree:
    """Multiple size block mutation: the predictions of `fbm`, by rewriting one path of the tree.

    Along that path, the tree must test the condition's columns in the condition's order.
    """
    codes = _codes(tree, condition)
    _require_path(tree, codes)
    root = operators.msbm(tree.root, operators.equals(codes), _class(tree, output))
    return replace(tree, root=root)


def _codes(tree: Tree, condition: Condition) -> dict[int, int]:
    """The position of each column of the condition, and that of its category."""
    _require_tree(tree)
    if not isinstance(condition, Mapping):
        raise TypeError(f"A condition is a dict from column to category, not {condition!r}.")
    if not condition:
        raise ValueError("A condition needs at least one column.")
    names = [column.name for column in tree.schema.columns]
    codes = {}
    for name, value in condition.items():
        at = _position(str(name), names, "the tree's columns")
        categories = tree.schema.columns[at].categories
        if categories is None:
            raise ValueError(
                f"Column {name!r} is numeric, but a condition tests categories. Make the tree "
                'from a table in which it is categorical, with astype("category") or pd.cut.'
            )
        codes[at] = _position(value, categories, f"the categories of column {name!r}")
    return codes


def _class(tree: Tree, output: Label) -> int:
    return _position(output, tree.classes, "the tree's classes")


def _position(value: Any, known: Sequence[Label], what: str) -> int:
    label = plain_label(value)
    if label not in known:
        raise ValueError(f"{label!r} is not among {what}: {_some(known)}.")
    return known.index(label)


def _require_tree(tree: object) -> None:
    if not isinstance(tree, Tree):
        raise TypeError(
            f"Expected a Tree, such as a fitted model's tree_, not {type(tree).__name__}."
        )


def _require_path(tree: Tree, codes: Mapping[int, int]) -> None:
    """Rewriting any other path would change inputs outside the block, or miss some inside it."""
    node, columns = tree.root, tree.schema.columns
    for (column, test), code in zip(operators.equals(codes), codes.values(), strict=True):
        if isinstance(node, Leaf):
            return
        if node.column != column:
            raise ValueError(
                f"The tree tests {columns[node.column].name!r} where the condition tests "
                f"{columns[column].name!r}. ifbm and msbm need the columns in the tree's order; "
                "fbm works on any tree."
            )
        taken = [branch for branch in node.branches if branch[0].passes(np.array([code]))[0]]
        if not taken:
            return
        if taken[0][0] != test:
            raise ValueError(
                f"The tree sends other values of {columns[column].name!r}, or its empty cells, "
                "down the same branch as the condition's. ifbm and msbm need a branch of its own "
                "for each value; fbm works on any tree."
            )
        node = taken[0][1]


def _some(labels: Sequence[Label]) -> str:
    return ", ".join(map(repr, labels[:NAMES_SHOWN])) + ", ..." * (len(labels) > NAMES_SHOWN)
