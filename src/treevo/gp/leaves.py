"""The rows that reach each leaf: to label it by majority, and to give every row's prediction.

The nodes are visited in prefix order. The scratch bit sets are a stack of the rows that wait for a
node, with those of the present node on top.
"""

import numpy as np
from numpy.typing import NDArray

from treevo.compiled import borrowing_kernel, popcount
from treevo.gp.evaluation import BitSets, Rows, leaf_gene
from treevo.gp.genome import Population
from treevo.gp.rules import Genes

EVERY_ROW, ONE = np.uint64(2**64 - 1), np.uint64(1)


@borrowing_kernel
def divide(words: NDArray[np.uint64], top: int, rule: int) -> None:
    """Leave the rows that fail the rule at `top`, and put those that pass above them."""
    for word in range(words.shape[1]):
        words[top + 1, word] = words[top, word] & words[rule, word]
        words[top, word] &= ~words[rule, word]


@borrowing_kernel
def label_by_majority(trees: Population, first: int, genes: Genes, bits: BitSets) -> int:
    """Relabel the trees from `first` on, and return their number.

    The first class wins a tie, and a leaf that no row reaches keeps its class.
    """
    nodes, words = trees.nodes, bits.words
    for tree in range(first, len(trees.roots)):
        root, top = trees.roots[tree], len(genes.rules)
        for word in range(words.shape[1]):
            words[top, word] = EVERY_ROW
        for node in range(root, root + nodes[root]["length"]):
            if nodes[node]["gene"] >= 0:
                divide(words, top, nodes[node]["gene"])
                top += 1
                continue
            most = 0
            for label in range(genes.n_classes):
                count = 0
                for word in range(words.shape[1]):
                    count += popcount(words[top, word] & words[~label, word])
                if count > most:
                    most, nodes[node]["gene"] = count, ~label
            top -= 1
    return len(trees.roots) - first


@borrowing_kernel
def predict_by_bits(
    trees: Population, rows: Rows, bits: BitSets, predicted: NDArray[np.integer]
) -> None:
    nodes, words, n_rows = trees.nodes, bits.words, len(rows.leaf_genes)
    for tree in range(len(trees.roots)):
        root, top = trees.roots[tree], len(rows.rules)
        last = root + nodes[root]["length"] - 1
        usual = np.int32(~nodes[last]["gene"])  # so a leaf of this class has nothing to write
        for row in range(n_rows):
            predicted[tree, row] = usual
        for word in range(words.shape[1]):
            words[top, word] = EVERY_ROW
        for node in range(root, last):
            gene = nodes[node]["gene"]
            if gene >= 0:
                divide(words, top, gene)
                top += 1
                continue
            for word in range(words.shape[1] if ~gene != usual else 0):
                here = words[top, word]
                for bit in range(min(64, n_rows - 64 * word) if here else 0):
                    if here >> np.uint64(bit) & ONE:
                        predicted[tree, np.uintp(64 * word + bit)] = ~gene
            top -= 1


@borrowing_kernel
def predict_by_row(trees: Population, rows: Rows, predicted: NDArray[np.integer]) -> None:
    for tree in range(len(trees.roots)):
        root = trees.roots[tree]
        for row in range(len(rows.leaf_genes)):
            predicted[tree, row] = ~leaf_gene(trees.nodes, root, rows, row)
