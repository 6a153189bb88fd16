"""The commands behind the Snakefile's rules: `python -m treevo.study.workflow STEP FOLDER [NAME]`.

Each imports only what it needs, since a study starts a hundred of them.
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from treevo.datasets.errors import FetchError, TableError
from treevo.files import write_whole
from treevo.study.errors import StudyError
from treevo.study.fingerprint import LEARNERS
from treevo.study.workflow import layout, lock


def _fetch(folder: Path, *names: str) -> None:
    from treevo.datasets.fetching import fetch

    for name in names:
        fetch(name, Path("data", "uci"))


def _compile(folder: Path, learner: str) -> None:
    from treevo.study.crossval import warm_up
    from treevo.study.learners import Learner

    warm_up(Learner(LEARNERS[learner]))


def _notebook(folder: Path, source: str) -> None:
    from treevo.study.workflow.execute import execute

    execute(Path(source), folder)


def _on_study(step: str, folder: Path, name: str = "") -> None:
    from treevo.study.workflow import provenance, publish
    from treevo.study.workflow.jobs import Plan
    from treevo.study.workflow.start import recorded_study

    study = recorded_study(folder)
    match step:
        case "generate":
            for run in Plan.of(study).synthetic(name):
                study.store.generated.ensure(run)
        case "run":
            if not (job := Plan.of(study).jobs.get(name)):
                raise StudyError("The code or data changed during the run. Run the command again.")
            for run in job.runs:
                study.store.ensure(run)
        case "record":
            write_whole(folder / layout.PROVENANCE, provenance.record(study))
        case "index":
            from treevo.study.workflow.site import index_page

            write_whole(folder / layout.INDEX, index_page(study))
        case "publish":
            publish.publish(study)
        case "verify":
            publish.verify(study)


def main(step: str, folder: str, *names: str) -> None:
    # A timed job reserves every core, but must use one.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    lock.exit_when_disowned(Path(folder))
    try:
        if step in _LIGHT_STEPS:
            _LIGHT_STEPS[step](Path(folder), *names)
        else:
            _on_study(step, Path(folder), *names)
    except (StudyError, FetchError, TableError, OSError) as error:
        sys.exit(f"\n{error}\n")
    except KeyboardInterrupt:
        sys.exit(130)


_LIGHT_STEPS: dict[str, Callable[..., None]] = {
    "fetch": _fetch,
    "compile": _compile,
    "notebook": _notebook,
}

if __name__ == "__main__":
    main(*sys.argv[1:])
