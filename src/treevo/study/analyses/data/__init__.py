"""How each data set was read."""
