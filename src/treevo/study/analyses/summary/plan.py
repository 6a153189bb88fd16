"""The summary has no runs of its own: it reads those of every other analysis."""

from treevo.study.analyses import Analysis

ANALYSIS = Analysis(notebook="00-summary", tables=("claims",), uses_datasets=True)
