"""What the Snakefile does before it defines a rule."""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from treevo.datasets.errors import FetchError
from treevo.files import write_whole
from treevo.study.analyses import NAMES, analysis
from treevo.study.config import dump_settings, load_settings, read_study_file
from treevo.study.errors import StudyError
from treevo.study.resolve import resolve_study
from treevo.study.study import Study
from treevo.study.workflow import layout, lock, provenance
from treevo.study.workflow.jobs import Plan


def start(
    config: Mapping[str, Any], study_files: Sequence[Any], main: bool, dry_run: bool
) -> tuple[Study, Plan]:
    """Validate and plan. `config` is from `--config`. A real run also takes the folder."""
    # A job's `python -m` finds a learner in the project's folder, so planning must too.
    sys.path.append(str(Path.cwd()))
    try:
        if not main and lock.TOKEN in os.environ:
            # A cluster node must not decide anew whether the study is offline.
            study = recorded_study(Path("results", os.environ[lock.TOKEN].partition("/")[0]))
        else:
            # File by file: Snakemake's own merging would keep a replaced learner's parameters.
            files = [Path(file) for file in study_files]
            study = resolve_study(*map(read_study_file, files), config or {}, study_files=files)
        plan = Plan.of(study)
        if main and not dry_run:
            lock.take_over(study.folder)
            _forget_what_is_stale(study, plan)
    except (StudyError, FetchError, OSError) as error:
        print(f"The study cannot start.\n{error}", file=sys.stderr, flush=True)
        os._exit(2)  # Snakemake would wrap any exception, SystemExit too, in a traceback
    return study, plan


def recorded_study(folder: Path) -> Study:
    return Study(load_settings(read_study_file(folder / layout.CONFIG)))


def _forget_what_is_stale(study: Study, plan: Plan) -> None:
    """Remove the receipt of any work that no longer stands, so that Snakemake does it again."""
    folder, config = study.folder, dump_settings(study.settings)
    if _content(folder / layout.CONFIG) != config.encode():
        write_whole(folder / layout.CONFIG, config)
    stale = list(folder.rglob(".*.partial"))
    outdated = {"data", *NAMES} - study.analyses.keys()
    if _content(folder / layout.PROVENANCE) != provenance.record(study).encode():
        stale += [folder / layout.INDEX, folder / layout.PROVENANCE]
        outdated |= study.analyses.keys()
    for job in plan.jobs.values():
        receipt = folder / layout.receipt(job)
        if receipt.exists() and not all(map(study.store.holds, job.runs)):
            print(f"A run of {job.name} is missing or damaged: repeating it.", file=sys.stderr)
            stale.append(receipt)
    for name in outdated:
        stale += [folder / path for path in layout.outputs(analysis(name))]
    for path in reversed(stale):  # the record last, so that a crash here is noticed too
        path.unlink(missing_ok=True)


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None
