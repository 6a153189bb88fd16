"""`treevo fit` and `treevo predict`: from a spreadsheet to a tree and back, without Python."""
