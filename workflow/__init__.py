"""All that is particular to this study: its settings, experiments and claims."""
