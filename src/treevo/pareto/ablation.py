"""The parts of the search, which the study switches off one at a time to see what each earns."""

from typing import NamedTuple


class Parts(NamedTuple):
    """Which parts of the search are on."""

    evolution: bool = True
    regrowth: bool = True
    exactness: bool = True
    islands: bool = True
    impurity: bool = True
    subsets: bool = True
    prices: bool = True
    centring: bool = True


ABLATIONS = {
    "evolution": "Keep the greedy trees that the search starts from.",
    "regrowth": "Never regrow a subtree beneath a random test.",
    "exactness": "Give a new split a random test, and not the best one.",
    "islands": "Share the best trees from the start.",
    "impurity": "Compare large trees by their errors alone, as small ones are.",
    "subsets": "Test one category at a time.",
    "prices": "Charge a test nothing for the alternatives it was picked from.",
    "centring": "Leave each threshold at the edge of its bin.",
}
