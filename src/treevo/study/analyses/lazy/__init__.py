"""2017: lazy against standard evaluation. Figures 5 and 6, and the tests."""
