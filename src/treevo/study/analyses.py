"""Only the Snakefile and notebooks of a folder from treevo's first release import this name."""

import os
import sys

ADVICE = "This folder was made by an earlier treevo. Run `treevo init --upgrade .` in it."

if "snakemake" in sys.modules:
    print(ADVICE, file=sys.stderr, flush=True)
    os._exit(2)  # Snakemake would wrap any exception in a traceback
raise ImportError(ADVICE)
