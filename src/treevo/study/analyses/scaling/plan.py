"""Timed fits and timed draws at each number of rows."""

from collections.abc import Iterator

from treevo.study.analyses import Analysis
from treevo.study.analyses.scaling.experiments import time_draws, time_fit
from treevo.study.runs import Run
from treevo.study.study import Study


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


ANALYSIS = Analysis(
    notebook="11-when-lazy-pays",
    runs={"fits": fits, "draws": draws},
    tables=("scaling-times", "scaling-accuracy", "scaling-draw-times"),
    figures=("scaling-fits", "scaling-draws"),
)
