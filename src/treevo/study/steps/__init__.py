"""What the Snakefile calls: planning, jobs, notebook execution, the pages and publishing."""
