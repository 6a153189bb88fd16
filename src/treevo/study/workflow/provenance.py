"""The record of what a study's results came from: settings, code, packages and data."""

import json
import platform
from importlib.metadata import version

from treevo.files import source_digest
from treevo.study.config import dump_settings
from treevo.study.fingerprint import digest
from treevo.study.study import Study

FORMAT_VERSION = 1
PACKAGES = (
    *("treevo", "numpy", "numba", "pandas", "scipy", "scikit-learn", "scikit-posthocs"),
    *("matplotlib", "seaborn", "jupyter", "papermill", "snakemake"),
)


def record(study: Study) -> str:
    datasets = study.datasets if "data" in study.analyses else []
    learners = study.learners if "comparison" in study.analyses else {}
    content = {
        "format_version": FORMAT_VERSION,
        "study": study.settings.study,
        "offline": study.offline,
        "settings_digest": digest(dump_settings(study.settings)),
        "source_digest": source_digest("."),
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
        "packages": {name: version(name) for name in PACKAGES},
        "learner_digests": {name: digest(learner) for name, learner in learners.items()},
        "notebooks": [each.notebook for each in study.analyses.values()],
        "data_sha256": {data.name: data.checksum for data in datasets},
    }
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"
