"""The moves that turn a copy of a parent into an offspring."""

import numpy as np

from treevo.compiled import below, borrowing_kernel, popcount
from treevo.pareto.best_test import set_best_test
from treevo.pareto.genome import (
    LEAF,
    Bench,
    Genome,
    Rules,
    apply_test,
    copy_subtree,
    drop_idle_splits,
    evaluate,
    graft,
    index,
    make_leaf,
    resize,
    right_child,
)
from treevo.pareto.table import Table

INSERT, REMOVE, REGROW = range(3)
MOST_REGROWN = 4  # splits beneath the top two levels of a regrown subtree


@borrowing_kernel
def vary(table: Table, rules: Rules, bench: Bench, move: int, rng: np.random.Generator) -> None:
    """Apply a move at a random node of the evaluated `bench.tree`, and leave it evaluated."""
    tree, spare, root = bench.tree, bench.spare, index(0)
    node = below(rng, tree[0].length)
    if tree[node].feature == LEAF and node and move != INSERT:
        node = _parent(tree, node)
    if tree[node].feature == LEAF and move != REGROW:
        move = INSERT
    length = int(tree[node].length)
    _route_to(table, bench, node)

    if move == INSERT:
        _insert(table, rules, bench, node, rng)
    elif move == REMOVE:
        copy_subtree(tree, node + 1 if rng.random() < 0.5 else right_child(tree, node), spare, root)
        graft(tree, node, spare)
    else:
        resize(tree, node, index(3))
        make_leaf(tree, node + 1)
        make_leaf(tree, node + 2)
        _draw_test(table, tree, node, rng)
        evaluate(table, bench, node)
        _insert(table, rules, bench, node + 2, rng)
        _insert(table, rules, bench, node + 1, rng)
        for _ in range(min(length // 2 - 2, MOST_REGROWN)):
            evaluate(table, bench, node)
            _insert(table, rules, bench, _erring_leaf(tree, node, rng), rng)
    evaluate(table, bench, node)
    drop_idle_splits(tree, spare, node)


@borrowing_kernel
def grow(table: Table, rules: Rules, bench: Bench, rng: np.random.Generator) -> None:
    """Split one leaf of the evaluated `bench.tree` greedily, and leave it evaluated."""
    leaf = _erring_leaf(bench.tree, index(0), rng)
    _route_to(table, bench, leaf)
    _insert(table, rules, bench, leaf, rng)
    evaluate(table, bench, leaf)
    drop_idle_splits(bench.tree, bench.spare, leaf)


@borrowing_kernel
def _insert(table: Table, rules: Rules, bench: Bench, node: int, rng: np.random.Generator) -> None:
    """Put a split above a subtree, to take the rows of one class away to a new leaf."""
    tree, reach = bench.tree, bench.reach[node]
    taken = tree[node].label if tree[node].feature == LEAF else -1
    label, seen = -1, 0.0
    for word in range(len(reach)):
        if table.label[word] != taken and reach[word]:
            mass = table.weight[word] * popcount(reach[word])
            seen += mass
            if rng.random() * seen <= mass:
                label = table.label[word]
    if label < 0:
        return
    copy_subtree(tree, node, bench.spare, index(0))
    resize(tree, node, tree[node].length + 2)
    copy_subtree(bench.spare, index(0), tree, node + 2)
    make_leaf(tree, node + 1)
    tree[node + 1].label = label
    _draw_test(table, tree, node, rng)
    if rules.exact:
        set_best_test(table, rules, bench, node, rng.random() < 0.5)


@borrowing_kernel
def _draw_test(table: Table, tree: Genome, node: int, rng: np.random.Generator) -> None:
    feature = below(rng, len(table.nominal))
    slot = below(rng, table.first_slot[feature + 1] - table.first_slot[feature])
    code = 1 << slot if table.nominal[feature] else 2 * slot
    tree[node].feature, tree[node].code = feature, code if rng.random() < 0.5 else ~code


@borrowing_kernel
def _erring_leaf(tree: Genome, top: int, rng: np.random.Generator) -> int:
    """A leaf of a subtree, drawn in proportion to its errors."""
    chosen, seen = top, 0.0
    for node in range(top, top + tree[top].length):
        if tree[node].feature == LEAF:
            seen += tree[node].errors
            if rng.random() * seen <= tree[node].errors:
                chosen = node
    return chosen


@borrowing_kernel
def _parent(tree: Genome, node: int) -> int:
    parent = node - 1
    while parent + tree[parent].length <= node:
        parent -= 1
    return parent


@borrowing_kernel
def _route_to(table: Table, bench: Bench, target: int) -> None:
    """Fill `reach` along the path from the root to a node."""
    tree, reach, passing = bench.tree, bench.reach, bench.passing
    for word in range(len(passing)):
        reach[0, word] = table.rows[word]
    node = index(0)
    while node != target:
        right, code = right_child(tree, node), int(tree[node].code)
        child = node + 1 if target < right else right
        apply_test(table, int(tree[node].feature), code if target < right else ~code, passing)
        for word in range(len(passing)):
            reach[child, word] = reach[node, word] & passing[word]
        node = child
