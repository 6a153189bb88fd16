"""The CPU time of a whole fit, and of one weighted draw, at a given number of rows."""

import copy
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treevo.study.learners import Learner
from treevo.study.runs import Run, depends_on
from treevo.study.seeds import seed_of
from treevo.study.study import Analysis, Study

# The notebook reads this file's constants, so Numba and scikit-learn are imported only on use.
if TYPE_CHECKING:
    from treevo.gp.loop import Evolution
    from treevo.gp.weights import Urn

CLASSES, NOISE, TEST_ROWS = 4, 0.1, 20_000
MOST_EVALUATIONS = 4 * 10**8  # a longer row-by-row fit is estimated, not run
PROBES, PROBE_EVALUATIONS = 5, 10**7
DRAWS, HEAVY_SHARE, HEAVIEST = 200_000, 0.1, 100


def planted_classes(X: NDArray[Any]) -> NDArray[np.intp]:
    """Four equal leaves, so that each split is worth several times the paper's penalty."""
    return np.where(X[:, 0] <= 0.5, X[:, 1] > 0.5, 2 + (X[:, 2] > 0.5))


def planted_data(rows: int, columns: int, seed: int) -> tuple[NDArray[Any], NDArray[np.intp]]:
    rng = np.random.default_rng(seed)
    X = rng.random((rows, columns), np.float32)
    noisy = rng.random(rows) < NOISE
    return X, np.where(noisy, rng.integers(CLASSES, size=rows), planted_classes(X))


@depends_on()
def time_fit(
    learner: Learner, rows: int, columns: int, repeat: int, study_seed: int
) -> pd.DataFrame:
    """One fit in three stages. A fit by bit sets also gives the row of its row-by-row twin."""
    from treevo.study.crossval import warm_up

    seed = seed_of(study_seed, "scaling", rows, repeat)
    X, y = planted_data(rows, columns, seed_of(seed, "training"))
    X_test, y_test = planted_data(TEST_ROWS, columns, seed_of(seed, "test"))
    warm_up(learner)
    model = learner.build(seed)
    if model.evaluation == "lazy":
        run, stages = _whole_fit(model, X, y)
        timings = [stages]
    else:
        run, timings = _standard_fits(model, X, y)
    tree = run.tree()
    return pd.DataFrame(timings).assign(
        repeat=repeat,
        seed=seed,
        accuracy=np.mean(tree.predict(X_test) == y_test),
        planted_accuracy=np.mean(planted_classes(X_test) == y_test),
        majority_accuracy=np.mean(np.bincount(y).argmax() == y_test),
        nodes=tree.n_nodes,
    )


@depends_on("treevo.gp")
def time_draws(rows: int, repeat: int, study_seed: int) -> pd.DataFrame:
    """Lazy evaluation's draw, beside a binary search of summed weights, which takes log(rows)."""
    from treevo.gp.weights import draw

    seed = seed_of(study_seed, "draws", rows, repeat)
    rng = np.random.default_rng(seed)
    urn, sample = uneven_urn(rows, rng), np.zeros(DRAWS, np.intp)
    sums = np.cumsum(urn.accounts["mass"], dtype=float)
    ways = {
        "urn_seconds": lambda: draw(urn, sample, 0, DRAWS, rng),
        "search_seconds": lambda: np.searchsorted(sums, rng.random(DRAWS) * sums[-1]),
    }
    for way in ways.values():
        way()
    seconds = {name: _timed(way)[1] / DRAWS for name, way in ways.items()}
    return pd.DataFrame([{"repeat": repeat, "seed": seed, "tries": mean_tries(urn), **seconds}])


def uneven_urn(rows: int, rng: np.random.Generator) -> "Urn":
    from treevo.gp.weights import cover, even_urn

    urn = even_urn(rows, mass=rows)
    for row in rng.choice(rows, int(HEAVY_SHARE * rows), replace=False):
        urn.accounts["mass"][row] = int(rows * rng.uniform(1, HEAVIEST))
        cover(urn, row)
    return urn


def mean_tries(urn: "Urn") -> float:
    """A try succeeds where it lands on the part of a ticket that a row's mass fills."""
    count, worth = urn.issue[0].item()
    return count * worth / urn.accounts["mass"].sum(dtype=float)


def _whole_fit(model: Any, X: Any, y: Any) -> tuple["Evolution", dict[str, Any]]:
    from treevo.gp.estimator import start_evolution

    run, set_up = _timed(lambda: start_evolution(model, X, y))
    run.advance(model.generations)
    return run, _stages(model.evaluation, set_up, run.seconds, _timed(run.tree)[1])


def _standard_fits(model: Any, X: Any, y: Any) -> tuple["Evolution", list[dict[str, Any]]]:
    """Both ways make the same trees, so the fast one can lead the slow one to any generation.

    Timing the first generations instead would time random trees, not those that evolve.
    """
    from treevo.gp.estimator import start_evolution

    slow, generations = copy.copy(model).set_params(evaluation="rowwise"), model.generations
    slow_set_up = _timed(lambda: start_evolution(slow, X, y))[1]
    run, set_up = _timed(lambda: start_evolution(model, X, y))
    per_generation, paces = model.population_size * len(y), []
    length = max(1, min(PROBE_EVALUATIONS // per_generation, generations // PROBES))
    for position in range(PROBES):
        run.advance(int((position + 0.5) / PROBES * generations) - run.generation)
        probe = run.row_by_row()
        probe.advance(length)
        paces.append(probe.seconds / length)
    run.advance(generations - run.generation)
    estimate = float(np.mean(paces)) * generations
    if generations * per_generation <= MOST_EVALUATIONS:
        stages = _whole_fit(slow, X, y)[1]
    else:
        closing = _timed(run.row_by_row().tree)[1]
        stages = _stages(slow.evaluation, slow_set_up, estimate, closing) | {"estimated": True}
    fast = _stages(model.evaluation, set_up, run.seconds, _timed(run.tree)[1])
    return run, [stages | {"estimate": estimate}, fast]


def _stages(evaluation: str, set_up: float, evolution: float, closing: float) -> dict[str, Any]:
    stages = {"set_up": set_up, "evolution": evolution, "closing": closing}
    return {"evaluation": evaluation, **stages, "estimated": False}


def _timed(action: Callable[[], Any]) -> tuple[Any, float]:
    started = time.process_time()
    return action(), time.process_time() - started


def fits(study: Study) -> Iterator[Run]:
    settings = study.settings
    standard = study.gp()
    lazy = study.gp(evaluation="lazy", lazy_instances=max(settings.lazy.instances))
    for arguments in _sizes_and_repeats(study):
        for learner, seconds in ((standard, 1 + arguments["rows"] * 2e-5), (lazy, 1)):
            fit = arguments | {"learner": learner, "columns": settings.scaling.columns}
            yield Run(time_fit, fit, {"rows": arguments["rows"]}, seconds, timed=True)


def draws(study: Study) -> Iterator[Run]:
    for arguments in _sizes_and_repeats(study):
        yield Run(time_draws, arguments, {"rows": arguments["rows"]}, timed=True)


def _sizes_and_repeats(study: Study) -> Iterator[dict[str, int]]:
    for rows in sorted(study.settings.scaling.rows):
        for repeat in range(study.settings.scaling.repeats):
            yield {"rows": rows, "repeat": repeat, "study_seed": study.settings.seed}


ANALYSIS = Analysis(notebook="11-when-lazy-pays", runs={"timed fits": fits, "draws": draws})
