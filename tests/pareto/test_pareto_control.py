"""Probabilities, the least leaf, and the ways to choose a size."""

import pickle
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.metrics import log_loss

from treevo import ParetoTreeClassifier
from treevo.pareto import table, workers

WINE = load_wine(return_X_y=True, as_frame=True)
each_criterion = pytest.mark.parametrize("criterion", ["error", "log_loss"])


def fit(X, y, sample_weight=None, **parameters):
    model = ParetoTreeClassifier(**{"random_state": 0, "effort": 0.1} | parameters)
    return model.fit(X, y, sample_weight)


def three_ranges(seed, rows=6000):
    rng = np.random.default_rng(seed)
    X = rng.random((rows, 4))
    return X, rng.random(rows) < np.array([0.02, 0.1, 0.35])[(X[:, 0] * 3).astype(int)]


@pytest.mark.parametrize("seed", range(3))
def test_log_loss_finds_ranges_of_risk_in_which_one_class_always_leads(seed):
    model = fit(*three_ranges(seed), criterion="log_loss", effort=0.5)
    assert (model.tree_.n_leaves, model.feature_importances_[0]) == (3, 1)
    risk = model.predict_proba([[x, 0.5, 0.5, 0.5] for x in (0.25, 0.45, 0.6, 0.7)])[:, 1]
    assert risk == pytest.approx([0.02, 0.1, 0.1, 0.35], abs=0.025)


def test_the_front_of_log_loss_falls_in_log_loss_and_still_gives_its_errors():
    (X, y), model = WINE, fit(*WINE, criterion="log_loss")
    losses = [log_loss(y, tree.predict_proba(X)) for tree in model.front_]
    assert model.front_scores_["training_loss"].tolist() == pytest.approx(losses)
    assert losses == sorted(losses, reverse=True)
    assert model.front_errors_ == pytest.approx([np.mean(t.predict(X) != y) for t in model.front_])


@each_criterion
def test_three_rows_make_no_certainty(criterion):
    model = fit([[0]] * 3 + [[1]] * 300, ["a"] * 3 + ["b"] * 300, criterion=criterion)
    few, many = model.predict_proba([[0], [1]]).max(axis=1)
    assert model.predict([[0], [1]]).tolist() == ["a", "b"]
    assert 0.5 < few < 0.7 < 0.99 < many < 1


@each_criterion
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_every_tree_predicts_its_likeliest_class_and_keeps_true_counts(criterion, class_weight):
    X, y = three_ranges(0, rows=500)
    for tree in fit(X, y, criterion=criterion, class_weight=class_weight).front_:
        chances = tree.predict_proba(X)
        assert chances.sum(axis=1) == pytest.approx(1)
        assert chances.min() > 0
        assert (chances.argmax(axis=1) == tree.predict(X)).all()
    root = fit(X, y, criterion=criterion, class_weight=class_weight).front_[0].root
    assert (root.shares[1], root.weighted) == (pytest.approx(y.mean()), bool(class_weight))
    assert root.probabilities[1] == pytest.approx(0.5 if class_weight else y.mean())


@each_criterion
@pytest.mark.parametrize("sampled", [False, True])
@pytest.mark.parametrize("least", [2, 25, 140, 10**30])
def test_no_leaf_of_the_front_has_too_few_rows(monkeypatch, criterion, sampled, least):
    monkeypatch.setattr(table, "MAX_ROWS", 200 if sampled else 600)
    X, y = three_ranges(0, rows=600)
    X[::7, 1] = np.nan
    X = pd.DataFrame(X).assign(kind=pd.Categorical(np.arange(600) % 9))
    weights = np.random.default_rng(0).choice([1, 5], 600)
    model = fit(X, y, weights, criterion=criterion, min_samples_leaf=least, class_weight="balanced")
    assert (len(model.front_) > 1) == (least < 300)
    for tree in model.front_:
        rows = np.bincount(tree.apply(X), minlength=tree.n_leaves)
        assert rows.min() >= min(least, 600)


@each_criterion
def test_the_search_finds_the_best_tree_that_has_leaves_large_enough(criterion):
    x = np.arange(200)[:, None]
    model = fit(x, x[:, 0] < 30, criterion=criterion, min_samples_leaf=40, max_leaves=2)
    assert 40 <= model.predict(x).sum() < 50


@each_criterion
def test_cv_takes_the_smallest_size_within_one_standard_error(criterion):
    model = fit(*WINE, size="cv", criterion=criterion)
    scores = model.front_scores_
    best = scores.loc[scores["cv_loss"].idxmin()]
    good = scores[scores["cv_loss"] <= best["cv_loss"] + best["cv_standard_error"]]
    assert model.tree_.n_leaves == good.index[0] > 2
    assert model.front_ == fit(*WINE, criterion=criterion).front_
    _, held_out, _, ring = model.plot_front().lines
    assert held_out.get_ydata().tolist() == scores["cv_loss"].tolist()
    assert ring.get_xydata().tolist() == [[good.index[0], good["cv_loss"].iloc[0]]]


def test_cv_is_not_fooled_by_trees_that_learn_noise():
    rng = np.random.default_rng(0)
    scores = fit(rng.random((200, 5)), rng.integers(2, size=200), size="cv").front_scores_
    assert scores["training_loss"].min() < 0.15 < 0.4 < scores["cv_loss"].min()


def test_cv_shares_the_time_limit_among_its_fits(monkeypatch):
    clock = count()
    monkeypatch.setattr(workers, "monotonic", lambda: next(clock))
    model = fit(*WINE, size="cv", max_time=600, effort=10_000)
    assert next(clock) < 700
    assert model.front_scores_["cv_loss"].min() < 0.2


def test_select_gives_a_copy_that_uses_another_tree():
    (X, y), model = WINE, fit(*WINE)
    chosen, stump = model.tree_, model.select(n_leaves=2)
    assert (model.tree_, stump.tree_) == (chosen, model.front_[1])
    assert stump.score(X, y) == pytest.approx(1 - model.front_errors_[1])
    assert np.count_nonzero(stump.feature_importances_) == 1
    assert stump.select(32).tree_ == model.front_[-1]
    for wrong in (0, 2.5, 33):
        with pytest.raises(ValueError, match="from 1 to 32"):
            model.select(wrong)


@pytest.mark.parametrize("name", ["pareto", "weighted"])
def test_a_model_pickled_by_the_first_release_selects_plots_and_refits(name):
    saved = Path(__file__).parents[1] / "core" / "classifiers-fe349f1.pickle"
    model = pickle.loads(pickle.loads(saved.read_bytes())[name][0])
    assert model.select(1).tree_.n_leaves == 1
    same = model.select(model.tree_.n_leaves)
    assert same.feature_importances_.tolist() == model.feature_importances_.tolist()
    assert model.plot_front().lines[0].get_ydata().tolist() == model.front_errors_.tolist()
    assert clone(model).fit(*WINE).score(*WINE) > 0.6
