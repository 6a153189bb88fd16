"""Each claim of the two papers, with the tested rule that gives its verdict."""
