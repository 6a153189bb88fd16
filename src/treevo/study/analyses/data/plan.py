"""This analysis reads the data and needs no runs."""

from treevo.study.analyses import Analysis

ANALYSIS = Analysis(notebook="01-data", tables=("datasets", "dataset-columns"), uses_datasets=True)
