"""The parts of the search, and classifiers that lack one, to measure what each part earns."""

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from treevo.pareto.estimator import ParetoTreeClassifier


class Parts(NamedTuple):
    """Which parts of the search are on."""

    evolution: bool = True
    crossover: bool = True
    regrowth: bool = True
    lifting: bool = True
    retesting: bool = True
    islands: bool = True
    impurity: bool = True
    subsets: bool = True
    prices: bool = True
    centring: bool = True


class Ablation(NamedTuple):
    part: str  # a field of Parts
    description: str


ABLATIONS: dict[str, Ablation] = {
    "evolution": Ablation("evolution", "Keep the greedy trees that the search starts from."),
    "crossover": Ablation("crossover", "Never copy a subtree from another tree."),
    "regrowth": Ablation("regrowth", "Never regrow a subtree beneath a random test."),
    "lifting": Ablation("lifting", "Never move a test up the tree."),
    "retesting": Ablation("retesting", "Do not re-optimise the tests around a change."),
    "islands": Ablation("islands", "Share the best trees from the start."),
    "impurity": Ablation("impurity", "Compare trees by their errors, ignoring impurity."),
    "subsets": Ablation("subsets", "Test one category at a time."),
    "prices": Ablation("prices", "Charge a test nothing for the alternatives it was picked from."),
    "centring": Ablation("centring", "Leave each threshold at the edge of its bin."),
}


def without(name: str) -> "ParetoTreeClassifier":
    """A classifier whose search lacks the part that `name`, a key of ABLATIONS, stands for."""
    if name not in ABLATIONS:
        raise ValueError(f"No ablation is called {name!r}. Choose from {list(ABLATIONS)}.")
    return _variant(ABLATIONS[name].part)()


@cache
def _variant(part: str) -> type["ParetoTreeClassifier"]:
    """A subclass, so that `clone` keeps the ablation."""
    from treevo.pareto.estimator import ParetoTreeClassifier

    members = {"_parts": Parts(**{part: False}), "__module__": __name__}
    return type(f"without_{part}", (ParetoTreeClassifier,), members)


def __getattr__(name: str) -> type["ParetoTreeClassifier"]:
    """Lets pickle find a variant by its name."""
    if (part := name.removeprefix("without_")) == name or part not in Parts._fields:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _variant(part)
