"""Packing a study's runs into jobs long enough to be worth starting a process for."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from treevo.study.data import Dataset
from treevo.study.fingerprint import LEARNERS, digest, imported_sources
from treevo.study.learners import Learner
from treevo.study.runs import Run
from treevo.study.study import Study


@dataclass(frozen=True, eq=False)
class Job:
    """Its name changes with its runs. It does only those that are not stored yet."""

    analysis: str
    runs: tuple[Run, ...]

    @cached_property
    def name(self) -> str:
        return f"{self.analysis}-{digest(self.runs)}"

    @property
    def timed(self) -> bool:
        return self.runs[0].timed

    @property
    def seconds(self) -> float:
        return sum(run.seconds for run in self.runs)

    @property
    def downloads(self) -> list[str]:
        return sorted({data.name for data in self._given(Dataset) if data.from_uci})

    @property
    def synthetic(self) -> list[Run]:
        return self._given(Run)

    @property
    def compiled(self) -> list[str]:
        """The learners whose kernels it calls."""
        modules = {run.experiment.__module__ for run in self.runs}
        modules |= {learner.factory.__module__ for learner in self._given(Learner)}
        sources = {source for module in modules for source in imported_sources(module)}
        return [folder for folder in LEARNERS if folder in sources]

    def _given(self, kind: type) -> list:
        return [value for run in self.runs for value in run.given(kind)]


@dataclass(frozen=True)
class Plan:
    jobs: dict[str, Job]
    needs: dict[str, list[str]]  # the jobs that each analysis waits for

    @classmethod
    def of(cls, study: Study) -> "Plan":
        """A run that two analyses share belongs to the first."""
        jobs: dict[str, Job] = {}
        needs: dict[str, list[str]] = {}
        job_of: dict[str, str] = {}
        for name, analysis in study.analyses.items():
            runs = {run.fingerprint: run for plan in analysis.runs.values() for run in plan(study)}
            new = [run for run in runs.values() if run.fingerprint not in job_of]
            for batch in _batches(new, study.settings.job_seconds):
                job = Job(name, batch)
                jobs[job.name] = job
                job_of |= {run.fingerprint: job.name for run in batch}
            needs[name] = list(dict.fromkeys(job_of[fingerprint] for fingerprint in runs))
        return cls(jobs, needs | {"summary": list(jobs)})

    def synthetic(self, analysis: str) -> list[Run]:
        jobs = (job for job in self.jobs.values() if job.analysis == analysis)
        return list({run.fingerprint: run for job in jobs for run in job.synthetic}.values())


def _batches(runs: list[Run], seconds: float) -> Iterator[tuple[Run, ...]]:
    for timed in (False, True):
        batch: list[Run] = []
        total = 0.0
        for run in (run for run in runs if run.timed == timed):
            batch.append(run)
            total += run.seconds
            if total >= seconds:
                yield tuple(batch)
                batch, total = [], 0.0
        if batch:
            yield tuple(batch)
