"""The study: fetch and generate data, do the runs, execute the notebooks. See docs/running.md."""

import shlex
import sys
from pathlib import Path

from treevo.files import source_digest
from treevo.study.analyses import PAPERS
from treevo.study.fingerprint import digest
from treevo.study.workflow import layout, provenance
from treevo.study.workflow.start import start

study, plan = start(
    workflow.config_settings.config,
    workflow.overwrite_configfiles,
    main=workflow.is_main_process,
    dry_run=workflow.output_settings.dryrun,
)

RESULTS = study.folder.as_posix()
RECEIPTS = f"{RESULTS}/.receipts"
STEP = f"{shlex.quote(sys.executable)} -m treevo.study.workflow"


def receipts(analysis):
    return [f"{RESULTS}/{layout.receipt(plan.jobs[job])}" for job in plan.needs[analysis]]


def notebooks(names):
    return [f"{RESULTS}/notebooks/{study.analyses[name].notebook}.html" for name in names]


def fetched(names):
    return [ancient(f"{RECEIPTS}/fetch/{name}") for name in names]


def compiled(learners):
    return [ancient(f"{RECEIPTS}/compile/{learner}") for learner in learners]


def prerequisites(wildcards):
    """All ancient: a job's name already changes with everything that its runs depend on."""
    job = plan.jobs[wildcards.job]
    generated = [ancient(f"{RECEIPTS}/generate/{job.analysis}")] if job.synthetic else []
    return fetched(job.downloads) + generated + compiled(job.compiled)


def minutes(wildcards):
    return 10 + int(plan.jobs[wildcards.job].seconds / 6)  # ten times the estimate


def reported(analysis):
    paths = [f"{RESULTS}/{path}" for path in layout.outputs(analysis)]
    shown = (".html", ".png", ".csv")
    return [report(p, category=analysis.notebook) if p.endswith(shown) else p for p in paths]


localrules: all, papers, publish, verify, fetch, record, index


wildcard_constraints:
    job=r"[\w-]+",


onsuccess:
    print(f"The results are in {RESULTS}.", file=sys.stderr)
    if study.offline:
        print("OFFLINE: they come from built-in data, and are not the paper's.", file=sys.stderr)


rule all:
    """Every analysis of the study, and the page that links them."""
    input:
        f"{RESULTS}/{layout.INDEX}",
        receipts("summary"),
    message:
        "The study is complete."


rule papers:
    """The tables and figures of the two papers alone."""
    input:
        notebooks(name for name in study.analyses if name in ("data", *PAPERS)),
        [receipts(name) for name in study.analyses if name in PAPERS],


rule publish:
    """Copy the default study's notebooks, figures and tables to docs/results."""
    input:
        rules.all.input,
    shell:
        "{STEP} publish {RESULTS}"


rule verify:
    """Compare the default study with docs/results, and name any difference."""
    input:
        rules.all.input,
    shell:
        "{STEP} verify {RESULTS}"


rule fetch:
    """One UCI data set, checked. It is no output, since Snakemake deletes those before a job."""
    output:
        touch(f"{RECEIPTS}/fetch/{{dataset}}"),
    threads: 1
    resources:
        mem_mb=500,
        runtime=10,
    shell:
        "{STEP} fetch {RESULTS} {wildcards.dataset:q}"


rule generate:
    """The synthetic instances of one analysis, into data/synthetic."""
    output:
        touch(f"{RECEIPTS}/generate/{{analysis}}"),
    params:
        instances=lambda wildcards: digest(plan.synthetic(wildcards.analysis)),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=20,
    shell:
        "{STEP} generate {RESULTS} {wildcards.analysis:q}"


rule compile:
    """One learner's kernels, once, or every job that starts cold would compile them."""
    output:
        touch(f"{RECEIPTS}/compile/{{learner}}"),
    params:
        code=lambda wildcards: source_digest("compiled.py", wildcards.learner),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    shell:
        "{STEP} compile {RESULTS} {wildcards.learner:q}"


rule run:
    """A batch of runs, into results/<study>/runs. Those already there are not repeated."""
    input:
        prerequisites,
    output:
        touch(f"{RECEIPTS}/run/{{job}}"),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=minutes,
    shell:
        "{STEP} run {RESULTS} {wildcards.job:q}"


use rule run as time with:
    output:
        touch(f"{RECEIPTS}/time/{{job}}"),
    # Reserves every core, so that no other job disturbs the timing.
    threads: workflow.global_resources["_cores"].value or 1


rule record:
    """The packages, code and data behind the results. Any change executes the notebooks again."""
    output:
        f"{RESULTS}/{layout.PROVENANCE}",
    params:
        record=digest(provenance.record(study)),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=5,
    shell:
        "{STEP} record {RESULTS}"


for name, analysis in study.analyses.items():

    rule:
        name:
            f"notebook_{name}"
        input:
            receipts(name),
            fetched(d.name for d in study.datasets if d.from_uci and name == "data"),
            rules.record.output,
            source=Path(workflow.basedir, "notebooks", f"{analysis.notebook}.ipynb"),
        output:
            reported(analysis),
        log:
            f"{RESULTS}/logs/{analysis.notebook}.ipynb",
        message:
            "Executing {input.source}"
        threads: 1
        resources:
            mem_mb=1000,
            runtime=20,
        shell:
            "{STEP} notebook {RESULTS} {input.source:q}"


rule index:
    input:
        [f"{RESULTS}/{path}" for each in study.analyses.values() for path in layout.outputs(each)],
    output:
        f"{RESULTS}/{layout.INDEX}",
    message:
        "Writing {output}"
    threads: 1
    resources:
        mem_mb=1000,
        runtime=5,
    shell:
        "{STEP} index {RESULTS}"
