"""ParetoTreeClassifier on tables of thousands of rows, against a CART of the size that it chose.

    python benchmarks/pareto_large.py FOLDER_OF_ARFF_FILES

Meant for UCI's letter, pendigits, spambase, splice and waveform. It tests on the first fold of each
of three sets of five. Exits with 1 if CART is ahead on a table, or a fit takes over five forests.
"""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pandas as pd
from arguments import arff_files
from pareto_peers import numeric, splits, timed_fit
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from treevo import ParetoTreeClassifier, read_table

MOST_TIME = 5


def scores(path: Path) -> Iterator[dict[str, float]]:
    X, classes = read_table(path)
    y = pd.factorize(classes)[0]
    for seed, train, test in islice(splits(y, 5), 0, None, 5):
        table, model = numeric(X, train), ParetoTreeClassifier(random_state=seed)
        seconds = timed_fit(model, X.iloc[train], y[train])
        cart = DecisionTreeClassifier(max_leaf_nodes=model.tree_.n_leaves, random_state=seed)
        yield {
            "leaves": model.tree_.n_leaves,
            "accuracy": model.score(X.iloc[test], y[test]),
            "CART": cart.fit(table[train], y[train]).score(table[test], y[test]),
            **{f"at {n}": model.select(n).score(X.iloc[test], y[test]) for n in (8, 16, 32)},
            "seconds": seconds,
            "forest": timed_fit(RandomForestClassifier(random_state=seed), table[train], y[train]),
        }


def main() -> None:
    paths = arff_files(__doc__)
    ParetoTreeClassifier().fit([[0], [1]], [0, 1])  # compile before timing
    means = pd.DataFrame({path.stem: pd.DataFrame(scores(path)).mean() for path in paths}).T
    means.loc["mean"] = means.mean()
    means["time / forest"] = means.pop("seconds") / means.pop("forest")
    print(means.round(3).to_string())
    behind = (means["accuracy"] < means["CART"]).any()
    raise SystemExit(int(behind or means.loc["mean", "time / forest"] > MOST_TIME))


if __name__ == "__main__":
    main()
