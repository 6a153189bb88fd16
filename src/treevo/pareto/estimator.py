"""ParetoTreeClassifier: the best tree of each size, and the one whose size the data supports."""

from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from joblib import effective_n_jobs
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import _check_sample_weight, check_is_fitted

from treevo.estimator import Training, TreeClassifier
from treevo.pareto.ablation import Parts
from treevo.pareto.learner import learn
from treevo.pareto.search import Limits
from treevo.pareto.workers import Workers
from treevo.schema import Matrix
from treevo.structure import route
from treevo.tree import Leaf

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class ParetoTreeClassifier(TreeClassifier):
    """Evolves the best tree for each number of leaves, and chooses a size from the training rows.

    Parameters
    ----------
    max_leaves : int or None
        The most leaves of any tree; more than 512 counts as 512. With None the front reaches 32
        leaves, and further if the data supports large trees.
    max_time : float or None
        Seconds for the whole fit, compiling aside. The fit then ends with the best trees so far.
    random_state : int, RandomState or None
        The same seed gives the same trees, unless `max_time` cuts the fit short.
    max_depth : int or None
        The most tests between the root and a leaf.
    class_weight : dict, "balanced" or None
        A weight for the rows of each class. "balanced" gives all classes the same total weight.
    effort : float
        Multiplies the number of offspring, and so the time. More finds better large trees.
    n_jobs : int or None
        Threads, or -1 for one on each core. They do not change the trees.
    verbose : bool
        Whether to show a progress bar.

    Attributes
    ----------
    front_ : list of Tree
        The best tree found for each size, smallest first, if it beats every smaller one.
    front_errors_ : array
        The weighted share of training rows that each tree of `front_` gets wrong.
    tree_ : Tree
        The tree of `front_` that `predict` uses.
    feature_importances_ : array
        Each column's share of the Gini impurity that `tree_` removes.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "max_leaves": [Interval(Integral, 1, None, closed="left"), None],
        "max_time": [Interval(Real, 0, np.inf, closed="right"), None],
        "random_state": ["random_state"],
        "max_depth": [Interval(Integral, 1, None, closed="left"), None],
        "class_weight": [dict, StrOptions({"balanced"}), None],
        "effort": [Interval(Real, 0, 1e4, closed="right")],
        "n_jobs": [
            Interval(Integral, 1, None, closed="left"),
            Interval(Integral, None, -1, closed="right"),
            None,
        ],
        "verbose": ["verbose"],
    }
    _parts = Parts()

    def __init__(
        self,
        max_leaves: int | None = None,
        max_time: float | None = None,
        random_state: Any = None,
        *,
        max_depth: int | None = None,
        class_weight: dict[Any, float] | str | None = None,
        effort: float = 1.0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.max_leaves = max_leaves
        self.max_time = max_time
        self.random_state = random_state
        self.max_depth = max_depth
        self.class_weight = class_weight
        self.effort = effort
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Evolve the front. Only the ratios between weights matter."""
        self._validate_params()
        with Workers(effective_n_jobs(self.n_jobs), self.max_time, bool(self.verbose)) as workers:
            training = self._start_fit(X, y)
            weights = self._weights(training, sample_weight)
            limits = Limits(self.max_leaves, self.max_depth, self.effort)
            front, chosen = learn(
                training, weights, self._parts, limits, self._generator(), workers
            )
        self.feature_importances_ = chosen.importances
        self.front_ = [point.tree for point in front]
        self.front_errors_ = np.array([point.error for point in front])
        self.tree_ = chosen.tree
        return self

    def predict_proba(self, X: Any) -> Matrix:
        """For each row, each class's weighted share of the training rows in its leaf."""
        matrix = self._encode(X)
        shares = np.empty((len(matrix), len(self.classes_)))
        for node, rows in route(self.tree_, matrix):
            if isinstance(node, Leaf):
                shares[rows] = node.shares
        return shares

    def plot_front(self, ax: "Axes | None" = None) -> "Axes":
        """Plot training error against leaves, and mark the chosen tree."""
        from treevo.export.front import plot_front

        check_is_fitted(self)
        leaves = [tree.n_leaves for tree in self.front_]
        return plot_front(leaves, self.front_errors_.tolist(), self.tree_.n_leaves, ax)

    def _weights(self, training: Training, sample_weight: Any) -> Matrix:
        weights = _check_sample_weight(
            sample_weight, training.matrix, dtype=np.float64, ensure_non_negative=True
        )
        weights = weights / (weights.max() or 1)  # so that no sum overflows
        if self.class_weight == "balanced":
            mass = np.bincount(training.labels, weights)
            weights = weights / np.where(mass, mass, 1)[training.labels]
        elif isinstance(self.class_weight, dict):
            weights = weights * _class_weights(self.class_weight, training)[training.labels]
        if not weights.any():
            raise ValueError("Every row's weight is zero. Check sample_weight and class_weight.")
        return weights / weights.max()


def _class_weights(given: dict[Any, float], training: Training) -> Matrix:
    classes = training.classes
    # A fold may lack a class, so as in scikit-learn a spare key is wrong only beside a missing one.
    spare = [label for label in given if label not in classes]
    if spare and any(label not in given for label in classes):
        raise ValueError(f"class_weight names {spare[:10]}, but y holds {list(classes[:10])}.")
    for label, weight in given.items():
        if not isinstance(weight, Real) or not 0 <= float(weight) < np.inf:
            raise ValueError(f"class_weight[{label!r}] must be a number from 0 up, not {weight!r}.")
    return np.array([given.get(label, 1.0) for label in classes], float)
