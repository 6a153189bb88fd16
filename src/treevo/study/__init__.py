"""What any study needs: settings, stored runs, statistics, pages and the steps of the Snakefile."""
