"""From a genome, whose tests name bins, to a tree whose tests name values."""

from collections.abc import Sequence

import numpy as np

from treevo.pareto.bins import Cuts, Groups
from treevo.pareto.front import Point
from treevo.pareto.genome import LEAF, NODE, Genome
from treevo.pareto.routing import EMPTY, KNOWN, Cells, best_gaps, count
from treevo.pareto.table import Sample
from treevo.schema import Matrix
from treevo.thresholds import short_decimal
from treevo.tree import Interval, Leaf, Node, OneOf, Split, Test


class Decoder:
    """Leaves are labelled from all rows and exact weights, which the search only approximates."""

    def __init__(
        self, sample: Sample, weights: Matrix, features: Sequence[Cuts | Groups], centring: bool
    ) -> None:
        self._sample, self._weights = sample, weights
        self._features, self._centring = features, centring
        tables = [bins.group_of if isinstance(bins, Groups) else np.zeros(0) for bins in features]
        sizes = np.array([len(table) for table in tables], np.intp)
        self._cells = Cells(
            np.ascontiguousarray(sample.training.matrix.T),
            sample.training.labels,
            np.array([bins.column for bins in features], np.intp),
            np.where(sizes, sizes.cumsum() - sizes, -1),
            np.concatenate(tables).astype(np.intp),
        )

    def load_kernels(self) -> None:
        genome, nothing = np.zeros(1, NODE), np.zeros(0)
        best_gaps(self._cells, genome, nothing, np.zeros(0, np.intp), nothing)
        count(self._cells, genome, nothing, nothing, 1)

    def decode(self, genome: Genome) -> Point:
        """Each split's `otherwise` is its larger side, so that takes what training never showed."""
        training = self._sample.training
        nodes = genome[: genome[0].length][["feature", "code", "length", "price"]].tolist()
        cuts = self._cuts(genome, nodes)
        mass, rows, groups = count(self._cells, genome, cuts, self._weights, len(training.classes))
        total, label = mass.sum(axis=1), mass.argmax(axis=1)
        gini = total - (mass**2).sum(axis=1) / np.where(total, total, 1)
        removed = np.zeros(len(training.schema.columns))

        def leaf(node: int) -> tuple[Node, float, float]:
            shares = tuple((mass[node] / total[node]).tolist())
            errors = total[node] - mass[node, label[node]]
            return Leaf(int(label[node]), int(rows[node]), shares), errors, 0.0

        def build(node: int) -> tuple[Node, float, float]:
            """A subtree, its errors and its price."""
            feature, code, _, price = nodes[node]
            if feature == LEAF:
                return leaf(node)
            small, large = sorted((node + 1, node + 1 + nodes[node + 1][2]), key=total.item)
            if not rows[small]:
                return build(large)
            branch, otherwise = build(small), build(large)
            if _same_class(branch[0], otherwise[0]):
                return leaf(node)
            low = (small == node + 1) == (code >= 0)
            bins = self._features[feature]
            test = _test(bins, float(cuts[node]), low, int(groups[small]))
            removed[bins.column] += max(0, gini[node] - gini[small] - gini[large])
            split = Split(bins.column, ((test, branch[0]),), otherwise[0])
            return split, branch[1] + otherwise[1], price + branch[2] + otherwise[2]

        root, errors, price = build(0)
        importances = removed / (removed.sum() or 1)
        return Point(training.tree(root), float(errors / total[0]), price, importances)

    def _cuts(self, genome: Genome, nodes: list[tuple[int, int, int, float]]) -> Matrix:
        """The threshold of each numeric split."""
        cuts = np.zeros(len(nodes))
        for node, (feature, code, _, _) in enumerate(nodes):
            if feature != LEAF and isinstance(bins := self._features[feature], Cuts):
                cuts[node] = bins.cuts[max(code, ~code) // 2]
        if not self._centring:
            return cuts
        sample = self._sample
        highs = best_gaps(self._cells, genome, cuts, sample.rows, sample.weights)
        return np.array(list(map(short_decimal, cuts.tolist(), highs.tolist())))


def _same_class(one: Node, other: Node) -> bool:
    return isinstance(one, Leaf) and isinstance(other, Leaf) and one.label == other.label


def _test(bins: Cuts | Groups, cut: float, low: bool, groups: int) -> Test:
    """The test of a branch that got these groups and, if numeric, lies on that side of the cut."""
    if isinstance(bins, Groups):
        listed = (bins.group_of >= 0) & (groups >> bins.group_of.clip(min=0) & 1 == 1)
        return OneOf(tuple(np.flatnonzero(listed[1:]).tolist()), bool(listed[0]))
    empty = bool(groups >> EMPTY & 1)
    if not groups >> KNOWN & 1:
        return Interval(np.inf, None, empty)
    if low:
        return Interval(None, None if cut == np.inf else cut, empty)
    return Interval(cut, None, empty)
