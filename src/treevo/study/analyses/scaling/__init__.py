"""At how many rows lazy evaluation pays."""
