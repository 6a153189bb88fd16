"""A seed gives the tree and counts that it gave at fe349f1, and that release's pickles open.

Run as a script, with that release installed, this file writes what it is compared with.
"""

import hashlib
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from treevo import GPTreeClassifier

FITS = Path(__file__).with_name("released-fits.json")
PICKLE = Path(__file__).with_name("released-classifier.pickle")
CHOICES = {
    "population_size": [9, 40],
    "generations": [0, 7, 60, 60],
    "tournament_size": [1, 2, 5, 17],
    "node_penalty": [0.0, 0.002, 0.02],
    "evaluation": ["full", "rowwise", "lazy", "lazy"],
    "lazy_instances": [1, 10, 35],
    "max_evaluations": [None, None, 100_000],
    "elite_size": [0, 1, 4],
    "crossover_probability": [0.5, 1.0],
    "mutation_probability": [0.1, 0.8],
    "offspring": [1, 2],
    "penalty_counts": ["nodes", "leaves"],
    "initial_depth": [1, 4, 7],
    "initial_root": ["any", "split"],
    "max_depth": [2, 8],
    "weight_step": ["rows", "sample", "none"],
    "tie_rounds": [0, 3],
    "lazy_sample": ["tournament", "generation"],
    "lazy_elite": ["winner", "rescored"],
    "lazy_final": ["rescored", "elite"],
}


def rows():
    n = np.arange(130)
    X = pd.DataFrame(
        {"a": n * 37 % 101 / 7, "b": np.array(list("xyzw"))[n * n % 7 % 4], "c": n % 9}
    )
    y = (X["a"] > 6) + 2 * (X["b"] == "y") + (n % 11 == 0)
    return X.assign(a=X["a"].mask(n % 13 == 0)), y


def shape(node):
    if hasattr(node, "label"):
        return int(node.label)
    ((test, passing),) = node.branches
    return [
        node.column,
        getattr(test, "at_most", None) or repr(test),
        shape(passing),
        shape(node.otherwise),
    ]


def outcome(model):
    tree = hashlib.sha256(repr(shape(model.tree_.root)).encode()).hexdigest()[:12]
    return [tree, model.n_generations_, model.n_evaluations_]


def models():
    for evaluation in ("full", "lazy"):
        yield GPTreeClassifier(evaluation=evaluation, random_state=0)
    for seed in range(120):
        picks = hashlib.sha256(bytes([seed])).digest()
        options = {
            name: values[pick % len(values)]
            for (name, values), pick in zip(CHOICES.items(), picks, strict=False)
        }
        if not options["elite_size"]:
            options["lazy_final"] = "rescored"
        yield GPTreeClassifier(random_state=seed, **options)


def test_every_setting_gives_the_released_tree_and_counts():
    X, y = rows()
    assert [outcome(model.fit(X, y)) for model in models()] == json.loads(FITS.read_text("utf-8"))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_a_released_pickle_predicts_clones_and_refits():
    X, y = rows()
    model, predicted = pickle.loads(PICKLE.read_bytes())
    stored = outcome(model)
    assert model.predict(X).tolist() == predicted
    assert model.get_params() == pickled().get_params()
    assert repr(model) == repr(pickled())
    assert outcome(clone(model).fit(X, y)) == outcome(model.fit(X, y)) == stored


def pickled():
    return GPTreeClassifier(40, 60, 5, 0.002, "lazy", random_state=3, lazy_elite="rescored")


if __name__ == "__main__":
    X, y = rows()
    lines = ",\n".join(json.dumps(outcome(model.fit(X, y))) for model in models())
    FITS.write_text(f"[\n{lines}\n]\n", "utf-8")
    fitted = pickled().fit(X, y)
    PICKLE.write_bytes(pickle.dumps((fitted, fitted.predict(X).tolist())))
