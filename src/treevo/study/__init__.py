"""The study behind `snakemake`: settings, runs, statistics and reports. Not a public interface."""
