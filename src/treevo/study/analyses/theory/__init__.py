"""2013: Theorems 2 to 5, and the two caps, put to the test."""
