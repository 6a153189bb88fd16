"""One run of a study at a time, with a lock that the system frees when its holder dies."""

import os
import threading
import time
import uuid
from pathlib import Path

from filelock import FileLock, Timeout

from treevo.files import write_whole
from treevo.study.errors import StudyError

TOKEN = "TREEVO_WORKFLOW"  # set for the jobs of a workflow, to "<study>/<this run of it>"

_held: list[FileLock] = []


def take_over(folder: Path) -> None:
    """Hold the study until this process ends, and disown the jobs of any earlier run."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise StudyError(
            f"The study in {folder} is already running. Wait for it, or name another `study`."
        ) from None
    _held.append(lock)
    os.environ[TOKEN] = f"{folder.name}/{uuid.uuid4().hex}"
    write_whole(folder / ".owner", os.environ[TOKEN])


def exit_when_disowned(folder: Path) -> None:
    """A job can outlive a killed Snakemake, and must not write over the next run's results."""

    def watch() -> None:
        while (folder / ".owner").read_text() == os.environ[TOKEN]:
            time.sleep(0.2)
        os._exit(1)

    if TOKEN in os.environ:
        threading.Thread(target=watch, daemon=True).start()
