"""From a genome, whose tests name bins, to a tree whose tests name values."""

from collections.abc import Sequence
from math import floor, isfinite, log10

import numpy as np
from numpy.typing import NDArray

from treevo.pareto.bins import Cuts, Groups, positions
from treevo.pareto.genome import LEAF, Genome
from treevo.pareto.table import J, Indices, Sample
from treevo.schema import Matrix
from treevo.tree import Interval, Leaf, Node, OneOf, Split, Test

Flags = NDArray[np.bool_]


class Decoder:
    """Each split's `otherwise` is its larger side, which so takes what training never showed it."""

    def __init__(self, sample: Sample, features: Sequence[Cuts | Groups], centring: bool) -> None:
        self._sample, self._features, self._centring = sample, features, centring

    def decode(self, genome: Genome) -> Node:
        nodes = genome[: genome[0].length][["feature", "code", "length", "label"]].tolist()
        sample = self._sample

        # For each node, the rows that its subtree would get right, and those that pass its test.
        correct: dict[int, Flags] = {}
        passing: dict[int, Flags] = {}
        for node, (feature, code, _, label) in reversed(list(enumerate(nodes))):
            if feature == LEAF:
                correct[node] = sample.labels == label
            else:
                passing[node] = passes = self._passes(feature, code)
                right = node + 1 + nodes[node + 1][2]
                correct[node] = passes & correct[node + 1] | ~passes & correct[right]

        def build(node: int, rows: Indices) -> Node:
            feature, code, _, label = nodes[node]
            if feature == LEAF:
                return Leaf(label)
            bins = self._features[feature]
            sides = [node + 1, node + 1 + nodes[node + 1][2]]
            passes = passing[node][rows]
            if code < 0:
                sides, passes = sides[::-1], ~passes
            if passes.all() or not passes.any():
                return build(sides[not passes.any()], rows)
            values, weights = sample.values(bins.column)[rows], sample.weights[rows]
            if isinstance(bins, Cuts):
                cut = bins.cuts[max(code, ~code) // 2]
                if self._centring:
                    votes = weights * (1.0 * correct[sides[0]][rows] - correct[sides[1]][rows])
                    cut = _best_cut(values, votes, cut)
                    passes = np.where(np.isnan(values), passes, values <= cut)
            larger = weights[passes].sum() > weights[~passes].sum()
            if larger:
                sides, passes = sides[::-1], ~passes
            empty = bool(np.isnan(values[passes]).any())
            test: Test
            if isinstance(bins, Cuts):
                test = (
                    Interval(float(cut), None, empty)
                    if larger
                    else Interval(None, float(cut), empty)
                )
            else:
                listed = np.unique(positions(values[passes]))
                test = OneOf(tuple((listed[listed > 0] - 1).tolist()), empty)
            branch, otherwise = build(sides[0], rows[passes]), build(sides[1], rows[~passes])
            if isinstance(branch, Leaf) and branch == otherwise:
                return branch
            return Split(bins.column, ((test, branch),), otherwise)

        return build(0, np.arange(len(sample.rows)))

    def _passes(self, feature: int, code: int) -> Flags:
        if code < 0:
            return ~self._passes(feature, ~code)
        bins = self._features[feature]
        values = self._sample.values(bins.column)
        if isinstance(bins, Groups):
            return code >> bins.groups(values) & 1 == 1
        return ~(values > bins.cuts[code // 2]) if code & 1 else values <= bins.cuts[code // 2]


def _best_cut(values: Matrix, votes: Matrix, cut: float) -> float:
    """The threshold with the most votes at or below it, amid the rows that vote."""
    voting = (votes != 0) & ~np.isnan(values)
    distinct, position = np.unique(values[voting], return_inverse=True)
    now = np.searchsorted(distinct, cut, side="right") - 1
    if not 0 <= now < len(distinct) - 1:
        return cut
    won = np.cumsum(np.bincount(position, votes[voting]))[:-1]
    ties = np.flatnonzero(won >= won.max() - 1e-9)
    best = ties[len(ties) // 2]
    if J["mode"] == 2:
        flawless = won[best] >= votes[voting].clip(min=0).sum() - 1e-9
        noise = np.cumsum(np.bincount(position, votes[voting] ** 2))
        if not flawless and won[best] - won[now] <= J["z"] * abs(noise[best] - noise[now]) ** 0.5:
            best = now
    return between(float(distinct[best]), float(distinct[best + 1]))


def between(low: float, high: float) -> float:
    """A short decimal t near the middle, with low <= t < high."""
    gap = high / 2 - low / 2
    if isfinite(gap) and gap > 0:
        middle, coarsest = low / 2 + high / 2, -floor(log10(gap)) - 1
        for digits in range(max(coarsest, -307), coarsest + 4):
            short = round(middle, digits) + 0.0
            if abs(short - middle) <= gap / 5 and low <= short < high:
                return short
    return low
