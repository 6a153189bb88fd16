"""The stages of one fit: bin the rows, search, and turn the best genomes into trees."""

import warnings

import numpy as np

from treevo.estimator import Training
from treevo.pareto.ablation import Parts
from treevo.pareto.bins import Cuts, Groups
from treevo.pareto.decode import Decoder
from treevo.pareto.front import Point, undominated
from treevo.pareto.search import Limits, Search
from treevo.pareto.size import Description
from treevo.pareto.table import Bits, Sample
from treevo.pareto.workers import Workers
from treevo.schema import Matrix
from treevo.tree import Leaf


def learn(
    training: Training,
    weights: Matrix,
    parts: Parts,
    limits: Limits,
    rng: np.random.Generator,
    workers: Workers,
) -> tuple[list[Point], Point]:
    """The front, and its chosen point."""
    sample = Sample(training, weights, rng)
    workers.allow(0.4)
    features, answers = _bin(sample, rng, workers)
    classes = len(np.unique(sample.labels))
    if not features or classes == 1:
        only = _single_leaf(training, weights)
        return [only], only

    workers.allow(0.75)
    description = Description.of(sample.weights, classes, len(features))
    search = Search(sample.table(features, answers), parts, limits, description, rng)
    decoder = Decoder(sample, weights, features, parts.centring)
    with workers.clock_paused():
        search.load_kernels()
        decoder.load_kernels()
    archive = search.run(workers)

    workers.allow(1.0)
    favourite, *others = archive.ranking(description)

    def finish(size: int) -> Point | None:
        if size != favourite and workers.stopped():
            return None
        return decoder.decode(archive.trees[size])

    front = undominated(filter(None, workers.map(finish, [favourite, *sorted(others)])))
    return front, description.choose(front)


def _single_leaf(training: Training, weights: Matrix) -> Point:
    shares = np.bincount(training.labels, weights, len(training.classes)) / weights.sum()
    leaf = Leaf(int(shares.argmax()), int(np.count_nonzero(weights)), tuple(shares.tolist()))
    unused = np.zeros(len(training.schema.columns))
    return Point(training.tree(leaf), float(1 - shares.max()), 0.0, unused)


def _bin(
    sample: Sample, rng: np.random.Generator, workers: Workers
) -> tuple[list[Cuts | Groups], list[Bits]]:
    """The columns that vary. They are shuffled, since a scan reads a window of neighbours."""
    columns = rng.permutation(sample.training.matrix.shape[1]).tolist()

    def feature(column: int) -> tuple[Cuts | Groups, Bits] | None:
        return None if column != columns[0] and workers.stopped() else sample.feature(column)

    binned = [pair for pair in workers.map(feature, columns) if pair]
    if len(binned) < len(columns):
        warnings.warn(
            f"max_time left time to read only {len(binned)} of the {len(columns)} columns, so the "
            "trees ignore the others. Raise max_time.",
            stacklevel=4,
        )
    found = [(bins, answers) for bins, answers in binned if len(answers)]
    return [bins for bins, _ in found], [answers for _, answers in found]
