"""Kernels that send rows down a genome by their own values, where the search knows only bins."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treevo.compiled import borrowing_kernel, kernel
from treevo.pareto.genome import LEAF, Genome, index, right_child
from treevo.pareto.table import Indices
from treevo.schema import Matrix

KNOWN, EMPTY = 0, 1  # the two groups of a numeric column


class Cells(NamedTuple):
    """The training rows, and how the search's features read them."""

    by_column: Matrix  # [column, row]
    labels: Indices  # [row]
    column: Indices  # [feature]
    first_category: Indices  # [feature]: where its part of `group_of` starts; -1 if numeric
    group_of: Indices


@borrowing_kernel
def _step(cells: Cells, tree: Genome, cuts: Matrix, node: int, row: int) -> tuple[int, int]:
    """The child that a row goes to, and the group of its cell."""
    feature, code = tree[node].feature, tree[node].code
    value, first = cells.by_column[cells.column[feature], row], cells.first_category[feature]
    plain = max(code, ~code)
    if first >= 0:
        group = cells.group_of[first + (0 if np.isnan(value) else int(value) + 1)]
        passes = plain >> group & 1 == 1
    elif np.isnan(value):
        group, passes = EMPTY, plain & 1 == 1
    else:
        group, passes = KNOWN, value <= cuts[node]
    return node + 1 + int(passes == (code < 0)) * tree[node + 1].length, group


@borrowing_kernel
def _is_right(cells: Cells, tree: Genome, cuts: Matrix, node: int, row: int) -> int:
    while tree[node].feature != LEAF:
        node, _ = _step(cells, tree, cuts, node, row)
    return int(tree[node].label == cells.labels[row])


@kernel
def count(
    cells: Cells, tree: Genome, cuts: Matrix, weights: Matrix, classes: int
) -> tuple[Matrix, Indices, NDArray[np.int64]]:
    """Each node's weight of each class, its rows, and the groups that came to it, as bits."""
    mass, rows = np.zeros((len(cuts), classes)), np.zeros(len(cuts), np.intp)
    groups = np.zeros(len(cuts), np.int64)
    _count_leaves(cells, tree, cuts, weights, mass, rows, groups)
    for node in range(len(cuts) - 1, -1, -1):
        if tree[node].feature != LEAF:
            left, right = node + 1, right_child(tree, node)
            rows[node] = rows[left] + rows[right]
            for label in range(classes):
                mass[node, label] = mass[left, label] + mass[right, label]
    return mass, rows, groups


@borrowing_kernel
def _count_leaves(
    cells: Cells,
    tree: Genome,
    cuts: Matrix,
    weights: Matrix,
    mass: Matrix,
    rows: Indices,
    groups: NDArray[np.int64],
) -> None:
    for row in range(len(weights)):
        if weights[row]:
            node = index(0)
            while tree[node].feature != LEAF:
                node, group = _step(cells, tree, cuts, node, row)
                groups[node] |= 1 << group
            mass[node, cells.labels[row]] += weights[row]
            rows[node] += 1


@kernel
def best_gaps(cells: Cells, tree: Genome, cuts: Matrix, rows: Indices, weights: Matrix) -> Matrix:
    """Move each cut, from the root down, to the low end of its best gap. Return the high ends."""
    highs, node_of = cuts.copy(), np.zeros(len(rows), np.intp)
    values, votes = np.zeros(len(rows)), np.zeros(len(rows))
    for node in range(len(cuts)):
        if tree[node].feature == LEAF:
            continue
        if cells.first_category[tree[node].feature] < 0:
            voters = _vote(cells, tree, cuts, node, node_of, rows, weights, values, votes)
            order = np.argsort(values[:voters])
            cuts[node], highs[node] = _best_gap(values, votes, order, cuts[node])
        _descend(cells, tree, cuts, node, node_of, rows)
    return highs


@borrowing_kernel
def _descend(
    cells: Cells, tree: Genome, cuts: Matrix, node: int, node_of: Indices, rows: Indices
) -> None:
    for at in range(len(rows)):
        if node_of[at] == node:
            node_of[at], _ = _step(cells, tree, cuts, node, rows[at])


@borrowing_kernel
def _vote(
    cells: Cells,
    tree: Genome,
    cuts: Matrix,
    node: int,
    node_of: Indices,
    rows: Indices,
    weights: Matrix,
    values: Matrix,
    votes: Matrix,
) -> int:
    """List the rows that just one side of a split gets right. Votes for the low side are > 0."""
    low, high = node + 1, right_child(tree, node)
    if tree[node].code < 0:
        low, high = high, low
    column, voters = cells.by_column[cells.column[tree[node].feature]], 0
    for at in range(len(rows)):
        if node_of[at] == node and not np.isnan(column[rows[at]]):
            row = rows[at]
            vote = _is_right(cells, tree, cuts, low, row) - _is_right(cells, tree, cuts, high, row)
            values[voters], votes[voters] = column[row], vote * weights[at]
            voters += abs(vote)
    return voters


@borrowing_kernel
def _best_gap(values: Matrix, votes: Matrix, order: Indices, cut: float) -> tuple[float, float]:
    """The neighbouring voters with the most votes below them; of equals, the last before `cut`.

    A cut with all voters on one side of it serves the empty cells, and stays where it is.
    """
    gap, best, won, inside = (cut, cut), -np.inf, 0.0, False
    for at in range(len(order) - 1):
        low, high = values[order[at]], values[order[at + 1]]
        won += votes[order[at]]
        inside |= low <= cut < high
        if low < high and (won > best + 1e-9 or (won > best - 1e-9 and low <= cut)):
            gap, best = (low, high), won
    return gap if inside else (cut, cut)
