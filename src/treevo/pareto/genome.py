"""A tree as an array of nodes in prefix order, and the kernels that edit and evaluate it.

A split's left child follows it, and takes the rows that pass its test. The test's `code` is, for a
nominal feature, a set of groups as bits; for a numeric one, twice the cut's index, plus one if
empty cells pass. `~code` is the opposite test.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treevo.compiled import borrowing_kernel, popcount
from treevo.pareto.table import Bits, Table
from treevo.schema import Matrix

LEAF = -1
NODE = np.dtype(
    (
        np.record,
        [
            ("code", np.int64),
            ("gini", np.float64),  # the weight of this node's rows, times their Gini impurity
            ("price", np.float64),  # of its test, in nats
            ("errors", np.float64),  # the weight of its rows outside the largest class
            ("feature", np.int32),  # or LEAF
            ("length", np.int32),  # of its subtree
            ("label", np.int32),  # the largest class, or -1 if no row comes here
            ("height", np.int32),
        ],
    )
)
Genome = NDArray[Any]
index: Any = np.intp  # a bare literal as an argument would compile the callee anew for its value


class Rules(NamedTuple):
    """What the search minimises, within which limits, and by which moves."""

    impurity: Matrix  # [leaves]: the share of Gini impurity in a tree's loss; the rest is errors
    rows_per_nat: float  # what a test's price adds to the loss
    max_leaves: int
    max_depth: int
    window: int  # the most slots that one scan reads
    subsets: bool
    exact: bool  # whether a new split gets the best test, or a random one
    moves: NDArray[np.intp]  # drawn from uniformly


class Bench(NamedTuple):
    """The offspring being made, and room to work on it."""

    tree: Genome
    spare: Genome
    reach: Bits  # [node, word]: the rows that come to a node
    correct: Bits  # [node, word]: the rows that its subtree would get right
    passing: Bits  # [word]
    gain: NDArray[np.float32]  # [slot]

    @classmethod
    def of(cls, table: Table, max_leaves: int) -> "Bench":
        nodes = 2 * max_leaves + 8  # a move may add a few splits before the tree is pruned
        slots, words = table.by_slot.shape
        return cls(
            np.zeros(nodes, NODE),
            np.zeros(nodes, NODE),
            np.zeros((nodes, words), np.uint64),
            np.zeros((nodes, words), np.uint64),
            np.zeros(words, np.uint64),
            np.zeros(slots, np.float32),
        )


@borrowing_kernel
def right_child(tree: Genome, node: int) -> int:
    return node + 1 + int(tree[node + 1].length)


@borrowing_kernel
def copy_subtree(source: Genome, node: int, target: Genome, start: int) -> None:
    for offset in range(source[node].length):
        target[start + offset] = source[node + offset]


@borrowing_kernel
def resize(tree: Genome, node: int, length: int) -> None:
    """Make the subtree at `node` take `length` places, which the caller then fills."""
    end, total = node + tree[node].length, tree[0].length
    change = length - tree[node].length
    if change > 0:
        for later in range(total - 1, end - 1, -1):
            tree[later + change] = tree[later]
    else:
        for later in range(end, total):
            tree[later + change] = tree[later]
    for earlier in range(node + 1):
        if earlier + tree[earlier].length > node:
            tree[earlier].length += change


@borrowing_kernel
def graft(tree: Genome, node: int, donor: Genome) -> None:
    """Replace the subtree at `node` by the whole of another genome."""
    resize(tree, node, int(donor[0].length))
    copy_subtree(donor, index(0), tree, node)


@borrowing_kernel
def make_leaf(tree: Genome, node: int) -> None:
    tree[node].feature, tree[node].length = LEAF, 1


@borrowing_kernel
def price_of(table: Table, feature: int, code: int) -> float:
    first = table.first_slot[feature]
    if not table.nominal[feature]:
        return table.price[first]
    groups = table.first_slot[feature + 1] - first
    return table.price[first + popcount(np.uint64(max(code, ~code))) % groups]


@borrowing_kernel
def apply_test(table: Table, feature: int, code: int, passing: Bits) -> None:
    """Set `passing` to the rows that pass a test."""
    first, end = table.first_slot[feature], table.first_slot[feature + 1]
    flip = ~np.uint64(0) if code < 0 else np.uint64(0)
    code = max(code, ~code)
    if table.nominal[feature]:
        for word in range(len(passing)):
            passing[word] = flip
        for slot in range(first, end):
            if code >> (slot - first) & 1:
                for word in range(len(passing)):
                    passing[word] ^= table.by_slot[slot, word]
    else:
        empty = ~np.uint64(0) if code & 1 else np.uint64(0)
        below, known = table.by_slot[first + code // 2], table.by_slot[end - 1]
        for word in range(len(passing)):
            passing[word] = flip ^ (below[word] | empty & ~known[word])


@borrowing_kernel
def evaluate(table: Table, bench: Bench, top: int) -> None:
    """Send the rows in `reach[top]` down that subtree, and label and score each of its nodes."""
    tree, reach, passing = bench.tree, bench.reach, bench.passing
    words = len(passing)
    for node in range(top, top + tree[top].length):
        label, largest, total, squares, mass = -1, 0.0, 0.0, 0.0, 0.0
        for word in range(words):
            mass += table.weight[word] * popcount(reach[node, word])
            if word + 1 == words or table.label[word + 1] != table.label[word]:
                if mass > largest:
                    label, largest = table.label[word], mass
                total, squares, mass = total + mass, squares + mass * mass, 0.0
        tree[node].label, tree[node].errors = label, total - largest
        tree[node].gini = total - squares / total if total else 0.0
        if tree[node].feature != LEAF:
            feature, code = int(tree[node].feature), int(tree[node].code)
            tree[node].price = price_of(table, feature, code)
            apply_test(table, feature, code, passing)
            right = right_child(tree, node)
            for word in range(words):
                reach[node + 1, word] = reach[node, word] & passing[word]
                reach[right, word] = reach[node, word] & ~passing[word]


@borrowing_kernel
def drop_idle_splits(tree: Genome, spare: Genome, top: int) -> None:
    """Replace each split of an evaluated subtree that sends all its rows one way by that child."""
    for node in range(top + tree[top].length - 1, top - 1, -1):
        if tree[node].feature != LEAF:
            left, right = node + 1, right_child(tree, node)
            if tree[left].label < 0 or tree[right].label < 0:
                copy_subtree(tree, right if tree[left].label < 0 else left, spare, index(0))
                graft(tree, node, spare)
