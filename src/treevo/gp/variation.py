"""The first population, subtree crossover and the two mutations."""

import numpy as np
from numpy.typing import NDArray

from treevo.compiled import below, borrowing_kernel
from treevo.gp.genome import Nodes, Population, depth_of, grow, random_gene
from treevo.gp.rules import Genes
from treevo.gp.settings import KernelSettings


@borrowing_kernel
def populate(
    trees: Population, genes: Genes, settings: KernelSettings, rng: np.random.Generator
) -> None:
    end = 0
    for tree in range(len(trees.roots)):
        trees.roots[tree] = end
        end = grow(trees.nodes, end, settings.initial_depth, settings.split_root, genes, rng)


@borrowing_kernel
def splice(source: Nodes, root: int, cut: int, graft: int, target: Nodes, start: int) -> int:
    """Write the tree `root`, with the subtree `graft` in place of `cut`. Return its end."""
    removed, added = source[cut]["length"], source[graft]["length"]
    before, length = cut - root, source[root]["length"] - removed + added
    # One loop, not three copies: trees are so small that mispredicted loop ends cost the most.
    for offset in range(length):
        rest = graft - before if offset < before + added else root + removed - added
        node = source[np.uintp(offset + (root if offset < before else rest))]
        above_cut = (offset < before) & (offset + node["length"] > before)
        target[np.uintp(start + offset)]["gene"] = node["gene"]
        target[np.uintp(start + offset)]["length"] = node["length"] + above_cut * (added - removed)
    return start + length


@borrowing_kernel
def too_deep(nodes: Nodes, root: int, cut: int, graft: int, max_depth: int) -> bool:
    """Whether `graft`, in place of `cut`, would reach below the depth limit."""
    if cut - root + nodes[graft]["length"] // 2 <= max_depth:  # bounds on both depths
        return False
    room = max_depth - depth_of(nodes, root, cut)
    if nodes[graft]["length"] // 2 <= room:
        return False
    node, end = graft, graft + nodes[graft]["length"]
    while node < end and depth_of(nodes, graft, node) <= room:
        node += 1
    return node < end


@borrowing_kernel
def breed(
    parents: Population,
    chosen: NDArray[np.intp],
    children: Population,
    settings: KernelSettings,
    rng: np.random.Generator,
) -> int:
    """Copy the elite, who lead `chosen`, and cross the pairs that follow. Return the end."""
    nodes, size = parents.nodes, settings.population_size
    end = 0
    for child in range(settings.elite_size):
        root = parents.roots[chosen[child]]
        children.roots[child] = end
        end = splice(nodes, root, root, root, children.nodes, end)
    child = settings.elite_size
    for pair in range(settings.elite_size, len(chosen), 2):
        root, mate = parents.roots[chosen[pair]], parents.roots[chosen[pair + 1]]
        cut = root + below(rng, nodes[root]["length"])
        graft = mate + below(rng, nodes[mate]["length"])
        crossing = rng.random() < settings.crossover_probability
        for _ in range(min(settings.offspring, size - child)):
            fits = crossing and not too_deep(nodes, root, cut, graft, settings.max_depth)
            children.roots[child] = end
            end = splice(nodes, root, cut, graft if fits else cut, children.nodes, end)
            child += 1
            root, cut, mate, graft = mate, graft, root, cut
    return end


@borrowing_kernel
def mutate(
    trees: Population, end: int, genes: Genes, settings: KernelSettings, rng: np.random.Generator
) -> None:
    """Give some offspring a new gene or a new subtree at one node. Nodes from `end` on are free."""
    nodes = trees.nodes
    for tree in range(settings.elite_size, settings.population_size):
        if rng.random() >= settings.mutation_probability:
            continue
        root = trees.roots[tree]
        cut = root + below(rng, nodes[root]["length"])
        if rng.random() < 0.5:
            nodes[cut]["gene"] = random_gene(genes, nodes[cut]["gene"] >= 0, rng)
        else:
            depth = min(settings.initial_depth, settings.max_depth - depth_of(nodes, root, cut))
            trees.roots[tree] = grow(nodes, end, depth, settings.split_root, genes, rng)
            end = splice(nodes, root, cut, end, nodes, trees.roots[tree])
