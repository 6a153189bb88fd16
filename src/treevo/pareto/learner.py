"""The stages of one fit: bin the rows, search, and turn the best genomes into trees."""

import numpy as np

from treevo.estimator import Training
from treevo.pareto.ablation import Parts
from treevo.pareto.bins import Cuts, Groups
from treevo.pareto.decode import Decoder
from treevo.pareto.front import Point, measure, undominated
from treevo.pareto.search import Search
from treevo.pareto.size import Description
from treevo.pareto.table import Bits, Sample
from treevo.pareto.workers import Workers
from treevo.schema import Matrix
from treevo.tree import Leaf


def learn(
    training: Training,
    weights: Matrix,
    parts: Parts,
    limits: tuple[int | None, int | None],
    rng: np.random.Generator,
    workers: Workers,
) -> tuple[list[Point], Point]:
    """The front, and its chosen point. `limits` are on leaves and on depth."""
    sample = Sample(training, weights, parts.blurring, rng)
    workers.allow(0.4)
    features, answers = _bin(sample, rng, workers)
    classes = len(np.unique(sample.labels))
    if not features or classes == 1:
        only = measure(Leaf(0), 0.0, training, weights)
        return [only], only

    workers.allow(0.75)
    description = Description(len(sample.rows), classes, len(features))
    archive = Search(sample.table(features, answers), parts, limits, description, rng).run(workers)

    workers.allow(1.0)
    decoder = Decoder(sample, features, parts.centring)
    favourite, *others = archive.ranking(description)

    def finish(size: int) -> Point | None:
        if size != favourite and workers.stopped():
            return None
        return measure(decoder.decode(archive.trees[size]), archive.price(size), training, weights)

    front = undominated(filter(None, workers.map(finish, [favourite, *sorted(others)])))
    lengths = [
        description.length(tree.n_leaves, price, error * description.rows)
        for tree, error, price in front
    ]
    learn.stats = [(t.n_leaves, e * description.rows, p, *description) for t, e, p in front]
    return front, front[np.argmin(lengths)]


def _bin(
    sample: Sample, rng: np.random.Generator, workers: Workers
) -> tuple[list[Cuts | Groups], list[Bits]]:
    """The columns that vary. They are shuffled, since a scan reads a window of neighbours."""
    columns = rng.permutation(sample.training.matrix.shape[1]).tolist()

    def feature(column: int) -> tuple[Cuts | Groups, Bits] | None:
        return None if column != columns[0] and workers.stopped() else sample.feature(column)

    found = [pair for pair in workers.map(feature, columns) if pair and len(pair[1])]
    return [bins for bins, _ in found], [answers for _, answers in found]
