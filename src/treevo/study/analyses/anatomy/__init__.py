"""2017: what each part of lazy evaluation earns, and whether it overfits less."""
