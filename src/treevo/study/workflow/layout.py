"""The names of the files in a study's results folder."""

from typing import TYPE_CHECKING

from treevo.study.analyses import Analysis

if TYPE_CHECKING:
    from treevo.study.workflow.jobs import Job

CONFIG = "config.yaml"
PROVENANCE = "provenance.json"
INDEX = "index.html"


def receipt(job: "Job") -> str:
    """An empty file that tells Snakemake that a job is done. The runs outlive it, in `runs`."""
    return f".receipts/{'time' if job.timed else 'run'}/{job.name}"


def outputs(analysis: Analysis) -> list[str]:
    return [
        *(f"notebooks/{analysis.notebook}.{suffix}" for suffix in ("ipynb", "html")),
        *(f"tables/{name}.{suffix}" for name in analysis.tables for suffix in ("csv", "tex")),
        *(f"figures/{name}.{suffix}" for name in analysis.figures for suffix in ("png", "pdf")),
    ]
