"""Each kernel against its plain twin, on seeded tables with categories, gaps and weights."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from twins import pareto as twin

from treevo import ParetoTreeClassifier
from treevo.pareto.ablation import Parts
from treevo.pareto.best_test import set_best_test
from treevo.pareto.decode import Decoder
from treevo.pareto.genome import Bench
from treevo.pareto.routing import count
from treevo.pareto.search import Limits, Search, _rules
from treevo.pareto.size import Description
from treevo.pareto.table import Sample
from treevo.pareto.workers import Workers
from treevo.structure import predicted_labels


def table(seed, rows=450):  # enough to fill whole words of 64 rows
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "number": rng.integers(6, size=rows) * 1.5,
            "flag": rng.random(rows) < 0.5,
            "colour": rng.choice(["red", "green", "blue", None], rows),
        }
    )
    X.loc[rng.random(rows) < 0.15, "number"] = np.nan
    return X, rng.integers(3, size=rows), rng.choice([1.0, 3.0], rows)


@pytest.fixture(params=range(4))
def searched(request):
    X, y, weights = table(request.param)
    training, rng = ParetoTreeClassifier()._start_fit(X, y), np.random.default_rng(0)
    sample = Sample(training, weights, rng)
    features, answers = zip(*map(sample.feature, range(3)), strict=True)
    bits, description = sample.table(features, answers), Description(len(y), 3, 3)
    archive = Search(bits, Parts(), Limits(9, 4, 0.005), description, rng).run(
        Workers(1, None, False)
    )
    genomes = [archive.trees[size] for size in archive.ranking(description)]
    assert len(genomes) > 5
    rows = training.matrix, training.labels, weights
    return SimpleNamespace(sample=sample, bits=bits, features=features, genomes=genomes, rows=rows)


def test_bit_sets_label_and_score_every_node_as_walking_the_rows_does(searched):
    weights = searched.rows[2]
    for genome in searched.genomes:
        mass = twin.masses(genome, searched.features, *searched.rows) / weights.mean()
        nodes = genome[: len(mass)]
        assert mass.sum(axis=1).all()
        assert nodes["errors"] == pytest.approx(mass.sum(axis=1) - mass.max(axis=1))
        assert mass[range(len(mass)), nodes["label"]] == pytest.approx(mass.max(axis=1))


def test_the_best_test_of_a_split_is_the_best_of_all_tests(searched):
    matrix, labels, weights = searched.rows
    rules, bench = _rules(searched.bits, Parts(prices=False), 20, 20), Bench.of(searched.bits, 20)
    tests = [test for at in range(3) for test in twin.all_tests(matrix[:, at], nominal=at > 0)]
    for genome in (genome for genome in searched.genomes if genome[0]["length"] > 1):
        bench.tree[: len(genome)], bench.reach[0] = genome, searched.bits.rows
        set_best_test(searched.bits, rules, bench, 0, False)
        left, right, found = (
            twin.predictions(bench.tree, searched.features, matrix, node) == labels
            for node in (1, 1 + genome[1]["length"], 0)
        )
        sides = ((left, right), (right, left))
        best = max(weights @ np.where(test, *side) for test in tests for side in sides)
        assert weights @ found == pytest.approx(best)


def test_counting_by_values_agrees_with_walking_the_rows(searched):
    weights = searched.rows[2]
    decoder = Decoder(searched.sample, weights, searched.features, centring=False)
    for genome in searched.genomes:
        nodes = genome[: genome[0]["length"]][["feature", "code", "length", "price"]].tolist()
        mass, *_ = count(decoder._cells, genome, decoder._cuts(genome, nodes), weights, 3)
        assert mass == pytest.approx(twin.masses(genome, searched.features, *searched.rows))


def test_a_decoded_tree_errs_as_it_says_and_no_more_than_its_genome(searched):
    matrix, labels, weights = searched.rows
    decoder = Decoder(searched.sample, weights, searched.features, centring=True)
    for genome in searched.genomes:
        tree, error, *_ = decoder.decode(genome)
        assert error == pytest.approx(
            np.average(predicted_labels(tree, matrix) != labels, weights=weights)
        )
        nodes = genome[: genome[0]["length"]]
        assert error <= nodes["errors"][nodes["feature"] < 0].sum() / len(labels) + 1e-9


@pytest.mark.parametrize("seed", range(5))
def test_the_front_has_the_fewest_errors_that_any_tree_of_its_size_can(seed):
    X, y, _ = table(seed, rows=50)
    model = ParetoTreeClassifier(4, random_state=seed, effort=0.1)
    model._parts = Parts(prices=False)
    matrix = model.fit(X, y)._encode(X)
    tests = [
        test
        for values, column in zip(matrix.T, model.tree_.schema.columns, strict=True)
        for test in twin.all_tests(values, column.nominal)
    ]
    for leaves in range(1, 5):
        errors = min(
            (tree.predict(X) != y).sum() for tree in model.front_ if tree.n_leaves <= leaves
        )
        assert errors == twin.fewest_errors(tests, y, leaves)


@pytest.mark.parametrize("seed", range(5))
def test_a_threshold_is_the_best_of_all_values_and_not_just_of_the_bins(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=1000)
    y = (x > 0.4) ^ (rng.random(1000) < 0.1)
    model = ParetoTreeClassifier(2, random_state=seed, effort=0.01).fit(x[:, None], y)
    errors = round(1000 * model.front_errors_[-1])
    assert errors == twin.fewest_errors(twin.all_tests(x, False), y, 2)
