"""Learn a target from some of its inputs, and test on all the others."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import entr
from sklearn.tree import DecisionTreeClassifier

from treevo.semantic.instances import Instance
from treevo.semantic.replay import final_tree
from treevo.semantic.search import search
from treevo.study.analyses.generalisation import targets
from treevo.study.seeds import seed_of

RANKED, CART, MAJORITY = "MSBM, ranked", "CART", "majority class"


def unseen_accuracy(
    family: str,
    number: int,
    variables: int,
    training_rows: list[int],
    repeats: int,
    options: dict[str, Any],
    study_seed: int,
) -> pd.DataFrame:
    """A row for each repeat, size and method. `number` is a tree's depth or a MONK's problem."""
    rows = []
    for repeat in range(repeats):
        seed = seed_of(study_seed, "generalisation", family, number, repeat)
        rng = np.random.default_rng(seed)
        if family == "tree":
            target = targets.random_tree(variables, number, rng)
        else:
            target = targets.parity(variables) if family == "parity" else targets.monks(number)
        shuffled = rng.permutation(len(target.rows))
        for size in sorted({min(size, len(shuffled) - 1) for size in training_rows}):
            seen, unseen = shuffled[:size], shuffled[size:]
            for method, predicted in predictions(target, seen, options, seed).items():
                right = predicted == target.labels
                rows.append(
                    {
                        "training_rows": size,
                        "method": method,
                        "repeat": repeat,
                        "seed": seed,
                        "accuracy": right[unseen].mean(),
                        "training_accuracy": right[seen].mean(),
                    }
                )
    return pd.DataFrame(rows)


def predictions(target: Instance, seen: Any, options: dict[str, Any], seed: int) -> dict[str, Any]:
    """Each method's class for every input, learned from the rows `seen` alone."""
    training = Instance(target.rows[seen], target.labels[seen], target.alphabets, target.n_classes)

    def evolved(mutation: str, order: list[int] | None = None) -> Any:
        rng = np.random.default_rng([seed, len(seen)])
        run = search(training, mutation, rng, order=order, **options)
        return final_tree(run).predict(target.rows)

    one_hot = np.hstack([np.eye(r)[target.rows[:, c]] for c, r in enumerate(target.alphabets)])
    cart = DecisionTreeClassifier(random_state=seed).fit(one_hot[seen], training.labels)
    return {
        "IFBM": evolved("ifbm"),
        "MSBM": evolved("msbm"),
        RANKED: evolved("msbm", ranked_columns(training)),
        CART: cart.predict(one_hot),
        MAJORITY: np.full(len(target.rows), np.bincount(training.labels).argmax()),
    }


def ranked_columns(instance: Instance) -> list[int]:
    """First the column that, taken alone, leaves the least entropy in the class."""

    def entropy_left(column: int) -> float:
        symbols = instance.rows[:, column]
        pairs = symbols * instance.n_classes + instance.labels
        # Rounded, so that equal columns tie on every machine.
        return round(entr(np.bincount(pairs)).sum() - entr(np.bincount(symbols)).sum(), 9)

    return sorted(range(len(instance.alphabets)), key=entropy_left)
