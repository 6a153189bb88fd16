"""The worked examples need no runs. The check over whole input spaces does."""

from collections.abc import Iterator
from itertools import product
from math import prod

from treevo.study.analyses import Analysis
from treevo.study.analyses.operators.experiments import every_offspring
from treevo.study.runs import Run
from treevo.study.study import Study

OPERATORS = ("sgxp", "sgmp", "fbm", "ifbm", "msbm")
# The alphabet of each variable. The first two spaces are those of Tables I and II.
SPACES = ([3, 2], [2, 2, 3], [3, 3, 3], [2, 2, 2, 2])
PARENTS = 4


def offspring(study: Study) -> Iterator[Run]:
    shared = {"parents": PARENTS, "study_seed": study.settings.seed}
    for operator, alphabets in product(OPERATORS, SPACES):
        arguments = {"operator": operator, "alphabets": alphabets} | shared
        yield Run(every_offspring, arguments, {"operator": operator}, prod(alphabets) / 100)


ANALYSIS = Analysis(
    notebook="02-semantic-operators",
    runs={"offspring": offspring},
    tables=("mambrini-table-1", "mambrini-table-2", "operators-diagram"),
    figures=("mambrini-figure-1", "mambrini-figure-2"),
)
