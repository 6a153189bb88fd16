"""Reading, fetching and generating tables."""
