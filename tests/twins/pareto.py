"""Plain twins of the Pareto learner's kernels: one row at a time, and by trying everything."""

from functools import cache
from itertools import combinations

import numpy as np
from scipy.stats import entropy


def passes(bins, code, value):
    """Whether a cell passes the test that a genome writes as `code`."""
    if code < 0:
        return not passes(bins, ~code, value)
    if hasattr(bins, "group_of"):
        return bool(code >> bins.group_of[0 if np.isnan(value) else int(value) + 1] & 1)
    return bool(code & 1) if np.isnan(value) else value <= bins.cuts[code // 2]


def path(genome, features, row, node=0):
    """The nodes that a row visits."""
    yield node
    if (feature := genome[node]["feature"]) >= 0:
        bins = features[feature]
        left = passes(bins, int(genome[node]["code"]), row[bins.column])
        yield from path(
            genome, features, row, node + 1 + (0 if left else genome[node + 1]["length"])
        )


def predictions(genome, features, matrix, node):
    """The class that the subtree at a node gives each row."""
    return np.array([genome[[*path(genome, features, row, node)][-1]]["label"] for row in matrix])


def masses(genome, features, matrix, labels, weights):
    """The weight of each class at each node."""
    mass = np.zeros((genome[0]["length"], labels.max() + 1))
    for row, label, weight in zip(matrix, labels, weights, strict=True):
        mass[list(path(genome, features, row)), label] += weight
    return mass


def all_tests(values, nominal):
    """The rows that pass, for every test that one column allows."""
    empty, seen = np.isnan(values), np.unique(values[~np.isnan(values)])
    if nominal:
        sets = (chosen for size in range(len(seen) + 1) for chosen in combinations(seen, size))
        known = [np.isin(values, chosen) for chosen in sets]
    else:
        known = [values <= cut for cut in seen]
    return [rows | (empty & admitted) for rows in known for admitted in (False, True)]


def entropy_left(test, labels, weights):
    """The weighted entropy of both sides of a test, in nats."""
    sides = (np.bincount(labels[side], weights[side]) for side in (test, ~test) if side.any())
    return sum(mass.sum() * entropy(mass) for mass in sides)


def nats_to_tell(labels, classes, prior):
    """Each row's class is told with the shares of the rows before it."""
    seen, nats = np.full(classes, prior), 0.0
    for label in labels:
        nats -= np.log(seen[label] / seen.sum())
        seen[label] += 1
    return nats


def shrunk(shares, rows, parent, fewest, luck):
    """A node's probabilities, given its parent's."""
    borrowed = max(fewest, luck / max(entropy(shares, parent), 1e-9))
    top = max(range(len(shares)), key=lambda label: (round(shares[label], 9), parent[label]))
    for lead, pull in zip(shares[top] - shares, parent - parent[top], strict=True):
        if lead > 1e-9 and pull > 0:
            borrowed = min(borrowed, 0.8 * rows * lead / pull)
    return (rows * shares + borrowed * parent) / (rows + borrowed)


def fewest_errors(tests, labels, leaves):
    """The training errors of the best tree with at most so many leaves."""

    def bits(flags):
        return sum(1 << int(row) for row in np.flatnonzero(flags))

    splits = {bits(test) for test in tests}
    classes = [bits(labels == label) for label in np.unique(labels)]

    @cache
    def best(rows, leaves):
        as_leaf = rows.bit_count() - max((rows & each).bit_count() for each in classes)
        ways = (
            best(rows & split, left) + best(rows & ~split, leaves - left)
            for split in splits
            for left in range(1, leaves)
        )
        return min(as_leaf, *ways) if as_leaf and leaves > 1 else as_leaf

    return best(2 ** len(labels) - 1, leaves)
