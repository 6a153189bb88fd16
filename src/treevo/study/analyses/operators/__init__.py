"""2013: what the operators do to a tree. Tables I and II, Figures 1 and 2, Theorem 1."""
