"""A run for each target."""

from collections.abc import Iterator

from treevo.study.analyses import Analysis
from treevo.study.analyses.generalisation.experiments import unseen_accuracy
from treevo.study.runs import Run
from treevo.study.study import Study


def curves(study: Study) -> Iterator[Run]:
    settings = study.settings.generalisation
    depths = sorted({min(depth, settings.variables) for depth in settings.depths})
    targets = {
        **{f"tree of depth {depth}": ("tree", depth) for depth in depths},
        "parity": ("parity", 0),
        **{f"MONK's {problem}": ("monks", problem) for problem in (1, 2, 3)},
    }
    shared = {
        "variables": settings.variables,
        "training_rows": settings.training_rows,
        "repeats": settings.repeats,
        # Ties always keep the parent: accepting them would only scramble the unseen inputs.
        "options": study.settings.semantic.model_dump(
            include={"max_generations", "block_variables"}
        ),
        "study_seed": study.settings.seed,
    }
    seconds = settings.repeats * len(settings.training_rows) * 0.02
    for name, (family, number) in targets.items():
        arguments = shared | {"family": family, "number": number}
        yield Run(unseen_accuracy, arguments, {"target": name}, seconds)


ANALYSIS = Analysis(
    notebook="10-generalisation",
    runs={"curves": curves},
    tables=("generalisation-accuracy", "generalisation-differences"),
    figures=("generalisation-curves",),
)
