"""2017: how much the result depends on what the paper leaves open."""
