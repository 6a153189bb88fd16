"""2017: where GP spends its time, and what lazy evaluation saves. Figures 1 to 4."""
