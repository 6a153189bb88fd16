"""What the Snakefile calls: jobs, notebook execution, the index page and publishing."""
